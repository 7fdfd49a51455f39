package providers

import (
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// ResourceType describes the type of a block to the evaluator, which knows no
// provider itself. Pass it to eval.New.
func ResourceType(address addrs.Resource) eval.ResourceType {
	resource := For(address)

	described := eval.ResourceType{
		ArgumentEffect: func(argument string) planjson.Action {
			effect, _ := Effect(address.Type, argument)
			return effect
		},
		ReplacedIf:        resource.ReplacedIf,
		Default:           DefaultsOf(address.Type),
		KnowsAllDefaults:  Of(Implied(address.Type)).Defaults != nil,
		Sensitive:         resource.Sensitive,
		KnownKeys:         (*eval.KnownKeys)(resource.KnownKeys),
		IdentityArguments: resource.Reads,
	}

	if resource.Object != nil {
		described.IdentityEffect = func(before, after planjson.Values) planjson.Action {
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
func effectOnObject(before, after kubernetes.Object) planjson.Action {
	effect := planjson.Update
	if before.Version != after.Version {
		effect = eval.Undecided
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
			return planjson.Replace
		}

		effect = eval.Undecided
	}

	return effect
}
