//go:build e2e

package difftest

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/splitter"
	"tfsplit/test/lab"
)

// runWithoutEachTarget applies the stages with Terraform alone, and tries each target on the way.
func (tr *trial) runWithoutEachTarget() error {
	tr.files = without(tr.files, refusingArguments...)
	// What is no longer sensitive may be shown.
	tr.files["main.tf"] = strings.ReplaceAll(tr.files["main.tf"], secret, "plain")
	if err := tr.writeRevision(tr.files); err != nil {
		return err
	}

	// The question here is which targets the stages need, and not whether they keep the order of deletes.
	tr.allow = []splitter.CheckName{splitter.CheckInUse}
	if err := tr.generate(); err != nil {
		return err
	}
	tr.stages[tr.revision-1] = len(tr.plan.Stages)
	if tr.plan.Complete {
		return tr.findUnnecessaryTargets()
	}

	// No replay can name the targets of an incomplete stage.
	err := tr.runApply()
	if err == nil {
		tr.before, err = tr.environment()
	}
	return err
}

// findUnnecessaryTargets replays the stages from the state before them, once without
// each target, and notes those whose absence makes nothing fail. It leaves the environment applied.
func (tr *trial) findUnnecessaryTargets() error {
	before, err := readStored(tr.before[stateFile])
	if err != nil {
		return err
	}
	for i, stage := range tr.plan.Stages {
		unnecessary, err := tr.tryTargets(i)
		if err != nil {
			return err
		}
		if err := tr.advance(stage); err != nil {
			return err
		}
		after, err := readStored(tr.before[stateFile])
		if err != nil {
			return err
		}
		for _, s := range unnecessary {
			kind := s.kind(tr.plan.Stages[:i+1], before, after)
			tr.unnecessary = append(tr.unnecessary, fmt.Sprintf("%s in stage %d of revision %d (%s)", s.target, i+1, tr.revision, kind))
			tr.worstKind = max(tr.worstKind, kind)
		}
		before = after
	}
	return nil
}

// tryTargets tries the targets of one stage, counted from 0.
func (tr *trial) tryTargets(i int) (unnecessary []unnecessaryTarget, err error) {
	stages := tr.plan.Stages
	if stages[i].Kind != splitter.ApplyStage {
		return nil, nil
	}

	for _, target := range stages[i].Targets {
		if servesTie(stages[i], target) {
			continue
		}
		if err := tr.writeRevision(tr.files); err != nil {
			return nil, err
		}
		tr.tried++
		tr.note("log.txt", fmt.Sprintf("--- replay from stage %d without %s\n", i+1, target))
		smaller := stages[i]
		smaller.Targets = filter(smaller.Targets, func(other string) bool { return other != target })
		if !tr.applies(smaller) {
			continue
		}
		// There is none yet if the only target of the first stage is left out.
		state, _ := tr.env.Read(stateFile)
		without, err := readStored(state)
		if err != nil {
			return nil, err
		}
		// The last stage is only planned: a barrier fails at the plan.
		if !slices.ContainsFunc(stages[i+1:], func(s splitter.Stage) bool { return !tr.applies(s) }) && tr.engine("plan").Exit == 0 {
			unnecessary = append(unnecessary, unnecessaryTarget{target, without})
		}
	}
	return unnecessary, nil
}

// applies reports whether a stage applies. One with no targets is skipped.
func (tr *trial) applies(stage splitter.Stage) bool {
	return len(stage.Targets) == 0 || tr.applyStage(stage).Exit == 0
}

// applyStage runs a stage as docs/stage-plan.md describes.
func (tr *trial) applyStage(stage splitter.Stage) lab.Result {
	flags := map[splitter.StageKind][]string{
		splitter.ApplyStage:       replaceFlags(stage.Replace),
		splitter.DestroyStage:     {"-destroy", "-refresh=false"},
		splitter.RefreshOnlyStage: {"-refresh-only"},
	}

	return tr.engine("apply", slices.Concat(flags[stage.Kind], targetFlags(stage.Targets), []string{"-auto-approve"})...)
}

// advance moves the environment on by a whole stage.
func (tr *trial) advance(stage splitter.Stage) (err error) {
	if err := tr.writeRevision(tr.files); err != nil {
		return err
	}
	if result := tr.applyStage(stage); result.Exit != 0 {
		return fmt.Errorf("a stage fails\n%s", result)
	}
	tr.before, err = tr.environment()
	return err
}

// servesTie reports whether a target selects something that a tie put in the
// stage, or would have if it were no supplier. Leaving that out does harm in silence, which a replay cannot see.
func servesTie(stage splitter.Stage, target string) bool {
	overlaps := func(address string) bool { return selects(target, address) || selects(address, target) }
	return slices.ContainsFunc(stage.Additions, func(a splitter.Addition) bool { return overlaps(a.Address) }) ||
		slices.ContainsFunc(stage.Changes, func(c splitter.Change) bool {
			return c.MovedFrom != "" && (overlaps(c.MovedFrom) || overlaps(c.Address)) || c.Because == splitter.Triggered && overlaps(c.Address)
		})
}

// selects compares text, so that tfsplit is not checked by its own parser.
func selects(target, address string) bool {
	rest, ok := strings.CutPrefix(address, target)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
