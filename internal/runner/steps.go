package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

func (r *rollout) runStep(ctx context.Context, step splitter.Step) error {
	// No plan from before the step says what the engine would do now.
	r.full.Discard()
	r.full, r.mustAdvance = nil, false
	if slices.Contains(r.DoneSteps, step.Name) {
		r.out.printf("\nThe step %s is passed over, as asked.\n", step.Name)
		return nil
	}
	r.out.printf("\n%s\n%s\n", r.painted(bold, "==> Step "+step.Name), step.Text)
	if err := r.approveStep(ctx, step); err != nil || step.Kind == splitter.StepPause {
		return err
	}
	for wait := r.newPatience(); ; {
		handedOn, err := r.try(ctx, step, wait)
		switch {
		case err == nil:
			return r.handOn(step, handedOn)
		case ctx.Err() != nil:
			return cli.ErrInterrupted
		case step.Kind == splitter.StepRun:
			return fmt.Errorf("the step %s failed: %w\nMend what it reports, and run the command again", step.Name, err)
		}
		if again, stop := wait.pause(ctx, "the step "+step.Name); stop != nil {
			return stop
		} else if !again {
			return fmt.Errorf("the step %s failed: %w\n%s", step.Name, err, wait.exhausted())
		}
	}
}

// approveStep asks at every pause. A command is approved with the stage before it, if there was one.
func (r *rollout) approveStep(ctx context.Context, step splitter.Step) error {
	ask, question := r.confirm, "Run it?"
	switch {
	case step.Kind == splitter.StepPause && r.Prompter == nil:
		return fmt.Errorf("the step %s is a pause, and there is no terminal to ask at\nDo what it says, and run the command again with --done and its name", step.Name)
	case step.Kind == splitter.StepPause:
		ask, question = r.confirm, "Is that done?"
	case r.AutoApprove || r.approved:
		return r.out.failure()
	}
	yes, err := ask(ctx, question)
	if err == nil && !yes {
		return fmt.Errorf("the step %s was not approved", step.Name)
	}
	r.approved = true
	return err
}

// try runs a step's command once, and returns what it wrote to $TFSPLIT_ENV.
// A try of an until ends with the wait, or after the longest pause.
func (r *rollout) try(ctx context.Context, step splitter.Step, wait *patience) (string, error) {
	file, err := os.CreateTemp("", "tfsplit-env-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	// The command runs in another folder.
	path, err := filepath.Abs(file.Name())
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	if step.Kind == splitter.StepUntil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(time.Until(wait.deadline), splitter.LongestPause))
		defer cancel()
	}
	err = r.session.Shell(ctx, step.Text, map[string]string{"TFSPLIT_ENV": path}, r.out, r.Progress.Out)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", errors.New("it did not end")
	} else if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

// handOn gives the lines that a step wrote to all that follows. None is printed.
func (r *rollout) handOn(step splitter.Step, lines string) error {
	for i, line := range strings.Split(lines, "\n") {
		line = strings.TrimSuffix(line, "\r")
		switch name, value, _ := strings.Cut(line, "="); {
		case line == "":
		case !splitter.HandedOnLine.MatchString(line):
			return fmt.Errorf("the step %s: line %d of $TFSPLIT_ENV is not NAME=value", step.Name, i+1)
		case splitter.ReservedNames.MatchString(name):
			return fmt.Errorf("the step %s cannot hand on %s, which decides how the stages run", step.Name, name)
		default:
			r.session.Setenv(name, value)
			r.history.handingOn = append(r.history.handingOn, step)
		}
	}
	return nil
}
