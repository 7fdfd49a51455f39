// Package explain adds to a stage plan what only its reviewer needs: which
// attributes change, how certain that is, and the first cause of each barrier.
// It changes no stage, and writes down names but never a value.
package explain

import (
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Sources are what a stage plan was worked out from.
type Sources struct {
	Config   *config.Config
	Forecast *eval.Forecast
	Hints    settings.Hints
}

// Plan fills in the plan's Causes, the Cause of each reason, and the details of each change.
func Plan(plan *splitter.Plan, from Sources) {
	newTracer(from).trace(plan)
	if plan.Destroy {
		return
	}
	for _, stage := range plan.Stages {
		for i := range stage.Changes {
			if instance := from.instance(stage.Changes[i].Address); instance != nil {
				describe(&stage.Changes[i], instance)
			}
		}
	}
}

// instance returns nil for what is no instance.
func (s Sources) instance(address string) *eval.Instance {
	parsed, err := addrs.ParseInstance(address)
	if err != nil {
		return nil
	}
	return s.Forecast.Instance(parsed)
}
