// Package explain tells a reviewer why a stage plan is as it is. It changes no stage, and it writes
// down names but never a value.
//
// [Plan] adds two things to a stage plan: the root cause of each barrier (causes.go), and which
// attributes each change concerns (changes.go). [Instances] writes the text of "tfsplit explain".
package explain

import (
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Sources are what a stage plan was computed from.
type Sources struct {
	Config   *config.Config
	Forecast *eval.Forecast
	Hints    settings.Hints
}

// Plan fills in the plan's Causes, the Cause of each reason, and the details of each change.
func Plan(plan *splitter.Plan, from Sources) {
	addCauses(plan, from)

	// A destroy deletes everything, for no further reason.
	if plan.Destroy {
		return
	}

	for _, stage := range plan.Stages {
		// The deletes of a destroy stage and the moves of a refresh-only stage are not the changes that
		// Terraform planned for those instances.
		if stage.Kind != splitter.ApplyStage {
			continue
		}

		for i, change := range stage.Changes {
			// The create that follows a destroy stage needs no reason.
			instance := from.instance(change.Address)
			if instance == nil || (change.Action == splitter.Create && instance.Action() == splitter.Replace) {
				continue
			}

			describeChange(&stage.Changes[i], instance)
		}
	}
}

// instance returns nil for an address that is not that of a resource instance.
func (s Sources) instance(address string) *eval.Instance {
	parsed, err := addrs.ParseInstance(address)
	if err != nil {
		return nil
	}

	return s.Forecast.Instance(parsed)
}
