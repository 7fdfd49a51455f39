//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// preCommitConfig takes the hooks from a repository. With "language: system" they run the tfsplit on PATH, so that
// pre-commit builds and downloads nothing.
const preCommitConfig = `repos:
  - repo: %s
    rev: %s
    hooks:
      - id: tfsplit-check
        language: system
        args: [--max-stages, "1"]
      - id: tfsplit-verify
        language: system
`

func TestPreCommitHooksSeeTemplatesAndDeletedFiles(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	preCommit, err := lab.Tool("pre-commit")
	labtest.Check(t, err)

	sh := func(script string) string {
		t.Helper()
		return strings.TrimSpace(labtest.Must(t, env, "sh", "-ec", script).Stdout)
	}
	wantStopped := func(words ...string) {
		t.Helper()

		result := env.Run("git", "commit", "-qam", "Change")
		if result.Exit == 0 {
			t.Fatalf("the hooks let the commit pass:\n%s", result)
		}
		wantSaid(t, result.Output(), words...)
	}

	hooks, err := os.ReadFile(lab.Path(".pre-commit-hooks.yaml"))
	labtest.Check(t, err)
	labtest.Check(t, env.Write("../hooks/.pre-commit-hooks.yaml", string(hooks)))
	sh("git config --global user.name lab; git config --global user.email lab@example.com")
	revision := sh("cd ../hooks; git init -q; git add .; git commit -qm Hooks; git rev-parse HEAD")

	for name, content := range map[string]string{
		".pre-commit-config.yaml": fmt.Sprintf(preCommitConfig, env.Root+"/hooks", revision),
		"main.tf":                 `resource "terraform_data" "seed" {}`,
		"name.tftpl":              "fixed",
		"site.tf": `resource "terraform_data" "site" {
  for_each = toset([templatefile("name.tftpl", { id = terraform_data.seed.id })])
}`,
	} {
		labtest.Check(t, env.Write(name, content))
	}
	sh("git init -q")
	labtest.Must(t, env, preCommit, "install")
	sh("tfsplit check -o bootstrap.sh; git add .; git commit -qm Start")

	// The template makes the key unknown, which takes a second stage.
	labtest.Check(t, env.Write("name.tftpl", "site-${id}"))
	wantStopped("needs 2 stages, and the limit is 1", "bootstrap.sh is out of date")
	sh("tfsplit check -o bootstrap.sh; SKIP=tfsplit-check git commit -qam Stage")

	// Without the file, one stage is enough again.
	sh("git rm -q site.tf")
	wantStopped("bootstrap.sh is out of date")
}
