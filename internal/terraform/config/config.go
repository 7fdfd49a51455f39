// Package config loads a root module and all that it calls from HCL, as the
// graph of references that the engine would build.
package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
)

// Config is a tree of modules.
type Config struct {
	// Dir is the root module. All other paths are relative to it.
	Dir  string
	Root *Module
	// Tofu is set when it was read as OpenTofu reads it.
	Tofu bool
	// Nodes holds every node, each after all that it depends on.
	Nodes []*Node
	// Backend is the backend's type, "cloud" for a cloud block, or "local".
	Backend string
	// Cycle is a cycle of references, if there is one. One of its edges is left out of the graph.
	Cycle []*Node
	// Dangling lists references to things that are not declared.
	Dangling []Dangling

	modules map[addrs.Module]*Module
	// order lists the modules, each before those that it calls.
	order  []*Module
	byFile map[string][]*Node
}

// Dangling is a reference that names nothing.
type Dangling struct {
	Name  string
	Range hcl.Range
}

// Module is one call of a module's source. The root module counts as one.
type Module struct {
	Path addrs.Module
	Dir  string
	// Parent, Call and Done are nil in the root module.
	Parent *Module
	// Call expands the module, and all in it depends on that. Done depends on all in it.
	Call, Done *Node
	// Missing is set when the source is not installed. The module is then empty.
	Missing bool

	// Actions are named TYPE.NAME.
	Variables, Locals, Outputs, Actions map[string]*Node
	Resources                           map[addrs.Resource]*Node
	Children                            map[string]*Module
	Moves                               []Move
	// Forgets are the objects, relative to the module, that leave the state without a delete.
	Forgets []addrs.Target

	source    *source
	providers map[providerName]*Node
	nodes     []*Node
}

// Move is a moved block. Its addresses are relative to its module.
type Move struct {
	From, To addrs.Target
}

// Kind is a kind of node.
type Kind uint8

// The kinds of node.
const (
	Resource Kind = iota
	Variable
	Local
	Output
	Provider
	Call
	Done
	Action
)

// Node is something that can be referred to, in all instances of its module.
type Node struct {
	// ID is the node's place in Config.Nodes.
	ID   int
	Kind Kind
	// Module is where it is declared. For a Call or Done, that is the caller.
	Module *Module
	// Declaration is shared by all calls of one source.
	*Declaration
	// Argument is what the caller gives a variable, in the caller's scope.
	Argument *hclsyntax.Attribute
	// Child is the module of a Call or Done.
	Child *Module
	// Provider is the provider configuration of a resource or action.
	Provider *Node
	// ProviderKey is set where that has OpenTofu's for_each.
	ProviderKey *ProviderKey
	// ProviderType is the last part of a provider's source address.
	ProviderType string
	// Imports are the import blocks whose "to" lies in this resource.
	Imports []Import

	Dependencies, Dependents []*Node
	// Brings are a resource's actions, and what the conditions of their triggers
	// refer to. Every plan that holds the resource holds them too. They order
	// nothing, and may themselves depend on the resource.
	Brings []*Node
	// Keys holds, for each resource that the node refers to by literal keys alone, those keys.
	Keys map[*Node][]addrs.Key
}

// Import is an import block. Its expressions are in the scope of Module.
type Import struct {
	Module *Module
	Block  *hclsyntax.Block
}

// Address returns the address of a resource node.
func (n *Node) Address() addrs.Block { return addrs.Block{Module: n.Module.Path, Resource: n.Resource} }

// IsManaged reports whether n is a resource block, and not a data or ephemeral one.
func (n *Node) IsManaged() bool { return n.Kind == Resource && n.Resource.Mode == addrs.Managed }

func (n *Node) String() string {
	if n.Kind == Resource {
		return n.Address().String()
	}
	prefix := [...]string{Variable: "var.", Local: "local.", Output: "output.", Provider: "provider.", Call: "module.", Done: "module.", Action: "action."}
	return n.Module.Path.Qualify(prefix[n.Kind] + n.Name)
}

// Module returns the module at a path, or nil.
func (c *Config) Module(path addrs.Module) *Module { return c.modules[path] }

// Modules returns every module, each before those that it calls.
func (c *Config) Modules() []*Module { return c.order }

// Blocks returns the top-level blocks of the module's files as they are written, those of override files too.
func (m *Module) Blocks() []*hclsyntax.Block { return m.source.blocks }

// Block returns the node of a resource block, or nil.
func (c *Config) Block(block addrs.Block) *Node {
	if module := c.modules[block.Module]; module != nil {
		return module.Resources[block.Resource]
	}
	return nil
}

// At returns the nodes whose source covers a line: one for each call of the
// module that the file belongs to.
func (c *Config) At(file string, line int) []*Node {
	var calls, others []*Node
	for _, n := range c.byFile[file] {
		switch {
		case !slices.ContainsFunc(n.ranges(), func(r hcl.Range) bool { return covers(r, file, line) }):
		case n.Kind == Call:
			calls = append(calls, n)
		default:
			others = append(others, n)
		}
	}
	// The arguments of a call lie within it, and belong to the module's variables.
	if len(others) > 0 {
		return others
	}
	return calls
}

func covers(r hcl.Range, file string, line int) bool {
	return r.Filename == file && r.Start.Line <= line && line <= r.End.Line
}

func (n *Node) ranges() []hcl.Range {
	if n.Kind == Done {
		return nil
	}
	ranges := append([]hcl.Range{n.Range}, n.overrides...)
	if n.Argument != nil {
		ranges = append(ranges, n.Argument.SrcRange)
	}
	for _, i := range n.Imports {
		ranges = append(ranges, i.Block.Range())
	}
	return ranges
}

// Upstream visits start and what it depends on, directly or not, each node
// once. It goes on past a node only if visit returns true.
func Upstream(start []*Node, visit func(*Node) bool) {
	walk(start, func(n *Node) []*Node { return n.Dependencies }, map[*Node]bool{}, visit)
}

// Downstream is Upstream for what depends on start.
func Downstream(start []*Node, visit func(*Node) bool) {
	walk(start, func(n *Node) []*Node { return n.Dependents }, map[*Node]bool{}, visit)
}

func walk(start []*Node, next func(*Node) []*Node, seen map[*Node]bool, visit func(*Node) bool) {
	for _, n := range start {
		if !seen[n] {
			seen[n] = true
			if visit(n) {
				walk(next(n), next, seen, visit)
			}
		}
	}
}
