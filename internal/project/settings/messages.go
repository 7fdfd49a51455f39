package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"gopkg.in/yaml.v3"
)

// nodeError is a mistake whose message needs the name of a node, such as "scope"
// or "an entry of var_files". UnmarshalYAML is not told which key it decodes, so
// parse looks the name up afterwards.
type nodeError struct {
	node    *yaml.Node
	line    int
	message func(name string) string
}

func (e *nodeError) Error() string {
	return e.message("a value")
}

func errorNaming(node *yaml.Node, line int, message func(name string) string) error {
	return &nodeError{node: node, line: line, message: message}
}

// invalidValue returns an error whose message is the node's name, followed by the given words.
func invalidValue(node *yaml.Node, format string, args ...any) error {
	return errorNaming(node, node.Line, func(name string) string {
		return name + " " + fmt.Sprintf(format, args...)
	})
}

func wrongType(node *yaml.Node, wanted string) error {
	found := strconv.Quote(node.Value)

	switch node.Kind {
	case yaml.MappingNode:
		found = "a mapping"
	case yaml.SequenceNode:
		found = "a list"
	}

	return invalidValue(node, "must be %s, not %s", wanted, found)
}

// findName searches a node with a given name for the wanted node, and returns
// the name of that, or "". It compares positions, because the two may come from
// separate readings of the file.
func findName(node *yaml.Node, name string, wanted *yaml.Node) string {
	if node.Line == wanted.Line && node.Column == wanted.Column && node.Kind == wanted.Kind {
		return name
	}

	for i, child := range node.Content {
		var childName string

		switch {
		case node.Kind == yaml.SequenceNode:
			childName = "an entry of " + strings.TrimPrefix(name, "an entry of ")
		case i%2 == 0:
			childName = "a key of " + name
		case name == "environments":
			childName = "environment " + node.Content[i-1].Value
		default:
			childName = node.Content[i-1].Value
		}

		if found := findName(child, childName, wanted); found != "" {
			return found
		}
	}

	return ""
}

// suggest returns the end of a message: the choice that the user probably
// meant, or else all of the choices.
func suggest(given string, choices []string) string {
	const maxLength = 64

	given = strings.ToLower(given[:min(len(given), maxLength)])
	distanceTo := func(choice string) int { return levenshtein.Distance(given, choice, nil) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distanceTo(a), distanceTo(b)) })

	// About one letter in three may be wrong. Two swapped letters count as two.
	distance := distanceTo(nearest)
	isClose := distance <= max(1, (len(nearest)+1)/3)
	mayBeSwap := distance == 2 && len(given) == len(nearest) && len(nearest) > 2
	if isClose || mayBeSwap {
		return fmt.Sprintf("did you mean %q?", nearest)
	}

	return "use one of " + strings.Join(choices, ", ")
}
