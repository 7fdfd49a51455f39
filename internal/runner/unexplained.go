package runner

import (
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/analysis"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// goPastUnexplained makes a stage of what did plan, where the user allows that and it is new.
// The rest is worked out anew once that is applied.
func (r *rollout) goPastUnexplained(err error, run *planjson.Run) error {
	unexplained, ok := errors.AsType[*analysis.UnexplainedError](err)
	if !ok || unexplained.Plan == nil || !slices.Contains(r.request.Allow, splitter.CheckUnexplainedError) {
		return err
	}
	plan := *unexplained.Plan
	first, rest := r.divide(&plan, actions(run), unexplained.HeldBack)
	if len(first.Targets) == 0 && len(unexplained.HeldBack) > 0 {
		return fmt.Errorf("%w\n\nApplying %s would lose a replace_triggered_by whose follower the error hides, so --allow %s gets no further",
			err, lists.Summarize(slices.Sorted(slices.Values(unexplained.HeldBack)), fewEnough), splitter.CheckUnexplainedError)
	} else if len(first.Targets) == 0 {
		return fmt.Errorf("%w\n\nNothing that plans is left to apply, so --allow %s gets no further", err, splitter.CheckUnexplainedError)
	}
	plan.Stages, plan.Complete, plan.Steps = []splitter.Stage{first, rest}, true, slices.Clone(plan.Steps)
	for i := range plan.Steps {
		plan.Steps[i].AfterStage = min(plan.Steps[i].AfterStage, 1)
	}
	plan.Warnings = append(slices.Clone(plan.Warnings), splitter.Warning{Kind: splitter.WarnHarm, Message: fmt.Sprintf(
		"The plan fails on an error that no rule explains. What did plan is applied without what that error hides. (Allowed by --allow %s.)", splitter.CheckUnexplainedError)})
	r.full.Discard()
	r.plan, r.stages, r.full, r.provisional = &plan, plan.Stages, nil, true
	return nil
}

// divide takes, from the earliest stage that has any, the changes that did plan and wait for no known barrier.
func (r *rollout) divide(plan *splitter.Plan, planned map[addrs.Instance]splitter.Action, heldBack []string) (first, rest splitter.Stage) {
	waiting := slices.Clone(heldBack)
	for _, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			waiting = append(waiting, reason.Consumer)
		}
	}
	for _, stage := range plan.Stages {
		takes := len(first.Targets) == 0
		for _, c := range stage.Changes {
			address, _ := addrs.ParseInstance(c.Address)
			if !takes || planned[address] == splitter.NoOp || c.Action == splitter.Read || r.history.tried[c.Address] || splitter.AnyMatches(waiting, address) {
				rest.Changes = append(rest.Changes, c)
				continue
			}
			r.history.tried[c.Address] = true
			first.Changes, first.Targets = append(first.Changes, c), append(first.Targets, c.Address)
			if c.MovedFrom != "" {
				first.Targets = append(first.Targets, c.MovedFrom)
			}
		}
	}
	return first, rest
}
