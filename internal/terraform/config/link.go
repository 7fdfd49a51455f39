package config

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// link gives every node its dependencies, and puts the nodes in order.
func (l *loader) link() {
	for _, m := range l.order {
		for _, n := range m.nodes {
			l.linkNode(n)
		}
		for _, block := range m.source.imports {
			to, ok := targetOf(attribute(block.Body, "to"))
			if !ok || to.IsModule() {
				continue
			}
			to.Module = m.Path.Unkeyed().Join(to.Module)
			if n := l.Block(addrs.Instance(to).Block()); n != nil {
				n.Imports = append(n.Imports, Import{m, block})
				n.Dependencies = append(n.Dependencies, m.References(
					attribute(block.Body, "id"), attribute(block.Body, "identity"), attribute(block.Body, "for_each"))...)
			}
		}
	}
	l.sort()
	for _, n := range l.Nodes {
		var files []string
		for _, r := range n.ranges() {
			if r.Filename != "" && !slices.Contains(files, r.Filename) {
				files, l.byFile[r.Filename] = append(files, r.Filename), append(l.byFile[r.Filename], n)
			}
		}
	}
}

func (l *loader) linkNode(n *Node) {
	m := n.Module
	if n.Kind == Done {
		n.Dependencies = append(append(n.Dependencies, n.Child.Call), n.Child.nodes...)
		return
	}
	if m.Call != nil {
		n.Dependencies = append(n.Dependencies, m.Call)
	}
	l.depend(n, m, n.references(n.Kind))
	switch {
	case n.Kind == Resource || n.Kind == Action:
		n.Provider, n.ProviderKey = m.findProvider(n.providerName(), keyIn(n.Attribute("provider"), n), true)
		n.Dependencies, n.Brings = append(n.Dependencies, n.Provider), broughtBy(n)
		if key := n.ProviderKey; key != nil {
			l.depend(n, key.In.Module, appendReferences(nil, key.Expr, nil))
		}
	case n.Argument != nil:
		l.depend(n, m.Parent, appendReferences(nil, n.Argument.Expr, nil))
	case n.Kind == Call && n.Child.Missing:
		// Any output of a module that cannot be read may come from any argument.
		l.depend(n.Child.Done, m, appendBody(nil, n.Body, nil, "providers"))
	}
}

func (l *loader) depend(n *Node, scope *Module, refs []reference) {
	for _, ref := range refs {
		switch dependency := scope.dependency(ref); {
		case dependency == nil && ref.optional:
		case dependency == nil:
			name := map[Kind]string{Resource: ref.resource.String(), Variable: "var." + ref.name, Local: "local." + ref.name, Call: "module." + ref.name}
			l.Dangling = append(l.Dangling, Dangling{name[ref.kind], ref.at})
		case dependency != n || n.Kind != Variable:
			n.noteKey(dependency, ref.key)
			n.Dependencies = append(n.Dependencies, dependency)
		}
	}
}

// noteKey keeps Keys up to date with one more reference, before that is added to Dependencies.
func (n *Node) noteKey(dependency *Node, key addrs.Key) {
	switch keys, keyed := n.Keys[dependency]; {
	case key.IsZero():
		delete(n.Keys, dependency)
	case keyed:
		n.Keys[dependency] = append(keys, key)
	case slices.Contains(n.Dependencies, dependency):
	case n.Keys == nil:
		n.Keys = map[*Node][]addrs.Key{dependency: {key}}
	default:
		n.Keys[dependency] = []addrs.Key{key}
	}
}

// sort orders the nodes, drops repeated dependencies, and cuts any cycle.
func (l *loader) sort() {
	const open, closed = 1, 2
	state := map[*Node]int{}
	lastDependent := map[*Node]*Node{}
	var path []*Node
	var visit func(*Node)
	visit = func(n *Node) {
		state[n], path = open, append(path, n)
		n.Dependencies = slices.DeleteFunc(n.Dependencies, func(dependency *Node) bool {
			if state[dependency] == 0 {
				visit(dependency)
			}
			if state[dependency] == open && l.Cycle == nil {
				// The edges through a module that cannot be read are assumed, and prove no cycle.
				cycle := path[slices.Index(path, dependency):]
				if !slices.ContainsFunc(cycle, func(n *Node) bool { return n.Kind == Done && n.Child.Missing }) {
					l.Cycle = slices.Clone(cycle)
				}
			}
			return state[dependency] == open
		})
		n.Dependencies = slices.DeleteFunc(n.Dependencies, func(dependency *Node) bool {
			repeated := lastDependent[dependency] == n
			lastDependent[dependency] = n
			return repeated
		})
		for _, dependency := range n.Dependencies {
			dependency.Dependents = append(dependency.Dependents, n)
		}
		n.ID, l.Nodes = len(l.Nodes), append(l.Nodes, n)
		state[n], path = closed, path[:len(path)-1]
	}
	for _, m := range l.order {
		for _, n := range m.nodes {
			if state[n] == 0 {
				visit(n)
			}
		}
	}
}
