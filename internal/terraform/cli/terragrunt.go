package cli

import "tfsplit/internal/terraform/terragrunt"

// usesMockOutputs reports whether a dependency of the unit has no outputs. Terragrunt then runs only the commands
// that the mocks are allowed for, and plan may be the only one.
func (e *Engine) usesMockOutputs() bool {
	return e.options.Unit != nil && len(e.options.Unit.Unapplied) > 0
}

// goesThroughTerragrunt reports whether a subcommand is run by `terragrunt run`. The others run in the unit's working
// directory, with the environment that Terragrunt would give them.
func (e *Engine) goesThroughTerragrunt(subcommand string) bool {
	if e.options.Unit == nil {
		return false
	}

	switch subcommand {
	case "version":
		return false
	case "init", "plan":
		return true
	default:
		return !e.usesMockOutputs()
	}
}

// launchThroughTerragrunt makes a launch call Terragrunt in place of the engine.
//
// A TF_CLI_ARGS variable will not do for the call's arguments here. They would lose against the unit's
// extra_arguments, and reach its hooks and dependencies too. On Terragrunt's command line, others could read their
// values. So Terragrunt is given tfsplit as its engine, which adds them at the last moment. That also
// keeps Terragrunt from calling a wrapper around the engine, which Options.Program has left out.
func (e *Engine) launchThroughTerragrunt(start *launch, in invocation) error {
	unit := e.options.Unit
	start.Dir = unit.Dir()

	dir, err := e.files.newPath(".link")
	if err != nil {
		return err
	}

	handoff := terragrunt.Handoff{
		Engine: e.options.Program,
		Added:  terragrunt.AddedArguments{WorkDir: unit.WorkDir, Subcommand: in.subcommand, Arguments: in.arguments},
	}
	link, err := handoff.Link(dir)
	start.Command = unit.Command(link)

	return err
}

// jsonDocument returns the JSON that a command printed, without what Terragrunt's hooks printed around it.
func (e *Engine) jsonDocument(stdout string) string {
	if e.options.Unit == nil {
		return stdout
	}

	return string(terragrunt.JSONDocument([]byte(stdout)))
}
