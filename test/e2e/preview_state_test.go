//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/internal/shell"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

const (
	// onlyInTheState is applied through a variable, and is never given again.
	onlyInTheState = "kept-in-the-state-alone"

	hiddenUser = `variable "secret" { default = "" }
resource "terraform_data" "keyed" { for_each = local.keys }
resource "terraform_data" "user" {
  input            = var.secret
  triggers_replace = var.v
  depends_on       = [terraform_data.keyed]
}
`
	encryptionSettings = `key_provider "pbkdf2" "key" {
  passphrase = var.passphrase
  iterations = 200000
}
method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
state { method = method.aes_gcm.method }
plan { method = method.aes_gcm.method }
`
	// diskSpy runs Terraform, and then lists the files below a directory that hold a text.
	diskSpy = `%s "$@"
status=$?
find %s -type f -exec grep -l %s {} + >>%s
exit $status
`
)

func TestPreviewKeepsItsStateOutOfSight(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		engine, block, environment, workspace string
		// searched is where the state must never be in the clear.
		searched string
	}{
		"outside the copy": {engine: lab.Terraform, searched: `"$(pwd -P)" -path "$TMPDIR/*"`},
		"encryption block": {engine: lab.Tofu, block: encryptionSettings, workspace: "staging", searched: `"$TMPDIR"`},
		"TF_ENCRYPTION":    {engine: lab.Tofu, environment: encryptionSettings, searched: `"$TMPDIR"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			const passphrase = "-var=passphrase=a passphrase for a test"
			env := newEnv(t, lab.Versions{Engine: c.engine})
			env.Setenv("TF_ENCRYPTION", c.environment)
			labtest.Check(t, env.Write("main.tf", seed+hiddenUser+`variable "passphrase" {}`))
			if c.block != "" {
				labtest.Check(t, env.Write("encryption.tf", "terraform {\nencryption {\n"+c.block+"}\n}\n"))
			}

			labtest.Must(t, env, env.Engine, "init", passphrase)
			if c.workspace != "" {
				labtest.Must(t, env, env.Engine, "workspace", "new", passphrase, c.workspace)
			}

			labtest.Must(t, env, env.Engine, "apply", "-auto-approve", passphrase, "-var=secret="+onlyInTheState)

			env.Setenv("TF_VAR_passphrase", strings.TrimPrefix(passphrase, "-var=passphrase="))
			labtest.Must(t, env, env.Engine, "state", "rm", "terraform_data.seed")
			env.Unsetenv("TF_VAR_passphrase")

			found := filepath.Join(env.Root, "found")
			spy := fmt.Sprintf(diskSpy, shell.Quote(env.EnginePath), c.searched, onlyInTheState, shell.Quote(found))
			labtest.Check(t, env.Script(env.Engine, spy))
			result := labtest.Must(t, env, "tfsplit", "plan", "--format=json", "--var=v=2", "-"+passphrase)

			previewCase{lines: map[string][]string{"want": {"terraform_data.user replace confirmed"}}}.wantChanges(t,
				result)
			files, err := os.ReadFile(found)
			labtest.Check(t, err)
			if len(files) > 0 {
				t.Errorf("the state was in the clear in %v", strings.Fields(string(files)))
			}
		})
	}
}
