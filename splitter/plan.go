package splitter

import (
	"fmt"
)

// FormatVersion is the version of the stage plan that this package writes.
const FormatVersion = 3

// Plan is the stage plan. It is what people review, and all that a generated file is
// rendered from. It holds no attribute or variable values.
//
// Its JSON form is a stored format, which docs/stage-plan.schema.json describes. A new
// field or constant must be added there too, or package render refuses the plan.
type Plan struct {
	FormatVersion int `json:"format_version"`
	// Basis says what the stages were computed from.
	Basis Basis `json:"basis"`
	// Destroy is set when the stages destroy the environment.
	Destroy bool `json:"destroy"`
	// Complete is false if any stage is Incomplete.
	Complete bool    `json:"complete"`
	Scope    Scope   `json:"scope"`
	Run      Run     `json:"run"`
	Stages   []Stage `json:"stages"`
	// SharedValues has a list of instances for each value that differs in every run of Terraform,
	// such as an ephemeral password. A failed apply that has changed only some instances of a
	// list must not be retried, because the others would get another value.
	SharedValues [][]string `json:"shared_values,omitempty"`
	// Steps are in the order of .tfsplit.yaml. A destroy has none.
	Steps []Step `json:"steps,omitempty"`
	// Causes are the root causes of the stages' reasons. Each is listed once.
	Causes []Cause `json:"causes,omitempty"`
	// Gaps are the parts of the configuration that could not be analyzed. If there are
	// any, more stages may be needed than these.
	Gaps     []Gap     `json:"gaps,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Basis says what a stage plan was computed from.
type Basis string

const (
	// FromPlan is one real plan, live or saved, and the configuration.
	FromPlan Basis = "plan"
	// FromConfiguration is the configuration alone, for an empty environment.
	FromConfiguration Basis = "configuration"
)

// Stage is one plan and apply.
type Stage struct {
	Kind StageKind `json:"kind,omitempty"`
	// Targets are the arguments of -target. The last stage has none.
	Targets []string `json:"targets"`
	// Replace are those of Run.Replace that this stage carries out. Each is in one stage only.
	// An ApplyStage passes them as -replace. A DestroyStage deletes them, and passes nothing.
	Replace []string `json:"replace,omitempty"`
	// Precedes are the instances whose delete or replacement a DestroyStage prepares for. The
	// next stage, which is always a targeted ApplyStage, deletes or replaces them.
	//
	// A runner first plans that next stage. If the plan deletes or replaces none of these, the
	// runner skips this stage, so that a second run does not destroy the new dependents. If the
	// list is empty, the stage runs unless it has a Replace that has been carried out already.
	Precedes []string `json:"precedes,omitempty"`
	// Incomplete is set when a target lies in module instances whose keys are
	// not known yet. Such a key is written [*], and the stage cannot be run. Nor can a
	// DestroyStage before it, which has this set too.
	Incomplete bool `json:"incomplete,omitempty"`
	// Changes are what the stage is expected to do. An instance that changes in every
	// plan is listed in each stage that reaches it.
	Changes []Change `json:"changes"`
	// Reasons are the barriers whose supplier this stage applies.
	Reasons []Reason `json:"reasons"`
	// Additions are the instances that the stage applies although no barrier requires them.
	Additions []Addition `json:"additions,omitempty"`
}

// StageKind says how a stage is planned. Every kind of stage then applies its saved plan.
type StageKind string

const (
	// ApplyStage is an ordinary plan with the stage's targets. Where Plan.Destroy is set, it
	// is a destroy plan.
	ApplyStage StageKind = ""
	// DestroyStage is "plan -destroy -refresh=false" with the stage's targets. It deletes
	// dependents that cannot be planned yet, before the next stage replaces what they use.
	DestroyStage StageKind = "destroy"
	// RefreshOnlyStage is "plan -refresh-only" with the stage's targets. It records the pending
	// moves in the state, so that a targeted plan no longer has to include them.
	RefreshOnlyStage StageKind = "refresh_only"
)

// Reason is a barrier: Supplier must be applied in an earlier stage than Consumer.
type Reason struct {
	Kind       BarrierKind `json:"kind"`
	Supplier   string      `json:"supplier"`
	SupplierAt Location    `json:"supplier_at,omitzero"`
	// Consumer is an instance, a block, a module call, a provider, or a named
	// value such as local.zones.
	Consumer   string   `json:"consumer"`
	ConsumerAt Location `json:"consumer_at,omitzero"`
	// ConsumerStage is the stage, counted from 1, that first plans the consumer.
	ConsumerStage int      `json:"consumer_stage"`
	Evidence      Evidence `json:"evidence"`
	// Observed is set if the plan failed on this barrier. Otherwise the barrier is forecast.
	Observed bool `json:"observed"`
	// Detail completes a sentence that starts with the consumer, such as
	// "has a for_each that is not known yet".
	Detail string `json:"detail"`
	// Awaits is what a later plan may have to wait for once the supplier is applied.
	Awaits Awaited `json:"awaits,omitzero"`
	// NeedsFile is set when the consumer reads a local file that the supplier writes.
	NeedsFile bool `json:"needs_file,omitempty"`
	// Cause is the position of the root cause in Plan.Causes, counted from 1, or 0 for none.
	Cause int `json:"cause,omitempty"`
}

// Awaited is a kind or a namespace that may appear on a cluster only some time after
// its supplier has been applied, for example because an operator creates it.
type Awaited struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind,omitempty"`
	// Namespace is set for a namespace. Its name is left out, because a stage plan
	// holds no values.
	Namespace bool `json:"namespace,omitempty"`
}

// BarrierKind says why a consumer cannot share its supplier's stage.
type BarrierKind string

// The kinds of barrier.
const (
	// BarrierCRD delays what needs a kind until its CRD is installed.
	BarrierCRD BarrierKind = "crd"
	// BarrierSchema delays a manifest until the upgrade of its CRD's schema is applied.
	BarrierSchema BarrierKind = "schema"
	// BarrierNamespace delays what cannot be planned until its namespace exists.
	BarrierNamespace BarrierKind = "namespace"
	// BarrierProvider delays what connects during the plan until its provider can do so.
	BarrierProvider BarrierKind = "provider"
	// BarrierUnknown delays what needs a value during the plan, such as a count, until it is known.
	BarrierUnknown BarrierKind = "unknown"
	// BarrierRead delays a data source, an import or a file function until its object exists.
	BarrierRead BarrierKind = "read"
	// BarrierOrder delays what can be planned, but must be applied later, as an order in .tfsplit.yaml asks.
	BarrierOrder BarrierKind = "order"
	// BarrierHandover delays the create of an object until another address has deleted it.
	BarrierHandover BarrierKind = "handover"
)

// Evidence says how a barrier's supplier was found.
type Evidence string

// The kinds of evidence, from the most reliable to the least.
const (
	Declared Evidence = "declared"
	Proven   Evidence = "proven"
	Known    Evidence = "known"
	Inferred Evidence = "inferred"
	Guessed  Evidence = "guessed"
)

// Addition is an instance that is in a stage because of a tie or the scope.
type Addition struct {
	Kind    AdditionKind `json:"kind"`
	Address string       `json:"address"`
	At      Location     `json:"at,omitzero"`
	// With is the address that the instance is applied with. It is empty for a move and
	// for --scope eager.
	With string `json:"with,omitempty"`
}

// AdditionKind names the tie or the rule of the scope behind an Addition.
type AdditionKind string

const (
	// TieDelete keeps a delete or replacement in one stage with its dependents that change.
	TieDelete AdditionKind = "delete"
	// TieUpdate keeps an update in one stage with the deletes of what used it.
	TieUpdate AdditionKind = "update"
	// TieFormerUse keeps a change that drops a dependency in one stage with the delete of
	// that dependency.
	TieFormerUse AdditionKind = "former_use"
	// TieRead keeps the users of a data source in one stage with the deletes that defer its read.
	TieRead AdditionKind = "read"
	// TieShared keeps the users of a value that differs in each run in one stage.
	TieShared AdditionKind = "shared"
	// TieKeepsOld targets a dependent in place of a replacement under create_before_destroy,
	// so that the old object stays until the last stage.
	TieKeepsOld AdditionKind = "keeps_old"
	// TieTogether keeps the instances that a together hint lists in one stage.
	TieTogether AdditionKind = "together"
	// TieTrigger keeps a change in one stage with the instances whose replace_triggered_by
	// it fires. A trigger fires only within one plan.
	TieTrigger AdditionKind = "trigger"
	// TieCreatesFirst keeps a replacement in one stage with a dependent from which it
	// inherits create_before_destroy.
	TieCreatesFirst AdditionKind = "creates_first"
	// TieMove puts a pending move in the first stage.
	TieMove AdditionKind = "move"
	// TieOutput puts the instances that a root output reads in a stage that evaluates it.
	TieOutput AdditionKind = "output"
	// ScopeConnected adds what a new cluster or server needs in order to work.
	ScopeConnected AdditionKind = "island"
	// ScopeModule adds the rest of a module that a resource in the stage depends on.
	ScopeModule AdditionKind = "module"
	// ScopeReadiness adds what a Helm release in the stage needs in order to become ready.
	ScopeReadiness AdditionKind = "readiness"
)

// Scope says how much a targeted stage applies beyond what barriers and ties require.
type Scope string

const (
	// Minimal applies only what is required.
	Minimal Scope = "minimal"
	// Safe also applies what the required resources usually need in order to work. See
	// ScopeConnected, ScopeModule and ScopeReadiness.
	Safe Scope = "safe"
	// Eager applies every change in the earliest stage that can do so without harm.
	Eager Scope = "eager"
)

// Gap is a part of the configuration that could not be analyzed, and that may hide a barrier.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Message says what is missing, and how to supply it.
	Message string   `json:"message"`
	At      Location `json:"at,omitzero"`
}

// GapKind says what could not be analyzed.
type GapKind string

const (
	// GapModule is a module that is not installed.
	GapModule GapKind = "module"
	// GapVariable is a variable with no value, on which a barrier depends.
	GapVariable GapKind = "variable"
	// GapProvider is a provider with no block, in a configuration that creates a cluster.
	GapProvider GapKind = "provider"
	// GapChart is a chart that was needed, and could not be read.
	GapChart GapKind = "chart"
	// GapExpression is an expression that could not be evaluated, or not within a limit.
	GapExpression GapKind = "expression"
)

// Warning is something that a reviewer should know.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
	At      Location    `json:"at,omitzero"`
	// Hint is text to paste into .tfsplit.yaml.
	Hint string `json:"hint,omitempty"`
}

// WarningKind groups warnings by what the reviewer should do about them.
type WarningKind string

const (
	// WarnHarm says that a stage may do harm. A review shows these first of all.
	WarnHarm WarningKind = "harm"
	// WarnIncomplete says that a stage's targets cannot be written yet.
	WarnIncomplete WarningKind = "incomplete"
	// WarnGuess says that a supplier was guessed, or not found.
	WarnGuess WarningKind = "guess"
	// WarnUnsure says that a change could not be forecast.
	WarnUnsure WarningKind = "unsure"
	// WarnInput says what the input lacked.
	WarnInput WarningKind = "input"
)

// Location is a line in a file, whose path is relative to the root module.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns "file:line", or "" for the zero Location.
func (l Location) String() string {
	if l.File == "" {
		return ""
	}

	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// Cause is the root cause of some barriers: the place in the configuration that a
// person can change to remove them. A review shows the reasons that share a cause as one.
type Cause struct {
	Kind CauseKind `json:"kind"`
	// Subject is the block, module call or provider at the location At.
	Subject string   `json:"subject"`
	At      Location `json:"at,omitzero"`
	// Detail is a sentence that names the subject, without its full stop.
	Detail string `json:"detail"`
	// WaitsFor are the modules and resources whose changes must be applied first.
	WaitsFor []string `json:"waits_for"`
	// Remedy says what would remove the stage, if anything would.
	Remedy string `json:"remedy,omitempty"`
}

// CauseKind says what is at the location of a Cause.
type CauseKind string

const (
	// CauseDependsOn is a depends_on, of a data source or a module, that defers a read.
	CauseDependsOn CauseKind = "depends_on"
	// CauseReference is an argument or a condition of a data source that defers its read.
	CauseReference CauseKind = "reference"
	// CauseAttribute is an attribute that is not known until its resource is applied.
	CauseAttribute CauseKind = "attribute"
	// CauseSupplier is a chart or a resource that creates what the consumers need.
	CauseSupplier CauseKind = "supplier"
	// CauseDeclared is an order or a step in .tfsplit.yaml.
	CauseDeclared CauseKind = "declared"
)

// Step is a step of .tfsplit.yaml: something that is done between two stages, and
// not by Terraform, such as pushing an image.
type Step struct {
	Name string   `json:"name"`
	Kind StepKind `json:"kind"`
	// Text is the command, or the message of a pause. It may have several lines.
	Text string   `json:"text"`
	At   Location `json:"at,omitzero"`
	// After and Before are addresses, as they are written in .tfsplit.yaml.
	After  []string `json:"after"`
	Before []string `json:"before"`
	// AfterStage is the stage, counted from 1, that the step follows. It is 0 if the step
	// comes before the first stage.
	AfterStage int `json:"after_stage"`
	// Due is set when the plan shows that the step must run. A run decides that again.
	Due bool `json:"due"`
}

// StepKind says what a Step does with its Text.
type StepKind string

const (
	// StepRun runs a command, which must succeed.
	StepRun StepKind = "run"
	// StepUntil tries a command until it succeeds.
	StepUntil StepKind = "until"
	// StepPause prints a text, and asks whether to continue.
	StepPause StepKind = "pause"
)
