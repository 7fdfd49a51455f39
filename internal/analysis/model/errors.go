package model

import (
	"slices"
	"strings"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// PlanError is a reason why the plan did not get through something. Unless a finding explains it, the run stops.
type PlanError struct {
	// Diagnostic has Terraform's words, the Address if the error names an instance, and Class.Cause, such as
	// planjson.MissingKind. The cause of an error that tfsplit does not know is planjson.Unrecognized.
	planjson.Diagnostic
	// Nodes lists what the error may be about. An error that has only a line in a module's source may be about any
	// call of that module.
	Nodes []*config.Node
	// Provider is set if the configuration of that provider may be at fault, and no hint excuses the error.
	Provider *config.Node
	// ProviderUser is what ran into the error. It is set together with Provider.
	ProviderUser Consumer
}

// Location returns the line that the error points at, if any.
func (e *PlanError) Location() splitter.Location {
	return splitter.Location{File: e.Range.File, Line: e.Range.Line}
}

// Errors returns all errors of the plan, sorted by address.
func (m *Model) Errors() []*PlanError { return m.planErrors }

// ErrorsOf returns the errors about a consumer that have one of these causes.
func (m *Model) ErrorsOf(consumer Consumer, causes ...planjson.Cause) []*PlanError {
	var matches []*PlanError
	for _, planError := range m.errorsByNode[consumer.Node] {
		if slices.Contains(causes, planError.Class.Cause) && m.isAbout(planError, consumer) {
			matches = append(matches, planError)
		}
	}
	return matches
}

// isAbout narrows down an error that may be about the consumer's node.
func (m *Model) isAbout(planError *PlanError, consumer Consumer) bool {
	if consumer.Instance != nil && planError.Address != consumer.Instance.Address {
		isAboutWholeBlock := planError.Address.IsZero() && consumer.Node != nil
		if !isAboutWholeBlock {
			return false
		}
	}
	return consumer.Node == nil || len(planError.Nodes) == 1 || m.forecast.Reached(consumer.Node)
}

// Suspects returns the nodes that may have caused an error, in two groups to be tried in order. The first has the
// nodes that Terraform is known to have reached. The second has the others, which may only look skipped: all calls
// of one module share their source lines, so an error in one call makes the others suspects too.
func (m *Model) Suspects(planError *PlanError) [2][]*config.Node {
	var reached, others []*config.Node
	for _, node := range planError.Nodes {
		switch {
		case m.forecast.Planned(node):
			continue
		case m.forecast.Reached(node):
			reached = append(reached, node)
		default:
			others = append(others, node)
		}
	}
	return [2][]*config.Node{reached, others}
}

// FailedInstance returns the instance that an error names, or nil.
func (m *Model) FailedInstance(planError *PlanError) *eval.Instance {
	if len(planError.Nodes) != 1 || planError.Nodes[0].Kind != config.Resource {
		return m.forecast.Instance(planError.Address)
	}

	for _, instance := range m.InstancesOf(planError.Nodes[0]) {
		if instance.Address == planError.Address {
			return instance
		}
	}
	return nil
}

func (m *Model) collectErrors() {
	m.errorsByNode = map[*config.Node][]*PlanError{}
	if m.Plan() == nil {
		return
	}

	// Terraform reports errors in the order in which it meets them, which varies between runs.
	diagnostics := append(m.Plan().Errors(), discardedAsErrors(m.input.Discarded)...)
	slices.SortStableFunc(diagnostics, compareDiagnostics)

	for _, diagnostic := range diagnostics {
		planError := &PlanError{Diagnostic: diagnostic, Nodes: m.forecast.NodesForDiagnostic(diagnostic)}

		excuses := func(order settings.Order) bool { return m.OrderExcuses(order, planError) }
		if !slices.ContainsFunc(m.Hints().Order, excuses) {
			planError.ProviderUser, planError.Provider = m.providerAtFault(planError)
		}

		m.planErrors = append(m.planErrors, planError)
		if len(planError.Nodes) == 0 {
			m.errorsByNode[nil] = append(m.errorsByNode[nil], planError)
		}
		for _, node := range planError.Nodes {
			m.errorsByNode[node] = append(m.errorsByNode[node], planError)
		}
	}
}

func compareDiagnostics(a, b planjson.Diagnostic) int {
	if a.Address != b.Address {
		return a.Address.Compare(b.Address)
	}
	return strings.Compare(a.String(), b.String())
}

// discardedAsErrors presents discarded instances to the rules as errors, because they need a barrier just as failed
// ones do. The plan itself stays as Terraform gave it.
func discardedAsErrors(discarded []Discarded) []planjson.Diagnostic {
	var diagnostics []planjson.Diagnostic
	for _, instance := range discarded {
		diagnostics = append(diagnostics, planjson.Diagnostic{
			Summary: instance.Why,
			Address: instance.Address,
			Class:   planjson.Class{Cause: planjson.ProviderUnconfigured},
		})
	}
	return diagnostics
}

// providerAtFault returns the provider whose configuration may have caused an error, and what ran into it.
// Providers share no error messages, so it goes by where the error is: on a provider, or on what a provider plans.
func (m *Model) providerAtFault(planError *PlanError) (user Consumer, provider *config.Node) {
	cause := planError.Class.Cause
	if cause != planjson.Unrecognized && cause != planjson.ProviderUnconfigured {
		return Consumer{}, nil
	}

	instance := m.FailedInstance(planError)
	if len(planError.Nodes) == 1 {
		node := planError.Nodes[0]
		comesFromProvider := planError.Diagnostic.Provider.Type != "" || cause == planjson.ProviderUnconfigured

		if node.Kind == config.Provider && comesFromProvider {
			return NodeConsumer(node), node
		}
		if node.Kind == config.Resource && !planError.Address.IsZero() {
			return NodeConsumer(node), node.Provider
		}
	}

	if instance == nil {
		return Consumer{}, nil
	}
	return InstanceConsumer(instance), m.ProviderBlockOf(instance)
}
