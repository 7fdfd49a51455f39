package checks

import (
	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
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

// ForecastProtections checks all that no plan reached against its prevent_destroy and its
// conditions. Otherwise Terraform would refuse a late stage after the early ones were applied.
//
// What Terraform is sure to refuse is a refusal, and what it may refuse is a warning.
func ForecastProtections(cfg *config.Config, forecast *eval.Forecast) Result {
	var result Result
	for _, node := range cfg.Nodes {
		if node.Kind != config.Resource || forecast.Planned(node) {
			continue
		}

		result.checkPreventDestroy(node, forecast)
		result.checkResourceConditions(node, forecast)
	}
	result.checkValueConditions(forecast)

	return result
}

func (r *Result) warnOfLateRefusal(at hcl.Range, message string) {
	r.Warnings = append(r.Warnings, splitter.Warning{
		Kind:    splitter.WarnHarm,
		At:      locate(at),
		Message: message + " The engine may refuse its stage after earlier ones have been applied.",
	})
}
