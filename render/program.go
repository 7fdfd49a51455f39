package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// program is a stage plan as the shell runtime needs it.
type program struct {
	Title, Verb, Dir, Environment, Engine, Workspace string
	// Options are flags of both plan and apply, with spaces between them.
	Options                         string
	WaitSeconds                     int
	Destroy, Ephemeral, StaleTokens bool
	Terragrunt                      bool
	// AnyEngine is set where nothing showed which engine the stages are for.
	AnyEngine bool
	// WrittenBy is the command that makes the stage plan again.
	WrittenBy string
	// Variables and Backend are shell commands that each print an argument.
	Variables, Backend []string
	Demands            []demand
	Cautions           []string
	Stages             []programStage
	Steps              []programStep
	Reviewed           []splitter.ReviewEntry
}

type programStep struct {
	splitter.UserStep
	ID string
}

// demand is an environment variable that stands for a value left out of the file.
type demand struct {
	Variable, Meaning string
}

type programStage struct {
	Number, Previous int
	Summary          string
	Targets          []string
	Incomplete       bool
	// AwaitedKinds are each what an error about that kind holds.
	AwaitedKinds    []string
	AwaitsNamespace bool
}

func title(plan *splitter.Plan) string {
	return counted(len(plan.Stages), "stage") + " of " + verb(plan) + " for " + subject(plan.Run)
}

func newProgram(plan *splitter.Plan) (program, error) {
	run := plan.Run
	p := program{
		Title: title(plan), WrittenBy: WrittenBy(plan), Reviewed: splitter.ReviewEntries(plan.Stages),
		Terragrunt: run.Terragrunt, AnyEngine: plan.Basis == splitter.FromConfiguration && (run.Engine == "terraform" || run.Terragrunt),
		Verb: verb(plan), Dir: path.Clean(run.Dir), Environment: run.Environment, Engine: run.Engine, Workspace: run.Workspace,
		WaitSeconds: run.WaitSeconds, Destroy: plan.Destroy, Ephemeral: len(run.Ephemeral) > 0, StaleTokens: run.StaleTokens,
	}
	var options []string
	if run.Parallelism > 0 {
		options = append(options, fmt.Sprint("-parallelism=", run.Parallelism))
	}
	if run.LockTimeout != "" {
		options = append(options, "-lock-timeout="+run.LockTimeout)
	}
	p.Options = strings.Join(options, " ")
	for _, in := range run.Variables {
		p.Variables = append(p.Variables, p.argument(in, "-var-file", "-var", variableName(in.Name)))
	}
	for _, in := range run.BackendConfig {
		p.Backend = append(p.Backend, p.argument(in, "-backend-config", "-backend-config", backendName(run, in.Name)))
	}
	// With no state in sight, no tie has kept a delete or a replacement with what it affects.
	if plan.Basis == splitter.FromConfiguration && len(plan.Stages) > 1 {
		p.Cautions = append(p.Cautions, "Caution: these stages were forecast for a new, empty environment. For one that exists, generate them with tfsplit plan.")
	}
	for _, warning := range plan.Warnings {
		if warning.Kind == splitter.WarnHarm {
			p.Cautions = append(p.Cautions, "Caution: "+oneLine(warning.Message))
		}
	}
	for i, stage := range plan.Stages {
		var err error
		if stage.Targets, err = fittedTargets(plan, i+1); err != nil {
			return p, err
		}
		p.Stages = append(p.Stages, newProgramStage(i+1, stage, plan.Destroy))
	}
	for _, step := range plan.Steps {
		p.Steps = append(p.Steps, programStep{step, splitter.StepID(run.Environment, step.Name)})
	}
	return p, nil
}

// argument spells a file or a value for the shell, and demands the value's variable.
func (p *program) argument(in splitter.Input, fileFlag, valueFlag, variable string) string {
	if in.File != "" {
		return "file_argument " + fileFlag + " " + shell.Quote(in.File)
	}
	if !in.NeedsValue() {
		return fmt.Sprintf("value_argument %s %s %s %s", valueFlag, fileFlag, shell.Quote(in.Name), shell.Quote(in.Value))
	}
	if d := (demand{variable, "the value of " + valueFlag + " " + in.Name}); !slices.Contains(p.Demands, d) {
		p.Demands = append(p.Demands, d)
	}
	command := fmt.Sprintf(`value_argument %s %s %s "${%s?}"`, valueFlag, fileFlag, shell.Quote(in.Name), variable)
	if in.Expression {
		command += " expression"
	}
	return command
}

func newProgramStage(number int, stage splitter.Stage, destroy bool) programStage {
	s := programStage{
		Number: number, Previous: number - 1, Summary: tally(stage.Changes).String(),
		Targets: stage.Targets, Incomplete: stage.Incomplete,
	}
	if destroy {
		return s // On the way down nothing is on its way.
	}
	for _, reason := range stage.Reasons {
		switch awaits := reason.Awaits; {
		case awaits.Kind != "" && awaits.Kind != "*":
			s.AwaitedKinds = append(s.AwaitedKinds, `kind "`+awaits.Kind+`"`)
		case awaits.Group != "":
			s.AwaitedKinds = append(s.AwaitedKinds, `"`+awaits.Group)
		case awaits.Namespace:
			s.AwaitsNamespace = true
		}
	}
	slices.Sort(s.AwaitedKinds)
	s.AwaitedKinds = slices.Compact(s.AwaitedKinds)
	return s
}

func verb(plan *splitter.Plan) string {
	if plan.Destroy {
		return "destroy"
	}
	return "apply"
}

// variableName is the environment variable that holds a --var value.
func variableName(name string) string { return "TF_VAR_" + shellName(name) }

// backendName is the environment variable that holds a --backend-config value.
// It holds the environment's name, lest two environments share one state.
func backendName(run splitter.Run, key string) string {
	if run.Environment != "" {
		key = run.Environment + "_" + key
	}
	return "TFSPLIT_BACKEND_" + shellName(key)
}

// shellName spells a name with the characters that a shell allows in a variable's.
func shellName(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case isASCIIWord(r):
			b.WriteRune(r)
		case r < 0x80:
			b.WriteByte('_')
		default:
			fmt.Fprintf(&b, "u%04x", r)
		}
	}
	return b.String()
}

func isASCIIWord(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
