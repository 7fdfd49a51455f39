package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/project"
	"tfsplit/splitter"
)

var scopes = []splitter.Scope{splitter.Minimal, splitter.Safe, splitter.Eager}

// inputFlags say what to work stages out for. Every command but render has them.
type inputFlags struct {
	variables     []variableArgument
	backendConfig []string
	engine        string
	environments  []string
	workspaces    []string
	scope         string
	allow         []string
	parallelism   int
	lockTimeout   string
	wait          time.Duration
	// Only some commands have these.
	all, fetch bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(variableFlag{list: &f.variables}, "var", "set a variable, as `NAME=VALUE`; repeatable")
	flags.Var(variableFlag{list: &f.variables, isFile: true}, "var-file", "read variables from a `FILE`; repeatable")
	flags.StringArrayVar(&f.backendConfig, "backend-config", nil, "give init a `FILE` or KEY=VALUE; repeatable")
	flags.StringVar(&f.engine, "terraform", "", "the engine's `PATH` (default the one that the folder shows, else terraform, else tofu)")
	flags.StringArrayVar(&f.environments, "environment", nil, "use the environment with this `NAME` in .tfsplit.yaml")
	flags.StringArrayVar(&f.workspaces, "workspace", nil, "use the workspace with this `NAME`, without selecting it")
	flags.StringVar(&f.scope, "scope", string(splitter.Safe), "the `SCOPE` of an early stage: "+oneOf(scopes))
	flags.StringSliceVar(&f.allow, "allow", nil, "override a `GUARD`: "+oneOf(checks.Names())+"; repeatable")
	flags.IntVar(&f.parallelism, "parallelism", 0, "let the engine do at most `N` things at once")
	flags.StringVar(&f.lockTimeout, "lock-timeout", "", "wait this `DURATION` for the state lock")
	flags.DurationVar(&f.wait, "wait-timeout", splitter.DefaultWait, "wait this `DURATION` for a late CRD, namespace or webhook")
	// Pipelines pass -input=false by habit. The engine is never let ask anyway.
	flags.Bool("input", false, "")
	flags.Lookup("input").Hidden = true
	completeWith(cmd, "scope", scopes)
	completeWith(cmd, "allow", checks.Names())
}

// validate never quotes the argument of --var, which may be a secret.
func (f *inputFlags) validate(cmd *cobra.Command) error {
	for _, v := range f.variables {
		if name, _, ok := strings.Cut(v.text, "="); !v.isFile && (!ok || name == "" || strings.ContainsAny(name, " \t\n")) {
			return usageError(cmd, "--var takes NAME=VALUE as one argument, with no space before the =")
		} else if v.text == "" {
			return usageError(cmd, "--var-file takes the name of a file")
		}
	}
	if !slices.Contains(scopes, splitter.Scope(f.scope)) {
		return usageError(cmd, "--scope is %s, not %q", oneOf(scopes), f.scope)
	}
	for _, name := range f.allow {
		if !slices.Contains(checks.Names(), checks.Name(name)) {
			return usageError(cmd, "--allow takes %s, not %q", oneOf(checks.Names()), name)
		}
	}
	if timeout, err := time.ParseDuration(f.lockTimeout); f.lockTimeout != "" && (err != nil || timeout < 0) {
		return usageError(cmd, "--lock-timeout takes a duration such as 30s or 5m, not %q", f.lockTimeout)
	}
	if f.wait < 0 {
		return usageError(cmd, "--wait-timeout cannot be negative")
	}
	if slices.Contains(f.workspaces, "") {
		return usageError(cmd, "--workspace takes a name, and was given an empty one")
	}
	return atLeastOne(cmd, "parallelism", f.parallelism)
}

func atLeastOne(cmd *cobra.Command, flag string, value int) error {
	if cmd.Flags().Changed(flag) && value < 1 {
		return usageError(cmd, "--%s must be at least 1", flag)
	}
	return nil
}

// variableArgument is the argument of a --var or a --var-file.
type variableArgument struct {
	text   string
	isFile bool
}

func (a variableArgument) variable() project.Variable {
	if a.isFile {
		return project.Variable{File: a.text}
	}
	name, value, _ := strings.Cut(a.text, "=")
	return project.Variable{Name: name, Value: value}
}

// variableFlag puts --var and --var-file in one list, because the last one wins.
type variableFlag struct {
	list   *[]variableArgument
	isFile bool
}

func (f variableFlag) Set(text string) error {
	*f.list = append(*f.list, variableArgument{text, f.isFile})
	return nil
}

func (variableFlag) String() string { return "" }

// Type ends in Array so that the shells' completion offers the flag again.
func (variableFlag) Type() string { return "stringArray" }

func texts[T ~string](values []T) []string {
	result := make([]string, len(values))
	for i, v := range values {
		result[i] = string(v)
	}
	return result
}

func oneOf[T ~string](values []T) string {
	names := texts(values)
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return fmt.Sprintf("%s or %s", strings.Join(names[:last], ", "), names[last])
}

func completeWith[T ~string](cmd *cobra.Command, flag string, values []T) {
	// This fails only for a flag that does not exist, which the tests would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(texts(values), cobra.ShellCompDirectiveNoFileComp))
}

func completeDirs(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
