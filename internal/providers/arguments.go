package providers

// This file says what providers do with arguments. It is used to predict a
// change that Terraform has not planned.

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// triggerArguments replace a resource in every provider that has them.
var triggerArguments = []string{"triggers", "triggers_replace", "keepers"}

// Effect returns what changing an argument does to a resource. It reports false
// if only the provider can tell.
func Effect(resourceType, argument string) (effect planjson.Action, known bool) {
	resource := For(addrs.Resource{Type: resourceType})
	provider := Of(Implied(resourceType))

	switch {
	case slices.Contains(triggerArguments, argument), slices.Contains(resource.ForcesNew, argument):
		return planjson.Replace, true
	case resource.InPlace != nil && !slices.Contains(resource.InPlace, argument):
		return "", false
	case provider.Effect != "":
		return provider.Effect, true
	case argument == "tags":
		return planjson.Update, true
	default:
		return "", false
	}
}

// Defaults holds the value that each optional argument has when it is not set,
// as text. The text is "" if the argument is then null, empty, false or zero. A
// name also applies inside nested blocks. Leave out arguments that the provider
// computes when they are not set.
type Defaults map[string]string

// withEmpty adds arguments whose default is "".
func (d Defaults) withEmpty(names ...string) Defaults {
	for _, name := range names {
		d[name] = ""
	}

	return d
}

// commonDefaults hold for every provider that has such an argument.
var commonDefaults = Defaults{}.withEmpty("tags", "labels", "triggers", "keepers")

// DefaultsOf returns a function that looks up the defaults of a type of resource.
func DefaultsOf(resourceType string) func(argument string) (text string, known bool) {
	tables := []Defaults{
		For(addrs.Resource{Type: resourceType}).Defaults,
		Of(Implied(resourceType)).Defaults,
		commonDefaults,
	}

	return func(argument string) (string, bool) {
		for _, table := range tables {
			if text, known := table[argument]; known {
				return text, true
			}
		}

		return "", false
	}
}

// KnownKeys describes a computed set of objects that has one element for each
// value of some arguments. For example, an aws_acm_certificate has one element
// of domain_validation_options for each domain. The provider knows that much
// while it plans, so the set can be used in for_each.
type KnownKeys struct {
	// Attribute names the set.
	Attribute string

	// From names the arguments. Each is a string, or a list of strings.
	From []string

	// Key names the attribute of an element that holds the argument's value.
	Key string

	// Computed names the other attributes of an element, which are unknown until apply.
	Computed []string

	// The set is known only if the argument that If names has the value Is.
	If, Is string
}
