package eval

import (
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
)

// answer turns a trail into a caller's answer, and notes a limit that was passed on the way to it.
func (f *Forecast) answer(t *trail) Sources {
	f.noteLimit(t)
	return t.sources()
}

func (f *Forecast) noteLimit(t *trail) {
	if f.limit == nil && t != nil && t.limited {
		doubts := t.sources().Doubts
		f.limit = &doubts[slices.IndexFunc(doubts, func(d Doubt) bool { return d.Kind == PastLimit })]
	}
}

// Gaps returns the doubts that may hide a stage: each variable with no value on
// which a barrier hangs, and the first limit that kept an answer from a caller.
// So it is to be called after all other questions.
func (f *Forecast) Gaps() []Doubt {
	var gaps []Doubt
	for _, node := range f.config.Nodes {
		if f.Planned(node) {
			continue
		}
		for _, d := range f.decisiveDoubts(node) {
			if d.Kind == NoValue && !slices.Contains(gaps, d) {
				gaps = append(gaps, d)
			}
		}
	}
	if f.limit != nil {
		gaps = append(gaps, *f.limit)
	}
	return gaps
}

// decisiveDoubts returns those that leave open whether a node is blocked, or what it puts on a cluster.
func (f *Forecast) decisiveDoubts(node *config.Node) []Doubt {
	if node.Kind != config.Resource && node.Kind != config.Call {
		return nil
	}
	var doubts []Doubt
	for _, wait := range f.Waits(node) {
		if wait.Defers() {
			doubts = append(doubts, wait.Doubts...)
		}
	}
	if node.Kind == config.Call {
		return doubts
	}
	for _, instance := range f.Instances(node) {
		if reads := instance.unidentified(); reads != nil {
			doubts = append(doubts, instance.ArgumentSources(reads...).Doubts...)
			doubts = append(doubts, instance.keyDoubts()...)
		}
	}
	return doubts
}

// unidentified returns the arguments that say which kind or chart an instance is, if they do not say it yet.
func (i *Instance) unidentified() []string {
	switch r := providers.For(i.Address.Resource); {
	case !i.IsConfigured():
	case r.Object != nil && r.Object(i.After(r.Reads)).Kind == "", r.Release != nil && r.Release(i.After(r.Reads), nil).Chart == "":
		return r.Reads
	}
	return nil
}

// keyDoubts returns the doubts that leave the keys in the instance's address open.
func (i *Instance) keyDoubts() []Doubt {
	s := i.forecast.scopeAt(i.Node.Module, i.Address.Module)
	from := s.expand(i.Node).from
	for ; s.parent != nil; s = s.parent {
		from = from.and(s.parent.expand(s.module.Call).from)
	}
	return from.sources().Doubts
}
