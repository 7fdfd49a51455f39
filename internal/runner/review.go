package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// review is the stage plan that the user saw, and how strictly it binds the run. Package splitter has the rules, so
// that generated files decide in the same way.
type review struct {
	splitter.Review

	mode      splitter.ReviewMode
	lastStage int
	// checkedWhole is set once a whole plan has been checked against the review.
	checkedWhole bool
}

func newReview(plan *splitter.Plan, opts Options) review {
	mode := splitter.Attended
	if opts.AutoApprove {
		mode = splitter.UnattendedLive
		if opts.Saved != nil {
			mode = plan.Basis.UnattendedMode()
		}
	}

	return review{Review: splitter.NewReview(plan.Stages), mode: mode, lastStage: len(plan.Stages)}
}

// checkStage returns an error if the real plan of a stage must not be applied. Otherwise it returns the changes
// that the review did not list, to point out to the person who approves the stage.
func (r *runner) checkStage(ctx context.Context, stage splitter.Stage, plan *cli.Plan) ([]string, error) {
	if err := r.analyzer.CheckStage(ctx, plan.Run); err != nil {
		return nil, err
	}

	// Stages that are computed again get other numbers, and are made safe by their own analysis.
	number := r.review.lastStage
	if r.opts.Saved != nil {
		number = r.stageNumber()
	}

	refused, unlisted := r.compareWithReview(plan.Run.Changes, number, isTargeted(stage))
	refused = append(refused, r.stepsWithBothSidesIn(plan.Run)...)

	if len(refused) > 0 {
		if err := r.refuseChanges("The plan of "+r.stageName(), refused); err != nil {
			return nil, err
		}
	}

	if r.opts.Saved != nil && !r.isAtLastStage() && destroysAnything(plan.Run) {
		if err := r.checkWholePlan(ctx); err != nil {
			return nil, err
		}
	}

	return unlisted, r.checkPolicies(ctx, plan, r.stageName())
}

// compareWithReview describes the changes that must stop the run, and those that are only to be pointed out.
func (r *runner) compareWithReview(changes []planjson.Change, stage int, targeted bool) (refused, unlisted []string) {
	for _, change := range changes {
		planned, isChange := plannedChange(change)
		if !isChange {
			continue
		}

		// Replacing an object that did not exist when the user saw the review loses nothing that the user had.
		if r.opts.Saved == nil && r.history.created[planned.Address] {
			continue
		}

		description := planned.String()
		if r.opts.Saved != nil && planned.Action == splitter.Update {
			planned.Attributes = r.analyzer.UpdatedAttributes(change)
		}
		if len(planned.Attributes) > 0 {
			description += " (" + strings.Join(planned.Attributes, ", ") + ")"
		}

		switch r.review.Check(planned, stage, targeted, r.review.mode) {
		case splitter.Refuse:
			refused = append(refused, description)
		case splitter.PointOut:
			unlisted = append(unlisted, description)
		case splitter.Accept:
		}
	}

	return refused, unlisted
}

// stepsWithBothSidesIn describes the steps that would have to run in the middle of a saved stage.
func (r *runner) stepsWithBothSidesIn(run *planjson.Run) []string {
	if r.opts.Saved == nil {
		return nil
	}

	changes := plannedChanges(run)

	var descriptions []string
	for _, step := range r.plan.Steps {
		if step.AfterStage >= r.stageNumber() || r.history.finishedSteps[step.Name] {
			continue
		}

		if changesAny(changes, step.After) && changesAny(changes, step.Before) {
			descriptions = append(descriptions, "changes on both sides of the step "+step.Name)
		}
	}

	return descriptions
}

// checkWholePlan checks a whole plan against the review, once, before the first saved stage that destroys.
//
// Suppose stage 1 replaces a network, and stage 2 puts the servers back on it. If stage 2 is refused for a change
// that was merged after the review, the servers stay down. It is better to refuse before stage 1.
func (r *runner) checkWholePlan(ctx context.Context) error {
	if r.review.checkedWhole {
		return nil
	}
	r.review.checkedWhole = true

	whole, err := r.currentWholePlan(ctx)
	if err != nil {
		return err
	}

	// The plan is expected to fail on the barriers. These errors are ones that no stage removes.
	errs := whole.Run.Errors()
	if slices.ContainsFunc(errs, planjson.Causes{planjson.Protected, planjson.FailedCondition}.Include) {
		return fmt.Errorf("%s was not applied, because it destroys objects and a later stage would fail\n\n%s",
			r.stageName(), r.analyzer.Describe(errs))
	}

	refused, _ := r.compareWithReview(reliableChanges(whole.Run), r.review.lastStage, false)
	if len(refused) == 0 {
		return nil
	}

	refusal := r.refuseChanges("The plan of a later stage", refused)
	if refusal == nil {
		return nil
	}

	r.out.printf("%s\n", r.paint(bold, "==> The plan of all remaining stages, as far as it can be made"))

	return errors.Join(r.show(ctx, whole), refusal)
}

// reliableChanges returns the changes of a whole plan, without the creates of objects that its refresh did not
// find. A provider that is not configured yet may report every object as missing. If one really is missing, the
// plan of its own stage shows that.
func reliableChanges(run *planjson.Run) []planjson.Change {
	vanished := map[addrs.Instance]bool{}
	for _, object := range run.Vanished {
		vanished[object.Address] = true
	}

	var changes []planjson.Change
	for _, change := range run.Changes {
		if !vanished[change.Address] {
			changes = append(changes, change)
		}
	}

	return changes
}

// currentWholePlan returns a whole plan of the current state. It may have failed on a barrier.
func (r *runner) currentWholePlan(ctx context.Context) (*cli.Plan, error) {
	if r.wholePlan != nil {
		return r.wholePlan, nil
	}

	plan, err := r.planWithRetries(ctx, r.wholeRequest(), func(errs []planjson.Diagnostic) bool {
		return planjson.Only(errs, isLock) && r.canRetryPlan(errs)
	})
	r.wholePlan = plan

	return plan, err
}

func (r *runner) refuseChanges(subject string, changes []string) error {
	harm := fmt.Sprintf("%s has changes that were not reviewed:\n  %s", subject, strings.Join(changes, "\n  "))

	if r.opts.Saved == nil {
		return r.refuseUnreviewed(harm, "Run the same command again, and read its new review.")
	}

	return r.refuseUnreviewed(harm, "Write the stage plan again, and review it:\n  "+r.rewriteCommand())
}

// refuseUnreviewed returns a refusal. If the user allows unreviewed changes, it only prints the harm.
func (r *runner) refuseUnreviewed(harm, remedy string) error {
	if r.allows(splitter.CheckUnreviewed) {
		r.out.printf("%s\nGoing ahead, as --allow %s asks.\n\n", harm, splitter.CheckUnreviewed)
		return nil
	}

	return &analysis.RefusedError{Diagnostics: diag.List{{
		Summary: harm,
		Detail:  fmt.Sprintf("%s\nTo go ahead anyway, pass --allow %s.", remedy, splitter.CheckUnreviewed),
	}}}
}

func (r *runner) pointOut(unlisted []string) {
	if len(unlisted) > 0 {
		r.out.printf("%s\n  %s\n\n",
			r.paint(boldRed, "This plan has changes that were not reviewed:"), strings.Join(unlisted, "\n  "))
	}
}

// plannedChange returns what a change does to a managed resource instance, and false if it does nothing.
func plannedChange(change planjson.Change) (splitter.PlannedChange, bool) {
	action := actionOf(change)
	if change.Address.Resource.Mode != addrs.Managed || action == splitter.NoOp || action == splitter.Read {
		return splitter.PlannedChange{}, false
	}

	switch {
	case change.Deposed:
		action = splitter.DeleteDeposed
	case change.Reason == tfjson.ActionReasonReplaceBecauseTainted:
		action = splitter.ReplaceTainted
	}

	return splitter.PlannedChange{Action: action, Address: change.Address}, true
}

// plannedChanges returns what a plan does to managed resource instances.
func plannedChanges(run *planjson.Run) []splitter.PlannedChange {
	var changes []splitter.PlannedChange
	for _, change := range run.Changes {
		if planned, isChange := plannedChange(change); isChange {
			changes = append(changes, planned)
		}
	}

	return changes
}

func actionOf(change planjson.Change) splitter.Action {
	switch {
	case change.Action != splitter.NoOp:
		return change.Action
	case change.Importing:
		return splitter.Import
	case !change.MovedFrom.IsZero():
		return splitter.Move
	default:
		return splitter.NoOp
	}
}

// actionsByAddress returns the action on each instance that a plan does anything to. An instance with a deposed
// object has two, and the one that destroys counts.
func actionsByAddress(run *planjson.Run) map[addrs.Instance]splitter.Action {
	actions := map[addrs.Instance]splitter.Action{}
	for _, change := range run.Changes {
		action := actionOf(change)
		if action != splitter.NoOp && !actions[change.Address].Destroys() {
			actions[change.Address] = action
		}
	}

	return actions
}

func destroysAnything(run *planjson.Run) bool {
	return slices.ContainsFunc(run.Changes, func(change planjson.Change) bool { return actionOf(change).Destroys() })
}

// isRemainderOf reports whether a plan does only what an earlier plan was going to do.
func isRemainderOf(plan, earlier *planjson.Run) bool {
	earlierActions := actionsByAddress(earlier)

	for address, action := range actionsByAddress(plan) {
		if earlierActions[address] != action {
			return false
		}
	}

	return true
}
