package checks

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// ReportedProtections returns the errors of a plan that come from prevent_destroy or from a failed
// condition. No stage and no hint may get round them.
func ReportedProtections(run *planjson.Run) diag.List {
	var refusals diag.List
	for _, reported := range run.Errors() {
		cause := reported.Class.Cause
		if cause == planjson.Protected || cause == planjson.FailedCondition {
			refusals = append(refusals, diag.FromTerraform(reported))
		}
	}

	return refusals
}

// Skipped is what is known of the nodes that no plan of the original reached.
type Skipped struct {
	Config   *config.Config
	Forecast *eval.Forecast

	// Untargeted holds the nodes that the user's targets leave out. No stage plans them.
	Untargeted map[*config.Node]bool
	// Kept holds the instances that the preview plan neither deletes nor replaces.
	Kept map[addrs.Instance]bool
}

// includes reports whether a node is left for a later stage to plan.
func (s Skipped) includes(node *config.Node) bool {
	return !s.Forecast.Planned(node) && !s.Untargeted[node]
}

// isKept reports whether an instance is sure to keep its object, even if the forecast cannot tell.
func (s Skipped) isKept(instance *eval.Instance) bool {
	return s.Kept[instance.Address] && !instance.IsKeyUndecided()
}

// Protections is what the forecast expects of the protections that no plan reached.
type Protections struct {
	// Refusals are what Terraform is sure to refuse, and Doubts what it may refuse.
	Refusals diag.List
	Doubts   []Doubt
}

// ForecastProtections checks all that no plan reached against its prevent_destroy and its
// conditions. Otherwise Terraform would refuse a late stage after the early ones were applied.
func ForecastProtections(skipped Skipped) Protections {
	var result Protections
	for _, node := range skipped.Config.Nodes {
		if node.Kind != config.Resource || !skipped.includes(node) {
			continue
		}

		result.checkPreventDestroy(node, skipped)
		result.checkResourceConditions(node, skipped.Forecast)
	}
	result.checkValueConditions(skipped)

	return result
}

// ForecastMistakes returns a doubt for each mistake that the forecast sees in what no plan reached: an
// expression that fails, or a root output that reveals a sensitive value. The forecast may be wrong about
// these, so they are no refusals. mayChange holds the nodes whose inputs an earlier stage may correct.
func ForecastMistakes(skipped Skipped, mayChange map[*config.Node]bool) []Doubt {
	var doubts []Doubt

	sample := skipped.Forecast.Sample()

	seen := map[eval.Doubt]bool{}
	for _, failure := range sample.Mistakes() {
		if !skipped.includes(failure.Node) || mayChange[failure.Node] || seen[failure.Doubt] {
			continue
		}
		seen[failure.Doubt] = true

		doubts = append(doubts, Doubt{
			At:     model.Location(failure.At),
			Reason: fmt.Sprintf("An expression in %s is likely to fail: %s.", failure.Node, failure.Reason),
			Remedy: "Correct the expression, unless the count or for_each that leads to it will be empty.",
		})
	}

	for _, output := range lists.Filter(sample.RevealingOutputs(), skipped.includes) {
		doubts = append(doubts, Doubt{
			At:     model.Location(output.Range),
			Reason: fmt.Sprintf("%s may hold a sensitive value, and is not marked as sensitive.", output),
			Remedy: "Set sensitive = true on the output, or take the sensitive value out of it.",
		})
	}

	return doubts
}
