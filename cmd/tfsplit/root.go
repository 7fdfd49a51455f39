package main

import (
	"errors"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tfsplit/internal/command"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tfsplit",
		Short: "Apply a Terraform or OpenTofu root module in the fewest stages",
		Long: `Some root modules cannot be applied in one run: a custom resource is planned
before its CRD exists, a provider is configured from a cluster that does not
exist yet, or a for_each has keys that are not known yet. tfsplit splits the run
into the fewest stages, each an apply with -target. The configuration needs no
change.

Exit codes:
  0  success
  1  tfsplit could not do its work, or a run failed, was declined or was
     interrupted
  2  more stages are needed than allowed, or a generated file is out of date
  3  the plan has errors that no known stage fixes, or no safe order exists
  4  a safety check or a policy refused the run`,
		Example: `  tfsplit plan                 review the stages; changes nothing
  tfsplit plan -o apply.sh     write a script that runs them
  tfsplit apply                run them now
  tfsplit check                forecast the stages of an empty environment, offline`,
		Version:                    versionText(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       unknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}

	root.SetVersionTemplate("tfsplit {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.PersistentFlags().Bool("no-color", false, "print without color, as NO_COLOR does")
	root.PersistentFlags().String("chdir", "", "use the root module in `DIR`, like Terraform's -chdir")

	root.AddCommand(
		newPlanCommand(),
		newRenderCommand(),
		newExplainCommand(),
		newCheckCommand(),
		newApplyCommand(),
		newDestroyCommand(),
	)

	return root
}

// version is set by a release build, with -ldflags "-X main.version=...".
var version string

func versionText() string {
	if version != "" {
		return version
	}

	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}

	return "(devel)"
}

// terraformCommands says what to do instead of each Terraform command that users may expect of tfsplit.
var terraformCommands = map[string]string{
	"version": "use --version",
	"init":    "plan, apply and destroy run init when it is needed",
	"show":    "use render to show a saved stage plan",
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}

	// What follows an equals sign may be a variable's value.
	name, _, _ := strings.Cut(args[0], "=")

	if instead := terraformCommands[name]; instead != "" {
		return command.UsageErrorf("there is no command %q: %s", name, instead)
	}

	if similar := cmd.SuggestionsFor(name); len(similar) > 0 {
		return command.UsageErrorf("there is no command %q; did you mean %s?", name, strings.Join(similar, " or "))
	}

	return command.UsageErrorf("there is no command %q", name)
}

// terraformFlags says what to do instead of each Terraform flag that users may expect of tfsplit.
var terraformFlags = map[string]string{
	"exclude": "use --target for what to include",
	"out":     "use -o FILE with `tfsplit plan` to save the stages as a script (*.sh) or a stage plan (*.json)",
	"json":    "use `tfsplit plan --format json`",
	"destroy": "use `tfsplit destroy`, or `tfsplit plan --destroy` to review its stages",
	"lock": "locking is the default; for none, put -lock=false in TF_CLI_ARGS_plan, " +
		"and in TF_CLI_ARGS_apply or TF_CLI_ARGS_destroy",
	"refresh": "refreshing is the default; for none, put -refresh=false in TF_CLI_ARGS_plan",
}

func flagError(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if instead := terraformFlags[name]; instead != "" {
			return command.UsageErrorf("there is no --%s: %s", name, instead)
		}
	}

	// What follows a misspelled flag may be a variable's value.
	text, _, _ := strings.Cut(err.Error(), "=")

	return command.UsageErrorf("%s", text)
}

// withDoubleDashes turns Terraform's -var-file into --var-file. tfsplit never joins one-letter flags, so any longer
// word after a single dash is a long flag.
func withDoubleDashes(root *cobra.Command, args []string) []string {
	takesValue := flagsWithValues(root)

	// For nil arguments cobra would read os.Args.
	result := append([]string{}, args...)

	for i := 0; i < len(result) && result[i] != "--"; i++ {
		if !strings.HasPrefix(result[i], "-") {
			continue
		}

		name, _, hasValue := strings.Cut(strings.TrimLeft(result[i], "-"), "=")
		if len(name) > 1 && !strings.HasPrefix(result[i], "--") {
			result[i] = "-" + result[i]
		}

		// The next word is this flag's value, even if it starts with a dash.
		if takesValue[name] && !hasValue {
			i++
		}
	}

	return result
}

// flagsWithValues returns the long and short names of the flags, of any command, that take a value.
func flagsWithValues(root *cobra.Command) map[string]bool {
	names := map[string]bool{}

	for _, cmd := range append(root.Commands(), root) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal != "" {
				return
			}

			names[flag.Name] = true
			if flag.Shorthand != "" {
				names[flag.Shorthand] = true
			}
		})
	}

	return names
}
