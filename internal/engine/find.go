package engine

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
)

const (
	terraform = "terraform"
	tofu      = "tofu"
)

// oldest is the first release that saves what a failed plan had got to. Every
// release of OpenTofu is later.
var oldest = version.Must(version.NewVersion("1.4.0"))

// find returns an absolute path, because the engine runs in another folder.
func find(given string) (string, error) {
	if given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", fmt.Errorf("cannot run the engine %s: %w\nGive --terraform the path of a terraform or tofu program", given, errors.Unwrap(err))
		}
		return filepath.Abs(path)
	}
	for _, name := range []string{terraform, tofu} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH\n" +
		"Install one, or name it with --terraform PATH. `tfsplit check` and `tfsplit plan --from-log` need no engine")
}

// nameOf goes by the file's name, since both engines answer `version -json`
// alike. The first plan says for certain.
func nameOf(path string) string {
	if strings.Contains(strings.ToLower(filepath.Base(path)), tofu) {
		return tofu
	}
	return terraform
}

// probe asks for the version, which terraform-exec then keeps.
func (e *Engine) probe(ctx context.Context, path string) error {
	// `version` would wait for the network to hear of a newer release.
	err := e.call(ctx, invocation{verb: "version", env: map[string]string{"CHECKPOINT_DISABLE": "1"}}, func(ctx context.Context) (err error) {
		e.version, _, err = e.tf.Version(ctx, false)
		return err
	})
	switch {
	case errors.Is(err, ErrInterrupted):
		return err
	case err != nil:
		return fmt.Errorf("%s did not tell its version: %w\nCheck that it is Terraform or OpenTofu, or name another with --terraform PATH", path, err)
	case e.version.Core().LessThan(oldest):
		return fmt.Errorf("%s %s is too old: tfsplit reads what a failed plan had got to, which is saved since %s\n"+
			"Upgrade it, or name a newer one with --terraform PATH", e.name, e.version, oldest)
	}
	return nil
}

// since reports whether the engine is this one, at this release or a later one.
func (e *Engine) since(name, release string) bool {
	return e.name == name && e.version.Core().GreaterThanOrEqual(version.Must(version.NewVersion(release)))
}

// NameFor returns the name of the engine that Open would find, without running
// it. With no engine at all that is terraform.
func NameFor(given string) string {
	if given == "" {
		given, _ = find("")
	}
	return nameOf(given)
}
