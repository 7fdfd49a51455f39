package project

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/terragrunt"
)

// The engines, by the names of their commands.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

var products = map[string]string{Terraform: "Terraform", Tofu: "OpenTofu"}

// EnginePath returns the program that is likeliest to be the engine.
// Its path is absolute, because the engine runs in another folder.
func (r *Root) EnginePath() (string, error) {
	if r.Engine != "" {
		path, err := lookPath(r.Engine)
		if err != nil {
			return "", fmt.Errorf("cannot run the engine %s: %w\nGive --terraform the path of a terraform or tofu program", r.Engine, errors.Unwrap(err))
		}
		return path, nil
	}
	names := []string{Terraform, Tofu}
	if r.trace.engine == Tofu {
		names = []string{Tofu, Terraform}
	}
	for _, name := range names {
		if path, err := lookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH\n" +
		"Install one, or name it with --terraform PATH. `tfsplit check` and `tfsplit plan --from-log` need no engine")
}

func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// guessEngine names the engine without running one: by the folder, or else by the program's file.
func (r *Root) guessEngine() {
	if r.Engine == "" && !terragrunt.IsUnit(r.Dir) {
		r.trace = r.findTrace()
	}
	path, _ := r.EnginePath()
	r.setEngine(cmp.Or(r.trace.engine, namedEngine(cmp.Or(path, r.Engine))))
}

// namedEngine returns the engine that a program's file is named after.
func namedEngine(program string) string {
	if strings.Contains(strings.ToLower(filepath.Base(program)), Tofu) {
		return Tofu
	}
	return Terraform
}

// Expects reports whether UseEngine would take the engine that a program is named after.
func (r *Root) Expects(program string) bool { return r.refusal(namedEngine(program)) == nil }

// EngineName returns Terraform or Tofu.
func (r *Root) EngineName() string { return r.engineName }

// UseEngine takes an engine's own word on which it is, if it gave one. It
// refuses one that the folder contradicts, unless the user named the engine.
func (r *Root) UseEngine(name string) error {
	if name == "" {
		return nil
	}
	if err := r.refusal(name); err != nil {
		return err
	}
	r.setEngine(name)
	return nil
}

func (r *Root) refusal(name string) error {
	switch t := r.trace; {
	case t.doubt != "":
		return fmt.Errorf("cannot tell the engine of %s: %s shows Terraform, which does not read %s\n"+
			"Name the right one with --terraform PATH, or under defaults in .tfsplit.yaml", Describe(r.Dir), t.where, t.doubt)
	case t.engine != "" && t.engine != name:
		return fmt.Errorf("%s is for %s, as %s shows, and the engine is %s\n"+
			"The other engine reads other files, may destroy what it does not read, and rewrites the lock file. "+
			"Install %[2]s or, to change engines on purpose, give --terraform %[5]s", Describe(r.Dir), products[t.engine], t.where, products[name], name)
	}
	return nil
}

func (r *Root) setEngine(name string) {
	if name != r.engineName {
		r.engineName = name
		r.Reload()
	}
}
