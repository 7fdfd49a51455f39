package barrier

import (
	"math"
	"slices"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// This file settles the findings that hang on what all the rules have found together.

// tentative is a barrier that holds only if it closes no cycle and, where
// ifEarly names any instances, only if another barrier takes one of them early.
type tentative struct {
	barrier
	ifEarly []*eval.Instance
}

// prefer is block for a barrier that is not worth a refusal.
func (out *findings) prefer(c consumer, s found, reason splitter.Reason, ifEarly ...*eval.Instance) {
	if reason.Evidence = s.evidence; len(s.suppliers) > 0 {
		out.tentatives = append(out.tentatives, tentative{barrier{found: s, consumer: c, reason: reason}, ifEarly})
	}
}

func (out *findings) resolveFallbacks(failures []*failure) {
	for _, failed := range failures {
		if !out.explained[failed] && len(out.notes[failed]) == 0 {
			out.add(out.fallback(failed))
		}
	}
}

// resolveTentatives makes barriers of those that hold. On the way down, dependencies run the other way.
func (out *findings) resolveTentatives(f *facts, down bool) {
	o := order{facts: f, down: down, blocks: map[*eval.Instance][]consumer{}}
	for _, b := range out.barriers {
		o.add(b)
	}
	// One that is kept can take another's instance early.
	slices.SortStableFunc(out.tentatives, func(a, b tentative) int { return min(len(a.ifEarly), 1) - min(len(b.ifEarly), 1) })
	for _, t := range out.tentatives {
		if len(t.ifEarly) > 0 && !slices.ContainsFunc(t.ifEarly, o.goesEarly) {
			continue
		}
		later := o.after(t.consumer)
		if t.found = t.unless(func(s *eval.Instance) bool { return later[instanceConsumer(s)] }); len(t.suppliers) > 0 {
			out.barriers = append(out.barriers, t.barrier)
			o.add(t.barrier)
		}
	}
	out.tentatives = nil
}

// order is what dependencies and barriers say of what comes after what.
type order struct {
	*facts
	down   bool
	blocks map[*eval.Instance][]consumer
}

func (o order) add(b barrier) {
	for _, supplier := range b.suppliers {
		o.blocks[supplier] = append(o.blocks[supplier], b.consumer)
	}
}

// after returns start, and all that cannot be planned before it.
func (o order) after(start consumer) map[consumer]bool {
	seen := map[consumer]bool{}
	for queue := []consumer{start}; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if seen[c] {
			continue
		}
		seen[c], queue = true, append(queue, o.blocks[c.instance]...)
		if c.node == nil {
			continue
		}
		if c.instance == nil && c.node.Kind == config.Resource {
			for _, instance := range o.forecast.Instances(c.node) {
				queue = append(queue, instanceConsumer(instance))
			}
		}
		next := c.node.Dependents
		if o.down {
			next = c.node.Dependencies
		}
		for _, node := range next {
			queue = append(queue, consumer{node: node})
		}
	}
	return seen
}

// goesEarly reports whether an instance is a supplier, or something that a supplier depends on.
func (o order) goesEarly(instance *eval.Instance) bool {
	for c := range o.after(instanceConsumer(instance)) {
		if len(o.blocks[c.instance]) > 0 {
			return true
		}
	}
	return false
}

// dropCostlyGuesses keeps a forecast with no plan behind it from spending a stage on a guess.
func (out *findings) dropCostlyGuesses(f *facts) {
	sure := slices.DeleteFunc(slices.Clone(out.barriers), func(b barrier) bool { return b.evidence == splitter.Guessed })
	stages := func(barriers []barrier) int {
		schedule, err := splitter.Split(applyGraph(f, &findings{barriers: barriers}).Graph, f.Scope)
		if err != nil {
			return math.MaxInt
		}
		return len(schedule.Plan().Stages)
	}
	if len(sure) == len(out.barriers) || stages(out.barriers) <= stages(sure) {
		return
	}
	guess := out.barriers[slices.IndexFunc(out.barriers, func(b barrier) bool { return b.evidence == splitter.Guessed })]
	out.gap(splitter.GapChart, location(guess.consumer.node.Range), "It is not known what supplies %s. If anything in this root module does, it takes a further stage.", guess.consumer)
	out.barriers = sure
}
