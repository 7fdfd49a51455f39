package addrs

import (
	"cmp"
	"strings"
	"unique"
)

// ModuleInstance is a path of module calls, each with its key. The zero value
// is the root module. Paths are interned, so == costs the same at any depth.
type ModuleInstance struct {
	last unique.Handle[moduleStep]
}

type moduleStep struct {
	parent ModuleInstance
	name   string
	key    Key
	depth  int
}

// IsRoot reports whether m is the root module.
func (m ModuleInstance) IsRoot() bool { return m == ModuleInstance{} }

func (m ModuleInstance) step() moduleStep {
	if m.IsRoot() {
		return moduleStep{}
	}
	return m.last.Value()
}

// Child returns the instance with this key of the call with this name.
func (m ModuleInstance) Child(name string, key Key) ModuleInstance {
	step := moduleStep{parent: m, name: name, key: key, depth: m.Depth() + 1}

	return ModuleInstance{last: unique.Make(step)}
}

// Parent returns the calling module. The root is its own parent.
func (m ModuleInstance) Parent() ModuleInstance { return m.step().parent }

// Name returns the name of the last call.
func (m ModuleInstance) Name() string { return m.step().name }

// Key returns the key of the last call.
func (m ModuleInstance) Key() Key { return m.step().key }

// Depth returns the number of calls in the path.
func (m ModuleInstance) Depth() int { return m.step().depth }

// Ancestor returns the first depth calls of the path.
func (m ModuleInstance) Ancestor(depth int) ModuleInstance {
	for m.Depth() > depth {
		m = m.Parent()
	}
	return m
}

// Join appends a path that is relative to m.
func (m ModuleInstance) Join(relative ModuleInstance) ModuleInstance {
	return relative.Rebase(0, m)
}

// Rebase replaces the first depth calls of the path with base.
func (m ModuleInstance) Rebase(depth int, base ModuleInstance) ModuleInstance {
	if m.Depth() <= depth {
		return base
	}
	return m.Parent().Rebase(depth, base).Child(m.Name(), m.Key())
}

// Module returns the path without its keys.
func (m ModuleInstance) Module() Module {
	if m.IsRoot() {
		return Module{}
	}
	return m.Parent().Module().Child(m.Name())
}

// IsKnown reports whether no key in the path is UnknownKey.
func (m ModuleInstance) IsKnown() bool {
	return m.IsRoot() || !m.Key().IsUnknown() && m.Parent().IsKnown()
}

func (m ModuleInstance) String() string {
	if m.IsRoot() {
		return ""
	}
	return m.Parent().prefix() + "module." + m.Name() + m.Key().String()
}

func (m ModuleInstance) prefix() string {
	if m.IsRoot() {
		return ""
	}
	return m.String() + "."
}

// Compare orders paths call by call, a parent before its children.
func (m ModuleInstance) Compare(other ModuleInstance) int {
	if m == other {
		return 0
	}

	if m.Depth() != other.Depth() {
		depth := min(m.Depth(), other.Depth())
		return cmp.Or(m.Ancestor(depth).Compare(other.Ancestor(depth)), cmp.Compare(m.Depth(), other.Depth()))
	}

	if order := m.Parent().Compare(other.Parent()); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(m.Name(), other.Name()), m.Key().compare(other.Key()))
}

func (m ModuleInstance) mayEqual(other ModuleInstance) bool {
	if m == other {
		return true
	}
	return m.Depth() == other.Depth() && m.Name() == other.Name() &&
		m.Key().mayEqual(other.Key()) && m.Parent().mayEqual(other.Parent())
}

// matches reports whether both paths have the same calls, with keys that match
// as Key.matches says.
func (m ModuleInstance) matches(other ModuleInstance) bool {
	if m == other {
		return true
	}

	return m.Depth() == other.Depth() && m.Name() == other.Name() &&
		m.Key().matches(other.Key()) && m.Parent().matches(other.Parent())
}

// Module is a path of module calls without keys: a place in the configuration.
// The zero value is the root module.
type Module struct {
	path ModuleInstance
}

// IsRoot reports whether m is the root module.
func (m Module) IsRoot() bool { return m.path.IsRoot() }

// Child returns the module that the call with this name loads.
func (m Module) Child(name string) Module { return Module{path: m.path.Child(name, Key{})} }

// Parent returns the calling module. The root is its own parent.
func (m Module) Parent() Module { return Module{path: m.path.Parent()} }

// Name returns the name of the last call.
func (m Module) Name() string { return m.path.Name() }

// Depth returns the number of calls in the path.
func (m Module) Depth() int { return m.path.Depth() }

// Ancestor returns the first depth calls of the path.
func (m Module) Ancestor(depth int) Module { return Module{path: m.path.Ancestor(depth)} }

// Contains reports whether other is m or lies below it.
func (m Module) Contains(other Module) bool { return other.Ancestor(m.Depth()) == m }

// Qualify puts the module's path before a name such as "local.zones".
func (m Module) Qualify(name string) string { return m.path.prefix() + name }

func (m Module) String() string { return m.path.String() }

// Unkeyed returns the path as that of a module instance with no keys.
func (m Module) Unkeyed() ModuleInstance { return m.path }
