package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
)

// reference is what the start of a traversal names, in any module.
type reference struct {
	kind Kind
	name string
	// output is set when a reference to a Call picks one.
	output   string
	resource addrs.Resource
	// key is set when a literal key follows a resource.
	key addrs.Key
	// length is the number of steps that name it, a Call's output aside.
	length int
	at     hcl.Range
	// optional is set within a dynamic block, whose content the engine checks only if it makes any.
	optional bool
}

// parseReference reports false for what is no node: count, each, self, path and terraform.
func parseReference(traversal hcl.Traversal) (reference, bool) {
	name := func(i int) string {
		if i < len(traversal) {
			if attr, ok := traversal[i].(hcl.TraverseAttr); ok {
				return attr.Name
			}
		}
		return ""
	}
	ref := reference{name: name(1), length: 2, at: traversal.SourceRange()}
	root := traversal.RootName()
	mode, prefixed := resourceModes[root]
	switch {
	case ref.name == "", slices.Contains([]string{"count", "each", "self", "path", "terraform", "tofu", "action"}, root):
		return ref, false
	case root == "var":
		ref.kind = Variable
	case root == "local":
		ref.kind = Local
	case root == "module":
		ref.kind = Call
		if ref.output = name(2); ref.output == "" {
			ref.output = name(3)
		}
	case prefixed:
		ref.resource, ref.length = addrs.Resource{Mode: mode, Type: name(1), Name: name(2)}, 3
	default:
		ref.resource = addrs.Resource{Type: root, Name: name(1)}
	}
	if ref.kind == Resource && len(traversal) > ref.length {
		if index, ok := traversal[ref.length].(hcl.TraverseIndex); ok {
			ref.key = KeyOf(index.Key)
		}
	}
	return ref, true
}

// Lookup returns the node that a traversal starts with, and the steps after it.
// The node is nil if there is none.
func (m *Module) Lookup(traversal hcl.Traversal) (*Node, hcl.Traversal) {
	ref, ok := parseReference(traversal)
	if !ok || len(traversal) < ref.length {
		return nil, nil
	}
	return m.node(ref), traversal[ref.length:]
}

func (m *Module) node(ref reference) *Node {
	switch ref.kind {
	case Variable:
		return m.Variables[ref.name]
	case Local:
		return m.Locals[ref.name]
	case Call:
		if child := m.Children[ref.name]; child != nil {
			return child.Call
		}
		return nil
	default:
		return m.Resources[ref.resource]
	}
}

// dependency returns what the engine waits for on a reference: for a module,
// one output if the reference names one, and else all that the module holds.
func (m *Module) dependency(ref reference) *Node {
	n := m.node(ref)
	if n == nil || n.Kind != Call {
		return n
	}
	if output := n.Child.Outputs[ref.output]; output != nil {
		return output
	}
	return n.Child.Done
}

// References returns the nodes that expressions in this module depend on. A nil expression has none.
func (m *Module) References(exprs ...hclsyntax.Expression) []*Node {
	var refs []reference
	for _, expr := range exprs {
		refs = appendReferences(refs, expr, nil)
	}
	return m.resolve(refs)
}

// DirectReferences returns the nodes that the arguments of a block name themselves.
func (n *Node) DirectReferences() []*Node { return n.Module.resolve(n.references(n.Kind)) }

func (m *Module) resolve(refs []reference) []*Node {
	var nodes []*Node
	for _, ref := range refs {
		if n := m.dependency(ref); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func appendReferences(refs []reference, expr hclsyntax.Expression, iterators []string) []reference {
	if expr == nil {
		return refs
	}
	for _, traversal := range expr.Variables() {
		if ref, ok := parseReference(traversal); ok && !slices.Contains(iterators, traversal.RootName()) {
			ref.optional = len(iterators) > 0
			refs = append(refs, ref)
		}
	}
	return refs
}

// references returns what a declaration refers to in its own module. For a
// call, that leaves out the arguments: they belong to the module's variables.
func (d *Declaration) references(kind Kind) []reference {
	if d.hasRefs {
		return d.refs
	}
	d.hasRefs = true
	switch kind {
	case Call:
		_, repetition := d.Repetition()
		d.refs = appendReferences(appendReferences(nil, repetition, nil), d.Attribute("depends_on"), nil)
	case Variable:
		for _, validation := range blocksOf(d.Body, "validation") {
			d.refs = appendBody(d.refs, validation.Body, nil, "")
		}
	case Resource, Action:
		d.refs = appendBody(nil, d.Body, nil, "provider")
	default:
		d.refs = appendBody(nil, d.Body, nil, "")
	}
	return d.refs
}

// appendBody adds the references of all of a body but one attribute, which holds keywords.
func appendBody(refs []reference, body *hclsyntax.Body, iterators []string, keywords string) []reference {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if name != keywords {
			refs = appendReferences(refs, body.Attributes[name].Expr, iterators)
		}
	}
	for _, block := range body.Blocks {
		switch block.Type {
		case "action_trigger":
			// See Node.Brings.
		case "lifecycle":
			refs = appendBody(refs, block.Body, iterators, "ignore_changes")
		case "dynamic":
			refs = appendBody(refs, block.Body, append(slices.Clip(iterators), Iterator(block)), "iterator")
		default:
			refs = appendBody(refs, block.Body, iterators, "")
		}
	}
	return refs
}

// ReferencesAt returns what the node's attribute on a line refers to. One that
// reads each or count refers to the node's count or for_each too.
func (n *Node) ReferencesAt(file string, line int) []*Node {
	if n.Argument != nil {
		return n.Module.Parent.referencesOf(n.Argument.Expr, n.Module.Call)
	}
	var nodes []*Node
	_ = hclsyntax.VisitAll(n.Body, func(syntax hclsyntax.Node) hcl.Diagnostics {
		if attr, ok := syntax.(*hclsyntax.Attribute); ok && covers(attr.SrcRange, file, line) {
			nodes = append(nodes, n.Module.referencesOf(attr.Expr, n)...)
		}
		return nil
	})
	return nodes
}

func (m *Module) referencesOf(expr hclsyntax.Expression, repeated *Node) []*Node {
	nodes := m.References(expr)
	if slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "each" || t.RootName() == "count" }) {
		_, repetition := repeated.Repetition()
		nodes = append(nodes, m.References(repetition)...)
	}
	return nodes
}
