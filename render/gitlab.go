package render

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"tfsplit/splitter"
)

// chain is the jobs of one plan, which wait for no other plan's.
type chain struct {
	program
	run  splitter.Run
	name string
	// Artifacts is the folder in which a plan job hands its plan to the apply job.
	Artifacts   string
	AutoApprove bool
}

// hiddenJob holds what all the jobs of a chain share.
type hiddenJob struct {
	Image  *image       `yaml:"image,omitempty"`
	Script []*yaml.Node `yaml:"script"`
}

type image struct {
	Name       string   `yaml:"name"`
	Entrypoint []string `yaml:"entrypoint,flow"`
}

type job struct {
	Extends       []string            `yaml:"extends,flow"`
	Stage         string              `yaml:"stage"`
	Needs         []need              `yaml:"needs"`
	Variables     map[string]variable `yaml:"variables"`
	Rules         []rule              `yaml:"rules"`
	Interruptible *bool               `yaml:"interruptible,omitempty"`
	Retry         *int                `yaml:"retry,omitempty"`
	Artifacts     *artifacts          `yaml:"artifacts,omitempty"`
}

type need struct {
	Job       string `yaml:"job"`
	Artifacts bool   `yaml:"artifacts"`
}

// variable is text that GitLab does not expand.
type variable string

func (v variable) MarshalYAML() (any, error) {
	if !strings.Contains(string(v), "$") {
		return string(v), nil
	}
	return map[string]any{"value": string(v), "expand": false}, nil
}

type rule struct {
	If           string `yaml:"if,omitempty"`
	When         string `yaml:"when"`
	AllowFailure *bool  `yaml:"allow_failure,omitempty"`
}

type artifacts struct {
	Access   string            `yaml:"access"`
	ExpireIn string            `yaml:"expire_in"`
	Paths    []string          `yaml:"paths"`
	Reports  map[string]string `yaml:"reports"`
}

// include has the fields of splitter.Include, under GitLab's names.
type include struct {
	Local     string `yaml:"local,omitempty"`
	Project   string `yaml:"project,omitempty"`
	File      string `yaml:"file,omitempty"`
	Ref       string `yaml:"ref,omitempty"`
	Remote    string `yaml:"remote,omitempty"`
	Template  string `yaml:"template,omitempty"`
	Component string `yaml:"component,omitempty"`
}

// A child's own source is always parent_pipeline, but it inherits these variables.
var neverInMergeRequest = rule{If: "$CI_MERGE_REQUEST_ID || $CI_EXTERNAL_PULL_REQUEST_IID", When: "never"}

func writeGitLab(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	chains, err := newChains(plans)
	if err != nil {
		return err
	}
	var includes []include
	var stages []string
	for _, c := range chains {
		for _, in := range c.run.Pipeline.Include {
			if !slices.Contains(includes, include(in)) {
				includes = append(includes, include(in))
			}
		}
		for len(stages) < len(c.Stages) {
			stages = append(stages, stageName(len(stages)+1))
		}
	}

	doc := document{Node: yaml.Node{Kind: yaml.MappingNode}}
	fmt.Fprintf(out, "# %s\n", marker)
	for _, plan := range plans {
		fmt.Fprintf(out, "# It runs %s.\n", newProgram(plan).Title)
		for _, warning := range PipelineWarnings(plan) {
			fmt.Fprintf(out, "#   Warning: %s\n", warning)
		}
	}
	if len(includes) > 0 {
		doc.add("include", includes)
	}
	// Without a rule of its own, a child has no jobs in a merge request.
	doc.add("workflow", map[string][]rule{"rules": {{When: "always"}}})
	doc.add("stages", stages)
	for _, c := range chains {
		c.addJobs(&doc)
	}
	runtime := doc.script("job-runtime", nil)
	runtime.Anchor = "tfsplit_runtime"
	for _, c := range chains {
		hidden := hiddenJob{Script: []*yaml.Node{}}
		if name := c.run.Pipeline.Image; name != "" {
			// An engine's image has the engine as its entrypoint.
			hidden.Image = &image{Name: name, Entrypoint: []string{""}}
		}
		node := doc.add(c.hiddenName(), hidden)
		if doc.err != nil {
			return doc.err
		}
		script := node.Content[len(node.Content)-1]
		script.Style, script.Content = 0, []*yaml.Node{runtime, doc.script("job", c)}
		runtime = &yaml.Node{Kind: yaml.AliasNode, Value: "tfsplit_runtime"}
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	return cmp.Or(doc.err, encoder.Encode(&doc.Node), encoder.Close())
}

// document is a YAML mapping that keeps its order, and its first error.
type document struct {
	yaml.Node
	err error
}

func (d *document) add(key string, value any) *yaml.Node {
	var name, node yaml.Node
	name.SetString(key)
	d.err = cmp.Or(d.err, node.Encode(value))
	d.Content = append(d.Content, &name, &node)
	return &node
}

// script renders an entry of a job's script. Runners echo an entry's first
// line through a shell, so the templates keep addresses off it.
func (d *document) script(name string, data any) *yaml.Node {
	var text strings.Builder
	d.err = cmp.Or(d.err, programTemplates().ExecuteTemplate(&text, name, data))
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: text.String()}
}

func newChains(plans []*splitter.Plan) ([]chain, error) {
	uses := map[string]int{}
	for _, plan := range plans {
		uses[strings.ToLower(slug(plan.Run))]++
	}
	var chains []chain
	for _, plan := range plans {
		name := slug(plan.Run)
		if uses[strings.ToLower(name)] > 1 {
			name = withDigest(name, plan.Run)
		}
		if slices.ContainsFunc(chains, func(c chain) bool { return c.name == name }) {
			return nil, fmt.Errorf("two stage plans are for %s, and their jobs would run side by side on one state: leave one out", subject(plan.Run))
		}
		chains = append(chains, chain{
			program: newProgram(plan), run: plan.Run, name: name,
			Artifacts: path.Join(".tfsplit", name), AutoApprove: plan.Run.Pipeline.AutoApprove,
		})
	}
	return chains, nil
}

func stageName(number int) string { return "stage-" + strconv.Itoa(number) }

func (c chain) hiddenName() string { return strings.TrimSuffix(".tfsplit-"+c.name, "-") }

func (c chain) jobName(step string, number int) string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%s-%d", c.name, step, number), ":")
}

func (c chain) addJobs(doc *document) {
	previous := []need{}
	for _, stage := range c.Stages {
		plan := c.job("plan", stage.Number, previous, "on_success")
		if stage.Number == 1 {
			plan.Rules = plan.Rules[1:] // Only this can be planned with nothing applied.
		}
		if stage.Incomplete {
			doc.add(c.jobName("plan", stage.Number), plan)
			return
		}
		folder := path.Join(c.Artifacts, stageName(stage.Number))
		plan.Artifacts = &artifacts{
			Access: "developer", ExpireIn: "3 days",
			Paths: []string{folder + "/"}, Reports: map[string]string{"terraform": folder + "/report.json"},
		}
		doc.add(c.jobName("plan", stage.Number), plan)

		when := "manual"
		if c.AutoApprove {
			when = "on_success"
		}
		apply := c.job("apply", stage.Number, []need{{c.jobName("plan", stage.Number), true}}, when)
		apply.Interruptible, apply.Retry = new(false), new(0)
		doc.add(c.jobName(c.Verb, stage.Number), apply)
		previous = []need{{c.jobName(c.Verb, stage.Number), false}}
	}
}

// job never allows failure: by default a manual job does, and holds nothing up.
func (c chain) job(step string, number int, needs []need, when string) job {
	variables := map[string]variable{"TFSPLIT_STEP": variable(step), "TFSPLIT_STAGE": variable(strconv.Itoa(number))}
	if c.run.Environment != "" {
		variables["TFSPLIT_ENVIRONMENT"] = variable(c.run.Environment)
	}
	if c.name != "" {
		variables["TFSPLIT_CHAIN"] = variable(c.name)
	}
	return job{
		Extends: append(slices.Clone(c.run.Pipeline.Extends), c.hiddenName()),
		Stage:   stageName(number), Needs: needs, Variables: variables,
		Rules: []rule{neverInMergeRequest, {When: when, AllowFailure: new(false)}},
	}
}
