package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// dataDir is the user's own data directory, absolute or relative to WorkDir.
func (r *Root) dataDir() string {
	return cmp.Or(r.EngineEnv()["TF_DATA_DIR"], ".terraform")
}

// DataPath names a file in the user's own data directory. Modules, providers
// and the marks of due steps are kept there, whichever environment is chosen.
func (r *Root) DataPath(names ...string) string {
	return filepath.Join(config.Resolve(r.WorkDir, r.dataDir()), filepath.Join(names...))
}

// RunDataPath names a file in the data directory that Terraform is given, which
// records the backend and the selected workspace.
func (r *Root) RunDataPath(name string) string {
	if r.IsolatedDataDir == "" {
		return r.DataPath(name)
	}

	return filepath.Join(config.Resolve(r.WorkDir, r.IsolatedDataDir), name)
}

// isolate gives a named environment, or a set of backend arguments, a data
// directory of its own. Terraform records the backend in the data directory, so
// sharing one would let a look at production redirect a run for staging, or the
// user's next plain apply.
func (r *Root) isolate() {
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

		// Pipelines write the settings of each environment to a file of the same name.
		if _, _, isSetting := BackendSetting(argument); !isSetting {
			content, _ := os.ReadFile(config.Resolve(r.WorkDir, argument)) // Init reports a file that it cannot read.
			fmt.Fprintf(digest, "%q\n", content)
		}
	}

	name := fmt.Sprintf("%s-%x", url.QueryEscape(cmp.Or(r.Environment, "backend")), digest.Sum(nil)[:8])
	r.IsolatedDataDir = filepath.Join(r.dataDir(), "tfsplit", name)
	r.selectedWorkspace = readWorkspace(r.DataPath("environment"))
}

// ForcedWorkspace is the workspace that must reach Terraform as TF_WORKSPACE, if
// any. That includes the user's selection, which an isolated data directory lacks.
func (r *Root) ForcedWorkspace() string {
	return cmp.Or(r.Workspace, r.EngineEnv()["TF_WORKSPACE"], r.selectedWorkspace)
}

// CurrentWorkspace is the workspace that Terraform works on.
func (r *Root) CurrentWorkspace() string {
	return cmp.Or(r.ForcedWorkspace(), readWorkspace(r.RunDataPath("environment")), DefaultWorkspace)
}

// readWorkspace returns the workspace that a data directory has selected, or "" for the default one.
func readWorkspace(path string) string {
	// Terraform, too, takes a file that it cannot read for no selection.
	content, _ := os.ReadFile(path)

	name := strings.TrimSpace(string(content))
	if name == DefaultWorkspace {
		return ""
	}

	return name
}
