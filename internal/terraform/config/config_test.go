package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// load reads a txtar archive as a root module.
func load(t *testing.T, archive string, tofu bool) (*config.Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return config.RootModule{Dir: dir, Tofu: tofu}.Load()
}

func mustLoad(t *testing.T, archive string, tofu bool) *config.Config {
	t.Helper()
	c, err := load(t, archive, tofu)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func data(c *config.Config, name string) *config.Node {
	return c.Root.Resources[addrs.Resource{Type: "terraform_data", Name: name}]
}

func TestRemovedBlockForgets(t *testing.T) {
	for _, test := range []struct {
		lifecycle       string
		terraform, tofu bool
	}{
		{"", false, true},
		{"lifecycle { destroy = true }", false, false},
		{"lifecycle { destroy = false }", true, true},
	} {
		for tofu, want := range map[bool]bool{false: test.terraform, true: test.tofu} {
			c := mustLoad(t, "-- main.tf --\nremoved {\nfrom = terraform_data.old\n"+test.lifecycle+"\n}\n", tofu)
			if got := len(c.Root.Forgotten) > 0; got != want {
				t.Errorf("%q, with tofu=%t: forgets=%t", test.lifecycle, tofu, got)
			}
		}
	}
}

func TestActionsAreBroughtAndOrderNothing(t *testing.T) {
	const others = `-- others.tf --
resource "terraform_data" "flag" {}
resource "terraform_data" "user" { input = terraform_data.server.id }
`
	for syntax, file := range map[string]string{
		"native": `-- main.tf --
action "local_command" "announce" {
  config { arguments = [terraform_data.server.id, terraform_data.user.id] }
}
resource "terraform_data" "server" {
  lifecycle {
    action_trigger {
      events    = [after_create]
      condition = terraform_data.flag.input
      actions   = [action.local_command.announce]
    }
  }
}
`,
		"json": `-- main.tf.json --
{"action": {"local_command": {"announce": {
   "config": {"arguments": ["${terraform_data.server.id}", "${terraform_data.user.id}"]}}}},
 "resource": {"terraform_data": {"server": {"lifecycle": {"action_trigger": [
   {"events": ["after_create"], "condition": "${terraform_data.flag.input}",
    "actions": ["action.local_command.announce"]}]}}}}}
`,
	} {
		c := mustLoad(t, others+file, false)
		server := data(c, "server")
		action := c.Root.Actions["local_command.announce"]
		got := fmt.Sprint(server.Dependencies, server.PlannedWith, action.Dependencies, c.Cycle, c.UndeclaredReferences)
		const want = "[provider.terraform] [terraform_data.flag action.local_command.announce] " +
			"[terraform_data.server terraform_data.user provider.local] [] []"
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", syntax, got, want)
		}
	}
}

func TestOverrideLeavesTriggersAlone(t *testing.T) {
	c := mustLoad(t, `-- main.tf --
resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
resource "terraform_data" "kept" {
  lifecycle { replace_triggered_by = [terraform_data.a] }
}
resource "terraform_data" "added" {}
-- override.tf --
resource "terraform_data" "kept" {
  lifecycle {
    replace_triggered_by  = [terraform_data.b]
    create_before_destroy = true
  }
}
resource "terraform_data" "added" {
  lifecycle { replace_triggered_by = [terraform_data.a] }
}
`, false)
	kept := data(c, "kept")
	got := c.Root.References(kept.Lifecycle("replace_triggered_by"))
	if !slices.Equal(got, []*config.Node{data(c, "a")}) || !kept.CreateBeforeDestroy() {
		t.Errorf("kept is triggered by %v, and creates first: %t", got, kept.CreateBeforeDestroy())
	}
	if data(c, "added").Lifecycle("replace_triggered_by") != nil {
		t.Error("the override added a trigger")
	}
}

func TestDenseTextIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	_, err := load(t, "-- main.tf --\nlocals { x = ["+strings.Repeat("1,", 1<<20)+"] }\n", false)
	if err == nil || !strings.Contains(err.Error(), "main.tf: it has more than 2000000 tokens") {
		t.Errorf("got %v", err)
	}
	mustLoad(t, "-- main.tf --\nlocals { x = \""+strings.Repeat("QUJD", 1<<20)+"\" }\n", false)
}

func TestInvalidJSONNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "main.tf.json:1: Invalid JSON. The file is empty.",
		"```json\n{}\n```\n":    "main.tf.json:1: Invalid JSON. Remove the Markdown fences",
		"{\n\"a\": 1 \"b\": 2}": "main.tf.json:2: Invalid JSON. Look for a missing comma",
	} {
		_, err := load(t, "-- main.tf.json --\n"+text, false)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSyntaxErrorIsCutShort(t *testing.T) {
	_, err := load(t, "-- main.tf --\n"+strings.Repeat("a = 1\n", 100), false)
	if err == nil || strings.Count(err.Error(), "\n") != 20 || !strings.HasSuffix(err.Error(), "And 79 more.") {
		t.Errorf("got %v", err)
	}
}
