package render

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// maxPipelineBytes is GitLab's default limit on the size of a pipeline's YAML.
const maxPipelineBytes = 2_000_000

// pipeline is the data of the template "gitlab".
type pipeline struct {
	Includes []splitter.Include
	// Stages names GitLab's stages.
	Stages []string
	Chains []chain
}

// chain holds the jobs of one stage plan. Each job needs the one before it.
type chain struct {
	program
	// name starts the name of each job. It is empty for the current directory in the default workspace.
	name string
	// Hidden names the hidden job that holds what all the jobs share.
	Hidden string
	// Artifacts is the directory in which a job leaves files for the next one.
	Artifacts string
	// AutoApprove is set if the apply jobs are not manual.
	AutoApprove bool
	// Again is the sentence that says how to write the pipeline again.
	Again string
	// Jobs are in order.
	Jobs []job
	// Script holds the lines of the script that every job runs.
	Script []string
}

// job is one job of a chain. Needs, Variables and Rules are YAML in flow style.
type job struct {
	Name      string
	Extends   string
	Stage     int
	Needs     string
	Variables string
	// Rules is empty if the job has those of its hidden job.
	Rules string
}

func writeGitLab(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	names, err := chainNames(plans)
	if err != nil {
		return err
	}

	var file pipeline
	for i, plan := range plans {
		jobs, err := newChain(plan, names[i], len(plans) == 1)
		if err != nil {
			return err
		}
		file.Chains = append(file.Chains, jobs)
		file.Includes = lists.Distinct(append(file.Includes, plan.Run.Pipeline.Include...))
	}

	if err := orderEnvironments(file.Chains); err != nil {
		return err
	}
	for _, jobs := range file.Chains {
		for len(file.Stages) < jobs.lastJob().Stage {
			file.Stages = append(file.Stages, fmt.Sprint("stage-", len(file.Stages)+1))
		}
	}

	if err := runTemplates().ExecuteTemplate(out, "gitlab", file); err != nil {
		return err
	}
	if out.Len() > maxPipelineBytes {
		return fmt.Errorf("the pipeline takes %d bytes, and GitLab accepts %d\n"+
			"Write a pipeline for fewer root modules at a time, or write a script and run it in one job",
			out.Len(), maxPipelineBytes)
	}
	return nil
}

// orderEnvironments makes the first job of each chain need the last jobs of the
// environments that it comes after. A destroy is not ordered.
func orderEnvironments(chains []chain) error {
	done := make([]bool, len(chains))

	// A chain is placed once all that it waits for are. Each round places at least one.
	for range chains {
		for i := range chains {
			awaited := chains[i].awaited(chains)
			if done[i] || slices.ContainsFunc(awaited, func(other int) bool { return !done[other] }) {
				continue
			}

			for _, other := range awaited {
				chains[i].startAfter(chains[other].lastJob())
			}
			done[i] = true
		}
	}

	if i := slices.Index(done, false); i >= 0 {
		return fmt.Errorf("%s waits for environments that wait for each other: "+
			`correct "after" in .tfsplit.yaml, and write the stage plans again`, subject(chains[i].plan.Run))
	}
	return nil
}

// awaited returns the indexes of the chains that must end before this one starts.
func (c chain) awaited(chains []chain) []int {
	var indexes []int
	for i, other := range chains {
		isAwaited := slices.Contains(c.plan.Run.Pipeline.After, other.Environment)
		if isAwaited && other.Dir == c.Dir && !c.Destroy {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// startAfter makes the chain wait for a job of another chain.
func (c chain) startAfter(awaited job) {
	// A merge request has only the first plan job of each chain, so the need is optional.
	need := fmt.Sprintf("{job: %q, optional: true, artifacts: false}", awaited.Name)
	c.Jobs[0].Needs = strings.TrimPrefix(c.Jobs[0].Needs+", "+need, ", ")

	// GitLab lets a job need only jobs of its own stage or an earlier one.
	shift := max(0, awaited.Stage+1-c.Jobs[0].Stage)
	for i := range c.Jobs {
		c.Jobs[i].Stage += shift
	}
}

func (c chain) lastJob() job { return c.Jobs[len(c.Jobs)-1] }

// chainNames returns a different name for each stage plan.
func chainNames(plans []*splitter.Plan) ([]string, error) {
	// The names are those of directories too, and some file systems ignore case.
	uses := map[string]int{}
	for _, plan := range plans {
		uses[strings.ToLower(slug(plan.Run))]++
	}

	var names []string
	for _, plan := range plans {
		name := slug(plan.Run)
		if uses[strings.ToLower(name)] > 1 {
			name = withDigest(name, plan.Run)
		}
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("two stage plans are for %s, and their jobs would run in parallel "+
				"on one state: leave one out", subject(plan.Run))
		}
		names = append(names, name)
	}
	return names, nil
}

func newChain(plan *splitter.Plan, name string, isOnlyChain bool) (chain, error) {
	script, err := newProgram(plan)
	if err != nil {
		return chain{}, err
	}
	script.InPipeline = true
	script.Usage = usage{Allow: "TFSPLIT_ALLOW=unreviewed", Rerun: "run this stage's plan job again"}

	// Every job has a fresh checkout, and a manual job must exist before the
	// stage is planned. So the listed changes decide which steps are due.
	listed := splitter.ListedChanges(plan.Stages)
	for i, step := range script.Steps {
		script.Steps[i].Due = step.IsDue(splitter.StepUnrecorded, listed)
	}

	c := chain{
		program:     script,
		name:        name,
		Hidden:      strings.TrimSuffix(".tfsplit-"+name, "-"),
		Artifacts:   path.Join(".tfsplit", name),
		AutoApprove: plan.Run.Pipeline.AutoApprove,
		Again:       "Write this file again with the command that wrote it.",
	}
	if isOnlyChain {
		c.Again = "Write it again: " + WrittenBy(plan, GitLab, "stages.gitlab-ci.yml")
	}

	// A real plan with no changes leaves nothing to approve. Without a gate, the
	// review stops any change to a resource, so only outputs can be applied.
	if plan.Basis == splitter.FromPlan && len(listed) == 0 && len(plan.Stages) == 1 {
		c.AutoApprove = true
	}

	c.Jobs, err = c.newJobs()
	if err != nil {
		return chain{}, err
	}
	c.Script, err = templateLines("job-script", c)
	return c, err
}

// Image, Extends and Warnings are those of the stage plan.
func (c chain) Image() string      { return c.plan.Run.Pipeline.Image }
func (c chain) Extends() []string  { return c.plan.Run.Pipeline.Extends }
func (c chain) Warnings() []string { return PipelineWarnings(c.plan) }

// PlansAgain reports whether an apply job makes its own plan. It must if planning
// writes a file that the apply reads, or if a saved plan would hold a credential
// that may expire: a provider's token, or a backend argument from a flag, such
// as the token of the plan job. Terragrunt may give its backend that token too.
func (c chain) PlansAgain() bool {
	run := c.plan.Run
	return run.PlanWritesFiles || run.StaleTokens || run.Terragrunt || run.HasBackendFlags()
}

// JobVariables returns the variables that every job of the chain has, as YAML.
func (c chain) JobVariables() (string, error) {
	var variables []string
	if c.Environment != "" {
		value, err := jsonText(c.Environment)
		if err != nil {
			return "", err
		}
		if strings.Contains(c.Environment, "$") {
			value = "{value: " + value + ", expand: false}"
		}
		variables = append(variables, "TFSPLIT_ENVIRONMENT: "+value)
	}
	if c.name != "" {
		variables = append(variables, fmt.Sprintf("TFSPLIT_CHAIN: %q", c.name))
	}
	return strings.Join(variables, ", "), nil
}

// newJobs returns the chain's jobs in order.
func (c chain) newJobs() ([]job, error) {
	var jobs []job
	for _, stage := range c.Stages {
		steps, err := c.stepJobs(stage.Previous)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, steps...)

		plan := c.newJob("plan", stage.Number, c.Hidden+":plan")
		if stage.Number == 1 {
			// Only this job can run in a merge request, where nothing is applied.
			plan.Rules = "[{when: on_success}]"
		}
		jobs = append(jobs, plan)

		if stage.Incomplete {
			return c.linked(jobs), nil
		}
		jobs = append(jobs, c.newJob(c.Verb, stage.Number, c.Hidden+":apply"))
	}

	steps, err := c.stepJobs(len(c.Stages))
	return c.linked(append(jobs, steps...)), err
}

func (c chain) newJob(kind string, stage int, extends string) job {
	return job{
		Name:      c.jobName(kind, stage),
		Extends:   extends,
		Stage:     stage,
		Variables: fmt.Sprintf(`TFSPLIT_STAGE: "%d"`, stage),
	}
}

func (c chain) jobName(kind string, number int) string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%s-%d", c.name, kind, number), ":")
}

// linked makes each job need the one before it.
func (c chain) linked(jobs []job) []job {
	if len(c.Steps) > 0 {
		jobs[0].Variables += `, TFSPLIT_FIRST_JOB: "yes"`
	}

	for i := 1; i < len(jobs); i++ {
		jobs[i].Needs = fmt.Sprintf("%q", jobs[i-1].Name)
		if jobs[i].Name == c.jobName("plan", 1) {
			// A merge request has this job, but not those of the steps before it.
			jobs[i].Needs = "{job: " + jobs[i].Needs + ", optional: true}"
		}
	}
	return jobs
}

// stepJobs returns the jobs of the steps that follow a stage, up to the last
// that a person must start. The steps after that one run in the next plan job,
// which may need the values that they export.
func (c chain) stepJobs(afterStage int) ([]job, error) {
	var jobs []job
	needed := 0

	for i, step := range c.Steps {
		if step.AfterStage != afterStage {
			continue
		}

		// A person starts a pause, and a command that no approved stage comes before.
		isManual := step.Due && (step.Kind == splitter.StepPause || afterStage == 0 && !c.AutoApprove)
		when := "on_success"
		if isManual {
			when = "manual"
		}
		var rules strings.Builder
		if err := runTemplates().ExecuteTemplate(&rules, "rules", when); err != nil {
			return nil, err
		}

		stepJob := c.newJob("step", min(afterStage+1, len(c.Stages)), c.Hidden)
		stepJob.Name = c.jobName("step", i+1) + stepSuffix(step.Name)
		stepJob.Rules = rules.String()
		stepJob.Variables += fmt.Sprintf(`, TFSPLIT_STEP: step, TFSPLIT_STEP_ID: %q, TFSPLIT_AFTER_STAGE: "%d"`,
			step.ID, afterStage)
		jobs = append(jobs, stepJob)

		if isManual || afterStage == len(c.Stages) {
			needed = len(jobs)
		}
	}
	return jobs[:needed], nil
}

// stepSuffix returns as much of a step's name as a job's name can hold.
func stepSuffix(name string) string {
	name = hyphenated(name)
	return strings.TrimSuffix("-"+name[:min(len(name), maxSlug)], "-")
}

// PipelineWarnings says what may keep a stage plan's GitLab pipeline from
// working, since each job starts from a fresh checkout. Each warning is one line.
func PipelineWarnings(plan *splitter.Plan) []string {
	var warnings []string
	for _, loss := range checks.LostBetweenJobs(plan) {
		warnings = append(warnings, oneLine(loss))
	}

	for _, name := range inputPaths(plan.Run) {
		if isAbsolute(name) || strings.HasPrefix(path.Clean(name)+"/", "../") {
			warnings = append(warnings, name+" may not exist on a GitLab runner. "+
				"Run tfsplit from the top of the repository, with relative paths.")
		}
	}
	return lists.Distinct(warnings)
}

// inputPaths returns the root module and the files of its arguments, as seen from where tfsplit ran.
func inputPaths(run splitter.Run) []string {
	paths := []string{run.Dir}
	for _, in := range slices.Concat(run.Variables, run.BackendConfig) {
		switch {
		case isAbsolute(in.File):
			paths = append(paths, in.File)
		case in.File != "":
			paths = append(paths, path.Join(run.Dir, in.File))
		}
	}
	return paths
}

// isAbsolute also recognizes a Windows path, wherever the stage plan is rendered.
func isAbsolute(name string) bool { return path.IsAbs(name) || strings.Index(name, ":") == 1 }
