package main

import (
	"github.com/spf13/cobra"

	"tfsplit/internal/command"
)

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [DIR]...",
		Short: "Show the stages that are needed, and change nothing",
		Long: `Plans the root module, computes the stages that it needs, and prints them for
review. It changes nothing. -o also writes the stages as a script (*.sh), a
Makefile (Makefile, *.mk), a GitLab child pipeline (*.gitlab-ci.yml), a stage
plan (*.json), a merge request comment (*.md) or a diagram (*.mmd).

Given several directories, environments or workspaces, it computes the stages
of each one separately.`,
		Example: `  tfsplit plan -o apply.sh
  tfsplit plan infra --var-file prod.tfvars -o stages.json -o stages.mk
  tfsplit plan --destroy -o destroy.sh
  terraform plan -json | tfsplit plan --from-log -
  tfsplit plan --environment staging --environment prod -o stages.gitlab-ci.yml`,
		ValidArgsFunction: completeDirs,
	}

	var (
		opts   command.PlanOptions
		input  inputFlags
		source sourceFlags
		output outputFlags
	)
	input.register(cmd)
	input.registerAll(cmd)
	source.register(cmd)
	output.register(cmd)
	cmd.Flags().BoolVar(&opts.RequireSingleStage, "detailed-exitcode", false, "exit 2 if more than one stage is needed")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		opts.Inputs, err = input.parse(cmd, args)
		if err != nil {
			return err
		}

		opts.Source, err = source.parse(cmd)
		if err != nil {
			return err
		}

		opts.Output, err = output.parse(cmd)
		if err != nil {
			return err
		}

		return newApp(cmd).Plan(cmd.Context(), opts)
	}

	return cmd
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [DIR]...",
		Short: "Forecast the stages of an empty environment, offline",
		Long: `Forecasts the stages that a new, empty environment would need, from the
configuration alone. It needs no Terraform, credentials, state or cluster.

A configuration that grew over time can apply cleanly every day, and still fail
in a new environment. Run check in CI to find the change that causes this.`,
		Example: `  tfsplit check
  tfsplit check --max-stages 1
  tfsplit check -o bootstrap.sh --verify
  tfsplit check network platform --format markdown`,
		ValidArgsFunction: completeDirs,
	}

	var (
		opts             command.CheckOptions
		input            inputFlags
		output           outputFlags
		detailedExitCode bool
	)
	input.register(cmd)
	input.registerAll(cmd)
	output.register(cmd)

	flags := cmd.Flags()
	flags.BoolVar(&input.inputs.FetchCharts, "fetch", false,
		"download the charts that are needed and not in Helm's cache")
	flags.BoolVar(&opts.Verify, "verify", false,
		"write nothing, and exit 2 if a file named with -o is out of date")
	flags.IntVar(&opts.MaxStages, "max-stages", 0,
		"exit 2 if more than `N` stages are needed")
	flags.BoolVar(&detailedExitCode, "detailed-exitcode", false,
		"the same as --max-stages 1")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := requirePositive(cmd, "max-stages"); err != nil {
			return err
		}

		if detailedExitCode {
			if opts.MaxStages > 0 {
				return command.UsageErrorf("--detailed-exitcode means --max-stages 1; give only one of them")
			}
			opts.MaxStages = 1
		}

		opts.Inputs, err = input.parse(cmd, args)
		if err != nil {
			return err
		}

		opts.Output, err = output.parse(cmd)
		if err != nil {
			return err
		}

		return newApp(cmd).Check(cmd.Context(), opts)
	}

	return cmd
}

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain ADDRESS [DIR]",
		Short: "Say why an address is in its stage",
		Long: `Computes the stages as plan does, and says why a resource, an instance or a
module is in its stage. It follows the references, with their files and lines,
down to the root cause, and says how to remove that cause.`,
		Example: `  tfsplit explain kubernetes_manifest.issuer
  tfsplit explain 'module.app["eu"].helm_release.this' infra --var-file prod.tfvars
  tfsplit explain module.eks --check`,
	}

	var (
		opts   command.ExplainOptions
		input  inputFlags
		source sourceFlags
	)
	input.register(cmd)
	source.register(cmd)

	flags := cmd.Flags()
	flags.BoolVar(&opts.EmptyEnvironment, "check", false, "explain the stages that check forecasts, without planning")
	flags.BoolVar(&opts.Verbose, "verbose", false, "explain every instance, and show every reference")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) == 0 {
			return command.UsageErrorf("name the address to explain, as in `tfsplit explain helm_release.app`")
		}
		opts.Address = args[0]

		opts.Inputs, err = input.parse(cmd, args[1:])
		if err != nil {
			return err
		}

		opts.Source, err = source.parse(cmd)
		if err != nil {
			return err
		}

		return newApp(cmd).Explain(cmd.Context(), opts)
	}

	return cmd
}

func newRenderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render FILE...",
		Short: "Write any format from a saved stage plan",
		Long: `Reads a stage plan that "tfsplit plan -o FILE.json" wrote, or - for standard
input, and writes it in another format, byte for byte as plan would have.
Several stage plans can go into one review or one pipeline.`,
		Example: `  tfsplit render stages.json -o apply.sh
  tfsplit render stages.json --format markdown
  tfsplit render network.json platform.json -o stages.gitlab-ci.yml`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
	}

	var flags outputFlags
	flags.register(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return command.UsageErrorf("name the stage plan to read; `tfsplit plan -o stages.json` writes one")
		}
		if cmd.Flags().Changed("chdir") {
			return command.UsageErrorf("render reads no root module, so it takes no --chdir")
		}

		output, err := flags.parse(cmd)
		if err != nil {
			return err
		}

		return newApp(cmd).Render(args, output)
	}

	return cmd
}

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [DIR]",
		Short: "Run the stages",
		Long: `Shows the stages. For each stage it then shows the plan of Terraform or OpenTofu,
asks for approval, and applies exactly that plan. If a plan differs from the
forecast, it computes the remaining stages again. After a failure, run it again:
it continues from the current state.

With --stages it runs a saved stage plan, and stops with exit code 4 at a delete
or replacement that the review did not show. With --auto-approve, other changes
that were not reviewed can stop it too.`,
		Example: `  tfsplit apply
  tfsplit apply infra --var-file prod.tfvars --through 1
  tfsplit apply --auto-approve --wait-timeout 10m
  tfsplit apply --stages stages.json`,
	}

	var opts command.ApplyOptions
	cmd.Flags().StringArrayVar(&opts.DoneSteps, "done", nil, "skip the step with this `NAME`; repeatable")
	configureRun(cmd, &opts)

	return cmd
}

func newDestroyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "destroy [DIR]",
		Short: "Destroy everything, in stages",
		Long: `Destroys everything in the state, stage by stage as apply does. For example, it
deletes custom resources before their operator, and the objects in a cluster
before the cluster. It also works on a state that is half applied or half
destroyed.`,
		Example: `  tfsplit destroy
  tfsplit destroy infra --workspace review-42 --auto-approve`,
	}

	configureRun(cmd, &command.ApplyOptions{Destroy: true})

	return cmd
}

// configureRun gives a command the flags and the action that apply and destroy share.
func configureRun(cmd *cobra.Command, opts *command.ApplyOptions) {
	cmd.ValidArgsFunction = completeDirs

	var input inputFlags
	input.register(cmd)
	input.registerAll(cmd)

	flags := cmd.Flags()
	flags.BoolVar(&opts.AutoApprove, "auto-approve", false,
		"apply each stage without asking")
	flags.IntVar(&opts.From, "from", 0,
		"with --stages, start at stage `N`; the earlier stages must be applied already")
	flags.IntVar(&opts.Through, "through", 0,
		"stop after stage `N`")
	flags.StringVar(&opts.StagesFile, "stages", "",
		"run the saved stage plan in `FILE`, instead of computing the stages")
	flags.BoolVar(&opts.DryRun, "dry-run", false,
		"with --stages, only show the plan of one stage: the first, unless --through or --from names another")
	flags.StringVar(&opts.ExpectedPlan, "expect-plan", "",
		"with --stages, --from N and --through N, apply only if the plan has the `FINGERPRINT` that --dry-run printed")
	flags.BoolVar(&opts.Verbose, "verbose", false,
		"show long lists in full, and how to avoid stages")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := requirePositive(cmd, "from", "through"); err != nil {
			return err
		}

		// `--stages "$UNSET"` must not turn into a run that no review binds.
		if cmd.Flags().Changed("stages") && opts.StagesFile == "" {
			return command.UsageErrorf("--stages takes the name of a file")
		}
		if cmd.Flags().Changed("expect-plan") && opts.ExpectedPlan == "" {
			return command.UsageErrorf("--expect-plan takes the fingerprint that --dry-run printed")
		}

		opts.Inputs, err = input.parse(cmd, args)
		if err != nil {
			return err
		}

		return newApp(cmd).Apply(cmd.Context(), *opts)
	}
}
