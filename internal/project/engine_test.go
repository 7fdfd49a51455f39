package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// writeDir writes the files of a txtar archive.
func writeDir(t *testing.T, files string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(files)), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTheDirectoryShowsItsEngine(t *testing.T) {
	const (
		tofuLock      = "-- .terraform.lock.hcl --\nprovider \"registry.opentofu.org/hashicorp/random\" {}\n"
		terraformLock = "-- .terraform.lock.hcl --\nprovider \"registry.terraform.io/hashicorp/random\" {}\n"
		tofuState     = "-- terraform.tfstate --\n" +
			`{"provider": "provider[\"registry.opentofu.org/hashicorp/random\"]"}` + "\n"
		terraformState = "-- terraform.tfstate --\n" +
			`{"provider": "module.a.provider[\"registry.terraform.io/hashicorp/random\"]"}` + "\n"
		tofuFile = "-- db.tofu --\n"
		call     = "-- call.tf --\nmodule \"m\" { source = \"./m\" }\n"
	)
	for name, c := range map[string]struct{ files, engine, takes string }{
		"nothing":               {"", "", "terraform tofu"},
		"OpenTofu's lock file":  {tofuLock, "", "tofu"},
		"Terraform's lock file": {terraformLock, "", "terraform"},
		"OpenTofu, the other registry": {
			strings.Replace(terraformLock, "provider", "# by \"tofu init\"\nprovider", 1), "", "tofu",
		},
		"the state":                 {tofuState, "", "tofu"},
		"an encrypted state":        {"-- terraform.tfstate --\n{\"encrypted_data\": \"\"}\n", "", "tofu"},
		"installed providers":       {"-- .terraform/providers/registry.opentofu.org/a --\n", "", "tofu"},
		"a .tofu file":              {tofuFile, "", "tofu"},
		"one in a module":           {call + "-- m/db.tofu.json --\n{}\n", "", "tofu"},
		"one in another directory":  {"-- m/db.tofu --\n", "", "terraform tofu"},
		"a rewritten lock file":     {tofuState + terraformLock, "", "tofu"},
		"a move to OpenTofu":        {terraformState + tofuLock, "", "tofu"},
		"written for both":          {terraformState + terraformLock + tofuFile, "", "terraform"},
		"both, and no state here":   {terraformLock + tofuFile, "", ""},
		"the user names the engine": {tofuLock, "terraform", "terraform tofu"},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := Resolve(Options{Dir: writeDir(t, "-- main.tf --\n"+c.files), Engine: c.engine}, Environ{})
			if err != nil {
				t.Fatal(err)
			}
			if guess := root.EngineName(); (c.takes == Tofu || c.takes == Terraform) && guess != c.takes {
				t.Errorf("with no engine to ask it is %s", guess)
			}
			var takes []string
			for _, engine := range []string{Terraform, Tofu} {
				if err := root.UseEngine(engine); err == nil {
					takes = append(takes, engine)
				} else if !strings.Contains(err.Error(), "--terraform") {
					t.Errorf("the refusal gives no way on: %v", err)
				}
			}
			if got := strings.Join(takes, " "); got != c.takes {
				t.Errorf("it takes %q, want %q", got, c.takes)
			}
		})
	}
}

func TestTheDirectorysEngineIsTriedFirst(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{Terraform, Tofu} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	for file, want := range map[string]string{"main.tf": Terraform, "main.tofu": Tofu} {
		root, err := Resolve(Options{Dir: writeDir(t, "-- "+file+" --\n")}, Environ{})
		if err != nil {
			t.Fatal(err)
		}
		if path, err := root.EnginePath(); err != nil || filepath.Base(path) != want {
			t.Errorf("with %s: %v, %v", file, path, err)
		}
	}
}

func TestTheWrapperOfSetupTerraformIsBypassed(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"terraform", "terraform-bin"} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)

	for _, name := range []string{Terraform, filepath.Join(bin, Terraform)} {
		if path, err := FindEngine(name); err != nil || filepath.Base(path) != "terraform-bin" {
			t.Errorf("for %s: %v, %v", name, path, err)
		}
	}
}
