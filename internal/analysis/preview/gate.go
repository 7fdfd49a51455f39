package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// gateProvider keeps a provider from being configured unless all that it reads is known.
//
// A provider whose configuration is unknown connects to a default address. The copy uses no provider
// that is forecast to be unknown, but the forecast may be wrong about exactly what was hidden. So the
// provider is made to depend on a gate: a resource whose count is unknown, and so fails, if any of
// those values is.
func (w *rewriter) gateProvider(provider *config.Node) {
	references := w.referencesToGate(provider)
	if len(references) == 0 {
		return
	}

	name := gateName(provider)
	var values []string
	for _, reference := range references {
		values = append(values, fmt.Sprintf("try(%s, null)", hclwrite.TokensForTraversal(reference.Traversal).Bytes()))

		// x becomes ([x, gate][0]), which has the same value and depends on the gate.
		w.edits.wrap(reference.Range(), "([", fmt.Sprintf(", %s.%s][0])", helperType, name))
	}
	slices.Sort(values)

	// The count is 0 or unknown. Terraform sees through plainer ways to say so, such as a product with 0.
	count := fmt.Sprintf(`length(regexall("^$", jsonencode([%s])))`, strings.Join(values, ", "))
	w.addBlock(provider.Module, fmt.Sprintf("resource %q %q { count = %s }", helperType, name, count))
}

func gateName(provider *config.Node) string {
	return fmt.Sprint("tfsplit_gate_", provider.ID)
}

// referencesToGate returns the references in a provider block that the first plan has not shown to be
// known.
func (p *preview) referencesToGate(provider *config.Node) []*hclsyntax.ScopeTraversalExpr {
	isForecastUnsure := len(p.Forecast.Provider(provider).Doubts) > 0
	needsGate := func(node *config.Node) bool {
		// A variable that no module call sets has a default, or a value from the user.
		if node.Kind == config.Variable && node.Argument == nil {
			return false
		}

		return isForecastUnsure || p.maybeUnknown[node] || !p.Forecast.Planned(node)
	}

	var references []*hclsyntax.ScopeTraversalExpr
	for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](valueSyntax(provider)...) {
		if slices.ContainsFunc(provider.Module.References(reference), needsGate) {
			references = append(references, reference)
		}
	}

	return references
}

// cannotBeGated reports whether a provider is sure to be unknown in the copy, or reads an ephemeral
// value, which no count may read.
func (p *preview) cannotBeGated(provider *config.Node) bool {
	if p.hasUnknownFileRead(provider) {
		return true
	}

	var dependencies []*config.Node
	for _, reference := range p.referencesToGate(provider) {
		named, _ := provider.Module.Lookup(reference.Traversal)
		if named != nil && p.isIncomplete(named) {
			return true
		}

		dependencies = append(dependencies, provider.Module.References(reference)...)
	}

	readsEphemeral := false
	config.WalkDependencies(dependencies, func(node *config.Node) bool {
		if node.Resource.Mode == addrs.Ephemeral || (node.Kind == config.Variable && node.IsTrue("ephemeral")) {
			readsEphemeral = true
		}

		return node.Kind != config.Resource
	})

	return readsEphemeral
}
