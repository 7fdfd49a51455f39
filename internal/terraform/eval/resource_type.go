package eval

import (
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// ResourceType is what the caller knows about a type of resource or data source.
// It takes the place of the provider's schema. ArgumentEffect and Default are
// required. Any other field that is left out means "not known".
type ResourceType struct {
	// ArgumentEffect returns what changing an argument does: Update, Replace, or
	// Undecided if only the provider can tell.
	ArgumentEffect func(argument string) splitter.Action

	// ReplacedIf names a boolean argument. While it is true, the provider may turn
	// any update into a replacement.
	ReplacedIf string

	// Default returns the text that the state holds for an optional argument that
	// is not set, or "" if the argument is then empty.
	Default func(argument string) (text string, known bool)

	// KnowsAllDefaults is set if Default covers the provider's usual optional
	// arguments. Otherwise the removal of an argument can go unnoticed.
	KnowsAllDefaults bool

	// Sensitive names the computed attributes that the provider marks as sensitive.
	Sensitive []string

	// KnownKeys is set if the provider knows a part of a computed set while it plans.
	KnownKeys *KnownKeys

	// IdentityArguments names the arguments that say which remote object an
	// instance manages, such as the manifest of a Kubernetes object. The two
	// functions below read these.
	IdentityArguments []string

	// IdentityEffect returns what a change of the IdentityArguments does: Update if
	// they still describe the same object, Replace if not, or Undecided.
	IdentityEffect func(before, after planjson.Values) splitter.Action

	// IsUnidentified reports whether the IdentityArguments do not say yet what the
	// instance creates, for example because a manifest's kind is unknown.
	IsUnidentified func(after planjson.Values) bool
}

// KnownKeys describes a computed set of objects that has one element for each
// value of some arguments. For example, the domain_validation_options of a
// certificate has one element for each domain name, and the provider reports
// those names while it plans.
type KnownKeys struct {
	// Attribute is the name of the computed set.
	Attribute string

	// From names the arguments. Each is a string or a list of strings.
	From []string

	// Key names the attribute in which an element holds its argument value.
	Key string

	// Computed names the other attributes of an element, which are unknown.
	Computed []string

	// The set only has this form if the argument named by If is set to Is.
	If, Is string
}

// resourceType returns what the caller knows about the type of the instance.
func (i *Instance) resourceType() *ResourceType {
	f := i.forecast
	key := addrs.Resource{Mode: i.Address.Resource.Mode, Type: i.Address.Resource.Type}

	if f.cache.resourceTypes[key] == nil {
		f.cache.resourceTypes[key] = new(f.describeType(key))
	}

	return f.cache.resourceTypes[key]
}

// isTerraformData reports whether the instance is of the type that is built into
// Terraform, whose behavior the forecast reproduces exactly.
func (i *Instance) isTerraformData() bool {
	return i.Address.Resource.Type == "terraform_data"
}
