package engine

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/config"
)

const workspaceVariable = "TF_WORKSPACE"

// Workspace returns the workspace that the engine would use in dir, unless one is chosen.
func Workspace(dir, chosen string) string {
	// The engine, too, takes a file that it cannot read for no selection.
	selected, _ := os.ReadFile(filepath.Join(dataDir(dir), "environment"))
	return cmp.Or(chosen, os.Getenv(workspaceVariable), strings.TrimSpace(string(selected)), "default")
}

// dataDir is where init keeps what it sets up.
func dataDir(dir string) string {
	return config.Resolve(dir, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// CheckRoot makes sure that dir holds a configuration.
func CheckRoot(dir string) error {
	const next = "Run tfsplit in a root module, or name its folder"
	if info, err := os.Stat(dir); err != nil {
		return fmt.Errorf("no configuration: %w\n%s", err, next)
	} else if !info.IsDir() {
		return fmt.Errorf("no configuration: %s is a file, not a folder\n%s", dir, next)
	}
	entries, err := os.ReadDir(dir)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the configuration: %w", err)
	case slices.ContainsFunc(entries, isConfigFile):
		return nil
	case isTerragrunt(dir):
		return terragruntError(dir)
	}
	return fmt.Errorf("no configuration: %s has no .tf or .tofu files\n%s", describeDir(dir), next)
}

// checkRunnable also refuses a module that Terragrunt has yet to give its backend:
// the engine would plan it against an empty local state.
func checkRunnable(dir string) error {
	if err := CheckRoot(dir); err != nil {
		return err
	}
	if isTerragrunt(dir) && !exists(dataDir(dir)) {
		return terragruntError(dir)
	}
	return nil
}

func isTerragrunt(dir string) bool {
	return exists(filepath.Join(dir, "terragrunt.hcl")) || exists(filepath.Join(dir, "terragrunt.hcl.json"))
}

func terragruntError(dir string) error {
	return fmt.Errorf("%s is a Terragrunt folder: its module, backend and inputs are put together by Terragrunt\n"+
		"Save a plan with `terragrunt plan -json > plan.log`, then run `tfsplit plan --from-log plan.log DIR`,\n"+
		"where DIR is the folder in which Terragrunt ran the engine, usually under .terragrunt-cache", describeDir(dir))
}

func describeDir(dir string) string {
	if filepath.Clean(dir) == "." {
		return "the working directory"
	}
	return dir
}

// isConfigFile reports whether either engine would load this file.
func isConfigFile(entry os.DirEntry) bool {
	extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json"))
	return !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && (extension == ".tf" || extension == ".tofu")
}
