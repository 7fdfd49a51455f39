package eval

import (
	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
)

// Wait is something that the engine must know to plan a node, and that is not known.
type Wait struct {
	// Argument is "count", "for_each", "enabled", "import" or "provider".
	Argument string
	At       hcl.Range
	Sources
	// Whole is what all of the argument is unknown from, where less than all must be known.
	Whole func() Sources
	// Secret is set when the argument is sensitive or ephemeral. The engine refuses that in every stage.
	Secret bool
}

// wholeWait is for values that must be known in all their parts. Terraform, unlike OpenTofu, lets them be secret.
func (f *Forecast) wholeWait(argument string, at hcl.Range, values []*value) Wait {
	from := deepOf(values...)
	return Wait{Argument: argument, At: at, Sources: f.answer(from), Whole: from.sources, Secret: f.config.Tofu && ownMarks(values...) != 0}
}

// Waits returns what keeps a block, action or module call from being planned, over all
// instances of its module. A Wait that does not defer is no obstacle to the engine.
func (f *Forecast) Waits(node *config.Node) []Wait {
	if f.Planned(node) {
		return nil
	}
	var waits []Wait
	if argument, expr := node.Repetition(); expr != nil {
		var from *trail
		var given []*value
		wait := Wait{Argument: argument, At: expr.Range(), Whole: func() Sources { return deepOf(given...).sources() }}
		for _, s := range f.scopesOf(node.Module) {
			e := s.expand(node)
			from, given, wait.Secret = from.and(e.from), append(given, e.given), wait.Secret || e.secret
		}
		wait.Sources = f.answer(from)
		waits = append(waits, wait)
	}
	if node.Kind == config.Resource {
		waits = append(waits, f.importWaits(node)...)
		waits = append(waits, f.providerKeyWaits(node)...)
	}
	return waits
}
