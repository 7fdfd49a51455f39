package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tfsplit/internal/lists"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// retryFor returns the entry of planjson.Retries that lets the run get past an error, and false if there is none.
func (r *runner) retryFor(failed planjson.Operation, d planjson.Diagnostic) (planjson.Retry, bool) {
	for _, retry := range planjson.Retries {
		if retry.Failed == failed && retry.Matches(d) && r.holds(retry.If, d) {
			return retry, true
		}
	}

	return planjson.Retry{}, false
}

func (r *runner) holds(condition planjson.Condition, d planjson.Diagnostic) bool {
	switch condition {
	case planjson.Always:
		return true
	case planjson.AnythingApplied:
		return r.history.touched || r.history.touchedElsewhere
	case planjson.SupplierApplied:
		return anySupplies(r.history.supplied, d)
	case planjson.MadeProgress:
		// Only the next plan can tell, so applyRetries.next checks this.
		return true
	default:
		return false
	}
}

func (r *runner) isTemporaryInPlan(d planjson.Diagnostic) bool {
	_, found := r.retryFor(planjson.OperationPlan, d)
	return found
}

// canRetryPlan reports whether a plan failed, and only on errors that may go away by themselves.
func (r *runner) canRetryPlan(errs []planjson.Diagnostic) bool {
	return planjson.Only(errs, r.isTemporaryInPlan)
}

func isLock(d planjson.Diagnostic) bool {
	return d.Class.Cause == planjson.Locked
}

// errorsIn returns the diagnostics for which a call of Terraform failed. An interrupted call has none.
func errorsIn(err error) []planjson.Diagnostic {
	if blocked, ok := errors.AsType[*session.BlockedError](err); ok {
		return blocked.Errors
	}

	if failure, ok := errors.AsType[*cli.CallError](err); ok && !failure.Interrupted {
		return failure.Errors
	}

	return nil
}

// planWithRetries plans, and plans again for as long as shouldRetry holds of the errors. Planning is the only way to
// wait for a CRD, because only Terraform knows which cluster is meant.
func (r *runner) planWithRetries(
	ctx context.Context, request cli.Request, shouldRetry func([]planjson.Diagnostic) bool,
) (*cli.Plan, error) {
	wait := r.newBackoff()

	for {
		plan, err := r.terraform.Plan(ctx, request)

		errs := errorsIn(err)
		if err == nil {
			errs = plan.Run.Errors()
		}
		if !shouldRetry(errs) {
			return plan, err
		}
		plan.Discard()

		err = wait.pause(ctx, awaited(errs))
		if _, timedOut := errors.AsType[waitTimeoutError](err); timedOut {
			return nil, fmt.Errorf("%s cannot be planned\n\n%s\n\n%s%w",
				r.stageName(), r.analyzer.Describe(errs), r.history.describeSuppliers(errs), err)
		}
		if err != nil {
			return nil, err
		}
	}
}

// planAgain plans a stage that has been planned successfully before, so that a failure is an error.
func (r *runner) planAgain(ctx context.Context, stage splitter.Stage) (*cli.Plan, error) {
	plan, err := r.planWithRetries(ctx, r.stageRequest(stage), func(errs []planjson.Diagnostic) bool {
		// What is still starting may come from this very stage, if its apply failed halfway.
		return planjson.Only(errs, func(d planjson.Diagnostic) bool {
			return planjson.Starting.Include(d) || r.isTemporaryInPlan(d)
		})
	})
	if err != nil {
		return nil, err
	}

	if plan.Failed() {
		plan.Discard()
		return nil, fmt.Errorf("%s can no longer be planned\n\n%s", r.stageName(),
			r.analyzer.Describe(plan.Run.Errors()))
	}

	return plan, nil
}

// applyRetries decides whether the failed applies of one stage are tried again.
type applyRetries struct {
	runner *runner
	wait   *backoff

	// failedPlan is the plan whose apply failed last, or nil.
	failedPlan *cli.Plan
	// completed holds the instances whose changes the failed applies completed.
	completed map[addrs.Instance]bool
}

func (r *runner) newApplyRetries() *applyRetries {
	return &applyRetries{runner: r, wait: r.newBackoff(), completed: map[addrs.Instance]bool{}}
}

// next returns the plan to try after the apply of failed has ended in failure, or else the error that ends the run.
func (a *applyRetries) next(
	ctx context.Context, stage splitter.Stage, failed *cli.Plan, failure error,
) (*cli.Plan, error) {
	r := a.runner

	errs := errorsIn(failure)
	_, isSeparated := errors.AsType[*separatedValueError](failure)
	if len(errs) == 0 || isSeparated {
		return nil, failure
	}

	needsWait := false
	needsProgress := false
	for _, d := range errs {
		retry, found := r.retryFor(planjson.OperationApply, d)
		if !found {
			return nil, failure
		}

		needsWait = needsWait || retry.Wait
		needsProgress = needsProgress || retry.If == planjson.MadeProgress
	}

	// The error of a later try may be a mere consequence of this one.
	if a.failedPlan == nil {
		fmt.Fprintf(r.opts.Progress.Out, "\n%s\n\nThis error may be temporary, so %s is planned again.\n",
			r.analyzer.Describe(errs), r.stageName())
	}
	a.failedPlan = failed

	if needsWait {
		if err := a.wait.pause(ctx, awaited(errs)); err != nil {
			return nil, fmt.Errorf("%w\n\n%w", failure, err)
		}
	}

	plan, err := r.planAgain(ctx, stage)
	if err != nil {
		return nil, err
	}

	if progressed := a.recordProgress(failed.Run, plan.Run); needsProgress && !progressed {
		plan.Discard()
		return nil, failure
	}

	// Saved stages are checked against the review instead, and a destroy takes dependents along by itself.
	if r.opts.Saved == nil && !r.destroy && !r.isAtLastStage() && destroysMore(plan.Run, failed.Run) {
		plan.Discard()
		return nil, fmt.Errorf("after its failed apply, %s would delete or replace more than was approved\n"+
			"The next run starts with a new review, which lists that",
			r.stageName())
	}

	return plan, nil
}

// recordProgress reports whether a failed apply completed a change, so that the next plan no longer has it. Each
// instance counts once, so that the retries end.
func (a *applyRetries) recordProgress(failed, next *planjson.Run) bool {
	pending := actionsByAddress(next)

	progressed := false
	for address := range actionsByAddress(failed) {
		if pending[address] == splitter.NoOp && !a.completed[address] {
			a.completed[address] = true
			progressed = true
		}
	}

	return progressed
}

// destroysMore reports whether a plan destroys something that an earlier plan of its stage did not. The analysis
// never looked at the dependents of such an object. What the failed apply left tainted does not count.
func destroysMore(plan, earlier *planjson.Run) bool {
	earlierActions := actionsByAddress(earlier)

	for address, action := range actionsByAddress(plan) {
		was := earlierActions[address]
		if action.Destroys() && !was.Destroys() && was != splitter.Create {
			return true
		}
	}

	return false
}

// awaited names what the errors wait for.
func awaited(errs []planjson.Diagnostic) string {
	var names []string
	for _, d := range errs {
		class := d.Class

		switch {
		case class.Cause == planjson.Locked:
			names = append(names, "the state lock")
		case class.Cause == planjson.WebhookDown:
			names = append(names, "a webhook to answer")
		case class.Cause == planjson.MissingNamespace:
			names = append(names, "a namespace")
		case class.Cause == planjson.MissingKind && class.Kind != "":
			names = append(names, "the kind "+strings.TrimSuffix(class.Kind+"."+class.Group, "."))
		case class.Cause == planjson.MissingKind:
			names = append(names, "a CRD")
		}
	}

	if len(names) == 0 {
		return "the state to settle"
	}

	return lists.Join(lists.SortedSet(names), "and")
}

// waitTimeoutError is the error of a wait that has run out.
type waitTimeoutError struct {
	limit   time.Duration
	awaited string
}

func (e waitTimeoutError) Error() string {
	return fmt.Sprintf("tfsplit waited %s for %s. If that needs more time, raise --wait-timeout", e.limit, e.awaited)
}

// backoff is one wait, in pauses that grow. It starts when it is first used, and --wait-timeout limits it.
type backoff struct {
	clock    Clock
	progress cli.Progress
	limit    time.Duration

	deadline  time.Time
	nextPause time.Duration
}

func (r *runner) newBackoff() *backoff {
	return &backoff{clock: r.clock, progress: r.opts.Progress, limit: r.waitLimit, nextPause: splitter.FirstPause}
}

// remaining returns the time that is left.
func (b *backoff) remaining() time.Duration {
	now := b.clock.Now()
	if b.deadline.IsZero() {
		b.deadline = now.Add(b.limit)
	}

	return b.deadline.Sub(now)
}

// pause waits until it is time for another try. If no time is left, it returns a waitTimeoutError.
func (b *backoff) pause(ctx context.Context, awaited string) error {
	remaining := b.remaining()
	if remaining <= 0 {
		return waitTimeoutError{limit: b.limit, awaited: awaited}
	}

	pause := min(b.nextPause, remaining)
	b.nextPause = min(2*b.nextPause, splitter.LongestPause)

	fmt.Fprintf(b.progress.Out, "Waiting for %s (%s left)...\n", awaited, remaining.Round(time.Second))

	return b.clock.Sleep(ctx, pause)
}

type systemClock struct{}

func (systemClock) Now() time.Time {
	return time.Now()
}

func (systemClock) Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return cli.ErrInterrupted
	case <-time.After(duration):
		return nil
	}
}
