package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
)

// reference is what the start of a traversal names, before it is looked up in a module.
type reference struct {
	kind Kind

	// name is the name of a variable, a local value or a module call.
	name string

	// output is set if a reference to a module call selects one output.
	output string

	resource addrs.Resource

	// key is set if a literal key follows a resource.
	key addrs.Key

	// length is the number of steps that name the node. It does not count a
	// key, or the output of a module call.
	length int

	sourceRange hcl.Range

	// inDynamicBlock is set within a dynamic block. Terraform checks its content
	// only if it generates a block, so the reference may name nothing.
	inDynamicBlock bool
}

func (r reference) String() string {
	if r.kind == Resource {
		return r.resource.String()
	}

	return addressPrefixes[r.kind] + r.name
}

// builtInRoots start the traversals that an expression cannot depend on.
var builtInRoots = []string{"count", "each", "self", "path", "terraform", "tofu", "action"}

// parseReference reports false for a traversal that names no node, such as each.key.
func parseReference(traversal hcl.Traversal) (reference, bool) {
	root := traversal.RootName()
	name := attributeNameAt(traversal, 1)
	if name == "" || slices.Contains(builtInRoots, root) {
		return reference{}, false
	}

	ref := reference{name: name, length: 2, sourceRange: traversal.SourceRange()}
	mode, hasModePrefix := resourceModes[root]

	switch {
	case root == "var":
		ref.kind = Variable

	case root == "local":
		ref.kind = Local

	case root == "module":
		ref.kind = Call
		ref.output = attributeNameAt(traversal, 2)
		if ref.output == "" {
			// The output may follow an instance key, as in module.a[0].id.
			ref.output = attributeNameAt(traversal, 3)
		}

	case hasModePrefix:
		ref.kind = Resource
		ref.resource = addrs.Resource{Mode: mode, Type: name, Name: attributeNameAt(traversal, 2)}
		ref.length = 3

	default:
		ref.kind = Resource
		ref.resource = addrs.Resource{Type: root, Name: name}
	}

	if ref.kind == Resource && len(traversal) > ref.length {
		if index, ok := traversal[ref.length].(hcl.TraverseIndex); ok {
			ref.key = KeyOf(index.Key)
		}
	}

	return ref, true
}

// attributeNameAt returns the name in step i, or "" if that step is not an attribute.
func attributeNameAt(traversal hcl.Traversal, i int) string {
	if i >= len(traversal) {
		return ""
	}

	attr, _ := traversal[i].(hcl.TraverseAttr)

	return attr.Name
}

// referencesInExpr returns the references of an expression, which may be nil.
// iterators are the names that the dynamic blocks around it define.
func referencesInExpr(expr hclsyntax.Expression, iterators []string) []reference {
	if expr == nil {
		return nil
	}

	var refs []reference
	for _, traversal := range expr.Variables() {
		ref, ok := parseReference(traversal)
		if !ok || slices.Contains(iterators, traversal.RootName()) {
			continue
		}

		ref.inDynamicBlock = len(iterators) > 0
		refs = append(refs, ref)
	}

	return refs
}

// referencesInBody returns the references of a body and its nested blocks. It
// skips one attribute, whose value only looks like a reference, as the value of
// provider = aws.west does.
func referencesInBody(body *hclsyntax.Body, iterators []string, skippedAttribute string) []reference {
	var refs []reference
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if name != skippedAttribute {
			refs = append(refs, referencesInExpr(body.Attributes[name].Expr, iterators)...)
		}
	}

	for _, block := range body.Blocks {
		switch block.Type {
		case "action_trigger":
			// Its references are not dependencies. See Node.PlannedWith.
		case "lifecycle":
			refs = append(refs, referencesInBody(block.Body, iterators, "ignore_changes")...)
		case "dynamic":
			innerIterators := append(slices.Clone(iterators), Iterator(block))
			refs = append(refs, referencesInBody(block.Body, innerIterators, "iterator")...)
		default:
			refs = append(refs, referencesInBody(block.Body, iterators, "")...)
		}
	}

	return refs
}

// references returns what a declaration refers to in its own module. The result
// is cached, because every call of a module shares its declarations.
func (d *Declaration) references(kind Kind) []reference {
	if !d.referencesAreCached {
		d.cachedReferences = d.findReferences(kind)
		d.referencesAreCached = true
	}

	return d.cachedReferences
}

func (d *Declaration) findReferences(kind Kind) []reference {
	switch kind {
	case Call:
		// The other arguments belong to the variables of the called module.
		_, repetition := d.Repetition()
		return slices.Concat(referencesInExpr(repetition, nil), referencesInExpr(d.Attribute("depends_on"), nil))

	case Variable:
		var refs []reference
		for _, validation := range blocksOfType(d.Body, "validation") {
			refs = append(refs, referencesInBody(validation.Body, nil, "")...)
		}
		return refs

	case Resource, Action:
		return referencesInBody(d.Body, nil, "provider")

	default:
		return referencesInBody(d.Body, nil, "")
	}
}

// Lookup returns the node that a traversal starts with, and the steps that
// follow. The node is nil if the traversal names none.
func (m *Module) Lookup(traversal hcl.Traversal) (*Node, hcl.Traversal) {
	ref, ok := parseReference(traversal)
	if !ok || len(traversal) < ref.length {
		return nil, nil
	}

	return m.nodeFor(ref), traversal[ref.length:]
}

// nodeFor returns the node that a reference names, or nil.
func (m *Module) nodeFor(ref reference) *Node {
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

// dependencyFor returns the node that Terraform waits for before it evaluates a
// reference. For module.a.id that is the one output. For module.a it is
// everything in the module.
func (m *Module) dependencyFor(ref reference) *Node {
	node := m.nodeFor(ref)
	if node == nil || node.Kind != Call {
		return node
	}

	if output := node.Child.Outputs[ref.output]; output != nil {
		return output
	}

	return node.Child.Completion
}

func (m *Module) dependenciesFor(refs []reference) []*Node {
	var nodes []*Node
	for _, ref := range refs {
		if node := m.dependencyFor(ref); node != nil {
			nodes = append(nodes, node)
		}
	}

	return nodes
}

// References returns the nodes that expressions in this module depend on. A nil
// expression depends on nothing.
func (m *Module) References(exprs ...hclsyntax.Expression) []*Node {
	var nodes []*Node
	for _, expr := range exprs {
		nodes = append(nodes, m.dependenciesFor(referencesInExpr(expr, nil))...)
	}

	return nodes
}

// DirectReferences returns the nodes that a block names itself. Unlike
// Dependencies, it leaves out the block's provider and its module call.
func (n *Node) DirectReferences() []*Node {
	return n.Module.dependenciesFor(n.references(n.Kind))
}

// ReferencesAt returns the nodes that the node's attribute on a line refers to.
// An attribute that reads each or count also refers to whatever the for_each or
// count of its block refers to.
func (n *Node) ReferencesAt(file string, line int) []*Node {
	if n.Argument != nil {
		return n.Module.Call.referencesWithRepetition(n.Argument.Expr)
	}

	var nodes []*Node
	_ = hclsyntax.VisitAll(n.Body, func(syntax hclsyntax.Node) hcl.Diagnostics {
		if attr, ok := syntax.(*hclsyntax.Attribute); ok && covers(attr.SrcRange, file, line) {
			nodes = append(nodes, n.referencesWithRepetition(attr.Expr)...)
		}
		return nil
	})

	return nodes
}

func (n *Node) referencesWithRepetition(expr hclsyntax.Expression) []*Node {
	for _, traversal := range expr.Variables() {
		if root := traversal.RootName(); root == "each" || root == "count" {
			_, repetition := n.Repetition()
			return n.Module.References(expr, repetition)
		}
	}

	return n.Module.References(expr)
}

// actionTriggerReferences returns the nodes that the action_trigger blocks of a
// resource name, apart from the resource itself.
func actionTriggerReferences(resource *Node) []*Node {
	module := resource.Module

	var nodes []*Node
	for _, lifecycle := range blocksOfType(resource.Body, "lifecycle") {
		for _, trigger := range blocksOfType(lifecycle.Body, "action_trigger") {
			nodes = append(nodes, module.References(attributeExpr(trigger.Body, "condition"))...)

			for _, action := range ListItems(attributeExpr(trigger.Body, "actions")) {
				nodes = append(nodes, module.actionReferences(action)...)
			}
		}
	}

	return slices.DeleteFunc(nodes, func(node *Node) bool { return node == resource })
}

// actionReferences returns the node of action.TYPE.NAME[KEY], and the nodes
// that the key refers to.
func (m *Module) actionReferences(expr hclsyntax.Expression) []*Node {
	nodes := m.References(expr)

	parts := AddressParts(expr)
	if len(parts) != 3 {
		return nodes
	}

	if action := m.Actions[parts[1].Name+"."+parts[2].Name]; action != nil {
		nodes = append(nodes, action)
	}

	return nodes
}
