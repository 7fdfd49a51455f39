package render

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// WrittenBy returns the command that works a stage plan out again, from the
// folder in which it ran. Values stand in it as the variables that hold them.
func WrittenBy(plan *splitter.Plan) string {
	run, words := plan.Run, []string{"tfsplit", "plan"}
	if plan.Basis == splitter.FromConfiguration {
		words[1] = "check"
	}
	add := func(wanted bool, flag string, values ...string) {
		if wanted {
			words = append(words, flag)
			for _, value := range values {
				words = append(words, shellWord(value))
			}
		}
	}
	inputs := func(all []splitter.Input, fileFlag, valueFlag string, variable func(string) string) {
		for _, in := range all {
			add(in.File != "", fileFlag, in.File)
			add(in.File == "", fmt.Sprintf(`%s "%s=$%s"`, valueFlag, in.Name, variable(in.Name)))
		}
	}
	dir := path.Clean(run.Dir)
	add(dir != "." && !strings.HasPrefix(dir, "-"), shellWord(dir))
	add(strings.HasPrefix(dir, "-"), shellWord("./"+dir))
	add(plan.Destroy, "--destroy")
	add(run.Environment != "", "--environment", run.Environment)
	add(run.Workspace != "default", "--workspace", run.Workspace)
	add(run.Engine != "terraform" && plan.Basis == splitter.FromConfiguration, "--terraform", run.Engine)
	inputs(run.Variables, "--var-file", "--var", variableName)
	inputs(run.BackendConfig, "--backend-config", "--backend-config", func(key string) string { return backendName(run, key) })
	add(plan.Scope != splitter.Safe, "--scope", string(plan.Scope))
	add(run.Parallelism > 0, "--parallelism", fmt.Sprint(run.Parallelism))
	add(run.LockTimeout != "", "--lock-timeout", run.LockTimeout)
	add(run.WaitSeconds != int(splitter.DefaultWait.Seconds()), "--wait-timeout", fmt.Sprint(run.WaitSeconds, "s"))
	add(run.Pipeline.AutoApprove, "--auto-approve")
	add(run.Pipeline.Image != "", "--image", run.Pipeline.Image)
	for _, include := range run.Pipeline.Include {
		add(true, "--include", includeArgument(include))
	}
	for _, job := range run.Pipeline.Extends {
		add(true, "--extends", job)
	}
	return strings.Join(words, " ")
}

// includeArgument is an include as --include takes it.
func includeArgument(i splitter.Include) string {
	switch {
	case i.Template != "":
		return "template:" + i.Template
	case i.Component != "":
		return "component:" + i.Component
	case i.Project != "":
		return strings.TrimSuffix("project:"+i.Project+":"+i.File+"@"+i.Ref, "@")
	}
	return i.Local + i.Remote
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:=@+-]+$`)

// shellWord quotes only what needs it, for a command that people read.
func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return shell.Quote(text)
}

// StandIns gives the environment variable that stands for each value that a stage
// plan leaves out: by the name of a variable, and by the key of a backend setting.
func StandIns(run splitter.Run) (variables, backend map[string]string) {
	variables, backend = map[string]string{}, map[string]string{}
	for _, in := range run.Variables {
		variables[in.Name] = variableName(in.Name)
	}
	for _, in := range run.BackendConfig {
		backend[in.Name] = backendName(run, in.Name)
	}
	return variables, backend
}
