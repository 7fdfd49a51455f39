package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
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
// It has no way down: it runs along dependencies, which the engine reverses.
var unknownValues = rule{up: awaitValues}

func awaitValues(f *facts, out *findings) {
	for _, node := range f.Config.Nodes {
		if node.Kind != config.Resource && node.Kind != config.Call && node.Kind != config.Action {
			continue
		}
		c := consumer{node: node}
		for _, wait := range f.forecast.Waits(node) {
			what := fmt.Sprintf("the %s of %s", wait.Argument, node)
			if wait.Secret {
				refuse(out, f.failuresOf(c, planjson.Mistake, planjson.UnknownValue), fmt.Sprintf("%s: %s is made from a sensitive or ephemeral value, which the engine refuses in every stage. "+
					"Take it from a value that is not secret, or wrap it in nonsensitive().", location(wait.At), what))
				continue
			}
			if wait.Defers() {
				awaitValue(f, out, c, wait.Sources, waitDetails[wait.Argument], location(wait.At))
			}
			if len(f.failuresOf(c, planjson.UnknownValue)) == 0 {
				out.warnUnsure(what, wait.Doubts)
			}
		}
		if manifest := providers.For(node.Resource).Manifest; manifest != "" && !f.forecast.Planned(node) {
			unknownManifests(f, out, node, manifest)
		}
		if known := providers.For(node.Resource); known.NeedsKnown != nil && !f.forecast.Planned(node) && known.NeedsKnownIn.Include(f.ProviderVersions[node.Provider.ProviderType]) {
			unknownArguments(f, out, node, known.NeedsKnown)
		}
	}
	for _, failed := range f.failures {
		if failed.Class.Cause != planjson.UnknownValue {
			continue
		}
		// A suspect that the forecast has blocked already is the likely one.
		blocked := func(node *config.Node) bool {
			return failed.Address.IsZero() && slices.ContainsFunc(f.forecast.Waits(node), eval.Wait.Defers)
		}
		if fallback := out.fallback(failed); out.explained[failed] || f.blame(failed, blocked) ||
			f.blame(failed, func(node *config.Node) bool { return unforeseenUnknown(f, fallback, failed, node) }) {
			fallback.explain(failed)
		}
	}
}

// refuse says why nothing mends some errors, or one that the plan did not get to.
func refuse(out *findings, failures []*failure, why string) {
	for _, failed := range failures {
		out.refuse(failed, why)
	}
	if len(failures) == 0 {
		out.problems = append(out.problems, diag.Diagnostic{Summary: why})
	}
}

// unknownArguments blocks an instance whose provider cannot plan it without an argument, such as a release's chart.
func unknownArguments(f *facts, out *findings, node *config.Node, arguments []string) {
	for _, instance := range f.forecast.Instances(node) {
		for _, argument := range arguments {
			if sources := instance.ArgumentSources(argument); instance.Change == nil && sources.Defers() {
				awaitValue(f, out, instanceConsumer(instance), sources, "has a "+argument+" that is not known yet", location(node.ArgumentRange(argument)), planjson.Unrecognized)
			}
		}
	}
}

// unknownManifests blocks a manifest of which not even the kind is known.
func unknownManifests(f *facts, out *findings, node *config.Node, manifest string) {
	for _, instance := range f.forecast.Instances(node) {
		if instance.Change == nil && instance.IsConfigured() {
			for _, attribute := range []string{"apiVersion", "kind"} {
				if sources := instance.PathSources(manifest, attribute); sources.Defers() {
					awaitValue(f, out, instanceConsumer(instance), sources, "has a manifest that is not known yet", location(node.Range))
				}
			}
		}
	}
}

func awaitValue(f *facts, out *findings, c consumer, sources eval.Sources, detail string, at splitter.Location, otherCauses ...planjson.Cause) {
	failures := f.failuresOf(c, append(otherCauses, planjson.UnknownValue)...)
	if why := neverSettles(sources); why != "" {
		refuse(out, failures, fmt.Sprintf("%s (%s) %s, and no stage can make it known: %s", c, at, detail, why))
		return
	}
	evidence := splitter.Proven
	if len(sources.Doubts) > 0 {
		evidence = splitter.Inferred
	}
	reason := splitter.Reason{Kind: splitter.BarrierUnknown, Evidence: evidence, Observed: out.explain(failures...), Detail: detail, ConsumerAt: at}
	// The object that a replacement leaves behind makes no value unknown, and defers no read.
	for _, origin := range sources.Origins {
		out.barriers = append(out.barriers, barrier{found: proven(origin.Instance), consumer: c, reason: reason, needsValue: true})
	}
}

// unforeseenUnknown handles a value that the engine found unknown and the
// forecast did not. The engine is right, so the net is cast wider: first all
// that the value holds, then the nearest pending changes that it refers to.
func unforeseenUnknown(f *facts, out *findings, failed *failure, node *config.Node) bool {
	c, detail := consumer{node: node}, "has a value that is not known yet"
	var suppliers []*eval.Instance
	upstream := node.Dependencies
	if instance := f.instanceOf(failed); instance != nil {
		c, suppliers = instanceConsumer(instance), instance.ArgumentSources().Instances()
	}
	if failed.Address.IsZero() {
		for _, wait := range f.forecast.Waits(node) {
			detail, suppliers = waitDetails[wait.Argument], append(suppliers, wait.Whole().Instances()...)
		}
		if _, expr := node.Repetition(); expr != nil && len(node.Imports) == 0 {
			upstream = node.Module.References(expr)
		}
	}
	if len(suppliers) == 0 && f.forecast.IsCalled(node.Module) {
		suppliers = f.forecast.NearestPending(upstream)
	}
	suppliers = slices.DeleteFunc(suppliers, func(s *eval.Instance) bool { return s.Node == node })
	out.block(c, inferred(suppliers...), splitter.Reason{Kind: splitter.BarrierUnknown, Observed: true, Detail: detail, ConsumerAt: failed.location()})
	return len(suppliers) > 0
}
