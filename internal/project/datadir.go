package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = cli.DefaultWorkspace

// isolatedDirs is the directory, within the user's data directory, that holds those of the environments.
const isolatedDirs = "tfsplit"

// dataDir returns the user's own data directory, absolute or relative to WorkDir.
func (r *Root) dataDir() string {
	return cmp.Or(r.EngineEnv()["TF_DATA_DIR"], ".terraform")
}

// DataPath returns the path of a file in the user's own data directory. Modules, providers and the records of steps
// are kept there, whichever environment is chosen.
func (r *Root) DataPath(names ...string) string {
	return filepath.Join(config.ResolvePath(r.WorkDir, r.dataDir()), filepath.Join(names...))
}

// OwnDataPath is DataPath for the data directory that Terraform is given, which may be an isolated one.
func (r *Root) OwnDataPath(names ...string) string {
	dataDir := config.ResolvePath(r.WorkDir, cmp.Or(r.isolatedDataDir, r.dataDir()))
	return filepath.Join(dataDir, filepath.Join(names...))
}

// isolateDataDir gives a named environment, or a set of backend arguments, a data directory of its own. Terraform
// records the backend in the data directory. If that were shared, a plan for production would redirect a running
// apply for staging, or the user's next plain apply.
func (r *Root) isolateDataDir() {
	// Terragrunt sets a unit's backend up, in a directory of its own choice.
	if terragrunt.IsUnit(r.Dir) {
		return
	}
	if r.Environment == "" && len(r.Args.BackendConfig) == 0 {
		return
	}

	digest := sha256.New()
	fmt.Fprintf(digest, "%q\n", r.Environment)
	for _, argument := range r.Args.BackendConfig {
		fmt.Fprintf(digest, "%q\n", argument)

		// Pipelines often write the settings of each environment to a file of the same name.
		if _, _, isSetting := BackendSetting(argument); !isSetting {
			// Init reports a file that it cannot read.
			content, _ := os.ReadFile(config.ResolvePath(r.WorkDir, argument))
			fmt.Fprintf(digest, "%q\n", content)
		}
	}

	name := fmt.Sprintf("%s-%x", url.QueryEscape(cmp.Or(r.Environment, "backend")), digest.Sum(nil)[:8])
	r.isolatedDataDir = filepath.Join(r.dataDir(), isolatedDirs, name)

	if selected := cli.SelectedWorkspace(r.DataPath()); selected != DefaultWorkspace {
		r.selectedWorkspace = selected
	}
}

// ForcedWorkspace returns the workspace that must reach Terraform as TF_WORKSPACE, if any. That includes the user's
// selection where the data directory is isolated, and so lacks it.
func (r *Root) ForcedWorkspace() string {
	return cmp.Or(r.Workspace, r.EngineEnv()["TF_WORKSPACE"], r.selectedWorkspace)
}

// CurrentWorkspace returns the workspace that Terraform works on.
func (r *Root) CurrentWorkspace() string {
	return cmp.Or(r.ForcedWorkspace(), cli.SelectedWorkspace(r.OwnDataPath()))
}

// checkEnvironmentChosen fails if .tfsplit.yaml declares environments and none was chosen, unless the user's own init
// has chosen a state. tfsplit would otherwise set up a state that belongs to none of them.
func (r *Root) checkEnvironmentChosen() error {
	if r.Environment != "" || len(r.Environments) == 0 {
		return nil
	}
	if r.Call != nil || r.IsUnit() || r.isInitializedByUser() {
		return nil
	}

	return fmt.Errorf(".tfsplit.yaml declares environments, and none was chosen: %s\n"+
		"Give one with --environment NAME, or run `%s init` yourself to work without one",
		strings.Join(r.Environments, ", "), r.engineName)
}

func (r *Root) isInitializedByUser() bool {
	if cli.HasBackend(r.DataPath()) {
		return true
	}

	// Without a backend block, init records nothing. A data directory that no environment has used is the user's.
	c, err := r.Config()
	hasRemoteBackend := err == nil && c.Backend != "local"

	return !hasRemoteBackend && exists(r.DataPath()) && !exists(r.DataPath(isolatedDirs))
}
