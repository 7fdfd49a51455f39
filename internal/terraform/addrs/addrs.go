// Package addrs holds Terraform addresses as immutable, comparable values.
//
// A Block is a place in the configuration, an Instance is one object that it
// makes, and a Target is what -target selects.
package addrs

import (
	"cmp"
	"strings"
)

// Mode tells resource, data and ephemeral blocks apart.
type Mode uint8

// The modes of a resource.
const (
	Managed Mode = iota
	Data
	Ephemeral
)

// Resource names a block within its module.
type Resource struct {
	Mode Mode
	Type string
	Name string
}

func (r Resource) String() string {
	switch r.Mode {
	case Data:
		return "data." + r.Type + "." + r.Name
	case Ephemeral:
		return "ephemeral." + r.Type + "." + r.Name
	default:
		return r.Type + "." + r.Name
	}
}

// ImpliedProvider returns the local name of the provider that the resource uses
// if it has no provider argument. For aws_vpc that is "aws".
func (r Resource) ImpliedProvider() string {
	name, _, _ := strings.Cut(r.Type, "_")

	return name
}

// Compare orders resources by mode, type and name.
func (r Resource) Compare(other Resource) int {
	return cmp.Or(
		cmp.Compare(r.Mode, other.Mode),
		strings.Compare(r.Type, other.Type),
		strings.Compare(r.Name, other.Name),
	)
}

// Block is a resource block, in all instances of its module.
type Block struct {
	Module   Module
	Resource Resource
}

func (b Block) String() string { return b.Module.Qualify(b.Resource.String()) }

// Instance is one instance of a resource block in one module instance.
type Instance struct {
	Module   ModuleInstance
	Resource Resource
	Key      Key
}

// IsZero reports whether i is no address at all.
func (i Instance) IsZero() bool { return i == Instance{} }

// Block returns the block that makes the instance.
func (i Instance) Block() Block { return Block{Module: i.Module.Module(), Resource: i.Resource} }

// Target returns the narrowest target that selects the instance. Where its own
// key is unknown, that is the whole resource.
func (i Instance) Target() Target {
	if i.Key.IsUnknown() {
		i.Key = Key{}
	}
	return Target(i)
}

// MayEqual reports whether the two can be one instance once unknown keys are known.
func (i Instance) MayEqual(other Instance) bool {
	return i.Resource == other.Resource && i.Key.mayEqual(other.Key) && i.Module.mayEqual(other.Module)
}

// HasUnknownKey reports whether the instance, or one of its modules, has a key that is not known yet.
func (i Instance) HasUnknownKey() bool { return i.Key.IsUnknown() || !i.Module.IsKnown() }

func (i Instance) String() string { return i.Module.prefix() + i.Resource.String() + i.Key.String() }

// Compare orders instances by module, resource and key, with indexes in numeric order.
func (i Instance) Compare(other Instance) int {
	return cmp.Or(i.Module.Compare(other.Module), i.Resource.Compare(other.Resource), i.Key.compare(other.Key))
}

// Target is an argument of -target: a module, a resource or one instance.
// Where its last part has no key, it selects every key.
type Target struct {
	Module   ModuleInstance
	Resource Resource
	Key      Key
}

// HasUnknownKey reports whether the target, or one of its modules, has a key that is not known yet.
func (t Target) HasUnknownKey() bool { return Instance(t).HasUnknownKey() }

// IsModule reports whether the target names a module rather than a resource.
func (t Target) IsModule() bool { return t.Resource == Resource{} }

// Contains reports whether Terraform selects i for this target. Only the last
// part may leave its key out: module.m.x.y matches nothing in a repeated module.
func (t Target) Contains(i Instance) bool {
	if !t.IsModule() {
		return t.Module == i.Module && t.Resource == i.Resource && (t.Key.IsZero() || t.Key == i.Key)
	}

	ancestor := i.Module.Ancestor(t.Module.Depth())
	if ancestor == t.Module {
		return true
	}

	return t.Module.Key().IsZero() && ancestor.Name() == t.Module.Name() && ancestor.Parent() == t.Module.Parent()
}

// Matches is Contains as people mean it in a hint or a question: a key that is
// left out anywhere, or is not known yet, stands for every key.
func (t Target) Matches(i Instance) bool {
	if t.IsModule() {
		return t.Module.matches(i.Module.Ancestor(t.Module.Depth()))
	}

	return t.Resource == i.Resource && t.Key.matches(i.Key) && t.Module.matches(i.Module)
}

// Touches reports whether the target names the block, or a module that holds
// it, whatever the keys.
func (t Target) Touches(b Block) bool {
	if t.IsModule() {
		return t.Module.Module().Contains(b.Module)
	}
	return Instance(t).Block() == b
}

func (t Target) String() string {
	if t.IsModule() {
		return t.Module.String()
	}
	return Instance(t).String()
}

// Compare orders targets as instances are ordered.
func (t Target) Compare(other Target) int { return Instance(t).Compare(Instance(other)) }
