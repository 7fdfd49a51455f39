package render

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// program is a stage plan as the templates in templates/run need it. Fields hold
// plain text unless their comment says that they are shell code.
type program struct {
	plan *splitter.Plan

	Title string
	// Verb is "apply" or "destroy".
	Verb string
	// Dir is the root module, in a form that no command takes for a flag.
	Dir         string
	Environment string
	Workspace   string
	WaitSeconds int
	Destroy     bool
	Ephemeral   bool
	StaleTokens bool
	Terragrunt  bool

	Cautions []string
	Stages   []programStage
	Steps    []programStep

	// Variables and Backend are shell commands that each print one argument.
	Variables []string
	Backend   []string

	reviewRules
	Retry retryPatterns
	// SharedValues has a pattern for the users of each value that differs in every run of Terraform.
	SharedValues []string

	// The remaining fields depend on the kind of file.
	Format Format
	Usage  usage
	// InPipeline is set for the jobs of a GitLab pipeline.
	InPipeline bool
	// OneStageEachRecipe is set for a Makefile that runs each stage in its own process.
	OneStageEachRecipe bool
}

// usage holds the words with which a file's messages tell the user what to do.
type usage struct {
	AutoApprove string
	Allow       string
	Dir         string
	Done        string
	Rerun       string
}

type programStage struct {
	Number   int
	Previous int
	// Purpose is a sentence that says why the stage exists.
	Purpose string
	// Flags are the arguments of the stage's plan, apart from its targets.
	Flags      []string
	Targets    []string
	Incomplete bool
	// DestroysFirst is set for a destroy stage within an apply.
	DestroysFirst *destroyCondition
	// Awaited matches the errors that later stages wait for, such as one about a kind that this stage supplies.
	Awaited []string
}

// destroyCondition says when a destroy stage within an apply is still needed.
type destroyCondition struct {
	// Precedes matches the instances of which the next stage must be about to
	// delete or replace one. NextFlags are the arguments of that stage's plan.
	Precedes  string
	NextFlags []string
	// Replaces counts where Precedes is empty: one of these must not have been created again yet.
	Replaces []string
}

func newProgram(plan *splitter.Plan) (program, error) {
	run := plan.Run
	p := program{
		plan:        plan,
		Title:       lists.Count(len(plan.Stages), "stage") + " of " + verb(plan) + " for " + subject(run),
		Verb:        verb(plan),
		Dir:         moduleDir(run),
		Environment: run.Environment,
		Workspace:   run.Workspace,
		WaitSeconds: run.WaitSeconds,
		Destroy:     plan.Destroy,
		Ephemeral:   len(run.Ephemeral) > 0,
		StaleTokens: run.StaleTokens,
		Terragrunt:  run.Terragrunt,
		Cautions:    cautions(plan),
		Steps:       programSteps(plan),
		reviewRules: newReviewRules(plan),
		Retry:       newRetryPatterns(plan),
	}

	p.SharedValues = collect(plan.SharedValues, instancesPattern)
	for _, variable := range run.Variables {
		p.Variables = append(p.Variables, variableCommand(run, variable))
	}
	for _, setting := range run.BackendConfig {
		p.Backend = append(p.Backend, backendCommand(run, setting))
	}

	for i := range plan.Stages {
		stage, err := newProgramStage(plan, i+1)
		if err != nil {
			return program{}, err
		}
		p.Stages = append(p.Stages, stage)
	}
	if len(p.Stages) > 1 {
		p.Stages[0].Awaited = append(p.Stages[0].Awaited, p.Retry.OnceApplied...)
	}
	return p, nil
}

func newProgramStage(plan *splitter.Plan, number int) (programStage, error) {
	targets, err := fittedTargets(plan, number)
	if err != nil {
		return programStage{}, err
	}

	listed := plan.Stages[number-1]
	stage := programStage{
		Number:     number,
		Previous:   number - 1,
		Purpose:    stagePurpose(plan, number),
		Targets:    targets,
		Incomplete: listed.Incomplete,
	}

	stage.Flags = stageFlags(plan, listed)
	if !plan.Destroy {
		stage.Awaited = awaitedPatterns(listed.Reasons)
	}

	if listed.Kind == splitter.DestroyStage {
		next, err := newProgramStage(plan, number+1)
		if err != nil {
			return programStage{}, err
		}

		condition := destroyCondition{Precedes: instancesPattern(listed.Precedes), Replaces: listed.Replace}
		condition.NextFlags = next.Flags
		for _, target := range next.Targets {
			condition.NextFlags = append(condition.NextFlags, "-target="+target)
		}
		stage.DestroysFirst = &condition
	}
	return stage, nil
}

func stagePurpose(plan *splitter.Plan, number int) string {
	stage := plan.Stages[number-1]

	var consumers []string
	for _, reason := range stage.Reasons {
		consumers = append(consumers, oneLine(reason.Consumer))
	}
	waiting := lists.Summarize(lists.Distinct(consumers), 3)

	switch {
	case stage.Kind == splitter.RefreshOnlyStage:
		return "Records moved resources in the state."
	case stage.Kind == splitter.DestroyStage:
		return "Deletes the dependents of what the next stage replaces."
	case number == len(plan.Stages) && len(stage.Targets) > 0:
		return "What --target asked for. The rest of the configuration is not applied."
	case len(plan.Stages) == 1:
		return "The only stage."
	case number == len(plan.Stages):
		return "All that is left."
	case waiting == "":
		return "Must come before the later stages."
	case plan.Destroy:
		return "Must be deleted before " + waiting + "."
	default:
		return "Needed by " + waiting + "."
	}
}

// stageFlags returns the arguments of a stage's plan, apart from its targets.
// The flag that sets the mode of the plan comes first.
func stageFlags(plan *splitter.Plan, stage splitter.Stage) []string {
	switch {
	case stage.Kind == splitter.RefreshOnlyStage:
		return []string{"-refresh-only"}
	case stage.Kind == splitter.DestroyStage, plan.Destroy && plan.Run.SkipRefresh:
		return []string{"-destroy", "-refresh=false"}
	case plan.Destroy:
		return []string{"-destroy"}
	}

	var flags []string
	for _, address := range stage.Replace {
		flags = append(flags, "-replace="+address)
	}
	return flags
}

// cautions returns what a file prints before it runs any stage.
func cautions(plan *splitter.Plan) []string {
	var lines []string

	if plan.Run.Environment != "" {
		lines = append(lines, "These stages are for the environment "+oneLine(plan.Run.Environment)+".")
	}
	if len(plan.Run.Targets) > 0 {
		lines = append(lines, "Caution: this run is partial. It is limited by --target, so other changes may be left.")
	}

	// With no state in sight, nothing has kept a delete in the same stage as what it affects.
	if plan.Basis == splitter.FromConfiguration && len(plan.Stages) > 1 {
		lines = append(lines,
			"Caution: these stages are for a new, empty environment. For any other, use tfsplit plan.")
	}
	for _, warning := range plan.Warnings {
		if warning.Kind == splitter.WarnHarm {
			lines = append(lines, "Caution: "+oneLine(warning.Message))
		}
	}
	return lines
}

// variableCommand returns the shell command that prints the argument for a variable or a variable file.
func variableCommand(run splitter.Run, in splitter.Input) string {
	value := demandedValue(variableName(in.Name), "--var "+in.Name)

	switch {
	case run.Terragrunt && in.File != "":
		return "file_variables " + shellLiteral(in.File)
	case run.Terragrunt && in.Expression:
		return "expression_variable " + shellLiteral(in.Name) + " " + value
	case run.Terragrunt:
		return "string_variable " + shellLiteral(in.Name) + " " + value
	case in.File != "":
		return "argument " + shellLiteral("-var-file="+in.File)
	default:
		return "argument " + shellLiteral("-var="+in.Name+"=") + value
	}
}

// backendCommand returns the shell command that prints a -backend-config argument.
func backendCommand(run splitter.Run, in splitter.Input) string {
	const flag = "-backend-config="

	switch {
	case in.File != "":
		return "argument " + shellLiteral(flag+in.File)
	case in.NeedsValue():
		value := demandedValue(backendName(run, in.Name), "--backend-config "+in.Name)
		return "argument " + shellLiteral(flag+in.Name+"=") + value
	default:
		return "argument " + shellLines(flag+in.Name+"="+in.Value)
	}
}

// demandedValue returns a shell word for the value of an environment variable. The run stops if it is not set.
func demandedValue(variable, flag string) string {
	return fmt.Sprintf(`"${%s?set it to the value of %s, which this file does not store}"`, variable, flag)
}

// moduleDir returns the root module's directory, with ./ before a leading dash.
func moduleDir(run splitter.Run) string {
	dir := path.Clean(run.Dir)
	if strings.HasPrefix(dir, "-") {
		return "./" + dir
	}
	return dir
}

// Engine returns "Terraform" or "OpenTofu".
func (p program) Engine() string { return productName(p.plan.Run.Engine) }

// Command returns the program that the file runs, unless TERRAFORM names another.
func (p program) Command() string { return p.plan.Run.Engine }

// AnyEngine reports whether nothing showed which of the two programs the stages are for.
func (p program) AnyEngine() bool {
	return p.plan.Basis == splitter.FromConfiguration && (p.Command() == "terraform" || p.Terragrunt)
}

// Options returns the flags that both plan and apply get.
func (p program) Options() string {
	var flags []string
	if parallelism := p.plan.Run.Parallelism; parallelism > 0 {
		flags = append(flags, fmt.Sprint("-parallelism=", parallelism))
	}
	if timeout := p.plan.Run.LockTimeout; timeout != "" {
		flags = append(flags, "-lock-timeout="+timeout)
	}
	return strings.Join(flags, " ")
}

// Place names the environment or the workspace in a question, for use in double quotes. It may be empty.
func (p program) Place() string {
	switch {
	case p.Environment != "":
		return "$_environment"
	case p.Workspace != "default":
		return "the workspace $_workspace"
	default:
		return ""
	}
}

// Question returns the shell word that asks for the approval of a stage.
func (p program) Question() string {
	place := p.Place()

	if p.Destroy {
		return `"` + strings.TrimSuffix("Destroy stage $_stage of $_last in "+place, " in ") + `? There is no undo."`
	}
	return `"` + strings.TrimSuffix("Apply stage $_stage of $_last to "+place, " to ") + `?"`
}

// WrittenBy returns the command that writes the file again, without its directory and its -o.
// It is escaped for use in double quotes.
func (p program) WrittenBy() string {
	return inDoubleQuotes(strings.Join(commandWords(p.plan, "."), " "))
}

// IsAbsolute reports whether Dir is an absolute path.
func (p program) IsAbsolute() bool { return isAbsolute(p.Dir) }

// WayBack returns the path from the root module to the directory in which tfsplit ran.
func (p program) WayBack() string {
	return path.Clean(strings.Repeat("../", strings.Count(path.Clean(p.Dir), "/")+1))
}

// ModuleFiles returns the shell words for the files of which the directory $1 must have one to be a root module.
func (p program) ModuleFiles() string {
	if p.Terragrunt {
		return `"$1"/terragrunt.hcl "$1"/terragrunt.hcl.json`
	}
	return `"$1"/*.tf "$1"/*.tofu "$1"/*.t*.json`
}

// UserDataDir returns the shell code for the user's own data directory.
func (p program) UserDataDir() string {
	if p.Terragrunt {
		return splitter.TerragruntCache
	}
	return "${TF_DATA_DIR:-.terraform}"
}

// DataDir returns the start of the name of the run's own data directory. It is
// empty if the run uses the user's, because it sets no backend.
func (p program) DataDir() string {
	switch {
	case p.Terragrunt:
		return ""
	case p.Environment != "":
		return shellName(p.Environment)
	case len(p.Backend) > 0 || p.BackendFromEnvironment():
		return "backend"
	default:
		return ""
	}
}

// VariablesFromEnvironment and BackendFromEnvironment report what the file must find in the TF_CLI_ARGS variables.
func (p program) VariablesFromEnvironment() bool { return p.plan.Run.VariablesFromEnvironment }
func (p program) BackendFromEnvironment() bool   { return p.plan.Run.BackendFromEnvironment }

// HasBackendFlags reports whether the records of steps are kept in the run's own data directory.
func (p program) HasBackendFlags() bool { return p.plan.Run.HasBackendFlags() && !p.Terragrunt }

// BackendFiles returns the files of backend arguments, whose content decides which state a run has.
func (p program) BackendFiles() []string {
	var files []string
	for _, setting := range p.plan.Run.BackendConfig {
		switch {
		case strings.HasPrefix(setting.File, "-"):
			files = append(files, "./"+setting.File)
		case setting.File != "":
			files = append(files, setting.File)
		}
	}
	return files
}

// SelectsWorkspace reports whether the file selects its workspace, instead of
// demanding that the user has. A job's fresh checkout has none selected, and the
// workspace of an environment is part of that environment.
func (p program) SelectsWorkspace() bool {
	if p.InPipeline && p.Workspace != "default" {
		return true
	}
	return slices.Contains(p.plan.Run.FromSettings, splitter.OptionWorkspace)
}

// WorkspaceBeforeInit reports whether init needs to know the workspace.
func (p program) WorkspaceBeforeInit() bool {
	return p.plan.Run.Backend == "cloud" || p.plan.Run.Backend == "remote"
}

// HasStageKinds reports whether an apply has a destroy stage or a refresh-only stage.
func (p program) HasStageKinds() bool {
	return slices.ContainsFunc(p.plan.Stages, func(stage splitter.Stage) bool {
		return stage.Kind != splitter.ApplyStage
	})
}

// HasDestroyStages reports whether an apply has a destroy stage.
func (p program) HasDestroyStages() bool {
	return slices.ContainsFunc(p.Stages, func(stage programStage) bool { return stage.DestroysFirst != nil })
}

// Replace returns the addresses that were given to --replace.
func (p program) Replace() []string { return p.plan.Run.Replace }

// ReplaceID names the record of which of those addresses have been replaced.
func (p program) ReplaceID() string {
	return splitter.StepID(p.Environment, strings.Join(p.Replace(), "\n"))
}

// Policies returns the commands that must accept the plan of each stage.
func (p program) Policies() []string { return p.plan.Run.Policy }

// IsForecast reports whether the stages come from tfsplit check, and so from no state.
func (p program) IsForecast() bool { return p.plan.Basis == splitter.FromConfiguration }

// HasIncomplete reports whether a stage cannot be run.
func (p program) HasIncomplete() bool { return !p.plan.Complete }

// HasLongTargets reports whether a stage may need -target-file.
func (p program) HasLongTargets() bool {
	return slices.ContainsFunc(p.Stages, func(stage programStage) bool {
		return commandLineBytes(stage.Targets) > cli.LongTargets
	})
}

// HasArguments reports whether Terraform gets more than the arguments on its command line.
func (p program) HasArguments() bool {
	return len(p.Variables) > 0 || len(p.Backend) > 0 || p.Options() != "" || p.Terragrunt
}

// ChecksVersion reports whether some arguments depend on the release of Terraform.
func (p program) ChecksVersion() bool { return len(p.Variables) > 0 || p.HasLongTargets() }

// QuotesUserText reports whether the file quotes text in which shellcheck may see a mistake, such as a $.
func (p program) QuotesUserText() bool {
	texts := slices.Concat(p.Cautions, p.Policies(), p.Replace(), []string{p.Dir, p.Workspace})
	for _, in := range slices.Concat(p.plan.Run.Variables, p.plan.Run.BackendConfig) {
		texts = append(texts, in.File, in.Value)
	}
	for _, stage := range p.Stages {
		texts = append(texts, stage.Targets...)
	}

	return len(p.Steps) > 0 || strings.ContainsFunc(strings.Join(texts, ""), func(char rune) bool {
		return strings.ContainsRune("$`\\", char) || char > unicode.MaxASCII
	})
}

// MayInstallCharts reports whether the stages list a Helm release.
func (p program) MayInstallCharts() bool {
	return slices.ContainsFunc(splitter.ListedChanges(p.plan.Stages), func(change splitter.PlannedChange) bool {
		return change.Address.Resource.Type == p.Retry.NeverForType
	})
}

// The methods below give the templates the constants that tfsplit apply uses too.

func (program) FirstPause() int             { return int(splitter.FirstPause.Seconds()) }
func (program) LongestPause() int           { return int(splitter.LongestPause.Seconds()) }
func (program) LongTargets() int            { return cli.LongTargets }
func (program) TerragruntArguments() string { return strings.Join(cli.TerragruntArguments, " ") }
func (program) RecordsDir() string          { return splitter.StepRecordDir }
func (program) StepActions() string         { return alternatives(splitter.StepActions) }
func (program) ExportLine() string          { return splitter.ExportLine.String() }
func (program) ReservedNames() string       { return splitter.ReservedNames.String() }

// firstReleases holds the releases since which a command takes certain arguments.
type firstReleases struct {
	VariablesToLoad      cli.Since
	VariablesToApply     cli.Since
	VariablesToListState cli.Since
	TargetFile           cli.Since
}

func (program) Since() firstReleases {
	return firstReleases{
		VariablesToLoad:      cli.VariablesToLoad,
		VariablesToApply:     cli.VariablesToApply,
		VariablesToListState: cli.VariablesToListState,
		TargetFile:           cli.TargetFile,
	}
}

// RefusedFlags returns the pattern for the start of a flag that no TF_CLI_ARGS
// variable may hold: one that changes what is planned, or lets init upgrade a
// provider or move a state.
func (program) RefusedFlags() string {
	flags := slices.Concat(project.RefusedFlags, []string{"upgrade", "migrate-state", "force-copy"})

	// The pattern for -target matches -target-file too.
	return alternatives(lists.Filter(flags, func(flag string) bool {
		return !slices.ContainsFunc(flags, func(other string) bool { return strings.HasPrefix(flag, other+"-") })
	}))
}

// AfterFailedRelease returns the lines that say what to do after a failed apply of a Helm release.
func (program) AfterFailedRelease() []string { return strings.Split(splitter.AfterFailedRelease, "\n") }
