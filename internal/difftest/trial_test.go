//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tfsplit/internal/lab"
)

// outcome is how a trial ended.
type outcome string

const (
	converged outcome = "converged"
	// stopped is a script that ended at a plan, with every apply before it done.
	stopped outcome = "stopped cleanly"
	// refused is exit 3 or 4 from tfsplit, although some staging applies the revision.
	refused outcome = "refused"
	broken  outcome = "broken"
)

// setback is an error that is not a breakage.
type setback struct {
	outcome outcome
	error
}

const stateFile = "terraform.tfstate"

// trial takes one subject through its revisions in one mode.
type trial struct {
	subject
	mode mode
	env  *lab.Env

	// revision is the one at work, from 1, and stateBefore its starting point.
	revision    int
	stateBefore string
	// evidence is what -keep writes beside the revisions.
	evidence Files

	outcome outcome
	err     error
	// stages has the number of stages of each revision that got so far.
	stages []int
	// tried counts the targets that were left out in a replay.
	tried     int
	droppable []string
	// foreseeable is set when the instances of a droppable target were known beforehand.
	foreseeable bool
	// triggered counts the replacements by replace_triggered_by that were verified.
	triggered int
}

func runTrial(env *lab.Env, s subject, m mode) *trial {
	tr := &trial{subject: s, mode: m, env: env, evidence: Files{}, outcome: converged}
	for i := 0; i < len(s.revisions) && tr.err == nil; i++ {
		tr.revision = i + 1
		tr.err = tr.applyRevision(s.revisions[i])
	}
	if partial := (setback{}); errors.As(tr.err, &partial) {
		tr.outcome = partial.outcome
	} else if tr.err != nil {
		tr.outcome = broken
	}
	return tr
}

func (tr *trial) applyRevision(files Files) error {
	shape, err := readOutline(files)
	if err != nil {
		return err
	}
	if err := tr.lay(files, shape); err != nil {
		return err
	}
	drivers := map[mode]func() error{byScript: tr.runScript, byApply: tr.runApply, byGreed: tr.runGreedy}
	if err := drivers[tr.mode](); err != nil {
		return err
	}
	if plan := tr.engine("plan", "-detailed-exitcode"); plan.Exit != 0 {
		return fmt.Errorf("a plain plan afterwards is not empty\n%s", plan)
	}
	after, err := tr.env.Read(stateFile)
	if err != nil {
		return err
	}
	if err := tr.checkTriggers(shape, after); err != nil {
		return err
	}
	if err := tr.countDroppable(); err != nil {
		return err
	}
	tr.stateBefore = after
	return nil
}

// lay replaces the working folder with a revision, as it is after init.
func (tr *trial) lay(files Files, shape *outline) error {
	tr.note("before.tfstate", tr.stateBefore)
	err := errors.Join(os.RemoveAll(tr.env.Dir), os.RemoveAll(callsFile(tr.env)), writeFiles(tr.env.Dir, files))
	if err != nil {
		return err
	}
	manifest, err := shape.manifest()
	if err != nil {
		return err
	}
	return errors.Join(tr.env.Write(".terraform/modules/modules.json", manifest), tr.restore(tr.stateBefore))
}

func (tr *trial) restore(state string) error {
	if state == "" {
		return os.RemoveAll(filepath.Join(tr.env.Dir, stateFile))
	}
	return tr.env.Write(stateFile, state)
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
		return head + ": droppable: " + strings.Join(tr.droppable, "; ")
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

// keep writes a folder that is a fixture as it stands, with the evidence in a subfolder.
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
