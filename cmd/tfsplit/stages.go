package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tfsplit/render"
	"tfsplit/splitter"
)

// savedChain returns the chain that a saved stage plan is for. What the plan
// says of calling the engine comes first, and the flags come after it.
func (f *inputFlags) savedChain(cmd *cobra.Command, args []string, plan *splitter.Plan) (chain, error) {
	run, given := plan.Run, cmd.Flags().Changed
	if len(args) == 0 && !given("chdir") {
		if _, err := os.Stat(run.Dir); err != nil {
			return chain{}, fmt.Errorf("the stages are for the root module %s, which is not here\nRun this where tfsplit ran, or name the folder", run.Dir)
		}
		args = []string{run.Dir}
	}
	if given("environment") && !slices.Equal(f.environments, []string{run.Environment}) {
		return chain{}, usageError(cmd, "the stages were not worked out for that environment; leave --environment out")
	} else if run.Environment != "" {
		f.environments = []string{run.Environment}
	}
	if !given("workspace") && run.Workspace != "default" && os.Getenv("TF_WORKSPACE") == "" {
		f.workspaces = []string{run.Workspace}
	}
	if err := f.takeInputs(run); err != nil {
		return chain{}, err
	}
	f.parallelism, f.lockTimeout = cmp.Or(f.parallelism, run.Parallelism), cmp.Or(f.lockTimeout, run.LockTimeout)
	c, err := f.chain(cmd, args)
	if _, absent := exec.LookPath(run.Engine); err == nil && absent == nil && c.Engine == "" && c.EngineName() != run.Engine && plan.Basis == splitter.FromPlan {
		f.engine = run.Engine
		c, err = f.chain(cmd, args)
	}
	if err != nil {
		return chain{}, err
	}
	// Stages for an empty environment serve any workspace that is asked for.
	if current := c.CurrentWorkspace(); current != run.Workspace && (!given("workspace") || plan.Basis == splitter.FromPlan) {
		return chain{}, fmt.Errorf("the stages are for the workspace %s, and this is %s\nPass --workspace %[1]s, or work them out for %[2]s", run.Workspace, current)
	}
	if !given("wait-timeout") {
		c.Wait = time.Duration(run.WaitSeconds) * time.Second
	}
	return c, nil
}

// takeInputs puts a stage plan's variables and backend arguments ahead of the flags'. It holds
// no values: each comes from a flag, or from the variable that a generated file would read.
func (f *inputFlags) takeInputs(run splitter.Run) error {
	variables, backend := render.StandIns(run)
	var flagged []string
	for _, v := range f.variables {
		flagged = append(flagged, v.text)
	}
	var arguments []variableArgument
	for _, in := range run.Variables {
		text, err := argumentFor(in, "--var", flagged, variables[in.Name])
		if err != nil {
			return err
		}
		arguments = append(arguments, variableArgument{text, in.File != ""})
	}
	var settings []string
	for _, in := range run.BackendConfig {
		text, err := argumentFor(in, "--backend-config", f.backendConfig, backend[in.Name])
		if err != nil {
			return err
		}
		settings = append(settings, text)
	}
	f.variables, f.backendConfig = append(arguments, f.variables...), append(settings, f.backendConfig...)
	return nil
}

func argumentFor(in splitter.Input, flag string, flagged []string, standIn string) (string, error) {
	if in.File != "" {
		return in.File, nil
	}
	if !in.NeedsValue() {
		return in.Name + "=" + in.Value, nil
	}
	if i := slices.IndexFunc(flagged, func(text string) bool { return strings.HasPrefix(text, in.Name+"=") }); i >= 0 {
		return flagged[i], nil
	}
	if value, set := os.LookupEnv(standIn); set {
		return in.Name + "=" + value, nil
	}
	return "", fmt.Errorf("the stages were worked out with %s %s, whose value is in no file\nGive it again, or set %s", flag, in.Name, standIn)
}
