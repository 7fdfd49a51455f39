package splitter

import "slices"

// Run holds what a runner needs to call Terraform in the same way as the
// command that computed the stages.
type Run struct {
	// Dir is the root module as the user named it, with forward slashes.
	Dir string `json:"dir"`
	// Environment is the name of the environment in .tfsplit.yaml, if one was chosen.
	Environment string `json:"environment,omitempty"`
	// Engine is the name of the command: "terraform" or "tofu".
	Engine        string `json:"engine"`
	EngineVersion string `json:"engine_version,omitempty"`
	Workspace     string `json:"workspace"`
	// Backend is the type of the backend. It is "local" if none is configured.
	Backend string `json:"backend"`

	// Variables are the -var and -var-file arguments, in the order that Terraform gets them.
	Variables []Input `json:"variables,omitempty"`
	// BackendConfig are the -backend-config arguments, in the order that Terraform gets them.
	BackendConfig []Input `json:"backend_config,omitempty"`
	// VariablesFromEnvironment and BackendFromEnvironment are set if the real plan had further such arguments, from
	// a TF_CLI_ARGS variable. They are not kept, so a run refuses to start unless its environment gives some too.
	VariablesFromEnvironment bool `json:"variables_from_environment,omitempty"`
	BackendFromEnvironment   bool `json:"backend_from_environment,omitempty"`
	// Ephemeral names the variables that must be given again to apply a saved plan.
	Ephemeral []string `json:"ephemeral_variables,omitempty"`

	// Targets are the addresses given to --target. The last stage has exactly these, and
	// every plan that stands for the whole run is made with them.
	Targets []string `json:"targets,omitempty"`
	// Replace are the addresses given to --replace. Stage.Replace says which stage has each.
	Replace []string `json:"replace,omitempty"`

	// StaleTokens is set if a provider takes a credential from a data source.
	// The credential in a saved plan may expire while a person reads the plan,
	// so a stage is planned again after its approval.
	StaleTokens bool `json:"stale_tokens,omitempty"`
	// PlanWritesFiles is set if planning may write a local file that the apply
	// reads, as archive_file does. Both must then run on the same machine.
	PlanWritesFiles bool `json:"plan_writes_files,omitempty"`
	// SkipRefresh is set if a destroy could be planned only with -refresh=false.
	// Each of its stages is then planned in that way too.
	SkipRefresh bool `json:"skip_refresh,omitempty"`
	// Terragrunt is set if Dir is a Terragrunt unit, in which Terragrunt calls Terraform.
	Terragrunt bool `json:"terragrunt,omitempty"`
	// TerragruntDifferences say how a generated file would differ from Terragrunt's own command.
	// If there are any, no such file is written.
	TerragruntDifferences []string `json:"terragrunt_differences,omitempty"`

	// Policy are the commands that must accept the real plan of each stage. The first
	// PolicyFromSettings of them came from .tfsplit.yaml, and the rest from --policy.
	Policy             []string `json:"policy,omitempty"`
	PolicyFromSettings int      `json:"policy_from_settings,omitempty"`

	// Parallelism is 0, and LockTimeout is empty, for Terraform's default.
	Parallelism int    `json:"parallelism,omitempty"`
	LockTimeout string `json:"lock_timeout,omitempty"`
	// WaitSeconds limits each wait, such as that for a CRD or a webhook.
	WaitSeconds int      `json:"wait_seconds"`
	Pipeline    Pipeline `json:"pipeline,omitzero"`

	// FromSettings names the options whose values came from .tfsplit.yaml. The
	// command that writes the stage plan again leaves these out, because as
	// flags they would override later edits to that file.
	FromSettings []Option `json:"from_settings,omitempty"`
}

// HasBackendFlags reports whether a backend argument came from a flag. The environment and the workspace then do not
// tell which state a run has.
func (r Run) HasBackendFlags() bool {
	return slices.ContainsFunc(r.BackendConfig, func(in Input) bool { return !in.FromSettings })
}

// SetByFlag records that a flag has replaced the option's value from .tfsplit.yaml.
func (r *Run) SetByFlag(option Option) {
	r.FromSettings = slices.DeleteFunc(r.FromSettings, func(other Option) bool { return other == option })
}

// Option names something that can be set both by a flag and in .tfsplit.yaml.
// Its value is the name of the flag.
type Option string

// The options that Run.FromSettings can hold.
const (
	OptionWorkspace   Option = "workspace"
	OptionScope       Option = "scope"
	OptionTerraform   Option = "terraform"
	OptionParallelism Option = "parallelism"
	OptionLockTimeout Option = "lock-timeout"
	OptionWaitTimeout Option = "wait-timeout"
	OptionImage       Option = "image"
	OptionInclude     Option = "include"
	OptionExtends     Option = "extends"
)

// Input is one variable or backend argument. It has either a File or a Name.
type Input struct {
	// File is relative to Run.Dir, unless the user gave an absolute path.
	File string `json:"file,omitempty"`
	Name string `json:"name,omitempty"`
	// Value is the value of a backend argument from .tfsplit.yaml, which is
	// committed already. A value from a flag may be a secret, and is never kept.
	Value string `json:"value,omitempty"`
	// FromSettings is set if the input came from .tfsplit.yaml and not from a flag.
	FromSettings bool `json:"from_settings,omitempty"`
	// Expression is set if Terraform parses the value as HCL, as it does for a
	// variable whose type is not string, number or bool.
	Expression bool `json:"expression,omitempty"`
}

// NeedsValue reports whether the stage plan leaves the input's value out, so
// that whoever runs the stages must give it again.
func (in Input) NeedsValue() bool { return in.File == "" && !in.FromSettings }

// Pipeline holds the choices for a generated GitLab pipeline.
type Pipeline struct {
	// AutoApprove leaves the manual gates out.
	AutoApprove bool      `json:"auto_approve,omitempty"`
	Image       string    `json:"image,omitempty"`
	Include     []Include `json:"include,omitempty"`
	// Extends names the hidden jobs that every job extends.
	Extends []string `json:"extends,omitempty"`
	// After names the environments whose jobs must succeed before those of this one start.
	After []string `json:"after,omitempty"`
	// AllowLocalState is set if the user has overridden the check CheckLocalState.
	AllowLocalState bool `json:"allow_local_state,omitempty"`
}

// Include is an entry of GitLab's include keyword. One of Local, Project (with
// File and Ref), Remote, Template and Component is set.
type Include struct {
	Local     string `json:"local,omitempty"`
	Project   string `json:"project,omitempty"`
	File      string `json:"file,omitempty"`
	Ref       string `json:"ref,omitempty"`
	Remote    string `json:"remote,omitempty"`
	Template  string `json:"template,omitempty"`
	Component string `json:"component,omitempty"`
}
