package project

import (
	"path/filepath"
	"strings"

	"tfsplit/internal/shell"
)

// Commands writes the commands that a message recommends, so that they work on the state of this run. A bare
// "terraform state rm" would work on whichever environment the user's own init has chosen.
type Commands struct {
	// Engine is "terraform" or "tofu".
	Engine string

	// Each of these is empty if a bare command has the same.
	dir         string
	dataDir     string
	workspace   string
	environment string
	varFiles    []string
	isUnit      bool
}

// Commands returns the commands for this root module, from the directory in which tfsplit was started.
func (r *Root) Commands() Commands {
	commands := Commands{
		Engine:      r.EngineName(),
		dataDir:     r.isolatedDataDir,
		environment: r.Environment,
		isUnit:      r.IsUnit(),
	}

	if dir := filepath.Clean(r.Dir); dir != "." {
		commands.dir = dir
	}
	if r.ForcedWorkspace() != r.EngineEnv()["TF_WORKSPACE"] {
		commands.workspace = r.ForcedWorkspace()
	}
	for _, variable := range r.Variables {
		if variable.File != "" {
			commands.varFiles = append(commands.varFiles, variable.File)
		}
	}

	return commands
}

// OnState returns the command line of a subcommand such as "state rm", up to its own arguments.
func (c Commands) OnState(subcommand string) string {
	words := append(withValue("TF_DATA_DIR=", c.dataDir), withValue("TF_WORKSPACE=", c.workspace)...)

	if c.isUnit {
		words = append(words, "terragrunt run")
		words = append(words, withValue("--working-dir ", c.dir)...)
		words = append(words, "--")
	} else {
		words = append(words, c.Engine)
		words = append(words, withValue("-chdir=", c.dir)...)
	}

	return strings.Join(append(words, subcommand), " ")
}

// WithVariables is OnState for a subcommand that takes variables, such as "import". It has the variable files, but no
// value from --var, which may be secret.
func (c Commands) WithVariables(subcommand string) string {
	words := []string{c.OnState(subcommand)}
	for _, file := range c.varFiles {
		words = append(words, withValue("-var-file=", file)...)
	}

	return strings.Join(words, " ")
}

// Apply returns the command line of tfsplit apply for the same state.
func (c Commands) Apply() string {
	words := []string{"tfsplit apply"}
	words = append(words, withValue("", c.dir)...)
	words = append(words, withValue("--environment ", c.environment)...)
	words = append(words, withValue("--workspace ", c.workspace)...)

	return strings.Join(words, " ")
}

// withValue returns a flag or an assignment with its quoted value, or nothing if that is empty.
func withValue(prefix, value string) []string {
	if value == "" {
		return nil
	}

	return []string{prefix + shell.Quote(value)}
}
