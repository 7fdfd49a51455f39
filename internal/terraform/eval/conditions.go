package eval

import (
	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
)

// FailingConditions returns the preconditions that are known to be false, of an instance that was not planned.
func (i *Instance) FailingConditions() []hcl.Range {
	if i.Change != nil || !i.IsConfigured() || i.forecast.Planned(i.Node) {
		return nil
	}
	return i.frame().failing(i.Node, i)
}

// FailingChecks returns the preconditions of outputs, and the validations of
// variables, that the engine did not get through and that are known to be false.
func (f *Forecast) FailingChecks() []Failure {
	var failures []Failure
	for _, node := range f.config.Nodes {
		if node.Kind != config.Output && node.Kind != config.Variable || f.Planned(node) {
			continue
		}
		for _, s := range f.scopesOf(node.Module) {
			if failing := (frame{scope: s}).failing(node, nil); len(failing) > 0 {
				failures = append(failures, Failure{node, Doubt{Why: "its condition is false", At: failing[0]}})
				break
			}
		}
	}
	return failures
}

func (fr frame) failing(node *config.Node, instance *Instance) []hcl.Range {
	var failing []hcl.Range
	for _, condition := range node.Preconditions() {
		if holds, ok := fr.settle(node, instance, func() *value { return fr.eval(condition) }).truth(); ok && !holds {
			failing = append(failing, condition.Range())
		}
	}
	return failing
}
