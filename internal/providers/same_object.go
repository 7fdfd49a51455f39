package providers

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
)

// scopeArguments tell apart objects of the same name, and need not show in an id.
var scopeArguments = []string{
	"backend", "database", "location", "mount", "namespace", "project", "region", "schema", "zone",
}

// ScopeArguments returns the arguments that say where an object is, and that a provider may fill in itself.
func ScopeArguments() []string { return scopeArguments }

// linkTypeSuffixes end the types of resource that only connect other objects. Such a link exists at most once.
var linkTypeSuffixes = []string{
	"_assignment", "_association", "_attachment", "_binding", "_grant", "_member", "_membership", "_permission",
	"_route", "_rule",
}

// descriptiveArguments never say which object is meant.
var descriptiveArguments = []string{"comment", "description", "display_name", "labels", "tags", "timeouts"}

// IdentifyingArguments returns the arguments in which a new resource must agree with a stored one of the same type in
// order to be the same remote object. It returns none if equal arguments would still make another object, as they do
// for a virtual machine. arguments are those that the new resource sets.
//
// No schema says what identifies an object, but the stored id usually shows it:
//
//   - An id such as "app:read" is made of arguments alone. Those identify the object.
//   - Otherwise a name does, together with the parents that it is unique in.
//   - A link such as a policy attachment has no name, and all of its arguments identify it.
func IdentifyingArguments(resourceType string, stored kubernetes.Attributes, arguments []string) []string {
	arguments = lists.Filter(arguments, func(argument string) bool {
		return !slices.Contains(descriptiveArguments, argument)
	})
	inID, isWholeID := argumentsInID(stored, arguments)

	scope := lists.Filter(scopeArguments, func(argument string) bool {
		return slices.Contains(arguments, argument) || kubernetes.Text(stored, argument) != ""
	})

	// The id of a stored file may be its key alone.
	if slices.Contains(arguments, "bucket") {
		scope = append(scope, "bucket")
	}

	hasName := slices.ContainsFunc(NamingArguments(resourceType, arguments), func(argument string) bool {
		// A path may be a folder that many objects share, and an id is often that of a parent.
		return argument != "path" && !strings.HasSuffix(argument, "_id") && kubernetes.Text(stored, argument) != ""
	})
	isLink := slices.ContainsFunc(linkTypeSuffixes, func(suffix string) bool {
		return strings.HasSuffix(resourceType, suffix)
	})

	switch {
	case isWholeID:
		return lists.Distinct(slices.Concat(inID, scope))
	case hasName:
		return lists.Distinct(slices.Concat(inID, scope, IdentityArguments(arguments)))
	case isLink || len(inID) > 0:
		return lists.Distinct(slices.Concat(arguments, scope))
	default:
		return nil
	}
}

// argumentsInID returns the arguments whose values are part of the stored id, and whether they make up all of it.
func argumentsInID(stored kubernetes.Attributes, arguments []string) (found []string, isWholeID bool) {
	// A short value such as "1" is in many ids by chance.
	const minLength = 2

	// Longer values go first, so that the role "app" is not found within the policy "app-read".
	arguments = slices.SortedStableFunc(slices.Values(arguments), func(a, b string) int {
		return cmp.Compare(len(kubernetes.Text(stored, b)), len(kubernetes.Text(stored, a)))
	})

	var foundValues []string
	rest := kubernetes.Text(stored, "id")
	for _, argument := range arguments {
		value := kubernetes.Text(stored, argument)

		// Of two arguments with the same value, either may be the one in the id.
		isInID := len(value) >= minLength && strings.Contains(rest, value) || value != "" && value == rest
		if !isInID && !slices.Contains(foundValues, value) {
			continue
		}

		found = append(found, argument)
		foundValues = append(foundValues, value)
		rest = strings.Replace(rest, value, "/", 1)
	}

	return found, len(found) > 0 && strings.Trim(rest, "/:_,|.- ") == ""
}
