package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis"
	"tfsplit/splitter"
)

func newCheck() *cobra.Command {
	var (
		input              inputFlags
		output             outputFlags
		maxStages          int
		detailed, verifies bool
	)
	cmd := &cobra.Command{
		Use:   "check [DIR]...",
		Short: "Forecast the stages of an empty environment, offline",
		Long: `Forecasts the stages that a new, empty environment would need, from the
configuration alone: no engine, credentials, state or cluster. A configuration
that grew step by step works every day, and fails for the first new environment.
This says so in the merge request that causes it.`,
		Example: `  tfsplit check
  tfsplit check --max-stages 1
  tfsplit check -o bootstrap.sh --verify
  tfsplit check network platform --format markdown`,
		ValidArgsFunction: completeDirs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := atLeastOne(cmd, "max-stages", maxStages); err != nil {
				return err
			}
			if detailed && maxStages > 0 {
				return usageError(cmd, "--detailed-exitcode is --max-stages 1; give only one of them")
			} else if detailed {
				maxStages = 1
			}
			prepare, finish := output.prepare, output.write
			if verifies {
				prepare, finish = output.prepareToVerify, output.verify
			}
			chains, err := input.chains(cmd, args)
			if err != nil {
				return err
			}
			if err := prepare(cmd, len(chains)); err != nil {
				return err
			}
			plans, err := stagePlans(cmd, chains, func(cmd *cobra.Command, request analysis.Request) (*analysis.Analysis, error) {
				result, err := analysis.Check(cmd.Context(), request)
				if err != nil {
					return nil, err
				}
				own := chains[slices.IndexFunc(chains, func(c chain) bool { return c.Dir == request.Dir })]
				switch limit := cmp.Or(maxStages, own.defaults.MaxStages); {
				case len(result.Plan.Stages) <= limit:
					// A value for the variable could take the stages past the limit.
					err = couldNotTell(result.Plan, splitter.GapModule, splitter.GapExpression, splitter.GapVariable)
				case limit > 0 || verifies:
					err = couldNotTell(result.Plan, splitter.GapModule, splitter.GapExpression)
				}
				return result, err
			})
			if err != nil {
				return err
			}
			if err := finish(cmd, plans); err != nil {
				return err
			}
			for i, plan := range plans {
				if limit := cmp.Or(maxStages, chains[i].defaults.MaxStages); limit > 0 && len(plan.Stages) > limit {
					cmd.PrintErrf("tfsplit: %s: an empty environment needs %d stages, and the limit is %d\n", chains[i], len(plan.Stages), limit)
					err = errMoreStages
				}
			}
			return err
		},
	}
	input.register(cmd)
	input.registerAll(cmd)
	output.register(cmd)
	cmd.Flags().BoolVar(&input.fetch, "fetch", false, "download the charts that are needed and not in Helm's cache")
	cmd.Flags().BoolVar(&verifies, "verify", false, "write nothing, and exit 2 if the file of -o has other stages, targets or steps")
	cmd.Flags().IntVar(&maxStages, "max-stages", 0, "exit 2 if more than `N` stages are needed")
	cmd.Flags().BoolVar(&detailed, "detailed-exitcode", false, "the same as --max-stages 1")
	return cmd
}

// couldNotTell is the error for a gate on stages that may hide more, and nil for one that can judge.
func couldNotTell(plan *splitter.Plan, kinds ...splitter.GapKind) error {
	var hidden []string
	for _, gap := range plan.Gaps {
		if slices.Contains(kinds, gap.Kind) {
			hidden = append(hidden, gap.Message)
		}
	}
	if len(hidden) == 0 {
		return nil
	}
	return fmt.Errorf("cannot judge the stages, since there may be more than check could see\n\n%s", strings.Join(hidden, "\n"))
}
