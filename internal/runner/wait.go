package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// planPatiently plans, and plans again for as long as worthWaiting holds of the
// errors. Waiting is by planning: only the engine knows which cluster is meant.
func (r *rollout) planPatiently(ctx context.Context, targets []string, worthWaiting func([]planjson.Diagnostic) bool) (*cli.Plan, error) {
	var wait *patience
	for {
		plan, err := r.session.Plan(ctx, targets)
		if err != nil {
			return nil, err
		}
		errs := plan.Run.Errors()
		if !worthWaiting(errs) {
			return plan, nil
		}
		plan.Discard()
		if wait == nil {
			wait = r.newPatience()
		}
		if again, err := wait.pause(ctx, lacking(errs)); err != nil {
			return nil, err
		} else if !again {
			return nil, fmt.Errorf("stage %d cannot be planned\n\n%s\n\n%s%s",
				r.number(), r.request.Describe(errs).String(), r.history.suppliersOf(errs), wait.exhausted())
		}
	}
}

// patience is one wait, which --wait-timeout limits.
type patience struct {
	*rollout
	deadline time.Time
	next     time.Duration
}

func (r *rollout) newPatience() *patience {
	return &patience{rollout: r, deadline: time.Now().Add(r.request.Wait), next: splitter.FirstPause}
}

// pause reports whether there is time for another try, and waits for it.
func (p *patience) pause(ctx context.Context, awaited string) (bool, error) {
	left := time.Until(p.deadline)
	if left <= 0 {
		return false, nil
	}
	pause := min(p.next, left)
	p.next = min(2*p.next, splitter.LongestPause)
	fmt.Fprintf(p.Progress.Out, "Waiting for %s (%s left)...\n", awaited, left.Round(time.Second))
	select {
	case <-ctx.Done():
		return false, cli.ErrInterrupted
	case <-time.After(pause):
		return true, nil
	}
}

func (p *patience) exhausted() string {
	return fmt.Sprintf("tfsplit waited %s for that. If it only takes longer, raise --wait-timeout.", p.request.Wait)
}

// lacking names what the errors wait for.
func lacking(errs []planjson.Diagnostic) string {
	var names []string
	for _, d := range errs {
		switch class := d.Class; {
		case class.Cause == planjson.WebhookDown:
			names = append(names, "a webhook to answer")
		case class.Cause == planjson.MissingNamespace:
			names = append(names, "a namespace")
		case class.Cause == planjson.MissingKind && class.Kind != "":
			names = append(names, "the kind "+strings.TrimSuffix(class.Kind+"."+class.Group, "."))
		case class.Cause == planjson.MissingKind:
			names = append(names, "a kind")
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " and ")
}
