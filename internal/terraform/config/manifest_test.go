package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/config"
)

func TestModuleManifest(t *testing.T) {
	dataDir := t.TempDir()

	absent, err := config.ReadModuleManifest(dataDir)
	if err != nil || len(absent.Modules) > 0 {
		t.Errorf("before init: got %+v, %v", absent, err)
	}

	want := config.ModuleManifest{Modules: []config.InstalledModule{
		{Key: "eks.kms", Source: "example.com/a/kms/aws", Version: "1.2.0", Dir: ".terraform/modules/eks.kms"},
	}}
	if err := want.Write(dataDir); err != nil {
		t.Fatal(err)
	}

	got, err := config.ReadModuleManifest(dataDir)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if got.Dir("eks.kms") != ".terraform/modules/eks.kms" || got.Dir("eks") != "" {
		t.Errorf("got the directories %q and %q", got.Dir("eks.kms"), got.Dir("eks"))
	}

	path := filepath.Join(dataDir, "modules", "modules.json")
	if err := os.WriteFile(path, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := config.ReadModuleManifest(dataDir); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("a damaged manifest: got %v", err)
	}
}

func TestNestedRemoteModuleIsFoundByItsManifestKey(t *testing.T) {
	c := mustLoad(t, `-- main.tf --
module "eks" { source = "./eks" }
-- eks/main.tf --
module "kms" { source = "example.com/a/kms/aws" }
-- .terraform/modules/modules.json --
{"Modules": [{"Key": "eks.kms", "Dir": "installed"}]}
-- installed/main.tf --
`, false)

	kms := c.Root.Children["eks"].Children["kms"]
	if kms.ManifestKey() != "eks.kms" || kms.Dir != "installed" || kms.Missing {
		t.Errorf("got the key %q and the directory %q", kms.ManifestKey(), kms.Dir)
	}
}
