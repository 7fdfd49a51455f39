package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// stopped adds to an error what has been done, once anything has.
func (r *rollout) stopped(err error) error {
	switch {
	case !r.touched:
		return err
	case len(r.stages) == 0:
		return fmt.Errorf("%w\n\nEvery stage has been applied", err)
	case failedOnRelease(err) && !r.request.Destroy:
		return fmt.Errorf("%w\n\nStopped in stage %d of %d.\n%s", err, r.number(), r.total(), splitter.AfterFailedRelease)
	}
	return fmt.Errorf("%w\n\nStopped in stage %d of %d. It is safe to run the command again: it goes on from what is in the state", err, r.number(), r.total())
}

func failedOnRelease(err error) bool {
	failure, ok := errors.AsType[*cli.CallError](err)
	return ok && slices.ContainsFunc(failure.Errors, func(d planjson.Diagnostic) bool { return providers.ForResource(d.Address.Resource).Release != nil })
}

// survived is the error for barriers that a plan still fails on after their stage.
func (r *rollout) survived(stage splitter.Stage, run *planjson.Run) error {
	var lines []string
	for _, reason := range stage.Reasons {
		if reason.Observed && len(lines) < fewEnough {
			lines = append(lines, fmt.Sprintf("A barrier survived its stage: %s, which stage %d has applied.", sentence(reason), r.history.crossed[barrierOf(reason)]))
		}
	}
	lines = append(lines, "A supplier that has a change in every plan never settles. Look for what keeps changing it, and put that in ignore_changes.")
	return r.unmendable(strings.Join(lines, "\n"), run.Errors())
}

// deadEnd is the error for a stage that cannot be run although it has just been worked out. It is nil where the user allows that.
func (r *rollout) deadEnd(s *surprise) error {
	if len(s.errs) > 0 {
		cause := fmt.Sprintf("Stage %d does not plan, and working the stages out anew found no way past this.\n"+
			"If something else must be applied first, declare that order in .tfsplit.yaml.", s.stage)
		return &analysis.UnexplainedError{Diagnostics: append(diag.List{{Summary: cause}}, r.request.Describe(s.errs)...)}
	}
	return r.refuseUnreviewed(s.String()+".\nIn a targeted stage that could delete something while it is in use, or fire a trigger that is then lost, "+
		"and working the stages out anew did not account for it.", "Check what depends on it, and apply that change yourself.")
}

// unnamed is the error for a stage whose keys are unknown although all before it is applied.
func (r *rollout) unnamed(stage splitter.Stage) error {
	if r.Saved != nil {
		return fmt.Errorf("stage %d lies in module instances whose keys were not known when the stage plan was written\n"+
			"Now that the stages before it are done, write it again:\n  %s", r.number(), r.RewriteCommand)
	}
	return r.unmendable(fmt.Sprintf("Stage %d lies in module instances whose keys are still not known: %s.\n"+
		"Give that module call a count or for_each that does not wait for an apply.", r.number(), lists.Summarize(slices.Sorted(slices.Values(stage.Targets)), fewEnough)), nil)
}

func (r *rollout) unmendable(cause string, errs []planjson.Diagnostic) error {
	return &analysis.UnfixableError{Diagnostics: append(diag.List{{Summary: cause}}, r.request.Describe(errs)...)}
}
