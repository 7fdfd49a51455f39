package model

import (
	"fmt"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Rule finds changes that must be in different stages, or in the same one. It sees the model, and nothing of what
// other rules have found.
type Rule interface {
	// Name identifies the rule in the log, such as "missing-crds".
	Name() string
	// Check returns the findings, in an order that is the same on every run.
	Check(m *Model) []Finding
}

// Finding is one result of a rule. It is a value, not a pointer, of one of these types:
//
//   - [Barrier], [Tie] and [Inheritance] decide the stages.
//   - [Move] and [Output] describe what a targeted plan must take care of.
//   - [Diagnosis] and [TransientErrors] deal with errors of the plan that no barrier explains.
//   - [Warning], [OpenQuestion] and [Gap] go into the review.
type Finding interface {
	isFinding()
}

// Barrier says that some suppliers must be applied in an earlier stage than the first that plans a consumer.
// A barrier without suppliers is ignored, and explains no errors.
type Barrier struct {
	Consumer Consumer
	// Suppliers also says how confident the rule is that they are the right ones.
	Suppliers Suppliers
	// Kind is one of splitter.BarrierCRD, BarrierSchema, BarrierNamespace, BarrierProvider, BarrierUnknown,
	// BarrierRead, BarrierOrder and BarrierHandover.
	Kind splitter.BarrierKind
	// Cause completes a sentence that starts with the consumer, such as "has a count that is not known yet".
	Cause string
	// At is the argument that needs the suppliers. If it is empty, the review shows the consumer's block.
	At splitter.Location

	// Explains lists the errors of the plan that go away once the suppliers are applied. An error that no finding
	// explains stops the run.
	Explains []*PlanError
	// Observed marks a barrier that the plan revealed without an error, such as by a warning. A barrier that
	// explains an error is always observed.
	Observed bool

	// Priority decides what happens when the barrier competes with other findings.
	Priority Priority
	// OnlyIfEarly limits a Preferred barrier to the case that another barrier moves one of these instances into an
	// early stage.
	OnlyIfEarly []*eval.Instance

	// Awaits names a kind or a namespace that may appear some time after the suppliers are applied.
	Awaits splitter.Awaited
	// NeedsFile is set if the consumer reads a local file that the suppliers write.
	NeedsFile bool
	// NeedsValue is set if the consumer needs only the suppliers' new objects, and need not wait for the delete
	// that ends a replacement under create_before_destroy.
	NeedsValue bool
}

// Priority says how a finding competes with the findings of other rules.
type Priority uint8

const (
	// Required always applies. If required barriers form a cycle, the run is refused.
	Required Priority = iota
	// Preferred is for a barrier that is not worth a refusal. A supplier that would close a cycle is left out.
	// A preferred barrier explains no errors.
	Preferred
	// Fallback applies only if one of the errors that it explains has no other explanation and no diagnosis.
	// Use it for a general inference that a more specific rule may know better.
	Fallback
)

// Consumer is what a barrier delays: one instance, or all of a block, provider, module call or named value.
type Consumer struct {
	// Node is nil for an orphan.
	Node *config.Node
	// Instance is nil if the consumer is all of Node.
	Instance *eval.Instance
}

// InstanceConsumer returns the consumer for one instance.
func InstanceConsumer(instance *eval.Instance) Consumer {
	return Consumer{Node: instance.Node, Instance: instance}
}

// NodeConsumer returns the consumer for all of a node.
func NodeConsumer(node *config.Node) Consumer { return Consumer{Node: node} }

// String returns the consumer's address.
func (c Consumer) String() string {
	if c.Instance != nil {
		return c.Instance.Address.String()
	}
	return c.Node.String()
}

// Tie says that a stage that applies any of Sources must apply all of Dependents too.
type Tie struct {
	// Kind is the reason that the review gives, such as splitter.TieDelete. See splitter.Tie for the kinds that
	// ask for less.
	Kind       splitter.AdditionKind
	Sources    []*eval.Instance
	Dependents []*eval.Instance
	// Block, if set, is targeted in place of Dependents when there are none.
	Block *config.Node
}

// Inheritance says that some replacements inherit create_before_destroy from their dependents. It becomes a tie to
// one of those dependents. Which one depends on the barriers of all rules.
type Inheritance struct {
	// Replaced holds instances of one block.
	Replaced []*eval.Instance
	// From lists the dependents that set create_before_destroy. Any one of them is enough.
	From []*config.Node
	// DeletedBetween lists the deletes that depend on Replaced, and that one of From depends on.
	DeletedBetween []*eval.Instance
}

// Move says that the state holds an instance under another address, although the plan does not show it.
type Move struct {
	From addrs.Instance
	To   addrs.Instance
}

// Output describes a root output that can make a targeted plan or apply fail.
type Output struct {
	Node *config.Node
	// Indexes is set if the value picks instances by key or position, and so fails on a partly applied block.
	Indexes bool
	// Checks lists what must be in every plan that evaluates the output.
	Checks []*config.Node
	// Calls lists the module calls with unknown keys that the output reads.
	Calls []*config.Node
}

// Diagnosis tells the user why no barrier fixes some errors of the plan. It is shown below each of them.
type Diagnosis struct {
	// Errors may be empty in a final diagnosis, for an error that the plan did not get as far as.
	Errors []*PlanError
	// At, if set, is shown before the cause.
	At splitter.Location
	// Clues are paragraphs shown before the cause, such as a chart that installs a kind of almost the same name.
	Clues []string
	// Cause says what is wrong, and Remedy what to do about it. Both are full sentences.
	Cause  string
	Remedy string
	// IsFinal is set if it is certain that no stages can help. Otherwise tfsplit also suggests a hint.
	IsFinal bool
}

// TransientErrors says that some errors of the plan go away in a later stage, although no single barrier explains them.
type TransientErrors struct {
	Errors []*PlanError
	// Priority is Required or Fallback.
	Priority Priority
}

// Warning is something that a reviewer should know. It does not change the stages.
type Warning struct {
	// Kind is splitter.WarnHarm, WarnGuess, WarnUnsure or WarnInput.
	Kind splitter.WarningKind
	At   splitter.Location
	// Cause says what was noticed, and Remedy, if set, what to do about it. Both are full sentences.
	Cause  string
	Remedy string
	// Hint is text to paste into .tfsplit.yaml.
	Hint string
	// LikelyToFail, if set, is a node whose plan will fail for this cause. The safety check "unconfirmed" then
	// refuses the stages before it.
	LikelyToFail *config.Node
}

// OpenQuestion becomes the warning "Could not tell QUESTION: WHY." Those with the same reason share one.
type OpenQuestion struct {
	// Question is a phrase such as "the count of aws_subnet.private".
	Question string
	Reason   eval.Doubt
}

// Gap is something that tfsplit could not see, and that may hide a barrier.
type Gap struct {
	// Kind is splitter.GapModule, GapVariable, GapProvider, GapChart or GapExpression.
	Kind splitter.GapKind
	At   splitter.Location
	// Cause says what is missing, and Remedy, if set, how to supply it. Both are full sentences.
	Cause  string
	Remedy string
}

// UnsetVariableGap returns the gap for a variable that has no value, and that may decide whether there is a barrier.
func UnsetVariableGap(variable *config.Node) Gap {
	return Gap{
		Kind:   splitter.GapVariable,
		At:     Location(variable.Range),
		Cause:  variable.String() + " has no value, and the stages depend on it.",
		Remedy: "Give it with --var or --var-file.",
	}
}

// SwapRemedy is the remedy for replacements that each create the object that another deletes, as when the list behind
// a count is reordered.
func SwapRemedy(commands project.Commands) string {
	return fmt.Sprintf("Restore the old order, or use for_each and a moved block for each instance. "+
		`To keep the new order, delete them first with "%s -target=ADDRESS", `+
		"which also deletes all that depends on them.", commands.WithVariables("destroy"))
}

func (Barrier) isFinding()         {}
func (Tie) isFinding()             {}
func (Inheritance) isFinding()     {}
func (Move) isFinding()            {}
func (Output) isFinding()          {}
func (Diagnosis) isFinding()       {}
func (TransientErrors) isFinding() {}
func (Warning) isFinding()         {}
func (OpenQuestion) isFinding()    {}
func (Gap) isFinding()             {}
