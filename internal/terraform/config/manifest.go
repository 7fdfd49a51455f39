package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tfsplit/internal/textfile"
)

// ModuleManifest is the content of modules/modules.json, in which init records
// where it installed each module.
type ModuleManifest struct {
	Modules []InstalledModule
}

// InstalledModule is the manifest's entry for one module call.
type InstalledModule struct {
	// Key is the path of the call, as Module.ManifestKey returns it.
	Key     string
	Source  string
	Version string `json:",omitempty"`

	// Dir is absolute, or relative to the root module.
	Dir string
}

// ReadModuleManifest reads the manifest in a data directory, such as
// .terraform. The manifest is empty if init has not written one.
func ReadModuleManifest(dataDir string) (ModuleManifest, error) {
	path := manifestPath(dataDir)

	text, err := textfile.Read(path, MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return ModuleManifest{}, nil
	}
	if err != nil {
		return ModuleManifest{}, err
	}

	var manifest ModuleManifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return ModuleManifest{}, fmt.Errorf("%s: %w", path, err)
	}

	return manifest, nil
}

// Write saves the manifest in a data directory, where Terraform will find it.
func (m ModuleManifest) Write(dataDir string) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}

	path := manifestPath(dataDir)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}

	return os.WriteFile(path, text, 0o600)
}

// Dir returns the directory that init recorded for a module call, or "" if the
// manifest does not list the call.
func (m ModuleManifest) Dir(key string) string {
	for _, module := range m.Modules {
		if module.Key == key {
			return module.Dir
		}
	}

	return ""
}

// ManifestKey returns the key under which the manifest lists the module. It is
// "eks.kms" for module.eks.module.kms, and "" for the root module.
func (m *Module) ManifestKey() string {
	switch {
	case m.Parent == nil:
		return ""
	case m.Parent.Parent == nil:
		return m.Call.Name
	default:
		return m.Parent.ManifestKey() + "." + m.Call.Name
	}
}

func manifestPath(dataDir string) string {
	return filepath.Join(dataDir, "modules", "modules.json")
}
