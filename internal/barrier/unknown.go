package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

var waitDetails = map[string]string{
	"count":    "has a count that is not known yet",
	"for_each": "has a for_each whose keys are not known yet",
	"enabled":  "has an enabled argument that is not known yet",
	"import":   "is imported by an id that is not known yet",
	"provider": "picks its provider by a key that is not known yet",
}

// unknownValues blocks what the engine cannot plan until a value is known.
func (b *builder) unknownValues() {
	for _, node := range b.Config.Nodes {
		if node.Kind != config.Resource && node.Kind != config.Call {
			continue
		}
		c := consumer{node: node}
		for _, wait := range b.forecast.Waits(node) {
			what := fmt.Sprintf("the %s of %s", wait.Argument, node)
			if wait.Defers() {
				b.awaitValue(c, wait.Sources, waitDetails[wait.Argument], location(wait.At))
			}
			if len(b.failuresOf(c, planjson.UnknownValue)) == 0 {
				b.warnUnsure(what, wait.Doubts)
			}
		}
		if node.Kind == config.Resource && node.Resource.Type == manifestType && !b.forecast.Planned(node) {
			b.unknownManifests(node)
		}
	}
	for _, f := range b.failures {
		if f.Class.Cause == planjson.UnknownValue && !f.explained && len(f.notes) == 0 {
			// A suspect that the forecast has blocked already is the likely one.
			b.blame(f, func(node *config.Node) bool {
				return f.Address.IsZero() && slices.ContainsFunc(b.forecast.Waits(node), forecast.Wait.Defers)
			})
			if !f.explained {
				b.blame(f, func(node *config.Node) bool { return b.unforeseenUnknown(f, node) })
			}
		}
	}
}

// unknownManifests blocks a manifest of which not even the kind is known.
func (b *builder) unknownManifests(node *config.Node) {
	for _, instance := range b.forecast.Instances(node) {
		if instance.Change == nil && instance.IsConfigured() {
			for _, attribute := range []string{"apiVersion", "kind"} {
				if sources := instance.PathSources("manifest", attribute); sources.Defers() {
					b.awaitValue(instanceConsumer(instance), sources, "has a manifest that is not known yet", location(node.Range))
				}
			}
		}
	}
}

func (b *builder) awaitValue(c consumer, sources forecast.Sources, detail string, at splitter.Location) {
	failures := b.failuresOf(c, planjson.UnknownValue)
	if why := neverSettles(sources); why != "" {
		note := fmt.Sprintf("%s (%s) %s, and no stage can make it known: %s", c, at, detail, why)
		for _, f := range failures {
			f.notes = append(f.notes, note)
		}
		if len(failures) == 0 {
			b.problems = append(b.problems, note)
		}
		return
	}
	evidence := splitter.Proven
	if len(sources.Doubts) > 0 {
		evidence = splitter.Inferred
	}
	reason := splitter.Reason{Kind: splitter.BarrierUnknown, Evidence: evidence, Observed: explain(failures), Detail: detail, ConsumerAt: at}
	for _, origin := range sources.Origins {
		b.barriers = append(b.barriers, barrier{origin.Instance, c, reason, origin.Attribute != ""})
	}
}

// neverSettles says why a value is unknown in every plan, or returns "".
func neverSettles(sources forecast.Sources) string {
	if sources.Impure != "" {
		return fmt.Sprintf("it comes from %s(), whose result no plan knows. Keep the value in a resource, such as time_static or random_uuid.", sources.Impure)
	}
	for _, origin := range sources.Origins {
		function, caller := origin.NeverSettles()
		if function == "" {
			continue
		}
		who := "it"
		if caller != origin.Instance {
			who = describe(caller)
		}
		return fmt.Sprintf("it waits on %s, which every plan changes because %s calls %s(). Trigger that change by something stable, or remove the dependency on it.",
			describe(origin.Instance), who, function)
	}
	return ""
}

// unforeseenUnknown handles a value that the engine found unknown and the
// forecast did not. The engine is right, so the net is cast wider: first all
// that the value holds, then the nearest pending changes that it refers to.
func (b *builder) unforeseenUnknown(f *failure, node *config.Node) bool {
	c, detail := consumer{node: node}, "has a value that is not known yet"
	var suppliers []*forecast.Instance
	upstream := node.Dependencies
	if instance := b.instanceOf(f); instance != nil {
		c, suppliers = instanceConsumer(instance), instance.ArgumentSources().Instances()
	}
	if f.Address.IsZero() {
		for _, wait := range b.forecast.Waits(node) {
			detail, suppliers = waitDetails[wait.Argument], append(suppliers, wait.Whole().Instances()...)
		}
		if _, expr := node.Repetition(); expr != nil && len(node.Imports) == 0 {
			upstream = node.Module.References(expr)
		}
	}
	if len(suppliers) == 0 && b.forecast.IsCalled(node.Module) {
		suppliers = b.forecast.NearestPending(upstream)
	}
	suppliers = slices.DeleteFunc(suppliers, func(s *forecast.Instance) bool { return s.Node == node })
	b.block(c, distinct(suppliers), splitter.Reason{
		Kind: splitter.BarrierUnknown, Evidence: splitter.Inferred, Observed: true, Detail: detail,
		ConsumerAt: splitter.Location{File: f.Range.File, Line: f.Range.Line},
	})
	return len(suppliers) > 0
}
