package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tfsplit/internal/command"
	"tfsplit/internal/project"
	"tfsplit/render"
	"tfsplit/splitter"
)

// Each type in this file is a group of flags that several commands share. Its register method adds the flags to a
// command, and its parse method checks their values and returns the options for package command.

var scopes = []splitter.Scope{splitter.Minimal, splitter.Safe, splitter.Eager}

// inputFlags say which root modules to work on, and how to call Terraform there.
type inputFlags struct {
	// inputs holds the flags that need no parsing.
	inputs    command.Inputs
	variables []variableArgument
	scope     string
	allow     []string
	wait      time.Duration
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()

	flags.Var(variableFlag{list: &f.variables}, "var",
		"set a variable, as `NAME=VALUE`; repeatable")
	flags.Var(variableFlag{list: &f.variables, isFile: true}, "var-file",
		"read variables from a `FILE`; repeatable")
	flags.StringArrayVar(&f.inputs.BackendConfig, "backend-config", nil,
		"pass this `FILE` or KEY=VALUE to init as -backend-config; repeatable")
	flags.StringVar(&f.inputs.Engine, "terraform", "",
		"the `PATH` of terraform or tofu (default: the one that the root module uses, else terraform, else tofu)")
	flags.StringArrayVar(&f.inputs.Environments, "environment", nil,
		"use the environment with this `NAME` in .tfsplit.yaml")
	flags.StringArrayVar(&f.inputs.Workspaces, "workspace", nil,
		"use the workspace with this `NAME`, without selecting it")
	flags.StringArrayVar(&f.inputs.Targets, "target", nil,
		"limit the run to this `ADDRESS` and what it depends on, as in Terraform; repeatable")
	flags.StringArrayVar(&f.inputs.Replace, "replace", nil,
		"replace the instance at this `ADDRESS`, once; repeatable")
	flags.StringArrayVar(&f.inputs.Policy, "policy", nil,
		"give each stage's plan as JSON to this `COMMAND`, and stop if it fails; repeatable")
	flags.StringVar(&f.scope, "scope", string(splitter.Safe),
		"the `SCOPE`, or how much a targeted stage applies: "+command.OneOf(scopes))
	flags.StringSliceVar(&f.allow, "allow", nil,
		"override the safety check with this `NAME`: "+command.OneOf(splitter.CheckNames())+"; repeatable")
	flags.IntVar(&f.inputs.Parallelism, "parallelism", 0,
		"limit Terraform or OpenTofu to `N` concurrent operations")
	flags.StringVar(&f.inputs.LockTimeout, "lock-timeout", "",
		"wait this `DURATION` for the state lock")
	flags.DurationVar(&f.wait, "wait-timeout", splitter.DefaultWait,
		"retry for up to this `DURATION` while a CRD, namespace, webhook, state lock or until step is not ready")

	// Pipelines pass -input=false out of habit. tfsplit never lets Terraform ask for input anyway.
	flags.Bool("input", false, "")
	flags.Lookup("input").Hidden = true

	completeWith(cmd, "scope", scopes)
	completeWith(cmd, "allow", splitter.CheckNames())
}

// registerAll adds --all, which not every command has.
func (f *inputFlags) registerAll(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.inputs.All, "all", false,
		"work on every Terragrunt unit below the directory, in dependency order")
}

func (f *inputFlags) parse(cmd *cobra.Command, dirs []string) (command.Inputs, error) {
	if err := f.validate(cmd); err != nil {
		return command.Inputs{}, err
	}

	inputs := f.inputs
	inputs.Dirs = dirs

	if chdir, _ := cmd.Flags().GetString("chdir"); chdir != "" {
		if len(dirs) > 0 {
			return command.Inputs{}, command.UsageErrorf("name the root module either with --chdir or as an argument")
		}
		inputs.Dirs = []string{chdir}
	}

	for _, argument := range f.variables {
		variable, err := argument.parse()
		if err != nil {
			return command.Inputs{}, err
		}
		inputs.Variables = append(inputs.Variables, variable)
	}

	// These flags have defaults, which must not override .tfsplit.yaml.
	if cmd.Flags().Changed("scope") {
		inputs.Scope = splitter.Scope(f.scope)
	}
	if cmd.Flags().Changed("wait-timeout") {
		inputs.Wait = &f.wait
	}
	if cmd.Flags().Changed("allow") {
		inputs.Allow = []splitter.CheckName{}
		for _, name := range f.allow {
			inputs.Allow = append(inputs.Allow, splitter.CheckName(name))
		}
	}

	return inputs, nil
}

func (f *inputFlags) validate(cmd *cobra.Command) error {
	if !slices.Contains(scopes, splitter.Scope(f.scope)) {
		return command.UsageErrorf("--scope takes %s, not %q", command.OneOf(scopes), f.scope)
	}

	for _, name := range f.allow {
		if !slices.Contains(splitter.CheckNames(), splitter.CheckName(name)) {
			return command.UsageErrorf("--allow takes %s, not %q", command.OneOf(splitter.CheckNames()), name)
		}
	}

	if text := f.inputs.LockTimeout; text != "" {
		if timeout, err := time.ParseDuration(text); err != nil || timeout < 0 {
			return command.UsageErrorf("--lock-timeout takes a duration such as 30s or 5m, not %q", text)
		}
	}

	// `--policy "$UNSET"` must not accept every plan.
	if slices.ContainsFunc(f.inputs.Policy, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return command.UsageErrorf("--policy takes a command, and was given an empty one")
	}

	if f.wait < 0 {
		return command.UsageErrorf("--wait-timeout cannot be negative")
	}

	if slices.Contains(f.inputs.Workspaces, "") {
		return command.UsageErrorf("--workspace takes a name, and was given an empty one")
	}

	return requirePositive(cmd, "parallelism")
}

// variableArgument is the argument of a --var or a --var-file.
type variableArgument struct {
	text   string
	isFile bool
}

// parse never quotes the argument in an error, because it may be a secret.
func (a variableArgument) parse() (project.Variable, error) {
	if a.isFile {
		if a.text == "" {
			return project.Variable{}, command.UsageErrorf("--var-file takes the name of a file")
		}

		return project.Variable{File: a.text}, nil
	}

	name, value, hasValue := strings.Cut(a.text, "=")
	if !hasValue || name == "" || strings.ContainsAny(name, " \t\n") {
		return project.Variable{}, command.UsageErrorf(
			"--var takes NAME=VALUE as one argument, with no space before the =")
	}

	return project.Variable{Name: name, Value: value}, nil
}

// variableFlag collects --var and --var-file in one list, because their order decides which value wins.
type variableFlag struct {
	list   *[]variableArgument
	isFile bool
}

func (f variableFlag) Set(text string) error {
	*f.list = append(*f.list, variableArgument{text: text, isFile: f.isFile})
	return nil
}

func (variableFlag) String() string { return "" }

// Type ends in "Array", so that shell completion offers the flag more than once.
func (variableFlag) Type() string { return "stringArray" }

// sourceFlags say which plan the stages are computed from.
type sourceFlags struct {
	source command.Source
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()

	flags.StringVar(&f.source.LogFile, "from-log", "",
		"instead of planning, read the saved output of a plan from `FILE`, or - for standard input")
	flags.StringVar(&f.source.PlanFile, "from-plan", "",
		"read the saved output of show -json from `FILE`, or - for standard input")
	flags.BoolVar(&f.source.Destroy, "destroy", false,
		"compute the stages that destroy everything")
}

func (f *sourceFlags) parse(cmd *cobra.Command) (command.Source, error) {
	given := cmd.Flags().Changed("from-log") || cmd.Flags().Changed("from-plan")
	if given && f.source.LogFile == "" && f.source.PlanFile == "" {
		return command.Source{}, command.UsageErrorf(
			"--from-log and --from-plan take the name of a file, or - for standard input")
	}

	return f.source, nil
}

// outputFlags say where stage plans go, and in which formats.
type outputFlags struct {
	// output holds the flags that need no parsing.
	output      command.Output
	files       []string
	format      string
	autoApprove bool
	includes    []string
}

// includeForms lists what --include takes.
const includeForms = "a URL, template:NAME, component:NAME or project:NAME:FILE[@REF]"

func (f *outputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()

	flags.StringArrayVarP(&f.files, "output", "o", nil,
		"write this `FILE`, in the format that its name implies, or give FORMAT=FILE; repeatable")
	flags.StringVar(&f.format, "format", string(render.Text),
		"the `FORMAT` of standard output: "+command.OneOf(render.Formats()))
	flags.BoolVar(&f.output.Force, "force", false,
		"overwrite a file that tfsplit did not generate")
	flags.BoolVar(&f.output.Verbose, "verbose", false,
		"show long lists in full, and how to avoid stages")

	flags.BoolVar(&f.autoApprove, "auto-approve", false,
		"let a pipeline apply each stage without a manual approval")
	flags.StringVar(&f.output.Pipeline.Image, "image", "",
		"the `IMAGE` of a pipeline's jobs")
	flags.StringArrayVar(&f.includes, "include", nil,
		"let a pipeline include a `PATH`, "+includeForms+"; repeatable")
	flags.StringArrayVar(&f.output.Pipeline.Extends, "extends", nil,
		"let each job of a pipeline extend this hidden `JOB`; repeatable")

	completeWith(cmd, "format", render.Formats())
}

func (f *outputFlags) parse(cmd *cobra.Command) (command.Output, error) {
	output := f.output

	output.Format = render.Format(f.format)
	if !slices.Contains(render.Formats(), output.Format) {
		return command.Output{}, command.UsageErrorf("--format takes %s, not %q",
			command.OneOf(render.Formats()), f.format)
	}

	for _, argument := range f.files {
		file, err := command.ParseOutputFile(argument)
		if err != nil {
			return command.Output{}, err
		}
		output.Files = append(output.Files, file)
	}

	for _, argument := range f.includes {
		include, valid := parseInclude(argument)
		if !valid {
			return command.Output{}, command.UsageErrorf("--include takes a path, %s, not %q", includeForms, argument)
		}
		output.Pipeline.Include = append(output.Pipeline.Include, include)
	}

	if cmd.Flags().Changed("auto-approve") {
		output.Pipeline.AutoApprove = &f.autoApprove
	}

	return output, nil
}

func parseInclude(argument string) (include splitter.Include, valid bool) {
	kind, rest, _ := strings.Cut(argument, ":")

	switch kind {
	case "http", "https":
		return splitter.Include{Remote: argument}, strings.HasPrefix(rest, "//")
	case "template":
		return splitter.Include{Template: rest}, rest != ""
	case "component":
		return splitter.Include{Component: rest}, rest != ""
	case "project":
		name, fileAndRef, _ := strings.Cut(rest, ":")
		file, ref, _ := strings.Cut(fileAndRef, "@")

		return splitter.Include{Project: name, File: file, Ref: ref}, name != "" && file != ""
	default:
		return splitter.Include{Local: argument}, argument != ""
	}
}

// requirePositive refuses any of these integer flags that was given a value below 1.
func requirePositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		value, _ := cmd.Flags().GetInt(name)
		if cmd.Flags().Changed(name) && value < 1 {
			return command.UsageErrorf("--%s must be at least 1", name)
		}
	}

	return nil
}

func completeWith[T ~string](cmd *cobra.Command, flag string, values []T) {
	var choices []string
	for _, value := range values {
		choices = append(choices, string(value))
	}

	// This fails only for a flag that does not exist, which the tests would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func completeDirs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
