package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// WrittenBy returns the command that computes a stage plan again and writes it to
// a file, from the directory in which it first ran.
//
// The command repeats only what came from flags. It leaves out what came from
// .tfsplit.yaml, so that it uses that file as it is by then. A value that the
// stage plan does not hold is written as the environment variable that holds it.
func WrittenBy(plan *splitter.Plan, format Format, file string) string {
	words := commandWords(plan, moduleDir(plan.Run))
	for _, address := range plan.Run.Replace {
		words = append(words, "--replace", shellWord(address))
	}

	words = append(words, "-o", string(format)+"="+shellWord(file))

	return strings.Join(words, " ")
}

// commandWords returns the shell words of WrittenBy, for the root module in dir.
// It leaves out -o, and also --replace, which a file repeats only for what it has not replaced yet.
func commandWords(plan *splitter.Plan, dir string) []string {
	run := plan.Run

	words := []string{"tfsplit", "plan"}
	if plan.Basis == splitter.FromConfiguration {
		words[1] = "check"
	}
	if dir != "." {
		words = append(words, shellWord(dir))
	}
	if plan.Destroy {
		words = append(words, "--destroy")
	}
	if run.Environment != "" {
		words = append(words, "--environment", shellWord(run.Environment))
	}

	for _, in := range run.Variables {
		words = append(words, inputWords(in, "--var-file", "--var", variableName(in.Name))...)
	}
	for _, in := range run.BackendConfig {
		words = append(words, inputWords(in, "--backend-config", "--backend-config", backendName(run, in.Name))...)
	}

	for _, target := range run.Targets {
		words = append(words, "--target", shellWord(target))
	}
	for _, command := range run.Policy[min(run.PolicyFromSettings, len(run.Policy)):] {
		words = append(words, "--policy", shellLines(command))
	}

	if run.Pipeline.AllowLocalState {
		words = append(words, "--allow", string(splitter.CheckLocalState))
	}
	if run.Pipeline.AutoApprove {
		words = append(words, "--auto-approve")
	}
	for _, option := range optionValues(plan) {
		if option.value != option.defaultValue && !slices.Contains(run.FromSettings, option.name) {
			words = append(words, "--"+string(option.name), shellWord(option.value))
		}
	}
	return words
}

// inputWords returns the flag for a variable or a backend argument, if it came from one. With the question mark,
// the shell stops at a variable that is not set, instead of passing an empty value.
func inputWords(in splitter.Input, fileFlag, valueFlag, variable string) []string {
	switch {
	case in.FromSettings:
		return nil
	case in.File != "":
		return []string{fileFlag, shellWord(in.File)}
	default:
		return []string{valueFlag, fmt.Sprintf(`"%s=${%s?}"`, in.Name, variable)}
	}
}

type optionValue struct {
	name         splitter.Option
	value        string
	defaultValue string
}

func optionValues(plan *splitter.Plan) []optionValue {
	run := plan.Run
	options := []optionValue{
		{name: splitter.OptionWorkspace, value: run.Workspace, defaultValue: "default"},
		{name: splitter.OptionTerraform, value: run.Engine, defaultValue: "terraform"},
		{name: splitter.OptionScope, value: string(plan.Scope), defaultValue: string(splitter.Safe)},
		{name: splitter.OptionParallelism, value: strconv.Itoa(run.Parallelism), defaultValue: "0"},
		{name: splitter.OptionLockTimeout, value: run.LockTimeout},
		{
			name:         splitter.OptionWaitTimeout,
			value:        fmt.Sprint(run.WaitSeconds, "s"),
			defaultValue: fmt.Sprint(splitter.DefaultWait.Seconds(), "s"),
		},
		{name: splitter.OptionImage, value: run.Pipeline.Image},
	}

	for _, include := range run.Pipeline.Include {
		options = append(options, optionValue{name: splitter.OptionInclude, value: includeArgument(include)})
	}
	for _, job := range run.Pipeline.Extends {
		options = append(options, optionValue{name: splitter.OptionExtends, value: job})
	}
	return options
}

// includeArgument writes an include as --include takes it.
func includeArgument(include splitter.Include) string {
	switch {
	case include.Template != "":
		return "template:" + include.Template
	case include.Component != "":
		return "component:" + include.Component
	case include.Project != "":
		return strings.TrimSuffix("project:"+include.Project+":"+include.File+"@"+include.Ref, "@")
	case include.Remote != "":
		return include.Remote
	default:
		return include.Local
	}
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:=@+-]+$`)

// shellWord quotes text only if it needs quotes, for a command that people read.
func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return shell.Quote(text)
}

// ValueVariables returns the names of the environment variables that hold the values
// which a stage plan leaves out: by the name of a variable, and by the key of a
// backend argument.
func ValueVariables(run splitter.Run) (variables, backend map[string]string) {
	variables = map[string]string{}
	for _, in := range run.Variables {
		variables[in.Name] = variableName(in.Name)
	}

	backend = map[string]string{}
	for _, in := range run.BackendConfig {
		backend[in.Name] = backendName(run, in.Name)
	}
	return variables, backend
}

// variableName returns the environment variable that holds the value of a --var.
func variableName(name string) string { return "TF_VAR_" + shellName(name) }

// backendName returns the environment variable that holds the value of a
// --backend-config. It includes the environment's name, so that two
// environments do not get the same state by mistake.
func backendName(run splitter.Run, key string) string {
	if run.Environment != "" {
		key = run.Environment + "_" + key
	}
	return "TFSPLIT_BACKEND_" + shellName(key)
}
