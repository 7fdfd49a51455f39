package splitter

import "fmt"

// FormatVersion is the version of the stage plan that this package writes.
const FormatVersion = 3

// Plan is the stage plan: what people review, and all that a generated file is
// rendered from. It holds no attribute or variable values.
type Plan struct {
	FormatVersion int `json:"format_version"`
	// Basis says what the stages were worked out from.
	Basis Basis `json:"basis"`
	// Destroy is set when the stages take the environment down.
	Destroy bool `json:"destroy"`
	// Complete is false when a stage is Incomplete.
	Complete bool    `json:"complete"`
	Scope    Scope   `json:"scope"`
	Run      Run     `json:"run"`
	Stages   []Stage `json:"stages"`
	// Steps are in the order of .tfsplit.yaml. A destroy has none.
	Steps []UserStep `json:"steps,omitempty"`
	// Causes are the first causes of the stages' reasons, each once.
	Causes []Cause `json:"causes,omitempty"`
	// Gaps are what could not be seen. With any, more stages may be needed than these.
	Gaps     []Gap     `json:"gaps,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Basis says what a stage plan was worked out from.
type Basis string

const (
	// FromPlan is one real plan, live or saved, and the configuration.
	FromPlan Basis = "plan"
	// FromConfiguration is the configuration alone, for an empty environment.
	FromConfiguration Basis = "configuration"
)

// Stage is one plan and apply.
type Stage struct {
	// Targets are the arguments of -target. The last stage has none.
	Targets []string `json:"targets"`
	// Incomplete is set when a target lies in module instances whose keys are
	// not known yet. Such a key is written [*], and the stage cannot be run.
	Incomplete bool `json:"incomplete,omitempty"`
	// Changes are what the stage is expected to do. What every plan changes is in each stage that reaches it.
	Changes []Change `json:"changes"`
	// Reasons are the barriers whose supplier this stage applies.
	Reasons []Reason `json:"reasons"`
	// Additions are what comes along although no barrier asks for it.
	Additions []Addition `json:"additions,omitempty"`
}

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
	// Observed is set when the plan failed on this barrier. Else it is forecast.
	Observed bool `json:"observed"`
	// Detail completes a sentence that starts with the consumer, such as
	// "has a for_each that is not known yet".
	Detail string `json:"detail"`
	// Awaits is what a later plan may have to wait for once the supplier is applied.
	Awaits Awaited `json:"awaits,omitzero"`
	// NeedsFile is set when the consumer reads a local file that the supplier writes.
	NeedsFile bool `json:"needs_file,omitempty"`
	// Cause is the place of the first cause in Plan.Causes, counted from 1, or 0 for none.
	Cause int `json:"cause,omitempty"`
}

// Awaited is something that can appear on a cluster some time after its
// supplier has been applied: a kind, or else a namespace.
type Awaited struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind,omitempty"`
	// Namespace is set for a namespace. Its name is a value, and is left out.
	Namespace bool `json:"namespace,omitempty"`
}

// BarrierKind says why a consumer cannot share its supplier's stage.
type BarrierKind string

// The kinds of barrier.
const (
	BarrierCRD       BarrierKind = "crd"
	BarrierSchema    BarrierKind = "schema"
	BarrierNamespace BarrierKind = "namespace"
	BarrierProvider  BarrierKind = "provider"
	BarrierUnknown   BarrierKind = "unknown"
	BarrierRead      BarrierKind = "read"
	BarrierOrder     BarrierKind = "order"
	BarrierHandover  BarrierKind = "handover"
)

// Evidence says how a barrier's supplier was found.
type Evidence string

// The tiers of evidence, best first.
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
	// With is what takes it along. It is empty for a move and for --scope eager.
	With string `json:"with,omitempty"`
}

// AdditionKind names the tie or the rule of the scope behind an Addition.
type AdditionKind string

const (
	// TieDelete holds a changing dependent to a delete or replacement.
	TieDelete AdditionKind = "delete"
	// TieUpdate holds a delete and an update together, where the one instance used the other.
	TieUpdate AdditionKind = "update"
	// TieTogether holds what a together hint lists to one stage.
	TieTogether AdditionKind = "together"
	// TieTrigger holds a follower to the source of its replace_triggered_by.
	TieTrigger AdditionKind = "trigger"
	// TieCreatesFirst holds a dependent to the replacement that inherits its create_before_destroy.
	TieCreatesFirst AdditionKind = "creates_first"
	// TieMove holds a pending move to the first stage.
	TieMove AdditionKind = "move"
	// TieOutput holds what a root output reads to a stage that evaluates it.
	TieOutput AdditionKind = "output"
	// ScopeIsland is what is connected to a new cluster or server.
	ScopeIsland AdditionKind = "island"
	// ScopeModule is the rest of a module that an early resource depends on.
	ScopeModule AdditionKind = "module"
	// ScopeReadiness is what an early release waits for.
	ScopeReadiness AdditionKind = "readiness"
)

// Scope says how much an early stage takes beyond what barriers and ties ask for.
type Scope string

// The scopes.
const (
	Minimal Scope = "minimal"
	Safe    Scope = "safe"
	Eager   Scope = "eager"
)

// Gap is something that could not be seen, and that may hide a barrier.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Message says what is missing, and how to supply it.
	Message string   `json:"message"`
	At      Location `json:"at,omitzero"`
}

// GapKind says what could not be seen.
type GapKind string

const (
	// GapModule is a module that is not installed.
	GapModule GapKind = "module"
	// GapVariable is a variable with no value, on which a barrier hangs.
	GapVariable GapKind = "variable"
	// GapProvider is a provider with no block, beside a cluster that is made here.
	GapProvider GapKind = "provider"
	// GapChart is a chart that was needed, and could not be read.
	GapChart GapKind = "chart"
	// GapExpression is an expression that could not be evaluated, or only past a limit.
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

// WarningKind sorts warnings by what they ask of the reviewer.
type WarningKind string

const (
	// WarnHarm says that a stage may do harm. A review shows these first of all.
	WarnHarm WarningKind = "harm"
	// WarnIncomplete says that a stage cannot be named yet.
	WarnIncomplete WarningKind = "incomplete"
	// WarnGuess says that a supplier was guessed, or not found.
	WarnGuess WarningKind = "guess"
	// WarnUnsure says where the forecast could not tell.
	WarnUnsure WarningKind = "unsure"
	// WarnInput says what the input lacked.
	WarnInput WarningKind = "input"
)

// Location is a line in a file, whose path is relative to the root module.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (l Location) String() string {
	if l.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}
