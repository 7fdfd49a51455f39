package barrier

import (
	"maps"
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// findings are what a rule has to say.
type findings struct {
	barriers   []barrier
	tentatives []tentative
	// explained are the errors that a barrier mends, and notes say of others why none does.
	explained map[*failure]bool
	notes     map[*failure][]string
	// final are those of which it is known that none can.
	final map[*failure]bool
	// fallbacks count only for an error that is in neither, whichever rule put it there.
	fallbacks map[*failure]*findings

	ties         []tie
	inheritances []inheritance
	outputs      []rootOutput
	movedFrom    map[addrs.Instance]addrs.Instance

	warnings []splitter.Warning
	doubts   []doubt
	gaps     []splitter.Gap
	problems diag.List
}

// consumer is what a barrier blocks: one instance, or else all of a node.
type consumer struct {
	node     *config.Node
	instance *eval.Instance
}

func instanceConsumer(instance *eval.Instance) consumer { return consumer{instance.Node, instance} }

func (c consumer) String() string {
	if c.instance != nil {
		return c.instance.Address.String()
	}
	return c.node.String()
}

type barrier struct {
	found
	consumer consumer
	reason   splitter.Reason
	// needsValue is as in splitter.Barrier.
	needsValue bool
}

type tie struct {
	kind               splitter.AdditionKind
	sources, followers []*eval.Instance
	// block follows too, even if it has no instance.
	block *config.Node
}

// block records that a consumer must wait for suppliers.
func (out *findings) block(c consumer, s found, reason splitter.Reason) {
	if reason.Evidence = s.evidence; len(s.suppliers) > 0 {
		out.barriers = append(out.barriers, barrier{found: s, consumer: c, reason: reason})
	}
}

// explain marks errors as mended by a barrier, and reports whether there were any.
func (out *findings) explain(failures ...*failure) bool {
	for _, failed := range failures {
		put(&out.explained, failed, true)
	}
	return len(failures) > 0
}

func (out *findings) note(failed *failure, notes ...string) {
	put(&out.notes, failed, append(out.notes[failed], notes...))
}

func (out *findings) refuse(failed *failure, why string) {
	out.note(failed, why)
	put(&out.final, failed, true)
}

// fallback returns the place for what mends an error if no rule knows better.
func (out *findings) fallback(failed *failure) *findings {
	if out.fallbacks[failed] == nil {
		put(&out.fallbacks, failed, &findings{})
	}
	return out.fallbacks[failed]
}

// ask puts the facts to one part of every rule, and takes in the answers.
func (out *findings) ask(f *facts, part func(rule) judge) {
	for _, r := range rules {
		if judge := part(r); judge != nil {
			var own findings
			judge(f, &own)
			out.add(&own)
		}
	}
}

func (out *findings) add(other *findings) {
	out.barriers, out.ties = append(out.barriers, other.barriers...), append(out.ties, other.ties...)
	out.inheritances, out.outputs = append(out.inheritances, other.inheritances...), append(out.outputs, other.outputs...)
	out.warnings, out.doubts = append(out.warnings, other.warnings...), append(out.doubts, other.doubts...)
	out.problems, out.gaps = append(out.problems, other.problems...), append(out.gaps, other.gaps...)
	out.tentatives = append(out.tentatives, other.tentatives...)
	out.explain(slices.Collect(maps.Keys(other.explained))...)
	for failed, notes := range other.notes {
		out.note(failed, notes...)
		put(&out.final, failed, out.final[failed] || other.final[failed])
	}
	for failed, fallback := range other.fallbacks {
		out.fallback(failed).add(fallback)
	}
	for to, from := range other.movedFrom {
		put(&out.movedFrom, to, from)
	}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
