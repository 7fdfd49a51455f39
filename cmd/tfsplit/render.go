package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tfsplit/render"
	"tfsplit/splitter"
)

func newRender() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "render FILE...",
		Short: "Write any format from a saved stage plan",
		Long: `Reads a stage plan that "tfsplit plan -o FILE.json" wrote, or - for standard
input, and writes it in another format, byte for byte as plan would have.
Several stage plans become independent chains.`,
		Example: `  tfsplit render stages.json -o apply.sh
  tfsplit render stages.json --format markdown
  tfsplit render network.json platform.json -o stages.gitlab-ci.yml`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, "name the stage plan, as `tfsplit plan -o stages.json` writes it")
			}
			if cmd.Flags().Changed("chdir") {
				return usageError(cmd, "render reads no root module, so it takes no --chdir")
			}
			if err := output.prepare(cmd, len(args)); err != nil {
				return err
			}
			var plans []*splitter.Plan
			for _, name := range args {
				plan, err := readPlan(cmd, name)
				if err != nil {
					return err
				}
				plans = append(plans, plan)
			}
			return output.write(cmd, plans)
		},
	}
	output.register(cmd)
	return cmd
}

func readPlan(cmd *cobra.Command, name string) (*splitter.Plan, error) {
	file, err := openInput(cmd, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plan, err := render.ReadPlan(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return plan, nil
}
