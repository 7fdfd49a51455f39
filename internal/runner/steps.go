package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// appliedStages returns how many stages of the latest stage plan are over. A step's AfterStage counts the same way.
func (r *runner) appliedStages() int {
	return len(r.plan.Stages) - len(r.remaining)
}

// runDueSteps runs the steps that are due once the stages so far are applied.
func (r *runner) runDueSteps(ctx context.Context) error {
	// For saved stages this takes a plan, so it is done only if a step needs it.
	upcoming := sync.OnceValues(func() ([]splitter.PlannedChange, error) { return r.upcomingChanges(ctx) })

	for _, step := range r.plan.Steps {
		if step.AfterStage > r.appliedStages() || r.history.finishedSteps[step.Name] {
			continue
		}

		due, err := r.isDue(step, upcoming)
		if err != nil {
			return err
		}
		if !due {
			continue
		}

		if err := r.checkFingerprintBeforeSteps(ctx); err != nil {
			return err
		}
		if err := r.records.markPending(step); err != nil {
			return err
		}
		if err := r.runStep(ctx, step); err != nil {
			return err
		}

		r.history.finishedSteps[step.Name] = true
		if err := r.records.markSucceeded(step); err != nil {
			return err
		}
	}

	return nil
}

func (r *runner) isDue(step splitter.Step, upcoming func() ([]splitter.PlannedChange, error)) (bool, error) {
	record := r.records.read(step)

	// A saved step was decided when the run was at its place, by this run or by the one that applied those stages.
	if r.opts.Saved != nil && step.AfterStage < r.appliedStages() {
		return record == splitter.StepPending, nil
	}

	if step.IsDue(record, nil) {
		return true, nil
	}

	changes, err := upcoming()
	if err != nil {
		return false, err
	}

	return step.IsDue(record, changes), nil
}

// upcomingChanges returns the changes that are still to be applied. Saved stages may be old or partly applied, so
// for them a whole plan decides.
func (r *runner) upcomingChanges(ctx context.Context) ([]splitter.PlannedChange, error) {
	if r.opts.Saved == nil {
		return splitter.ListedChanges(r.remaining), nil
	}

	plan, err := r.currentWholePlan(ctx)
	if err != nil {
		return nil, err
	}

	changes := plannedChanges(plan.Run)
	if !plan.Failed() {
		return changes, nil
	}

	// The plan may fail until this very step has run.
	hidden, err := r.upcomingChangesByState(ctx)

	return append(changes, hidden...), err
}

// upcomingChangesByState returns the changes of the remaining saved stages, without the creates that the state shows
// to be done. A tainted object is still to be created.
func (r *runner) upcomingChangesByState(ctx context.Context) ([]splitter.PlannedChange, error) {
	state, err := r.terraform.State(ctx)
	if err != nil {
		return nil, err
	}

	var changes []splitter.PlannedChange
	exists := map[addrs.Instance]bool{}

	for _, object := range state {
		if object.Tainted {
			changes = append(changes, splitter.PlannedChange{Action: splitter.ReplaceTainted, Address: object.Address})
		}

		for _, entry := range r.review.Of(object.Address) {
			exists[entry.Address] = true
		}
	}

	for _, change := range splitter.ListedChanges(r.remaining) {
		if change.Action != splitter.Create || !exists[change.Address] {
			changes = append(changes, change)
		}
	}

	return changes, nil
}

// recordPendingSteps makes the steps due whose "after" is about to change.
func (r *runner) recordPendingSteps(changes []splitter.PlannedChange) error {
	for _, step := range r.plan.Steps {
		// An "after" that changes in every plan changes in later stages too, and does not make its step run again.
		isOver := r.history.finishedSteps[step.Name] && step.AfterStage <= r.appliedStages()
		if isOver || !changesAny(changes, step.After) {
			continue
		}

		delete(r.history.finishedSteps, step.Name)
		if err := r.records.markPending(step); err != nil {
			return err
		}
	}

	return nil
}

// keepExportingStepsDue is for a run that is one job of several. The next job needs the exported values too, and
// gets them by running their steps again.
func (r *runner) keepExportingStepsDue() error {
	if r.opts.From == 0 {
		return nil
	}

	for _, step := range r.history.exportingSteps {
		if err := r.records.markPending(step); err != nil {
			return err
		}
	}

	return nil
}

// changesAny reports whether one of the changes affects one of a step's addresses.
func changesAny(changes []splitter.PlannedChange, addresses []string) bool {
	return slices.ContainsFunc(changes, func(change splitter.PlannedChange) bool {
		return slices.Contains(splitter.StepActions, change.Action) && splitter.AnyMatches(addresses, change.Address)
	})
}

func (r *runner) runStep(ctx context.Context, step splitter.Step) error {
	// No plan from before the step says what Terraform would do after it.
	r.stateChanged()

	if slices.Contains(r.opts.DoneSteps, step.Name) {
		r.out.printf("\nThe step %s is skipped, as asked.\n", step.Name)
		return nil
	}

	r.out.printf("\n%s\n%s\n", r.paint(bold, "==> Step "+step.Name), step.Text)

	if step.Kind == splitter.StepPause {
		return r.pauseAt(ctx, step)
	}

	// Approving a stage approves the commands after it, so only a command before the first stage is asked about.
	if !r.opts.AutoApprove && !r.history.approvedAnything {
		if err := r.ask(ctx, "Run this step for "+r.destination()+"?", "the step "+step.Name); err != nil {
			return err
		}
	}
	if err := r.out.failure(); err != nil {
		return err
	}

	if step.Kind == splitter.StepUntil {
		return r.runUntilSuccess(ctx, step)
	}

	exports, err := r.runCommand(ctx, step)
	if ctx.Err() != nil {
		return cli.ErrInterrupted
	}
	if err != nil {
		return fmt.Errorf("the step %s failed: %w\nFix what it reports, and run the command again", step.Name, err)
	}

	return r.export(step, exports)
}

// pauseAt asks even under --auto-approve, because a pause waits for something that a person does.
func (r *runner) pauseAt(ctx context.Context, step splitter.Step) error {
	if r.opts.Prompter == nil {
		return fmt.Errorf("the step %s is a pause, and there is no terminal to ask on\n"+
			"Do what it says, and run the command again with --done %s", step.Name, shell.Quote(step.Name))
	}

	return r.ask(ctx, "Is that done for "+r.destination()+"?", "the step "+step.Name)
}

// runUntilSuccess tries a step's command until it succeeds, or the wait runs out.
func (r *runner) runUntilSuccess(ctx context.Context, step splitter.Step) error {
	wait := r.newBackoff()

	for {
		// A try that hangs ends with the wait. The last one still gets some time.
		try, cancel := context.WithTimeout(ctx, max(wait.remaining(), splitter.LongestPause))
		exports, failure := r.runCommand(try, step)
		if errors.Is(try.Err(), context.DeadlineExceeded) {
			failure = errors.New("it did not finish in time")
		}
		cancel()

		if failure == nil {
			return r.export(step, exports)
		}
		if ctx.Err() != nil {
			return cli.ErrInterrupted
		}

		if err := wait.pause(ctx, "the step "+step.Name); err != nil {
			return fmt.Errorf("the step %s failed: %w\n%w", step.Name, failure, err)
		}
	}
}

// runCommand runs a step's command once, and returns what it wrote to the file $TFSPLIT_ENV.
func (r *runner) runCommand(ctx context.Context, step splitter.Step) (string, error) {
	file, err := os.CreateTemp("", "tfsplit-env-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()

	if err := file.Close(); err != nil {
		return "", err
	}

	// The command runs in another directory.
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return "", err
	}

	err = r.terraform.Shell(ctx, cli.ShellCommand{
		Text:   step.Text,
		Env:    map[string]string{"TFSPLIT_ENV": path},
		Stdout: r.out,
		Stderr: r.opts.Progress.Out,
	})
	if err != nil {
		return "", err
	}

	content, err := os.ReadFile(path)

	return string(content), err
}

// export passes the NAME=value lines that a step wrote to all later commands. No error quotes a value.
func (r *runner) export(step splitter.Step, lines string) error {
	for i, line := range strings.Split(lines, "\n") {
		line = strings.TrimSuffix(line, "\r")
		if line == "" {
			continue
		}

		if !splitter.ExportLine.MatchString(line) {
			return fmt.Errorf("the step %s: line %d of $TFSPLIT_ENV is not NAME=value\n"+
				"Change the step in .tfsplit.yaml, so that it writes one variable on each line", step.Name, i+1)
		}

		name, value, _ := strings.Cut(line, "=")
		if splitter.ReservedNames.MatchString(name) {
			return fmt.Errorf("the step %s cannot export %s, which decides how the stages run\n"+
				"Change the step in .tfsplit.yaml, so that it does not write that name to $TFSPLIT_ENV",
				step.Name, name)
		}

		r.terraform.Setenv(name, value)
		r.history.exportingSteps = append(r.history.exportingSteps, step)
	}

	return nil
}

// stepRecords are the empty files that say which steps are pending, and which have succeeded. They outlast the run,
// so that a step that failed is still due in the next one. Generated files use the same ones.
type stepRecords struct {
	dir                    string
	workspace, environment string
}

func (s stepRecords) pendingPath(step splitter.Step) string {
	return filepath.Join(s.dir, s.workspace+"-"+splitter.StepID(s.environment, step.Name))
}

func (s stepRecords) succeededPath(step splitter.Step) string {
	return s.pendingPath(step) + splitter.SucceededSuffix
}

func (s stepRecords) read(step splitter.Step) splitter.StepRecord {
	if _, err := os.Stat(s.pendingPath(step)); err == nil {
		return splitter.StepPending
	}

	if _, err := os.Stat(s.succeededPath(step)); err == nil {
		return splitter.StepSucceeded
	}

	return splitter.StepUnrecorded
}

func (s stepRecords) markPending(step splitter.Step) error {
	if err := s.create(s.pendingPath(step)); err != nil {
		return fmt.Errorf("cannot record that the step %s is due: %w", step.Name, err)
	}

	return nil
}

func (s stepRecords) markSucceeded(step splitter.Step) error {
	if err := s.create(s.succeededPath(step)); err != nil {
		return fmt.Errorf("cannot record that the step %s succeeded: %w", step.Name, err)
	}

	// The step's own command may have removed the file.
	if err := os.Remove(s.pendingPath(step)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	return nil
}

func (s stepRecords) create(path string) error {
	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return err
	}

	return os.WriteFile(path, nil, 0o600)
}
