//go:build e2e

package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// wantNothingLeft searches the work directory, HOME and TMPDIR for a saved plan, a
// lock, a secret, or the trace of an instance key that ran as a command.
func wantNothingLeft(t *testing.T, trial *lab.Trial) {
	t.Helper()
	for _, dir := range []string{trial.Dir, trial.Getenv("HOME"), trial.Getenv("TMPDIR")} {
		labtest.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}

			content, err := os.ReadFile(path)
			switch name := entry.Name(); {
			case name == "INJECTED":
				t.Errorf("an instance key ran as a command, and made %s", path)
			case strings.HasSuffix(name, ".lock.info"):
				t.Errorf("the lock %s is left", path)
			case bytes.HasPrefix(content, []byte("PK\x03\x04")):
				t.Errorf("the saved plan %s is left", path)
			case strings.HasPrefix(name, "terraform.tfstate"), isInput(trial, path):
			case name == "cluster.yaml": // The kubeconfig that a scenario's provisioner copies.
			default:
				labtest.WantNoSecret(t, path, string(content), trial.Scenario.Secrets)
			}

			return err
		}))
	}
}

// isInput reports whether a file is one of the scenario's own.
func isInput(trial *lab.Trial, path string) bool {
	name, inside := strings.CutPrefix(path, trial.Dir)
	_, err := os.Stat(filepath.Join(trial.Scenario.Dir, name))
	return inside && err == nil
}
