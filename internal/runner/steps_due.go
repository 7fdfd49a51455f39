package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// runSteps runs those that are due once the stages so far are applied.
func (r *rollout) runSteps(ctx context.Context) error {
	applied := len(r.plan.Stages) - len(r.stages)
	toCreate := sync.OnceValues(func() ([]splitter.Stage, error) { return r.stillToCreate(ctx) })
	for _, step := range r.plan.Steps {
		if step.AfterStage > applied || r.history.ran[step.Name] {
			continue
		}
		_, err := os.Stat(r.mark(step))
		due := err == nil
		// Saved stages ask the engine, and so do it only in the step's own gap.
		if !due && (step.AfterStage == applied || r.Saved == nil) {
			stages, err := toCreate()
			if err != nil {
				return err
			}
			due = splitter.CreatesAny(stages, step.Before)
		}
		if !due {
			continue
		}
		if err := r.runStep(ctx, step); err != nil {
			return err
		}
		r.history.ran[step.Name] = true
		if err := os.Remove(r.mark(step)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// mark is the file that says that a step's "after" has changed. It outlasts the
// run, so that a step that failed is still due in the next, whichever runner makes that.
func (r *rollout) mark(step splitter.Step) string {
	name := r.request.CurrentWorkspace() + "-" + splitter.StepID(r.plan.Run.Environment, step.Name)
	if r.plan.Run.Terragrunt {
		return filepath.Join(r.request.Dir, splitter.TerragruntCache, splitter.StepRecordDir, name)
	}
	return r.request.DataPath(splitter.StepRecordDir, name)
}

// markDueSteps comes before an apply, which may fail with half of its changes made.
func (r *rollout) markDueSteps(run *planjson.Run) error {
	for _, step := range r.plan.Steps {
		if r.history.ran[step.Name] || !changesIn(plannedChanges(run), step.After) {
			continue
		}
		if err := r.markDue(step); err != nil {
			return err
		}
	}
	return nil
}

// keepHandingOn leaves the steps that handed a value on due, for the run that goes on from here and needs the value.
func (r *rollout) keepHandingOn() (err error) {
	if r.From > 0 {
		for _, step := range r.history.handingOn {
			err = errors.Join(err, r.markDue(step))
		}
	}
	return err
}

func (r *rollout) markDue(step splitter.Step) error {
	path := r.mark(step)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, nil, 0o600)); err != nil {
		return fmt.Errorf("cannot note that the step %s is due: %w", step.Name, err)
	}
	return nil
}

func changesIn(changes []splitter.PlannedChange, addresses []string) bool {
	return slices.ContainsFunc(changes, func(c splitter.PlannedChange) bool {
		return slices.Contains(splitter.StepEffects, c.Effect) && splitter.AnyMatches(addresses, c.Address)
	})
}

// stillToCreate returns stages that hold what is not there yet. Saved ones may be old, so a plan of everything
// says. Where that fails, as it may until a step has run, the state tells which of their creates are done.
func (r *rollout) stillToCreate(ctx context.Context) ([]splitter.Stage, error) {
	if r.Saved == nil {
		return r.stages, nil
	}
	plan, err := r.session.Plan(ctx, nil)
	if err != nil {
		return nil, err
	}
	plan.Discard()
	var stage splitter.Stage
	add := func(address addrs.Instance) {
		stage.Changes = append(stage.Changes, splitter.Change{Address: address.String(), Action: splitter.Create})
	}
	for _, c := range plannedChanges(plan.Run) {
		if c.Effect == splitter.EffectCreate || c.Effect == splitter.EffectTainted {
			add(c.Address)
		}
	}
	if !plan.Failed() {
		return []splitter.Stage{stage}, nil
	}
	state, err := r.session.Engine().State(ctx)
	review, held := splitter.NewReview(r.Saved.Stages), map[addrs.Instance]bool{}
	for _, object := range state {
		if object.Tainted {
			add(object.Address)
		}
		for _, e := range review.Of(object.Address) {
			held[e.Address] = true
		}
	}
	for _, e := range splitter.ReviewEntries(r.Saved.Stages) {
		if e.Action == splitter.Create && !held[e.Address] {
			add(e.Address)
		}
	}
	return []splitter.Stage{stage}, err
}
