package project

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/terragrunt"
)

// EnginePath returns the absolute path of the program that is most likely to be the engine.
func (r *Root) EnginePath() (string, error) {
	if r.Engine != "" {
		return FindEngine(r.Engine)
	}

	names := []string{Terraform, Tofu}
	if r.engineEvidence.engine == Tofu {
		names = []string{Tofu, Terraform}
	}

	for _, name := range names {
		if program, err := FindEngine(name); err == nil {
			return program, nil
		}
	}

	return "", errors.New("neither terraform nor tofu is on PATH\n" +
		"Install one, or name it with --terraform PATH. `tfsplit check` and `tfsplit plan --from-log` need neither")
}

// FindEngine returns the absolute path of the real engine behind a path or the name of a command. That is never
// tfsplit itself: for a link such as tfsplit-tofu, it is the first other tofu on PATH.
func FindEngine(name string) (string, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w\n"+
			"Give --terraform the path of a terraform or tofu program", name, errors.Unwrap(err))
	}

	if isTfsplit(program) {
		return FindRealEngine(engineNamedBy(program))
	}

	return filepath.Abs(unwrapped(program))
}

// FindRealEngine returns the absolute path of the first terraform or tofu on PATH that is not tfsplit itself.
func FindRealEngine(name string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// os/exec, too, takes no program from a relative entry, which a root module could have planted.
		if !filepath.IsAbs(dir) {
			continue
		}

		program, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && !isTfsplit(program) {
			return unwrapped(program), nil
		}
	}

	return "", fmt.Errorf("tfsplit was called as %s, and the real %[1]s is not on PATH\nInstall it", name)
}

// isTfsplit reports whether a program is the running one, or a link to another installation of it.
func isTfsplit(program string) bool {
	target, err := filepath.EvalSymlinks(program)
	if err != nil {
		return false
	}

	name := strings.TrimSuffix(filepath.Base(target), ".exe")
	if name == "tfsplit" || name == terragrunt.LinkPrefix+Terraform || name == terragrunt.LinkPrefix+Tofu {
		return true
	}

	self, err := os.Executable()
	if err != nil {
		return false
	}

	return IsSameFile(target, self)
}

// IsSameFile reports whether two paths lead to one file or directory.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)

	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// unwrapped returns the real engine behind the wrapper that GitHub's setup-terraform and setup-opentofu actions
// install, or else the program itself. That wrapper hides exit codes, does not wait for an interrupted engine, and
// copies all output to $GITHUB_OUTPUT, including the secrets in `show -json`.
func unwrapped(program string) string {
	wrapped, err := exec.LookPath(strings.TrimSuffix(program, ".exe") + "-bin")
	if err != nil {
		return program
	}

	return wrapped
}
