package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis"
	"tfsplit/internal/terraform/addrs"
)

func newExplain() *cobra.Command {
	var (
		input   inputFlags
		source  sourceFlags
		empty   bool
		verbose bool
	)
	cmd := &cobra.Command{
		Use:   "explain ADDRESS [DIR]",
		Short: "Say why an address is in its stage",
		Long: `Works the stages out as plan does, and says why a resource, an instance or a
module is in its stage, as a chain of files and lines that ends in the first
cause.`,
		Example: `  tfsplit explain kubernetes_manifest.issuer
  tfsplit explain 'module.app["eu"].helm_release.this' infra --var-file prod.tfvars
  tfsplit explain module.eks --check`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, "name the address to explain, as the stage plan spells it")
			}
			c, err := input.chain(cmd, args[1:])
			if err != nil {
				return err
			}
			if _, err := addrs.ParseTarget(args[0]); err != nil {
				return usageError(cmd, "%v", err)
			}
			if err := source.validate(cmd, 1); err != nil {
				return err
			}
			var result *analysis.Analysis
			switch {
			case empty && (source.isSaved(cmd) || source.destroy):
				return usageError(cmd, "--check reads no plan, so it goes with none of --from-log, --from-plan and --destroy")
			case empty:
				result, err = analysis.Check(cmd.Context(), c.Request)
			default:
				result, err = source.analyze(cmd, c.Request)
			}
			if err != nil {
				return err
			}
			text, err := result.Explain(args[0], verbose)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(text, "\n"))
			return err
		},
	}
	input.register(cmd)
	source.register(cmd)
	cmd.Flags().BoolVar(&empty, "check", false, "explain the stages that check forecasts, and run no engine")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "explain each instance, with every link of its chains")
	return cmd
}
