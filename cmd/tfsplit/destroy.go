package main

import "github.com/spf13/cobra"

func newDestroy() *cobra.Command {
	return withRollout(true, &cobra.Command{
		Use:   "destroy [DIR]",
		Short: "Take everything down, in the reverse order",
		Long: `Runs as apply does, on the way down: custom resources go while their operator is
still there, and what is in a cluster goes before the cluster. It also works on
a state that is half applied or half destroyed.`,
		Example: `  tfsplit destroy
  tfsplit destroy infra --workspace review-42 --auto-approve`,
	})
}
