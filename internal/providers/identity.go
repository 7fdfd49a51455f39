package providers

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
)

// Identity is how the arguments of a resource name it, or how the arguments of
// a data source ask for one. Comparing the two tells whether a data source
// looks up a resource that the same configuration creates. Providers follow the
// same conventions here, so this needs no table of types.
type Identity struct {
	Names []string
	Tags  map[string]string

	// Within holds what else the arguments name, such as a VPC or a cluster. It
	// is keyed by argument.
	Within map[string]string
}

var identityArgumentPattern = regexp.MustCompile(
	`^(?:(\w+_)?(?:name|id|identifier)|bucket|location|mount|path|project|region|tags|filter|private_zone|vpc)$`)

// IdentityArguments returns those of the arguments that should be given to IdentityOf.
func IdentityArguments(arguments []string) []string {
	var selected []string
	for _, argument := range arguments {
		if identityArgumentPattern.MatchString(argument) {
			selected = append(selected, argument)
		}
	}

	return selected
}

// NamingArguments returns those of the arguments that hold the resource's own name or its tags, or by which a data
// source asks for those.
func NamingArguments(resourceType string, arguments []string) []string {
	return lists.Filter(IdentityArguments(arguments), func(argument string) bool {
		return argument == "tags" || argument == "filter" || namesResourceItself(resourceType, argument)
	})
}

// IdentityOf reads the known arguments of a resource or a data source.
func IdentityOf(resourceType string, attributes kubernetes.Attributes) Identity {
	id := Identity{Tags: map[string]string{}, Within: map[string]string{}}
	maps.Copy(id.Tags, kubernetes.Texts(attributes["tags"]))

	for argument, value := range kubernetes.Texts(attributes) {
		id.add(resourceType, argument, value)
	}

	if scope := ForResource(addrs.Resource{Type: resourceType}).Scope; scope != nil {
		maps.Copy(id.Within, scope(attributes))
	}

	// A filter block with one value, as on AWS, is like an argument.
	for _, filter := range kubernetes.Items(attributes, "filter") {
		values := kubernetes.Items(filter, "values")
		if len(values) != 1 {
			continue
		}

		name := kubernetes.Text(filter, "name")
		if !strings.HasPrefix(name, "tag:") {
			name = strings.ReplaceAll(name, "-", "_")
		}
		id.add(resourceType, name, kubernetes.Text(values[0]))
	}

	return id
}

func (id *Identity) add(resourceType, argument, value string) {
	if value == "" {
		return
	}

	tag, isTag := strings.CutPrefix(argument, "tag:")
	switch {
	case isTag:
		id.Tags[tag] = value
	case namesResourceItself(resourceType, argument):
		// A DNS name may be written with or without its last dot.
		id.Names = append(id.Names, strings.TrimSuffix(value, "."))
	default:
		id.Within[argument] = value
	}
}

// namesResourceItself tells a resource's own name from that of something else.
// function_name is the own name of an aws_lambda_function, because "function" is
// a word of the type. Its vpc_id is not.
func namesResourceItself(resourceType, argument string) bool {
	if slices.Contains([]string{"name", "id", "identifier", "bucket", "path"}, argument) {
		return true
	}

	words := strings.Split(argument, "_")

	return len(words) > 1 && strings.Contains(resourceType+"_", "_"+words[len(words)-2]+"_")
}

// Keys returns the names and the tag values, for use in an index. If exact is
// true, none of them is a pattern, and a data source shares a key with every
// resource that it asks for.
func (id Identity) Keys() (keys []string, exact bool) {
	keys = slices.Concat(id.Names, slices.Collect(maps.Values(id.Tags)))
	isPattern := func(key string) bool { return strings.ContainsAny(key, `*?[\`) }

	return keys, !slices.ContainsFunc(keys, isPattern)
}

// AsksFor reports whether a data source asks for a resource: by its name, or, if
// the data source gives no name, by tags that the resource all has.
func (id Identity) AsksFor(resource Identity) bool {
	if id.Excludes(resource) {
		return false
	}
	if len(id.Names) > 0 {
		return len(resource.Names) > 0
	}

	for key := range id.Tags {
		if resource.Tags[key] == "" {
			return false
		}
	}

	return len(id.Tags) > 0
}

// Excludes reports whether a data source is certain not to find a resource.
func (id Identity) Excludes(resource Identity) bool {
	if anyValueDiffers(id.Tags, resource.Tags) || anyValueDiffers(id.Within, resource.Within) {
		return true
	}

	for _, pattern := range id.Names {
		for _, name := range resource.Names {
			if matchesFilter(pattern, name) {
				return false
			}
		}
	}

	return len(id.Names) > 0 && len(resource.Names) > 0
}

// anyValueDiffers compares only the keys that both maps have.
func anyValueDiffers(patterns, values map[string]string) bool {
	for key, pattern := range patterns {
		if value, isSet := values[key]; isSet && !matchesFilter(pattern, value) {
			return true
		}
	}

	return false
}

// matchesFilter allows the wildcards of a filter, as in "main-*".
func matchesFilter(pattern, value string) bool {
	matches, _ := path.Match(pattern, value)

	return matches || pattern == value
}

// SharesScope reports whether both name the same parent, such as one VPC.
func (id Identity) SharesScope(resource Identity) bool {
	for argument, value := range id.Within {
		// An argument of one word, such as region, is too broad to count.
		if strings.Contains(argument, "_") && resource.Within[argument] == value {
			return true
		}
	}

	return false
}

// ListedResourceTypes returns the resource types that a data source may list, going by its
// name. For aws_subnets and aws_subnet_ids, they include aws_subnet.
func ListedResourceTypes(dataType string) []string {
	endings := []struct{ plural, singular string }{
		{plural: "_ids"},
		{plural: "ies", singular: "y"},
		{plural: "es"},
		{plural: "s"},
	}

	var types []string
	for _, ending := range endings {
		if stem, ok := strings.CutSuffix(dataType, ending.plural); ok {
			types = append(types, stem+ending.singular)
		}
	}

	return types
}
