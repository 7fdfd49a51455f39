// Package config loads a root module, and every module that it calls, as the
// graph of references that Terraform would build.
//
// Start at [RootModule.Load], which works in three steps:
//
//  1. It parses each directory once, into a [Declaration] for each block. JSON
//     syntax is translated to native syntax, and override files are merged in.
//  2. It makes a [Module] for each module call, with a [Node] for each
//     declaration.
//  3. It resolves the references of each node into dependencies, and sorts the
//     nodes.
//
// The package evaluates nothing but literals, so a node stands for all
// instances of its block. Package eval computes the instances and their values.
package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
)

// Config is a tree of modules.
type Config struct {
	// Dir is the directory of the root module. All other paths are relative to it.
	Dir  string
	Root *Module

	// Tofu is set if the configuration was read as OpenTofu reads it.
	Tofu bool

	// Nodes holds every node. Each comes after all of its dependencies.
	Nodes []*Node

	// Backend is the backend's type, "cloud" for a cloud block, or "local".
	Backend string

	// Cycle is a cycle of references, if there is one. One of its edges is left
	// out of the graph, so that the graph can still be walked.
	Cycle []*Node

	// UndeclaredReferences lists the references to things that are not declared.
	UndeclaredReferences []UndeclaredReference

	modulesByPath map[addrs.Module]*Module
	nodesByFile   map[string][]*Node

	// modules lists each module before the modules that it calls.
	modules []*Module
}

// UndeclaredReference is a reference to something that is not declared.
type UndeclaredReference struct {
	Name  string
	Range hcl.Range
}

// Module is one call of a module's source. The root module counts as one.
type Module struct {
	Path addrs.Module
	Dir  string

	// Parent is the calling module. It is nil in the root module, and so are
	// Call and Done.
	Parent *Module

	// Call is the node that expands the module. Every node in the module
	// depends on it.
	Call *Node

	// Completion is the node that depends on every node in the module.
	Completion *Node

	// Missing is set if the source is not installed. The module is then empty.
	Missing bool

	Variables map[string]*Node
	Locals    map[string]*Node
	Outputs   map[string]*Node
	Resources map[addrs.Resource]*Node
	Children  map[string]*Module

	// Actions are keyed by TYPE.NAME.
	Actions map[string]*Node

	Moves []Move

	// Forgotten are the addresses, relative to the module, that removed blocks
	// take out of the state without deleting the objects.
	Forgotten []addrs.Target

	source    *moduleSource
	providers map[providerName]*Node
	nodes     []*Node
}

// Move is a moved block. Its addresses are relative to its module.
type Move struct {
	From, To addrs.Target
}

// Kind is a kind of node.
type Kind uint8

// The kinds of node. Each module call has two: see Module.Call and Module.Completion.
const (
	Resource Kind = iota
	Variable
	Local
	Output
	Provider
	Call
	Completion
	Action
)

// addressPrefixes holds what comes before the name of a node in its address.
var addressPrefixes = [...]string{
	Variable:   "var.",
	Local:      "local.",
	Output:     "output.",
	Provider:   "provider.",
	Call:       "module.",
	Completion: "module.",
	Action:     "action.",
}

// Node is something that can be referred to, in all instances of its module.
type Node struct {
	// ID is the node's index in Config.Nodes.
	ID   int
	Kind Kind

	// Module is where the node is declared. For a Call or Done, that is the
	// calling module.
	Module *Module

	// Declaration is shared by all calls of one module source.
	*Declaration

	// Argument is the value that the calling module gives a variable. Its
	// expression is in the scope of the calling module.
	Argument *hclsyntax.Attribute

	// Child is the called module of a Call or Done.
	Child *Module

	// Provider is the provider configuration of a resource or action.
	Provider *Node

	// ProviderKey is set if that configuration uses OpenTofu's for_each.
	ProviderKey *ProviderKey

	// ProviderType is the last part of a provider's source address.
	ProviderType string

	// Imports are the import blocks whose "to" is an instance of this resource.
	Imports []Import

	Dependencies []*Node
	Dependents   []*Node

	// PlannedWith holds a resource's actions, and what the conditions of their
	// triggers refer to. Every plan that includes the resource includes these
	// too. They are not dependencies: they impose no order, and may themselves
	// depend on the resource.
	PlannedWith []*Node

	// ReferencedKeys holds the instance keys by which the node refers to a resource, as
	// in aws_subnet.a[0]. A resource is listed only if every reference to it
	// has a literal key.
	ReferencedKeys map[*Node][]addrs.Key
}

// Import is an import block. Its expressions are in the scope of Module.
type Import struct {
	Module *Module
	Block  *hclsyntax.Block
}

// Address returns the address of a resource node.
func (n *Node) Address() addrs.Block {
	return addrs.Block{Module: n.Module.Path, Resource: n.Resource}
}

// IsManaged reports whether n is a resource block, and not a data or ephemeral one.
func (n *Node) IsManaged() bool {
	return n.Kind == Resource && n.Resource.Mode == addrs.Managed
}

// String returns the node's address, such as module.eks.var.name.
func (n *Node) String() string {
	if n.Kind == Resource {
		return n.Address().String()
	}

	return n.Module.Path.Qualify(addressPrefixes[n.Kind] + n.Name)
}

// Module returns the module at a path, or nil.
func (c *Config) Module(path addrs.Module) *Module {
	return c.modulesByPath[path]
}

// Modules returns every module. Each comes before the modules that it calls.
func (c *Config) Modules() []*Module {
	return c.modules
}

// Blocks returns the top-level blocks of the module's files as they are
// written. Those of override files are included, and are not merged.
func (m *Module) Blocks() []*hclsyntax.Block {
	return m.source.blocks
}

// ResourceNode returns the node of a resource block, or nil.
func (c *Config) ResourceNode(block addrs.Block) *Node {
	module := c.modulesByPath[block.Module]
	if module == nil {
		return nil
	}

	return module.Resources[block.Resource]
}

// NodesAt returns the nodes whose source covers a line. There is one for each call
// of the module that the file belongs to.
func (c *Config) NodesAt(file string, line int) []*Node {
	coversLine := func(r hcl.Range) bool { return covers(r, file, line) }

	var calls, others []*Node
	for _, node := range c.nodesByFile[file] {
		if !slices.ContainsFunc(node.sourceRanges(), coversLine) {
			continue
		}

		if node.Kind == Call {
			calls = append(calls, node)
		} else {
			others = append(others, node)
		}
	}

	// An argument of a module call is written inside the call, but belongs to a
	// variable of the called module.
	if len(others) > 0 {
		return others
	}

	return calls
}

func covers(r hcl.Range, file string, line int) bool {
	return r.Filename == file && r.Start.Line <= line && line <= r.End.Line
}

// sourceRanges returns every place where a part of the node is written.
func (n *Node) sourceRanges() []hcl.Range {
	if n.Kind == Completion {
		return nil
	}

	ranges := append([]hcl.Range{n.Range}, n.overrideRanges...)
	if n.Argument != nil {
		ranges = append(ranges, n.Argument.SrcRange)
	}
	for _, imported := range n.Imports {
		ranges = append(ranges, imported.Block.Range())
	}

	return ranges
}

// WalkDependencies visits the start nodes and their direct and indirect dependencies,
// each node once. It continues past a node only if visit returns true.
func WalkDependencies(start []*Node, visit func(*Node) bool) {
	dependencies := func(n *Node) []*Node { return n.Dependencies }
	walk(start, dependencies, map[*Node]bool{}, visit)
}

// WalkDependents is like Upstream, but follows dependents.
func WalkDependents(start []*Node, visit func(*Node) bool) {
	dependents := func(n *Node) []*Node { return n.Dependents }
	walk(start, dependents, map[*Node]bool{}, visit)
}

func walk(start []*Node, next func(*Node) []*Node, seen map[*Node]bool, visit func(*Node) bool) {
	for _, node := range start {
		if seen[node] {
			continue
		}
		seen[node] = true

		if visit(node) {
			walk(next(node), next, seen, visit)
		}
	}
}
