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

// A provider whose configuration is unknown connects to a default address. The
// copy uses none that is forecast to be so, but the forecast may be wrong about
// just what was hidden. So such a provider also waits for a gate: a resource
// whose count fails unless all that the provider reads is known.

// gated returns the references of a provider that the first plan does not vouch for.
func (p *Plan) gated(provider *config.Node) (references []*hclsyntax.ScopeTraversalExpr) {
	unsure := len(p.Forecast.Provider(provider).Doubts) > 0
	each(valueSyntax(provider), func(e *hclsyntax.ScopeTraversalExpr) {
		if slices.ContainsFunc(provider.Module.References(e), func(n *config.Node) bool {
			isGiven := n.Kind == config.Variable && n.Argument == nil
			return !isGiven && (unsure || p.doubtful[n] || !p.Forecast.Planned(n))
		}) {
			references = append(references, e)
		}
	})
	return references
}

// cannotBeGated reports whether a provider is sure to be unknown in the copy, or reads what no count may read.
func (p *Plan) cannotBeGated(provider *config.Node) bool {
	found := slices.ContainsFunc(fileReads(provider), func(call *hclsyntax.FunctionCallExpr) bool { return p.unknown[call] })
	var upstream []*config.Node
	for _, reference := range p.gated(provider) {
		named, _ := provider.Module.Lookup(reference.Traversal)
		found, upstream = found || named != nil && p.isOpaque(named), append(upstream, provider.Module.References(reference)...)
	}
	config.Upstream(upstream, func(n *config.Node) bool {
		found = found || n.Resource.Mode == addrs.Ephemeral || n.Kind == config.Variable && n.Flag("ephemeral")
		return n.Kind != config.Resource
	})
	return found
}

func (w *rewriter) gate(provider *config.Node) {
	name := fmt.Sprint("tfsplit_gate_", provider.ID)
	var values []string
	for _, reference := range w.gated(provider) {
		values = append(values, fmt.Sprintf("try(%s, null)", hclwrite.TokensForTraversal(reference.Traversal).Bytes()))
		w.wrap(reference.Range(), "([", fmt.Sprintf(", %s.%s][0])", helperType, name))
	}
	if slices.Sort(values); len(values) > 0 {
		// The count is 0 or unknown. The engine sees through a plainer way to say so, such as a product with 0.
		w.add(provider.Module, `resource %q %q { count = length(regexall("^$", jsonencode([%s]))) }`, helperType, name, strings.Join(values, ", "))
	}
}
