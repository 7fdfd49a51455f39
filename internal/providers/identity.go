package providers

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
)

// Identity is how the arguments of a resource name it, or how those of a
// lookup ask for one. Providers follow the same habits in this.
type Identity struct {
	Names []string
	Tags  map[string]string
	// Within holds what else is named, such as the VPC or the cluster, by argument.
	Within map[string]string
}

var naming = regexp.MustCompile(`^(?:(\w+_)?(?:name|id|identifier)|bucket|location|mount|path|project|region|tags|filter|private_zone|vpc)$`)

// IdentityArguments picks the arguments that IdentityOf reads.
func IdentityArguments(arguments []string) []string {
	return slices.DeleteFunc(slices.Clone(arguments), func(name string) bool { return !naming.MatchString(name) })
}

// IdentityOf reads what is known of the arguments of a resource or a lookup.
func IdentityOf(resourceType string, a kubernetes.Attributes) Identity {
	id := Identity{Tags: map[string]string{}, Within: map[string]string{}}
	maps.Copy(id.Tags, kubernetes.Texts(a["tags"]))
	take := func(argument, value string) {
		// In function_name of a function, the word before the last is the type's own.
		words := strings.Split(argument, "_")
		switch tag, isTag := strings.CutPrefix(argument, "tag:"); {
		case isTag:
			id.Tags[tag] = value
		case slices.Contains([]string{"name", "id", "identifier", "bucket", "path"}, argument),
			len(words) > 1 && strings.Contains(resourceType+"_", "_"+words[len(words)-2]+"_"):
			id.Names = append(id.Names, strings.TrimSuffix(value, "."))
		default:
			id.Within[argument] = value
		}
	}
	for argument, value := range kubernetes.Texts(a) {
		if value != "" {
			take(argument, value)
		}
	}
	if scope := For(addrs.Resource{Type: resourceType}).Scope; scope != nil {
		maps.Copy(id.Within, scope(a))
	}
	for _, filter := range kubernetes.Items(a, "filter") {
		if name, values := kubernetes.Text(filter, "name"), kubernetes.Items(filter, "values"); len(values) == 1 && kubernetes.Text(values[0]) != "" {
			if !strings.HasPrefix(name, "tag:") {
				name = strings.ReplaceAll(name, "-", "_")
			}
			take(name, kubernetes.Text(values[0]))
		}
	}
	return id
}

// Keys returns its names and tag values. A lookup shares one with all that it Asks for, if they are exact and no patterns.
func (id Identity) Keys() (keys []string, exact bool) {
	keys = slices.Concat(id.Names, slices.Collect(maps.Values(id.Tags)))
	return keys, !slices.ContainsFunc(keys, func(key string) bool { return strings.ContainsAny(key, `*?[\`) })
}

// Asks reports whether a lookup asks for a resource by its name, or with no name by all of its tags.
func (id Identity) Asks(resource Identity) bool {
	if len(id.Names) > 0 {
		return !id.Excludes(resource) && len(resource.Names) > 0
	}
	return len(id.Tags) > 0 && !id.Excludes(resource) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(id.Tags)), func(key string) bool { return resource.Tags[key] == "" })
}

// Excludes reports whether a lookup is sure not to find a resource.
func (id Identity) Excludes(resource Identity) bool {
	differ := func(wanted, has map[string]string) bool {
		for key, pattern := range wanted {
			if value, set := has[key]; set && !fits(pattern, value) {
				return true
			}
		}
		return false
	}
	sameName := slices.ContainsFunc(id.Names, func(pattern string) bool {
		return slices.ContainsFunc(resource.Names, func(name string) bool { return fits(pattern, name) })
	})
	return differ(id.Tags, resource.Tags) || differ(id.Within, resource.Within) || !sameName && len(id.Names) > 0 && len(resource.Names) > 0
}

// SharesScope reports whether both name the same parent, such as one VPC.
func (id Identity) SharesScope(resource Identity) bool {
	for argument, value := range id.Within {
		if strings.Contains(argument, "_") && resource.Within[argument] == value {
			return true
		}
	}
	return false
}

// fits allows the star of a filter.
func fits(pattern, value string) bool {
	matches, _ := path.Match(pattern, value)
	return matches || pattern == value
}

// Listed returns the type of which a data source may give a list, by its name: a_thing for a_things.
func Listed(dataType string) []string {
	var types []string
	for _, ending := range [][2]string{{"_ids", ""}, {"ies", "y"}, {"es", ""}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(dataType, ending[0]); ok {
			types = append(types, stem+ending[1])
		}
	}
	return types
}
