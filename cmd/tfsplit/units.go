package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis"
	"tfsplit/internal/project"
)

// registerAll adds --all to a command.
func (f *inputFlags) registerAll(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.all, "all", false, "take every Terragrunt unit below the folder, in the order of their dependencies")
}

// folders returns the root modules that the arguments name, or under --all the units below them.
func (f *inputFlags) folders(cmd *cobra.Command, args []string) ([]string, error) {
	dirs, err := rootModules(cmd, args)
	if err != nil || !f.all {
		return dirs, err
	}
	if len(dirs) > 1 {
		return nil, usageError(cmd, "--all takes one folder")
	}
	command := "plan"
	if destroy, _ := cmd.Flags().GetBool("destroy"); destroy || cmd.Name() == "destroy" {
		command = "destroy"
	} else if cmd.Name() == "apply" {
		command = "apply"
	}
	return project.Units(cmd.Context(), dirs[0], command, project.ProcessEnviron())
}

// each runs one root module, or under --all each unit in turn. It stops at the first that fails.
func (f *inputFlags) each(cmd *cobra.Command, args []string, run func(chain) error) error {
	if err := f.single(cmd, args); err != nil {
		return err
	}
	chains, err := f.chains(cmd, args)
	if err != nil {
		return err
	}
	for i, c := range chains {
		if !f.all {
			return run(c)
		}
		cmd.PrintErrf("==> %s\n", c)
		if err := run(c); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", c, err), notStarted(chains[i+1:]))
		}
	}
	return nil
}

func notStarted(chains []chain) error {
	if len(chains) == 0 {
		return nil
	}
	names := make([]string, len(chains))
	for i, c := range chains {
		names[i] = c.String()
	}
	return fmt.Errorf("\nThese units were not started: %s", analysis.Some(names))
}
