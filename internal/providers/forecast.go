package providers

// This file says what providers do with arguments. The evaluator uses it to
// predict a change that Terraform has not planned.

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// ResourceType describes the type of a block to the evaluator, which knows no
// provider itself. Pass it to eval.New.
func ResourceType(address addrs.Resource) eval.ResourceType {
	resource := ForResource(address)

	described := eval.ResourceType{
		ArgumentEffect: func(argument string) splitter.Action {
			return argumentEffect(address.Type, argument)
		},
		ReplacedIf:        resource.ReplacedIf,
		Default:           defaultsOf(address.Type),
		KnowsAllDefaults:  ForProvider(ImpliedProvider(address.Type)).Defaults != nil,
		Sensitive:         resource.Sensitive,
		KnownKeys:         resource.KnownKeys,
		IdentityArguments: resource.ReadAttributes,
	}

	if resource.Object != nil {
		described.IdentityEffect = func(before, after planjson.Values) splitter.Action {
			return effectOnObject(resource.Object(before), resource.Object(after))
		}
	}

	if resource.Object != nil || resource.Release != nil {
		described.IsUnidentified = func(after planjson.Values) bool {
			if resource.Object != nil && resource.Object(after).Kind == "" {
				return true
			}

			return resource.Release != nil && resource.Release(after, nil).Chart == ""
		}
	}

	return described
}

// effectOnObject returns what happens to an object on a cluster when its
// configuration changes. An object cannot be renamed, so a different kind, group,
// namespace or name replaces it. An empty field is one that is not known.
func effectOnObject(before, after kubernetes.Object) splitter.Action {
	effect := splitter.Update
	if before.Version != after.Version {
		effect = splitter.Undecided
	}

	fields := []struct{ before, after string }{
		{before: before.Kind, after: after.Kind},
		{before: before.Namespace, after: after.Namespace},
		{before: before.Name, after: after.Name},
		{before: before.Group, after: after.Group},
	}
	for _, field := range fields {
		if field.before == field.after {
			continue
		}
		if field.before != "" && field.after != "" {
			return splitter.Replace
		}

		effect = splitter.Undecided
	}

	return effect
}

// triggerArguments replace a resource in every provider that has them.
var triggerArguments = []string{"triggers", "triggers_replace", "keepers"}

// argumentEffect returns what changing an argument does to a resource, or Undecided if
// only the provider can tell.
func argumentEffect(resourceType, argument string) splitter.Action {
	resource := ForResource(addrs.Resource{Type: resourceType})
	provider := ForProvider(ImpliedProvider(resourceType))

	switch {
	case slices.Contains(triggerArguments, argument), slices.Contains(resource.ForcesNew, argument):
		return splitter.Replace
	case resource.InPlace != nil && !slices.Contains(resource.InPlace, argument):
		return splitter.Undecided
	case provider.Effect != splitter.NoOp:
		return provider.Effect
	case argument == "tags":
		return splitter.Update
	default:
		return splitter.Undecided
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

// defaultsOf returns a function that looks up the defaults of a type of resource.
func defaultsOf(resourceType string) func(argument string) (text string, known bool) {
	tables := []Defaults{
		ForResource(addrs.Resource{Type: resourceType}).Defaults,
		ForProvider(ImpliedProvider(resourceType)).Defaults,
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
