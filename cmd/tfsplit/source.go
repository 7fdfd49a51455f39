package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/splitter"
)

// sourceFlags say which plan the stages are worked out from: a live one, or saved output.
type sourceFlags struct {
	log, plan string
	destroy   bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.log, "from-log", "", "read the saved output of a plan from `FILE`, or - for standard input, and run no engine")
	flags.StringVar(&f.plan, "from-plan", "", "read the saved output of show -json from `FILE`, or -")
	flags.BoolVar(&f.destroy, "destroy", false, "work out the stages that take everything down")
}

func (f *sourceFlags) isSaved(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("from-log") || cmd.Flags().Changed("from-plan")
}

func (f *sourceFlags) validate(cmd *cobra.Command, chains int) error {
	switch {
	case !f.isSaved(cmd):
		return nil
	case chains > 1:
		return usageError(cmd, "saved output is that of one root module in one environment")
	case f.log == "" && f.plan == "":
		return usageError(cmd, "--from-log and --from-plan take the name of a file, or - for standard input")
	case f.log == "-" && f.plan == "-":
		return usageError(cmd, "only one of --from-log and --from-plan can read standard input")
	}
	return nil
}

func (f *sourceFlags) analyze(cmd *cobra.Command, request analysis.Request) (*analysis.Analysis, error) {
	request.Destroy = f.destroy
	if !f.isSaved(cmd) {
		ctx, stop := interruptible(cmd)
		defer stop()
		return session.Analyze(ctx, request, cli.Progress{Out: cmd.ErrOrStderr(), Terminal: takesEscapes(cmd.ErrOrStderr())})
	}
	var readers [2]io.Reader
	for i, name := range []string{f.log, f.plan} {
		if name == "" {
			continue
		}
		file, err := openInput(cmd, name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		readers[i] = file
	}
	return analysis.Saved(cmd.Context(), request, readers[0], readers[1])
}

// openInput opens a file, a pipe such as <(...), or for "-" standard input.
func openInput(cmd *cobra.Command, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, usageError(cmd, "%s is a folder, where a file is needed", name)
	}
	return os.Open(name)
}

// stagePlans works each chain out. Where there are several, it says which one it is at.
// `plan --all` passes over a unit that waits for the outputs of another.
func stagePlans(cmd *cobra.Command, chains []chain, analyze func(*cobra.Command, analysis.Request) (*analysis.Analysis, error)) ([]*splitter.Plan, error) {
	var plans []*splitter.Plan
	for _, c := range chains {
		if len(chains) > 1 {
			cmd.PrintErrf("==> %s\n", c)
		}
		result, err := analyze(cmd, c.Request)
		if all, _ := cmd.Flags().GetBool("all"); all && cmd.Name() == "plan" && errors.Is(err, terragrunt.ErrNoOutputs) {
			cmd.PrintErrf("%s %v.\n", c, terragrunt.ErrNoOutputs)
			continue
		}
		if err != nil && len(chains) > 1 {
			return nil, fmt.Errorf("%s: %w", c, err)
		} else if err != nil {
			return nil, err
		}
		plans = append(plans, result.Plan)
	}
	return plans, nil
}
