package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/terraform/config"
)

func TestLinkedModuleIsNamedAsInitNamesIt(t *testing.T) {
	dir := t.TempDir()
	shared := filepath.ToSlash(filepath.Join(dir, "lib", "m"))
	archive := fmt.Sprintf(`-- root/main.tf --
module "relative" { source = "./relative" }
module "absolute" { source = "./absolute" }
module "plain" { source = "./plain" }
-- root/plain/main.tf --
-- root/.terraform/modules/modules.json --
{"Modules": [{"Key": "absolute", "Dir": %q}, {"Key": "relative", "Dir": "stale"}]}
-- lib/m/main.tf --
module "sibling" { source = "../sibling" }
-- lib/sibling/main.tf --
`, shared)
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"relative": "../lib/m", "absolute": shared} {
		if err := os.Symlink(target, filepath.Join(dir, "root", name)); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.RootModule{Dir: filepath.Join(dir, "root")}.Load()
	if err != nil {
		t.Fatal(err)
	}
	calls := c.Root.Children
	sibling := calls["relative"].Children["sibling"]
	got := fmt.Sprintln(calls["relative"].Dir, sibling.Dir, calls["absolute"].Dir, calls["plain"].Dir)
	if want := fmt.Sprintln("../lib/m", "../lib/sibling", shared, "plain"); got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
