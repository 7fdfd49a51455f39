package runner

import (
	"context"
	"fmt"
	"slices"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// maxRethinks ends a configuration that makes new barriers for ever, such as
// one whose keys differ in every plan. A barrier that merely stays is caught at once.
const maxRethinks = 100

// rethink works the remaining stages out anew from a plan of everything. seen
// is the next stage's own plan, if it has one.
func (r *rollout) rethink(ctx context.Context, why string, seen *cli.Plan) error {
	if r.history.rethinks++; r.history.rethinks > maxRethinks {
		return &analysis.UnfixableError{Diagnostics: diag.List{{Summary: fmt.Sprintf(
			"The stages were worked out %d times, and each apply gave rise to new ones. Look for keys that differ in every plan.", maxRethinks)}}}
	}
	r.out.printf("\n%s.\nWorking the remaining stages out anew.\n", why)
	old := r.stages
	for _, w := range r.plan.Warnings {
		r.history.warned[w.Message] = true
	}
	r.full.Discard()
	// A stage or a step may have written configuration.
	r.request.Reload()

	full := seen
	if seen == nil || len(old[0].Targets) > 0 || r.isEarly(seen.Run.Errors()) {
		var err error
		if full, err = r.planPatiently(ctx, nil, r.isEarly); err != nil {
			return err
		}
	}
	run := full.Run
	if seen != nil && seen != full && full.Failed() {
		run = withChanges(run, seen.Run)
	}
	if err := r.analyze(ctx, full, run); err != nil {
		return err
	}
	r.mustAdvance = true

	// A supplier that has a change in every plan brings its barriers up again.
	// Where no plan fails on them, they are behind us.
	for len(r.stages) > 1 && r.history.repeats(r.stages[0]) {
		if slices.ContainsFunc(r.stages[0].Reasons, func(reason splitter.Reason) bool { return reason.Observed }) {
			return r.survived(r.stages[0], full.Run)
		}
		next := r.stages[1]
		next.Changes = slices.Concat(r.stages[0].Changes, next.Changes)
		r.stages = append([]splitter.Stage{next}, r.stages[2:]...)
	}
	r.tellChanges(old)
	return nil
}

// isEarly reports whether a plan of everything came too soon after a stage.
// Analysis would find no pending supplier for a kind that is merely late. What a
// stage to come supplies too, perhaps on another cluster, is not waited for.
func (r *rollout) isEarly(errs []planjson.Diagnostic) bool {
	return slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool {
		return r.history.awaits(d) && !slices.ContainsFunc(r.stages, func(s splitter.Stage) bool { return mends(s.Reasons, d) })
	})
}

// withChanges adds to a failed plan what only a targeted one got to, so that
// the engine's answer replaces the forecast that proved wrong.
func withChanges(full, targeted *planjson.Run) *planjson.Run {
	planned := map[addrs.Instance]bool{}
	for _, c := range full.Changes {
		planned[c.Address] = true
	}
	for _, d := range full.Errors() {
		planned[d.Address] = true
	}
	merged := *full
	merged.Changes = slices.Clone(full.Changes)
	for _, c := range targeted.Changes {
		if !planned[c.Address] {
			merged.Changes = append(merged.Changes, c)
		}
	}
	return &merged
}
