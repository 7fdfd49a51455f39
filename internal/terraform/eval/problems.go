package eval

// This file reports what a later plan is likely to reject, and where the forecast
// itself is incomplete.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
)

// Failure is an expression that fails although its inputs are known. Terraform will
// most likely report an error there, but only a plan can tell for certain.
type Failure struct {
	Node *config.Node
	Doubt
}

// Failures evaluates the arguments of every instance that Terraform did not plan. It
// returns all failures that the forecast has come across, in this call or before.
func (f *Forecast) Failures() []Failure {
	for _, node := range f.config.Nodes {
		if node.Kind != config.Resource || f.Planned(node) {
			continue
		}

		for _, instance := range f.Instances(node) {
			for _, name := range instance.argumentNames() {
				instance.argument(name)
			}
		}
	}

	return f.failures
}

// RevealingOutputs returns the root outputs that Terraform did not plan, and that may
// hold a sensitive value without being marked as sensitive. Terraform rejects such an
// output, but only once it knows enough of the value to see that.
func (f *Forecast) RevealingOutputs() []*config.Node {
	var outputs []*config.Node

	for _, node := range f.config.Nodes {
		isRootOutput := node.Kind == config.Output && node.Module.Parent == nil
		if !isRootOutput || f.Planned(node) || declaredMarks(node) != 0 {
			continue
		}

		if f.root.valueOf(node).mayBeSensitive(map[*value]bool{}) {
			outputs = append(outputs, node)
		}
	}

	return outputs
}

// FailingConditions returns the positions of the instance's preconditions that are
// known to be false. It returns nil if Terraform planned the instance, because
// Terraform has then checked them itself.
func (i *Instance) FailingConditions() []hcl.Range {
	if i.Change != nil || !i.IsConfigured() || i.forecast.Planned(i.Node) {
		return nil
	}

	return i.evaluator().falseConditions(i.Node, i)
}

// FailingCheck is a precondition of an output, or a validation of a variable, that is known to be false.
type FailingCheck struct {
	Node *config.Node
	At   hcl.Range

	// IsSure is set unless it fails only in a module instance whose key is not known, which may not exist.
	IsSure bool
}

// FailingChecks returns one failing check for each output and variable that has any. It skips those that
// Terraform planned.
func (f *Forecast) FailingChecks() []FailingCheck {
	var failures []FailingCheck

	for _, node := range f.config.Nodes {
		isOutputOrVariable := node.Kind == config.Output || node.Kind == config.Variable
		if !isOutputOrVariable || f.Planned(node) {
			continue
		}

		var failure FailingCheck
		for _, s := range f.scopesOf(node.Module) {
			if conditions := (evaluator{scope: s}).falseConditions(node, nil); len(conditions) > 0 {
				failure = FailingCheck{Node: node, At: conditions[0], IsSure: s.address.IsKnown()}
			}
			if failure.IsSure {
				break
			}
		}
		if failure.Node != nil {
			failures = append(failures, failure)
		}
	}

	return failures
}

// falseConditions returns the positions of a node's preconditions or validations
// that are known to be false.
func (ev evaluator) falseConditions(node *config.Node, instance *Instance) []hcl.Range {
	var positions []hcl.Range

	for _, condition := range node.Preconditions() {
		result := ev.evalTopLevel(node, instance, func() *value { return ev.eval(condition) })
		if isTrue, ok := result.asBool(); ok && !isTrue {
			positions = append(positions, condition.Range())
		}
	}

	return positions
}

// DoubtsAboutStages returns the doubts that may hide the need for a stage. Those are the
// variables with no value that could decide a barrier, and the first limit that
// affected an answer.
//
// Call it after all other methods, because any of them can reach a limit.
func (f *Forecast) DoubtsAboutStages() []Doubt {
	var gaps []Doubt

	for _, node := range f.config.Nodes {
		if f.Planned(node) {
			continue
		}

		for _, doubt := range f.decisiveDoubts(node) {
			if doubt.Kind == NoValue && !slices.Contains(gaps, doubt) {
				gaps = append(gaps, doubt)
			}
		}
	}

	if f.firstLimit != nil {
		gaps = append(gaps, *f.firstLimit)
	}

	return gaps
}

// decisiveDoubts returns the doubts that leave open whether a node can be planned,
// or which kind of object it creates.
func (f *Forecast) decisiveDoubts(node *config.Node) []Doubt {
	if node.Kind != config.Resource && node.Kind != config.Call {
		return nil
	}

	var doubts []Doubt
	for _, wait := range f.RequiredArguments(node) {
		if wait.IsUnknownInPlan() {
			doubts = append(doubts, wait.Doubts...)
		}
	}

	if node.Kind == config.Call {
		return doubts
	}

	for _, instance := range f.Instances(node) {
		if !instance.isUnidentified() {
			continue
		}

		identity := instance.ArgumentSources(instance.resourceType().IdentityArguments...)
		doubts = append(doubts, identity.Doubts...)
		doubts = append(doubts, instance.addressDoubts()...)
	}

	return doubts
}

// isUnidentified reports whether the instance's arguments do not say yet which kind
// of object, or which chart, it installs.
func (i *Instance) isUnidentified() bool {
	resourceType := i.resourceType()
	if resourceType.IsUnidentified == nil || !i.IsConfigured() {
		return false
	}

	return resourceType.IsUnidentified(i.After(resourceType.IdentityArguments))
}

// addressDoubts returns the doubts about the keys in the instance's address: its own
// key, and those of the modules around it.
func (i *Instance) addressDoubts() []Doubt {
	origins := i.scope().expand(i.Node).origins
	for s := i.scope(); s.parent != nil; s = s.parent {
		origins = origins.union(s.parent.expand(s.module.Call).origins)
	}

	return origins.sources().Doubts
}
