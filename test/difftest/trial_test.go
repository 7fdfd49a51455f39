//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tfsplit/splitter"
	"tfsplit/test/lab"
)

// outcome is how a trial ended.
type outcome string

const (
	// converged is also a revision that is rightly refused: one apply refuses it too.
	converged outcome = "converged"
	// unlisted is a script that ended at a change which the forecast had failed to list.
	unlisted outcome = "stopped as unreviewed"
	// unfixable is exit 3 from tfsplit, although some staging applies the revision.
	unfixable outcome = "exit 3"
	// refused is a safety check that refused before anything was applied, and
	// offered no --replace that got past it.
	refused outcome = "refused by a check"
	broken  outcome = "broken"
)

// outcomeError is an error that is not a breakage.
type outcomeError struct {
	outcome outcome
	error
}

// trial takes one subject through its revisions in one mode.
type trial struct {
	subject
	mode mode
	env  *lab.Env

	// revision is the one at work, from 1, with its files and their outline.
	revision int
	files    Files
	shape    *outline
	// before is the environment that it starts from.
	before Files
	// plan is its stage plan, once there is one, and events what its stages did.
	plan   *splitter.Plan
	events events
	// evidence is what -keep writes beside the revisions.
	evidence Files

	outcome outcome
	err     error
	// refusedBy names the checks that refused the first try, and replace holds the
	// addresses that they offered for --replace.
	refusedBy []splitter.CheckName
	replace   []string
	// allow names the checks that are overridden, which only overrideRefusal does.
	allow []splitter.CheckName
	// comparison is empty unless the second revision was run.
	comparison  comparison
	differences []differenceKind
	// stages has the number of stages of each revision, or 0 where that is not known.
	stages [2]int
	// tried counts the targets that were left out in a replay.
	tried       int
	unnecessary []string
	worstKind   unnecessaryKind
	// triggered counts the replacements by replace_triggered_by that were verified.
	triggered int
	// ranTwice is set if the finished stages were run a second time.
	ranTwice bool
	// wasIncomplete is set if saved stages stopped where their review said that they would.
	wasIncomplete bool
}

func runTrial(env *lab.Env, s subject, m mode) *trial {
	tr := &trial{subject: s, mode: m, env: env, evidence: Files{}}
	for i := 0; i < len(s.revisions) && tr.err == nil; i++ {
		tr.revision = i + 1
		tr.err = tr.applyRevision(s.revisions[i])
	}
	tr.outcome = outcomeOf(tr.err)

	if tr.outcome == refused && s.mustBeRefusedBy != "" {
		if err := tr.overrideRefusal(); err != nil {
			tr.outcome = broken
			tr.err = err
		}
	}

	return tr
}

func outcomeOf(err error) outcome {
	if err == nil {
		return converged
	}
	if _, ok := errors.AsType[safetyCheckError](err); ok {
		return refused
	}
	if known, ok := errors.AsType[outcomeError](err); ok {
		return known.outcome
	}

	return broken
}

func (tr *trial) applyRevision(files Files) error {
	shape, err := readOutline(files)
	if err != nil {
		return err
	}

	tr.shape = shape
	tr.files = files
	tr.plan = nil
	tr.events = nil
	tr.replace = nil

	// OpenTofu has no actions, and a failed plan does not show which resources they block.
	onlySetsUp := tr.mode == bySecondRevision && tr.revision == 1
	if onlySetsUp || tr.mode == byGreed || tr.mode == byGreedCompared || tr.env.Engine != lab.Terraform {
		tr.files = without(files, actionBlocks...)
	}

	tr.note("before.tfstate", tr.before[stateFile])
	if err := tr.writeRevision(tr.files); err != nil {
		return err
	}
	if onlySetsUp {
		return tr.setUp()
	}
	if tr.mode == byLeavingOut {
		return tr.runWithoutEachTarget()
	}

	err = tr.runTakingOffers()
	switch {
	case err == nil:
		return tr.checkApplied()
	case tr.revision == 1, tr.mode == byGreed, outcomeOf(err) == refused, errors.Is(err, errSecretShown):
		return err
	case errors.Is(err, errSecondRun):
		return err
	default:
		return tr.compareFailure(err)
	}
}

// runStages applies the revision in the way of the trial's mode.
func (tr *trial) runStages() error {
	drivers := map[mode]func() error{
		byScript:         tr.runScript,
		bySecondRevision: tr.runScript,
		byApply:          tr.runApply,
		bySavedPlan:      tr.runSavedPlan,
		byGreed:          tr.runGreedy,
		byGreedCompared:  tr.runGreedyCompared,
	}

	return drivers[tr.mode]()
}

// checkApplied checks a revision whose stages all succeeded.
func (tr *trial) checkApplied() error {
	after, err := tr.environment()
	if err != nil {
		return err
	}
	if err := errors.Join(tr.checkTriggers(tr.shape, after[stateFile]), tr.checkSharedValue()); err != nil {
		return err
	}

	pins, err := tr.takePins(tr.files)
	if err != nil {
		return err
	}
	if tr.revision > 1 && tr.mode != byGreed {
		err = tr.compareWithSingleApply(pins, after[stateFile])
	}
	tr.before = after

	return err
}

// note adds to a file of evidence on the current revision.
func (tr *trial) note(name, text string) {
	if text != "" {
		tr.evidence[fmt.Sprintf("%s-%d-%s", tr.mode, tr.revision, name)] += text
	}
}

func (tr *trial) run(name string, args ...string) lab.Result {
	result := tr.env.Run(name, args...)
	result.Args[0] = filepath.Base(name)
	tr.note("log.txt", result.String()+"\n\n")
	return result
}

func (tr *trial) engine(verb string, args ...string) lab.Result {
	return tr.run(tr.env.EnginePath, append([]string{verb, "-input=false", "-no-color"}, args...)...)
}

func targetFlags(targets []string) []string {
	flags := make([]string, len(targets))
	for i, target := range targets {
		flags[i] = "-target=" + target
	}
	return flags
}

// account says in a few lines what went wrong. The kept log has all of it.
func (tr *trial) account() string {
	head := fmt.Sprintf("%s (%s, scope %s)", tr.name, tr.mode, tr.scope)
	if tr.err == nil {
		return head + ": unnecessary: " + strings.Join(tr.unnecessary, "; ")
	}
	cause, output, _ := strings.Cut(tr.err.Error(), "\n")
	lines := filter(strings.Split(output, "\n"), func(line string) bool { return strings.Trim(line, " │╷╵") != "" })
	const shown = 14
	start := max(0, len(lines)-shown)
	for i, line := range lines {
		if strings.Contains(line, "Error: ") || strings.HasPrefix(line, "panic: ") {
			start = i
			break
		}
	}
	text := fmt.Sprintf("%s: %s in revision %d: %s", head, tr.outcome, tr.revision, cause)
	for _, line := range lines[start:min(len(lines), start+shown)] {
		text += fmt.Sprintf("\n%.200s", line)
	}
	return text
}

// keep writes a directory that is a fixture as it stands, with the evidence in a subdirectory.
func (tr *trial) keep(parent string) error {
	dir := filepath.Join(parent, tr.name)
	errs := []error{
		writeFiles(dir, Files{"scope": string(tr.scope) + "\n"}),
		writeFiles(filepath.Join(dir, "evidence"), tr.evidence),
		writeFiles(filepath.Join(dir, "evidence"), Files{string(tr.mode) + ".txt": tr.account() + "\n"}),
	}
	for i, files := range tr.revisions {
		errs = append(errs, writeFiles(filepath.Join(dir, fmt.Sprint(i+1)), files))
	}
	return errors.Join(errs...)
}
