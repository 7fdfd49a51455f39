package providers

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// Effect says what a change of an argument does, unless only the provider knows.
func Effect(resourceType, argument string) (effect planjson.Action, known bool) {
	r := For(addrs.Resource{Type: resourceType})
	switch {
	case slices.Contains(triggerArguments, argument), slices.Contains(r.ForcesNew, argument):
		return planjson.Replace, true
	case r.InPlace != nil && !slices.Contains(r.InPlace, argument):
		return "", false
	}
	if effect = Of(Implied(resourceType)).Effect; effect == "" && argument == "tags" {
		effect = planjson.Update
	}
	return effect, effect != ""
}

var triggerArguments = []string{"triggers", "triggers_replace", "keepers"}

// Defaults holds, by name, the text that an optional argument has when it is
// not set, or "" if it is then empty. A name counts in nested blocks too.
// Arguments that a provider computes when they are not set are left out.
type Defaults map[string]string

// withEmpty adds arguments that have no default.
func (d Defaults) withEmpty(names ...string) Defaults {
	for _, name := range names {
		d[name] = ""
	}
	return d
}

// commonDefaults hold for every provider that has such an argument.
var commonDefaults = Defaults{}.withEmpty("tags", "labels", "triggers", "keepers")

// DefaultsOf returns a lookup of the defaults that are known of a type of resource.
func DefaultsOf(resourceType string) func(argument string) (text string, known bool) {
	tables := []Defaults{For(addrs.Resource{Type: resourceType}).Defaults, Of(Implied(resourceType)).Defaults, commonDefaults}
	return func(argument string) (string, bool) {
		for _, table := range tables {
			if text, known := table[argument]; known {
				return text, true
			}
		}
		return "", false
	}
}

// KnownKeys describes a computed set of objects that has one element for each value of some arguments.
type KnownKeys struct {
	Attribute string
	// From are the arguments, each a string or a list of them. Key is where an element holds its value.
	From []string
	Key  string
	// Computed are the other attributes of an element.
	Computed []string
	// If names an argument that must be set to Is.
	If, Is string
}
