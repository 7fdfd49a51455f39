package eval

import (
	"slices"

	"tfsplit/internal/terraform/config"
)

// SettingSources returns what some settings of a provider are unknown from, those that Provider leaves out included.
func (f *Forecast) SettingSources(node *config.Node, names []string) Sources {
	var from *trail
	for _, name := range names {
		for _, s := range f.scopesOf(node.Module) {
			if slices.Contains(node.Arguments(), name) {
				from = from.and(s.settle(node, nil, func() *value { return frame{scope: s}.argument(node.Body, name) }).deep())
			}
		}
	}
	return f.answer(from)
}
