package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The engines, by the name of their command.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

// TooOld is a version of Terraform that tfsplit refuses. `make tools` installs it.
const TooOld = "1.3.9"

// Versions chooses an engine and providers. The zero value is the pinned
// Terraform with the pinned providers.
type Versions struct {
	// Engine is Terraform or Tofu.
	Engine        string
	EngineVersion string
	// Providers maps a provider's type, such as "helm", to its version.
	Providers map[string]string
}

func (v Versions) engine() string {
	if v.Engine == "" {
		return Terraform
	}

	return v.Engine
}

func (v Versions) enginePackage() string {
	if v.engine() == Tofu {
		return "opentofu"
	}

	return "terraform"
}

// EnginePath returns the path of the chosen Terraform or OpenTofu.
func (v Versions) EnginePath() (string, error) {
	if v.EngineVersion == "" {
		return Tool(v.engine())
	}

	prefix, err := prefixOf(v.enginePackage(), v.EngineVersion)
	if err != nil {
		return "", err
	}

	return filepath.Join(prefix, "bin", v.engine()), nil
}

// Install installs the versions that are not the pinned ones.
func (v Versions) Install() error {
	pins := map[string]string{v.enginePackage(): v.EngineVersion}
	for providerType, version := range v.Providers {
		pins["terraform-provider-"+providerType] = version
	}

	for pkg, version := range pins {
		if _, err := prefixOf(pkg, version); version == "" || err == nil {
			continue
		}

		install := exec.Command(Path("scripts", "install-tools"), pkg+"="+version)
		install.Stderr = os.Stderr
		if err := install.Run(); err != nil {
			return fmt.Errorf("installing %s %s: %w", pkg, version, err)
		}
	}

	return nil
}

// Pairing is an engine with the providers of about its age.
type Pairing struct {
	// Name is also the directory of its recordings.
	Name string
	Versions
}

// The pinned engines, with the pinned providers.
var (
	PinnedTerraform = Pairing{"terraform-1.15.5", Versions{Terraform, "1.15.5", nil}}
	PinnedTofu      = Pairing{"tofu-1.11.5", Versions{Tofu, "1.11.5", nil}}
)

// Pairings are what `make versions` runs.
var Pairings = []Pairing{
	PinnedTerraform,
	{"terraform-1.9.8", Versions{Terraform, "1.9.8", map[string]string{"kubernetes": "2.38.0", "helm": "2.17.0"}}},
	{"terraform-1.5.7", Versions{Terraform, "1.5.7", map[string]string{"kubernetes": "2.23.0", "helm": "2.17.0"}}},
	PinnedTofu,
	{"tofu-1.9.1", Versions{Tofu, "1.9.1", map[string]string{"kubernetes": "2.38.0", "helm": "2.17.0"}}},
}
