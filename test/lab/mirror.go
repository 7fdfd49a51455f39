package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// linkMirror makes a provider mirror of symbolic links. It holds one version of
// each provider, so that a configuration needs no version constraints.
func linkMirror(dir string, chosen map[string]string) error {
	packages := map[string]string{}
	find := func(prefix, providerType string) {
		found, _ := filepath.Glob(filepath.Join(prefix, "plugins", "*", "*", providerType, "*", "*_*"))
		for _, pkg := range found {
			packages[filepath.Base(filepath.Dir(filepath.Dir(pkg)))] = pkg
		}
	}

	find(Path(".tools", "env"), "*")
	for providerType, version := range chosen {
		prefix, err := prefixOf("terraform-provider-"+providerType, version)
		if err != nil {
			return err
		}

		delete(packages, providerType)
		find(prefix, providerType)
		if packages[providerType] == "" {
			return fmt.Errorf("%s holds no provider %s", prefix, providerType)
		}
	}

	for providerType, pkg := range packages {
		version := filepath.Base(filepath.Dir(pkg))
		for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			place := filepath.Join(dir, host, publisher(providerType), providerType, version)
			if err := os.MkdirAll(place, 0o755); err != nil {
				return err
			}
			if err := os.Symlink(pkg, filepath.Join(place, filepath.Base(pkg))); err != nil {
				return err
			}
		}
	}

	return os.MkdirAll(dir, 0o755)
}

// publisher is the namespace that users write. conda-forge files some providers under another.
func publisher(providerType string) string {
	switch providerType {
	case "kubectl":
		return "alekc"
	case "postgresql":
		return "cyrilgdn"
	default:
		return "hashicorp"
	}
}

var lockedHashes = regexp.MustCompile(`(?s)\n *hashes = \[.*?\]`)

// dropHashes takes the checksums out of a lock file. With them, each Terraform
// command first hashes some 100 MB for each provider.
func dropHashes(dir string) error {
	path := filepath.Join(dir, ".terraform.lock.hcl")
	if !exists(path) {
		return nil
	}

	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}

	return os.WriteFile(path, lockedHashes.ReplaceAll(text, nil), 0o644)
}
