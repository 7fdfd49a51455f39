package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func (r *rollout) heading(stage splitter.Stage) string {
	if r.total() == 1 {
		return "==> The only stage: everything"
	}
	return fmt.Sprintf("==> Stage %d of %d: %s", r.number(), r.total(), selection(stage))
}

func selection(stage splitter.Stage) string {
	if len(stage.Targets) == 0 {
		return "everything else"
	}
	return lists.Summarize(slices.Sorted(slices.Values(stage.Targets)), fewEnough)
}

func (r *rollout) question() string {
	if r.request.Destroy {
		return fmt.Sprintf("Destroy what stage %d of %d holds, in the workspace %q? There is no undo.", r.number(), r.total(), r.plan.Run.Workspace)
	}
	return fmt.Sprintf("Apply stage %d of %d in the workspace %q?", r.number(), r.total(), r.plan.Run.Workspace)
}

func (r *rollout) summary() string {
	switch {
	case r.history.applies == 0 && r.request.Destroy:
		return "There was nothing to destroy."
	case r.history.applies == 0:
		return "There was nothing to apply."
	case r.request.Destroy:
		return fmt.Sprintf("Destroyed in %s.", count(r.history.applies, "stage"))
	}
	return fmt.Sprintf("Applied in %s.", count(r.history.applies, "stage"))
}

// warnings returns those of a plan, which `show` leaves out. That targeting is in use goes without saying.
func (r *rollout) warnings(run *planjson.Run) string {
	const most = 10
	var text strings.Builder
	told := map[string]bool{}
	for _, d := range run.Diagnostics {
		isTargeting := strings.Contains(d.Detail, "-target")
		if d.Warning && !isTargeting && !told[d.Summary+d.Detail] && len(told) < most {
			told[d.Summary+d.Detail] = true
			fmt.Fprintf(&text, "%s\n\n", strings.TrimSpace(d.String()))
		}
	}
	return r.request.Mask.Text(text.String())
}

// tellChanges says how the remaining stages differ from the old ones.
func (r *rollout) tellChanges(old []splitter.Stage) {
	for _, w := range r.plan.Warnings {
		if !r.history.warned[w.Message] {
			r.out.printf("Warning: %s\n", located(w.Message, w.At))
			if w.Hint != "" {
				r.out.printf("%s\n", w.Hint)
			}
		}
	}
	sameTargets := func(a, b splitter.Stage) bool { return slices.Equal(a.Targets, b.Targets) }
	if slices.EqualFunc(old, r.stages, sameTargets) {
		r.out.printf("The stages stay as they were.\n")
		return
	}
	if len(old) == len(r.stages) {
		r.out.printf("The targets have changed:\n")
	} else {
		r.out.printf("It now takes %s in all, not %d:\n", count(r.total(), "stage"), r.history.stages+len(old))
	}
	known := map[barrier]bool{}
	for _, stage := range old {
		for _, reason := range stage.Reasons {
			known[barrierOf(reason)] = true
		}
	}
	for i, stage := range r.stages {
		r.out.printf("  Stage %d: %s\n", r.number()+i, selection(stage))
		fresh := slices.DeleteFunc(slices.Clone(stage.Reasons), func(reason splitter.Reason) bool { return known[barrierOf(reason)] })
		for _, reason := range fresh[:min(len(fresh), fewEnough)] {
			r.out.printf("    %s\n", sentence(reason))
		}
		if len(fresh) > fewEnough {
			r.out.printf("    and %s\n", count(len(fresh)-fewEnough, "more reason"))
		}
	}
}

func sentence(reason splitter.Reason) string {
	return fmt.Sprintf("%s %s, and waits for %s", located(reason.Consumer, reason.ConsumerAt), reason.Detail, located(reason.Supplier, reason.SupplierAt))
}

func located(text string, at splitter.Location) string {
	if at.File == "" {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, at)
}

// fewEnough is how many things a message names before it counts the rest.
const fewEnough = 5

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// tellWhatDiffers plans once more after several stages, since no plan of them saw the outcome of all.
func (r *rollout) tellWhatDiffers(ctx context.Context) error {
	if r.request.Destroy || r.history.stages < 2 || r.history.applies == 0 {
		return nil
	}
	plan, err := r.session.Plan(ctx, nil)
	if errors.Is(err, cli.ErrInterrupted) {
		return err
	}
	plan.Discard()
	switch {
	case err != nil:
		r.out.printf("Warning: one more plan, to see whether anything still differs, failed: %s\n", err)
	case plan.Failed():
		r.out.printf("Warning: a plan of everything now fails.\n\n%s\n", r.request.Describe(plan.Run.Errors()).String())
	case len(plannedChanges(plan.Run)) > 0:
		r.out.printf("Warning: a plan of everything still differs:\n  %s\n"+
			"Run the command again. What differs after that too changes in every plan.\n", strings.Join(described(plannedChanges(plan.Run)), "\n  "))
	case plan.HasChanges:
		r.out.printf("Warning: a plan of everything still differs, in its outputs. Run the command again.\n")
	default:
		r.out.printf("A plan of everything is now empty.\n")
	}
	return nil
}
