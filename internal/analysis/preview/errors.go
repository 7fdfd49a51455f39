package preview

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// readErrors refuses each error of the copy's plan that the original is sure to meet. Any other
// error leaves a doubt, unless it is expected.
func (r *reader) readErrors() {
	// An earlier stage, or a step, may change what a data source or a file function reads.
	fromOutside := valuesMadeFrom(r.Config, func(node *config.Node) bool {
		isRead := node.Kind == config.Resource && !node.IsManaged()
		return isRead || len(fileReads(node)) > 0
	})

	var others []planjson.Diagnostic
	for _, reported := range r.copyRun.Errors() {
		skipped := r.blameSkippedNodes(reported, fromOutside)
		if len(skipped) == 0 {
			others = append(others, reported)
			continue
		}

		r.result.Refusals = append(r.result.Refusals, r.refusal(reported, skipped))
	}
	r.result.Refusals = r.result.Refusals.Distinct()

	if len(others) == 0 {
		return
	}

	stillHidden := lists.Filter(r.stillHidden(), func(node *config.Node) bool { return !r.withheld[node.Provider] })
	unexpected := lists.Filter(others, func(reported planjson.Diagnostic) bool { return !r.isExpected(reported) })

	switch {
	case len(unexpected) > 0:
		unconfirmed := lists.Distinct(slices.Concat(stillHidden, r.Forecast.NodesForDiagnostic(unexpected[0])))
		if len(unconfirmed) == 0 {
			unconfirmed = r.hidden
		}

		doubt := doubtAbout(unconfirmed, describeFailure(unexpected[0]))
		doubt.IsLikely = r.isForeseen(unexpected[0], fromOutside)
		r.result.Doubts = append(r.result.Doubts, doubt)

	case len(stillHidden) > 0:
		r.result.Warnings = append(r.result.Warnings, doubtAbout(stillHidden, describeFailure(others[0])).Note())
	}
}

// isForeseen reports whether the forecast, which has no placeholders, fails on the same line as the copy, and on
// values that no earlier stage changes.
func (r *reader) isForeseen(reported planjson.Diagnostic, fromOutside nodeSet) bool {
	return slices.ContainsFunc(r.Forecast.Failures(), func(failure eval.Failure) bool {
		isSameLine := failure.At.Filename == reported.Range.File && failure.At.Start.Line == reported.Range.Line

		return isSameLine && !fromOutside[failure.Node] && len(r.Forecast.FilledByUpdates(failure.Node)) == 0
	})
}

// isExpected reports whether an error says only that something must wait for an earlier stage. That is
// so for a value or a provider that is not known yet, and for what an order in .tfsplit.yaml delays.
func (r *reader) isExpected(reported planjson.Diagnostic) bool {
	if path.Base(reported.Range.File) == addedFile || reported.Class.Cause == planjson.UnknownValue {
		return true
	}
	if reported.Class.Cause.Unfixable() {
		return false
	}

	nodes := r.Forecast.NodesForDiagnostic(reported)

	return slices.ContainsFunc(r.Blocked, func(blocked graph.Blocked) bool {
		return blocked.Kind == splitter.BarrierOrder && slices.Contains(nodes, blocked.Node)
	})
}

// blameSkippedNodes returns the addresses of the nodes that the first plan skipped, and that an error
// is about. It returns none unless the original is sure to meet the error.
//
// An error in a module's source does not say which call it is in, so it must be final in each.
func (r *reader) blameSkippedNodes(reported planjson.Diagnostic, fromOutside nodeSet) []string {
	var skipped []string
	for _, node := range r.Forecast.NodesForDiagnostic(reported) {
		if !r.planned[node] && !slices.Contains(r.hidden, node) {
			continue
		}

		if !r.isFinal(reported, node, fromOutside) {
			return nil
		}
		if !r.Forecast.Planned(node) {
			skipped = append(skipped, node.String())
		}
	}

	return skipped
}

// isFinal reports whether the original meets an error at a node, whatever is applied first.
// fromOutside holds the values that are made from data sources and files.
func (r *reader) isFinal(reported planjson.Diagnostic, node *config.Node, fromOutside nodeSet) bool {
	var conditions []hclsyntax.Node
	for _, condition := range conditionsOf(node) {
		conditions = append(conditions, condition)
	}

	conditionInputs := referencesIn(node.Module, conditions...)
	dependsOn := func(values nodeSet) bool { return values[node] || values.containsAny(conditionInputs) }
	if dependsOn(r.distorted) {
		return false
	}

	cause := reported.Class.Cause
	if cause == planjson.FailedCondition {
		// An instance that the copy assumes may not exist, so its failure counts only if every key fails.
		variesByKey := r.maybeUnknown.containsAny(conditionInputs) ||
			(r.pinned[node.Declaration] && usesInstanceKey(conditions...))

		return !variesByKey || !r.isOrIsInIncomplete(node)
	}

	awaitsUpdate := len(r.Forecast.FilledByUpdates(node)) > 0
	if dependsOn(r.maybeUnknown) || anyEnclosingCall(node, r.isIncomplete) || awaitsUpdate {
		return false
	}

	if cause == planjson.Unrecognized {
		// An error that names neither an instance nor a provider comes from the language, and not from a
		// server.
		isFromLanguage := r.copyRun.HasValues && reported.Address.IsZero() && node.Kind != config.Provider

		return isFromLanguage && !dependsOn(fromOutside)
	}

	return cause.Unfixable()
}

func (r *reader) refusal(reported planjson.Diagnostic, skipped []string) diag.Diagnostic {
	var notes []string
	if reported.Class.Remedy != "" {
		notes = append(notes, reported.Class.Remedy)
	}
	notes = append(notes, fmt.Sprintf("The failed plan skipped %s. This error comes from the preview plan.",
		strings.Join(skipped, " and ")))

	return diag.FromTerraform(r.withOriginalSnippet(reported), notes...)
}

// withOriginalSnippet gives a diagnostic the source lines of the original, in place of the copy's.
func (r *reader) withOriginalSnippet(reported planjson.Diagnostic) planjson.Diagnostic {
	original, isEdited := r.originals[reported.Range.File]
	if !isEdited || reported.CodeLine <= 0 {
		return reported
	}

	lines := strings.Split(string(original), "\n")
	lastLine := reported.CodeLine + strings.Count(reported.Code, "\n")
	if lastLine <= len(lines) {
		reported.Code = strings.Join(lines[reported.CodeLine-1:lastLine], "\n")
	}

	return reported
}

// stillHidden returns the hidden nodes that the copy's plan did not get through either.
func (r *reader) stillHidden() []*config.Node {
	// A plan that failed validation got to nothing.
	if !r.copyRun.HasValues {
		return r.hidden
	}

	hasChange := map[addrs.Instance]bool{}
	for _, change := range r.copyRun.Changes {
		hasChange[change.Address] = true
	}

	var nodes []*config.Node
	for _, node := range r.hidden {
		if !node.IsManaged() {
			continue
		}

		for _, instance := range r.skippedInstances(node) {
			if r.isInCopy(instance) && !hasChange[instance.Address] {
				nodes = append(nodes, node)
				break
			}
		}
	}

	return nodes
}

// describeFailure says where the copy's plan failed. It leaves out a provider's own words, which may
// hold a secret.
func describeFailure(reported planjson.Diagnostic) string {
	at := splitter.Location{File: reported.Range.File, Line: reported.Range.Line}

	switch {
	case path.Base(at.File) == addedFile:
		// Of what the copy adds, only the gate of a provider can fail.
		return "the configuration of a provider is not known yet"
	case !reported.Address.IsZero():
		return "the preview plan failed on " + reported.Address.Block().String()
	case reported.Provider.Type != "":
		return "the preview plan failed on the provider " + reported.Provider.Type
	case at.File != "":
		return fmt.Sprintf("the preview plan failed at %s (%s)", at, reported.Summary)
	default:
		return fmt.Sprintf("the preview plan failed (%s)", reported.Summary)
	}
}

// couldNotRun returns the result of a preview that Terraform could not plan at all.
func (p *preview) couldNotRun(err error) Result {
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	doubt := doubtAbout(p.hidden, "the preview plan could not be run ("+firstLine+")")

	return Result{Doubts: []checks.Doubt{doubt}}
}

func doubtAbout(nodes []*config.Node, reason string) checks.Doubt {
	var addresses []string
	for _, node := range nodes {
		addresses = append(addresses, node.String())
	}

	return checks.Doubt{
		At:     model.Location(nodes[0].Range),
		Reason: fmt.Sprintf("Could not confirm what happens to %s: %s.", lists.Summarize(addresses, 1), reason),
		Remedy: "Fix what the preview plan failed on or, if the failure was temporary, run tfsplit again.",
	}
}
