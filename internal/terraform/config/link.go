package config

// This file turns the references of each node into the edges of the graph.

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// link gives every node its dependencies and dependents, and fills in c.Nodes.
func (c *Config) link() {
	for _, module := range c.modules {
		for _, node := range module.nodes {
			c.linkNode(node)
		}
		c.linkImports(module)
	}

	c.sortNodes()
	c.indexNodesByFile()
}

func (c *Config) linkNode(node *Node) {
	if node.Kind == Completion {
		node.Dependencies = append(node.Dependencies, node.Child.Call)
		node.Dependencies = append(node.Dependencies, node.Child.nodes...)

		return
	}

	module := node.Module
	if module.Call != nil {
		node.Dependencies = append(node.Dependencies, module.Call)
	}
	c.addDependencies(node, module, node.references(node.Kind))

	switch {
	case node.Kind == Resource || node.Kind == Action:
		c.linkProvider(node)
		node.PlannedWith = actionTriggerReferences(node)

	case node.Argument != nil:
		c.addDependencies(node, module.Parent, referencesInExpr(node.Argument.Expr, nil))

	case node.Kind == Call && node.Child.Missing:
		// Any output of a module that cannot be read may come from any argument.
		c.addDependencies(node.Child.Completion, module, referencesInBody(node.Body, nil, "providers"))
	}
}

func (c *Config) linkProvider(node *Node) {
	node.Provider, node.ProviderKey = node.resolveProvider()
	node.Dependencies = append(node.Dependencies, node.Provider)

	if key := node.ProviderKey; key != nil {
		c.addDependencies(node, key.In.Module, referencesInExpr(key.Expr, nil))
	}
}

// linkImports attaches each import block of a module to the resource that it
// imports to. That resource then depends on what the block refers to.
func (c *Config) linkImports(module *Module) {
	for _, block := range module.source.imports {
		to, ok := targetInExpr(attributeExpr(block.Body, "to"))
		if !ok || to.IsModule() {
			continue
		}
		to.Module = module.Path.Unkeyed().Join(to.Module)

		resource := c.ResourceNode(addrs.Instance(to).Block())
		if resource == nil {
			continue
		}

		dependencies := module.References(
			attributeExpr(block.Body, "id"),
			attributeExpr(block.Body, "identity"),
			attributeExpr(block.Body, "for_each"),
		)
		resource.Dependencies = append(resource.Dependencies, dependencies...)
		resource.Imports = append(resource.Imports, Import{Module: module, Block: block})
	}
}

// addDependencies resolves references in the scope of a module, and makes the
// node depend on the results.
func (c *Config) addDependencies(node *Node, scope *Module, refs []reference) {
	for _, ref := range refs {
		dependency := scope.dependencyFor(ref)
		if dependency == nil {
			// What reads like a resource may be something that a new type of block declares.
			mayBeDeclared := ref.kind == Resource && len(scope.UnknownBlocks()) > 0
			if !ref.inDynamicBlock && !mayBeDeclared {
				c.UndeclaredReferences = append(c.UndeclaredReferences,
					UndeclaredReference{Name: ref.String(), Range: ref.sourceRange})
			}
			continue
		}

		// A variable's validation refers to the variable itself, which is not a cycle.
		if dependency == node && node.Kind == Variable {
			continue
		}

		node.recordKey(dependency, ref.key)
		node.Dependencies = append(node.Dependencies, dependency)
	}
}

// recordKey updates n.Keys for one more reference. It must be called before the
// reference is added to n.Dependencies.
func (n *Node) recordKey(dependency *Node, key addrs.Key) {
	if key.IsZero() {
		delete(n.ReferencedKeys, dependency)
		return
	}

	_, hasKeys := n.ReferencedKeys[dependency]
	if !hasKeys && slices.Contains(n.Dependencies, dependency) {
		// An earlier reference had no key, so the node depends on every instance.
		return
	}

	if n.ReferencedKeys == nil {
		n.ReferencedKeys = map[*Node][]addrs.Key{}
	}
	n.ReferencedKeys[dependency] = append(n.ReferencedKeys[dependency], key)
}

// sortNodes fills in c.Nodes so that each node follows its dependencies. It
// also drops repeated dependencies, and cuts every cycle.
func (c *Config) sortNodes() {
	sorter := nodeSorter{
		config:        c,
		states:        map[*Node]visitState{},
		lastDependent: map[*Node]*Node{},
	}

	for _, module := range c.modules {
		for _, node := range module.nodes {
			sorter.visit(node)
		}
	}
}

type visitState uint8

const (
	unvisited visitState = iota
	visiting
	visited
)

// nodeSorter is the state of a depth-first search over dependencies.
type nodeSorter struct {
	config *Config
	states map[*Node]visitState

	// path holds the nodes that are being visited, outermost first.
	path []*Node

	// lastDependent holds the node that was last added to a node's Dependents.
	lastDependent map[*Node]*Node
}

func (s *nodeSorter) visit(node *Node) {
	if s.states[node] != unvisited {
		return
	}
	s.states[node] = visiting
	s.path = append(s.path, node)

	for _, dependency := range node.Dependencies {
		if s.states[dependency] == visiting {
			s.recordCycle(dependency)
		}
		s.visit(dependency)
	}

	var kept []*Node
	for _, dependency := range node.Dependencies {
		closesCycle := s.states[dependency] == visiting
		isRepeated := s.lastDependent[dependency] == node
		if closesCycle || isRepeated {
			continue
		}

		s.lastDependent[dependency] = node
		dependency.Dependents = append(dependency.Dependents, node)
		kept = append(kept, dependency)
	}
	node.Dependencies = kept

	node.ID = len(s.config.Nodes)
	s.config.Nodes = append(s.config.Nodes, node)

	s.states[node] = visited
	s.path = s.path[:len(s.path)-1]
}

// recordCycle saves the cycle from start to the current node, if it is the first.
func (s *nodeSorter) recordCycle(start *Node) {
	if s.config.Cycle != nil {
		return
	}

	cycle := s.path[slices.Index(s.path, start):]
	for _, node := range cycle {
		// The edges through a module that cannot be read are only assumed, so
		// they do not prove a cycle.
		if node.Kind == Completion && node.Child.Missing {
			return
		}
	}

	s.config.Cycle = slices.Clone(cycle)
}

func (c *Config) indexNodesByFile() {
	for _, node := range c.Nodes {
		var files []string
		for _, sourceRange := range node.sourceRanges() {
			file := sourceRange.Filename
			if file == "" || slices.Contains(files, file) {
				continue
			}

			files = append(files, file)
			c.nodesByFile[file] = append(c.nodesByFile[file], node)
		}
	}
}
