package preview

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// readErrors makes a problem of each error that the original is sure to meet, and a warning of the rest.
func (r *reading) readErrors() {
	outside := flowFrom(r.Config, func(node *config.Node) bool {
		return node.Kind == config.Resource && !node.IsManaged() || len(fileReads(node)) > 0
	})
	var others []planjson.Diagnostic
	for _, d := range r.run.Errors() {
		suspects := slices.DeleteFunc(r.Forecast.Locate(d), func(node *config.Node) bool { return !r.planned[node] && !slices.Contains(r.hidden, node) })
		var names []string
		for _, node := range suspects {
			if !r.Forecast.Planned(node) {
				names = append(names, node.String())
			}
		}
		if len(names) == 0 || slices.ContainsFunc(suspects, func(node *config.Node) bool { return !r.isFinal(d, node, outside) }) {
			others = append(others, d)
			continue
		}
		refusal := diag.FromTerraform(r.inOriginal(d))
		refusal.Detail = strings.TrimSpace(refusal.Detail + "\n\nThe failed plan skipped " + strings.Join(names, " and ") + ". This error is from a plan that got that far.")
		r.Refusals = append(r.Refusals, refusal).Distinct()
	}
	if unplanned := r.stillHidden(); len(others) > 0 && len(unplanned) > 0 {
		r.Warnings = append(r.Warnings, unconfirmed(unplanned, describe(others[0])))
	}
}

// stillHidden returns the resources with an instance that is in the copy, and that its plan did not get to either.
func (r *reading) stillHidden() []*config.Node {
	planned := map[addrs.Instance]bool{}
	for _, change := range r.run.Changes {
		planned[change.Address] = true
	}
	missed := func(i *eval.Instance) bool { return !planned[i.Address] && !r.leftOut[i] && isKnown(i.Address) }
	return slices.DeleteFunc(slices.Clone(r.hidden), func(node *config.Node) bool {
		return r.run.HasValues && (!node.IsManaged() || !slices.ContainsFunc(r.skipped(node), missed))
	})
}

// isFinal reports whether the original meets an error at a node, whatever is applied first.
// outside holds what comes from reading something, which a stage or a step may change.
func (r *reading) isFinal(d planjson.Diagnostic, node *config.Node, outside flow) bool {
	var conditions []hclsyntax.Node
	for _, condition := range conditionsOf(node) {
		conditions = append(conditions, condition)
	}
	inputs := referencesIn(node.Module, conditions...)
	// An instance that the copy assumes may not be there, so an error counts only if it is one for any key.
	byKey := r.doubtful.holdsAny(inputs) || r.pinned[node.Declaration] && readsKey(conditions...)
	byAssumedKey := byKey && (r.isOpaque(node) || withinCall(node, r.isOpaque))
	switch cause := d.Class.Cause; {
	case r.distorted[node] || r.distorted.holdsAny(inputs):
		return false
	case cause == planjson.FailedCondition:
		return !byAssumedKey
	case r.doubtful[node] || r.doubtful.holdsAny(inputs) || withinCall(node, r.isOpaque):
		return false
	case cause == planjson.Unrecognized:
		// What names neither an instance nor a provider comes from the language, and not from a server.
		return r.run.HasValues && d.Address.IsZero() && node.Kind != config.Provider && !outside[node] && !outside.holdsAny(inputs)
	default:
		return cause.Final()
	}
}

// inOriginal gives a diagnostic the lines of the original, in place of the copy's.
func (r *reading) inOriginal(d planjson.Diagnostic) planjson.Diagnostic {
	lines := strings.Split(string(r.originals[d.Range.File]), "\n")
	if last := d.CodeLine + strings.Count(d.Code, "\n"); r.originals[d.Range.File] != nil && d.CodeLine > 0 && last <= len(lines) {
		d.Code = strings.Join(lines[d.CodeLine-1:last], "\n")
	}
	return d
}

// describe leaves out a provider's own words, which may hold a secret.
func describe(d planjson.Diagnostic) string {
	switch at := (splitter.Location{File: d.Range.File, Line: d.Range.Line}); {
	case path.Base(at.File) == addedFile:
		return "the configuration of a provider is not known yet"
	case !d.Address.IsZero():
		return "the confirming plan failed on " + d.Address.Block().String()
	case d.Provider.Type != "":
		return "the confirming plan failed on the provider " + d.Provider.Type
	case at.File != "":
		return fmt.Sprintf("the confirming plan failed at %s (%s)", at, d.Summary)
	default:
		return fmt.Sprintf("the confirming plan failed (%s)", d.Summary)
	}
}

// Failed is the result of a confirming plan that could not be run.
func (p *Plan) Failed(err error) Result {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return Result{Warnings: []splitter.Warning{unconfirmed(p.hidden, "the confirming plan could not be run ("+reason+")")}}
}

func unconfirmed(nodes []*config.Node, reason string) splitter.Warning {
	what := nodes[0].String()
	if len(nodes) > 1 {
		what += fmt.Sprintf(" and %d more", len(nodes)-1)
	}
	return splitter.Warning{
		Kind: splitter.WarnUnsure, At: splitter.Location{File: nodes[0].Range.Filename, Line: nodes[0].Range.Start.Line},
		Message: fmt.Sprintf("Could not confirm what happens to %s: %s. The forecast stands.", what, reason),
	}
}
