package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/analysis"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// deviation is how the real plan of a stage differs from its forecast: it has errors, or unexpected changes.
type deviation struct {
	stage   int
	errors  []planjson.Diagnostic
	changes []splitter.PlannedChange
	// unsafe is set if the stage is not the last, and one of the changes may need another change in the same stage.
	unsafe bool
}

func (d *deviation) String() string {
	if len(d.errors) == 0 {
		var descriptions []string
		for _, change := range d.changes {
			descriptions = append(descriptions, change.String())
		}

		return fmt.Sprintf("The plan of stage %d has changes that were not forecast: %s",
			d.stage, lists.Summarize(descriptions, maxNamed))
	}

	text := fmt.Sprintf("The plan of stage %d failed with an error that was not forecast", d.stage)

	first := d.errors[0]
	switch {
	case !first.Address.IsZero():
		return fmt.Sprintf("%s, on %s", text, first.Address)
	case first.Range.File != "":
		return fmt.Sprintf("%s, at %s:%d", text, first.Range.File, first.Range.Line)
	default:
		return text
	}
}

// deviation compares the real plan of a stage with the latest stage plan. It returns nil if the plan is as forecast,
// and always for saved stages, which are checked against their review instead.
func (r *runner) deviation(stage splitter.Stage, plan *cli.Plan) *deviation {
	if r.opts.Saved != nil {
		return nil
	}

	if plan.Failed() {
		return &deviation{stage: r.stageNumber(), errors: plan.Run.Errors()}
	}

	// The stages were computed from this very plan.
	if plan == r.wholePlan {
		return nil
	}

	changes, invalidatesStage := unexpectedChanges(r.appliedChanges, stage, plan.Run)
	if len(changes) == 0 {
		return nil
	}

	// In a destroy, Terraform takes a target's dependents along by itself.
	unsafe := invalidatesStage && !r.isAtLastStage() && !r.destroy

	return &deviation{stage: r.stageNumber(), changes: changes, unsafe: unsafe}
}

// unexpectedChanges returns the changes in a real plan that were forecast neither for its stage nor for the earlier
// ones. The earlier ones count because Terraform may leave a change out of a targeted apply, and plan it again later.
// A change that was forecast and does not happen is harmless.
func unexpectedChanges(
	earlier []splitter.Change, stage splitter.Stage, run *planjson.Run,
) (changes []splitter.PlannedChange, invalidatesStage bool) {
	stages := []splitter.Stage{{Changes: earlier}, stage}
	forecast := splitter.NewReview(stages)

	for _, change := range plannedChanges(run) {
		covered := forecast.Covers(change, len(stages), isTargeted(stage))
		if !covered {
			invalidatesStage = true
		}

		if !covered || len(forecast.Of(change.Address)) == 0 {
			changes = append(changes, change)
		}
	}

	return changes, invalidatesStage
}

// refuseDeviation refuses unsafe changes that computing the stages again did not account for.
func (r *runner) refuseDeviation(d *deviation) error {
	harm := d.String() + ".\nIn a targeted stage, that could delete something while it is in use, or lose a " +
		"replace_triggered_by. Computing the stages again did not account for it."

	return r.refuseUnreviewed(harm, "Check what depends on those changes, and apply them with Terraform or OpenTofu.")
}

func (r *runner) canReplan() bool {
	return r.opts.Saved == nil && !r.justReplanned
}

// maxReplans ends the run of a configuration that makes new barriers for ever, such as one whose keys differ in
// every plan. A barrier that merely stays is caught at once.
const maxReplans = 100

// replan computes the remaining stages again, and tells the user why. stagePlan is the next stage's own plan, if it
// has one.
func (r *runner) replan(ctx context.Context, why string, stagePlan *cli.Plan) error {
	r.history.replans++
	if r.history.replans > maxReplans {
		return r.unfixableError(nil, fmt.Sprintf("The stages were computed %d times, and each apply led to "+
			"new ones. Look for count or for_each keys that differ in every plan.", maxReplans))
	}

	r.out.printf("\n%s.\nComputing the remaining stages again.\n", why)

	previous := r.remaining
	for _, warning := range r.plan.Warnings {
		r.history.shownWarnings[warning.Message] = true
	}

	// A stage or a step may have written configuration files.
	r.analyzer.Reload()
	r.stateChanged()

	whole, evidence, err := r.planForAnalysis(ctx, stagePlan)
	if err != nil {
		return err
	}

	if err := r.computeStages(ctx, whole, evidence); err != nil {
		return err
	}
	r.justReplanned = true

	if err := r.mergeRepeatedStages(whole.Run); err != nil {
		return err
	}

	r.reportNewStages(previous)

	return nil
}

// planForAnalysis returns a whole plan, and all that it and the next stage's own plan have shown.
func (r *runner) planForAnalysis(ctx context.Context, stagePlan *cli.Plan) (*cli.Plan, *planjson.Run, error) {
	if stagePlan != nil && !stagePlan.Failed() && r.isAtLastStage() {
		return stagePlan, stagePlan.Run, nil
	}
	stagePlan.Discard()

	whole, err := r.planWithRetries(ctx, r.analysisRequest(), r.isTooEarlyToAnalyze)
	if err != nil {
		return nil, nil, err
	}

	// The plan of a destroy stage or a refresh-only stage says nothing of what an apply would do.
	isPartOfWhole := !r.isAtLastStage() && r.remaining[0].Kind == splitter.ApplyStage
	if stagePlan == nil || !whole.Failed() || !isPartOfWhole {
		return whole, whole.Run, nil
	}

	return whole, withChangesOf(whole.Run, stagePlan.Run), nil
}

// isTooEarlyToAnalyze reports whether a whole plan has an error that waiting may remove. The analysis would
// find no pending supplier for a kind that is merely late. But if a remaining stage supplies the same kind, perhaps
// on another cluster, then waiting would not help.
func (r *runner) isTooEarlyToAnalyze(errs []planjson.Diagnostic) bool {
	var pending []splitter.Reason
	for _, stage := range r.remaining {
		pending = append(pending, stage.Reasons...)
	}

	return slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool {
		return r.isTemporaryInPlan(d) && !anySupplies(pending, d)
	})
}

// withChangesOf adds to a failed plan the changes that only a targeted plan reached, so that Terraform's answer
// replaces the forecast that proved wrong.
func withChangesOf(whole, targeted *planjson.Run) *planjson.Run {
	reached := map[addrs.Instance]bool{}
	for _, change := range whole.Changes {
		reached[change.Address] = true
	}
	for _, d := range whole.Errors() {
		reached[d.Address] = true
	}

	merged := *whole
	merged.Changes = slices.Clone(whole.Changes)

	for _, change := range targeted.Changes {
		if !reached[change.Address] {
			merged.Changes = append(merged.Changes, change)
		}
	}

	return &merged
}

// mergeRepeatedStages drops leading stages that exist only for barriers that the run has crossed. A supplier that
// changes in every plan brings its barriers up again. That is harmless unless the plan still fails on one.
func (r *runner) mergeRepeatedStages(whole *planjson.Run) error {
	for len(r.remaining) > 1 && r.history.isRepeat(r.remaining[0]) {
		repeated := r.remaining[0]
		if slices.ContainsFunc(repeated.Reasons, func(reason splitter.Reason) bool { return reason.Observed }) {
			return r.survivingBarrierError(repeated, whole.Errors())
		}

		if repeated.Kind != splitter.ApplyStage || r.remaining[1].Kind != splitter.ApplyStage {
			return nil
		}

		r.remaining = slices.Clone(r.remaining[1:])
		r.remaining[0].Changes = slices.Concat(repeated.Changes, r.remaining[0].Changes)
		r.remaining[0].Replace = slices.Concat(repeated.Replace, r.remaining[0].Replace)
	}

	return nil
}

// computeStages replaces the stage plan with one computed from evidence, which is based on the plan whole.
func (r *runner) computeStages(ctx context.Context, whole *cli.Plan, evidence *planjson.Run) error {
	plan, err := r.analyzer.Stages(ctx, evidence, r.replacements.allOwed())
	if err != nil {
		whole.Discard()
		return r.continuePastUnexplainedError(err, whole.Run)
	}

	r.setPlan(plan)
	r.wholePlan = whole

	return nil
}

// continuePastUnexplainedError makes a stage of the changes that did plan, if the user allows that and some of them
// are new. The rest is computed again once that stage is applied. Otherwise it returns err.
func (r *runner) continuePastUnexplainedError(err error, run *planjson.Run) error {
	const check = splitter.CheckUnexplainedError

	unexplained, ok := errors.AsType[*analysis.UnexplainedError](err)
	if !ok || unexplained.Plan == nil || !r.allows(check) {
		return err
	}

	first, rest := r.takeWhatPlanned(unexplained, run)
	if !isTargeted(first) && len(unexplained.HeldBack) > 0 {
		return fmt.Errorf("%w\n\nApplying %s now would lose a replace_triggered_by, because the error keeps the "+
			"triggered resource out of the plan. So --allow %s gets no further: fix the error above",
			err, lists.Summarize(unexplained.HeldBack, maxNamed), check)
	}
	if !isTargeted(first) {
		return fmt.Errorf("%w\n\nEvery change that can be planned has been applied, so --allow %s gets no further: "+
			"fix the error above", err, check)
	}

	rest.Targets = r.targets

	plan := *unexplained.Plan
	plan.Stages = []splitter.Stage{first, rest}
	plan.Complete = true

	plan.Steps = slices.Clone(plan.Steps)
	for i := range plan.Steps {
		plan.Steps[i].AfterStage = min(plan.Steps[i].AfterStage, 1)
	}

	plan.Warnings = append(slices.Clone(plan.Warnings), splitter.Warning{
		Kind: splitter.WarnHarm,
		Message: fmt.Sprintf("The plan failed with an error that tfsplit cannot explain. The changes that could "+
			"be planned are applied first, without those that the error hides. (Allowed by --allow %s.)", check),
	})

	r.setPlan(&plan)
	r.provisional = true

	return nil
}

// takeWhatPlanned divides the changes into two stages. The first holds those that did plan, wait for no known
// barrier, and have not been tried before. They all come from the earliest stage that has any such change.
func (r *runner) takeWhatPlanned(
	unexplained *analysis.UnexplainedError, run *planjson.Run,
) (first, rest splitter.Stage) {
	waiting := slices.Clone(unexplained.HeldBack)
	for _, stage := range unexplained.Plan.Stages {
		for _, reason := range stage.Reasons {
			waiting = append(waiting, reason.Consumer)
		}
	}

	planned := actionsByAddress(run)
	isReady := func(change splitter.Change) bool {
		// An address with an unknown key is in no plan, whether or not it parses.
		address, _ := addrs.ParseInstance(change.Address)

		return planned[address] != splitter.NoOp &&
			change.Action != splitter.Read &&
			!r.history.triedPastError[change.Address] &&
			!splitter.AnyMatches(waiting, address)
	}

	for _, stage := range unexplained.Plan.Stages {
		isEarliest := !isTargeted(first) && stage.Kind == splitter.ApplyStage

		for _, change := range stage.Changes {
			if !isEarliest || !isReady(change) {
				rest.Changes = append(rest.Changes, change)
				continue
			}

			r.history.triedPastError[change.Address] = true
			first.Changes = append(first.Changes, change)
			first.Targets = append(first.Targets, change.Address)

			if slices.Contains(r.replacements.requested, change.Address) {
				first.Replace = append(first.Replace, change.Address)
			}
			if change.MovedFrom != "" {
				first.Targets = append(first.Targets, change.MovedFrom)
			}
		}
	}

	return first, rest
}
