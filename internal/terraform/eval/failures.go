package eval

import "tfsplit/internal/terraform/config"

// Failure is an expression that fails on known values. The engine would most
// likely report an error there, but only a plan can tell.
type Failure struct {
	Node *config.Node
	Doubt
}

// Failures evaluates the arguments of every instance that was not planned, and returns what fails.
func (f *Forecast) Failures() []Failure {
	for _, node := range f.config.Nodes {
		if node.Kind == config.Resource && !f.Planned(node) {
			for _, instance := range f.Instances(node) {
				for _, name := range instance.argumentNames() {
					instance.argument(name)
				}
			}
		}
	}
	return f.failures
}
