package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/terragrunt"
)

// Settings reads the .tfsplit.yaml of a folder, once it is sure that this is a root module.
func Settings(dir string) (*settings.File, error) {
	if err := checkRoot(dir); err != nil {
		return nil, err
	}
	return settings.Load(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkRoot makes sure that dir holds a configuration.
func checkRoot(dir string) error {
	const next = "Run tfsplit in a root module, or name its folder. For the Terragrunt units below a folder, add --all"
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("no configuration: %w\n%s", err, next)
	} else if !info.IsDir() {
		return fmt.Errorf("no configuration: %s is a file, not a folder\n%s", dir, next)
	}
	entries, err := os.ReadDir(dir)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the configuration: %w", err)
	case slices.ContainsFunc(entries, IsConfigFile), terragrunt.IsUnit(dir):
		return nil
	}
	return fmt.Errorf("no configuration: %s has no .tf or .tofu files\n%s", Describe(dir), next)
}

// Runnable reports what would keep an engine from planning the whole configuration.
func (r *Root) Runnable() error {
	return cmp.Or(r.Args.refusal, checkVariableFiles(r.WorkDir, r.Args.Variables))
}

// Describe names a folder in a sentence.
func Describe(dir string) string {
	if filepath.Clean(dir) == "." {
		return "the working directory"
	}
	return dir
}

// IsConfigFile reports whether either engine would load this file.
func IsConfigFile(entry os.DirEntry) bool {
	extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json"))
	return !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && (extension == ".tf" || extension == ".tofu")
}
