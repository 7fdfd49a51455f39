package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// replacements tracks the instances that --replace names. Each is replaced once. No plan shows whether that has
// happened, so the run must remember it.
type replacements struct {
	requested []string
	done      []string

	// recordPath is the file in which done is kept for the next run of the same saved stages, an address to a line.
	// Generated files keep the same record. It is empty if the stages were not saved.
	recordPath string
}

// owed returns those of the addresses that are still to be replaced.
func (p *replacements) owed(addresses []string) []string {
	return lists.Filter(addresses, func(address string) bool { return !slices.Contains(p.done, address) })
}

func (p *replacements) allOwed() []string {
	return p.owed(p.requested)
}

// flags returns the flags that ask for the replacements that are still owed, with a space before each.
func (p *replacements) flags() string {
	var flags strings.Builder
	for _, address := range p.allOwed() {
		flags.WriteString(" --replace " + shell.Quote(address))
	}

	return flags.String()
}

func (p *replacements) markDone(addresses []string) error {
	newlyDone := p.owed(addresses)
	p.done = append(p.done, newlyDone...)

	if len(newlyDone) == 0 || p.recordPath == "" {
		return nil
	}

	err := os.MkdirAll(filepath.Dir(p.recordPath), 0o750)
	if err == nil {
		err = os.WriteFile(p.recordPath, []byte(strings.Join(p.done, "\n")+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot record what has been replaced: %w", err)
	}

	return nil
}

// replacedIn returns the owed instances that the output of a failed apply shows to be replaced, or half replaced.
// Terraform finishes a half-done replacement by itself.
func (p *replacements) replacedIn(applyOutput string) []string {
	return lists.Filter(p.allOwed(), func(address string) bool {
		return hasCompleted(applyOutput, address, "Creation") || hasCompleted(applyOutput, address, "Destruction")
	})
}

// hasCompleted reports whether the output of an apply has a line such as "aws_vpc.main: Creation complete".
func hasCompleted(applyOutput, address, operation string) bool {
	return strings.Contains("\n"+applyOutput, "\n"+address+": "+operation+" complete")
}

// loadReplacements finds out which replacements of a saved stage plan earlier runs have carried out. A record from
// before the stage plan was written is that of another request.
func (r *runner) loadReplacements() {
	run := r.plan.Run
	if len(run.Replace) == 0 {
		return
	}

	id := splitter.StepID(run.Environment, strings.Join(run.Replace, "\n"))
	path := filepath.Join(r.records.dir, r.workspace+"-replaced-"+id)
	r.replacements = replacements{requested: run.Replace, recordPath: path}

	info, err := os.Stat(path)
	if err != nil || info.ModTime().Before(r.opts.SavedAt) {
		return
	}

	if content, err := os.ReadFile(path); err == nil {
		r.replacements.done = strings.Split(strings.TrimSpace(string(content)), "\n")
	}
}

// rewriteCommand returns the command that writes the saved stage plan again, for what is left to do.
func (r *runner) rewriteCommand() string {
	return r.opts.RewriteCommand + r.replacements.flags()
}

// replaceAdvice says how the next run's flags must differ from this one's. It is empty if they need not.
func (r *runner) replaceAdvice() string {
	switch {
	case r.opts.Saved != nil || len(r.replacements.requested) == 0:
		return ""
	case len(r.replacements.allOwed()) == 0:
		return "\nOn the next run, leave --replace out: every replacement has been made"
	default:
		return "\nOn the next run, pass only the replacements that are still to do:" + r.replacements.flags()
	}
}
