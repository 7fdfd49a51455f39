package difftest

import (
	"slices"
	"strings"
)

// shape is the type of a value. A list or dict holds strings and is never
// empty, so that any generated index is valid.
type shape int

const (
	str shape = iota
	list
	dict
	boolean
	record // { name = string, items = list }
)

// maxSize bounds every collection, and so the instances of a block.
const maxSize = 4

// expr is HCL source, with what the generator must know about its value.
type expr struct {
	text string
	// size is the most elements that it, or a record's items, can have.
	size int
	// dynamic is set unless the value is sure to be known in every plan.
	dynamic bool
	refs    []*node
}

type kind int

const (
	variable kind = iota
	local
	output
	resource
	data
	call
)

// node is a block or a local.
type node struct {
	kind   kind
	name   string
	module *module

	// shape, size and dynamic describe value. Other blocks rely on them, so they
	// hold in both revisions, and for every argument given to a variable.
	shape   shape
	size    int
	dynamic bool
	// value is a default, a local's or output's value, an input or a data source's defaults.
	value expr

	repeat    repetition
	dependsOn []*node

	setInTfvars bool
	source      *module
	arguments   map[*node]expr
	settings
}

// settings is what only a resource has.
type settings struct {
	typ       *resourceType
	replaceOn expr
	// hasOption sets the type's optional argument, and overridden gives the value in an override file.
	hasOption, holdsSecret, overridden, imported bool

	triggeredBy                           *node
	triggerAttribute                      string
	createsFirst, ignoresInput, protected bool
	precondition                          expr
	postcondition                         bool

	provisions, acts bool
	actionInput      expr
	// sharedValue refers to the value that a provisioner appends to sharedLog.
	sharedValue string
}

// repetition is a count or a for_each.
type repetition struct {
	style style
	keys  expr
}

type style int

const (
	single       style = iota
	counted            // at least one instance
	maybeCounted       // none or one
	keyed              // at least one instance
	keyedWithA         // literal keys, among them "a"
	maybeKeyed         // any number
	chained            // for_each over another resource, at least one instance
)

func (s style) isCount() bool { return s == counted || s == maybeCounted }

// module is a source directory. Its nodes refer only to those before them.
type module struct {
	dir   string // empty for the root
	nodes []*node
	// flat is set when no count or for_each in or below it can be unknown.
	// Only such a module may be called with keys that can be.
	flat bool
	// height is 1 for a module that calls none.
	height int
	moves  []move
	// preamble is text that comes before its nodes.
	preamble string
	// removals are the text of its removed blocks.
	removals []string
	// renames are applied to the printed text, so that references follow a move.
	renames []move
}

type move struct{ from, to string }

func (m *module) ofKind(kinds ...kind) []*node {
	return filter(m.nodes, func(n *node) bool { return slices.Contains(kinds, n.kind) })
}

func (n *node) address() string {
	if n.kind == resource {
		return n.typ.name + "." + n.name
	}
	prefixes := [...]string{variable: "var.", local: "local.", output: "output.", data: "data.terraform_remote_state.", call: "module."}
	return prefixes[n.kind] + n.name
}

// firstName is the name before any move.
func (n *node) firstName() string { return strings.TrimSuffix(n.name, renamed) }

// earlier returns the nodes that n may refer to.
func (n *node) earlier() []*node {
	return n.module.nodes[:slices.Index(n.module.nodes, n)]
}

// refs returns the nodes of its own module that n names.
func (n *node) refs() []*node {
	refs := slices.Concat(n.value.refs, n.repeat.keys.refs, n.replaceOn.refs, n.precondition.refs, n.actionInput.refs, n.dependsOn)
	for _, argument := range n.arguments {
		refs = append(refs, argument.refs...)
	}
	if n.triggeredBy != nil {
		refs = append(refs, n.triggeredBy)
	}
	return refs
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
