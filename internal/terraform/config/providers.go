package config

// This file finds the provider configuration that a resource uses.

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
)

// providerName is the name by which one module refers to a provider
// configuration, such as aws.west.
type providerName struct {
	local string
	alias string
}

func parseProviderName(text string) providerName {
	local, alias, _ := strings.Cut(text, ".")

	return providerName{local: local, alias: alias}
}

func (p providerName) String() string {
	if p.alias == "" {
		return p.local
	}

	return p.local + "." + p.alias
}

// ProviderKey selects one instance of a provider that uses OpenTofu's for_each.
type ProviderKey struct {
	Expr hclsyntax.Expression

	// In is where the key is written: in the resource, or in the call of a
	// module that contains the resource.
	In *Node
}

// providerKeyInExpr returns the key of NAME.ALIAS[KEY], or nil if there is none.
func providerKeyInExpr(expr hclsyntax.Expression, in *Node) *ProviderKey {
	switch expr := expr.(type) {
	case *hclsyntax.IndexExpr:
		return &ProviderKey{Expr: expr.Key, In: in}

	case *hclsyntax.ScopeTraversalExpr:
		// HCL makes a literal key a part of the traversal.
		if index, ok := expr.Traversal[len(expr.Traversal)-1].(hcl.TraverseIndex); ok {
			key := &hclsyntax.LiteralValueExpr{Val: index.Key, SrcRange: index.SrcRange}
			return &ProviderKey{Expr: key, In: in}
		}
	}

	return nil
}

// IsConfigured reports whether a provider has a block that sets anything.
func (n *Node) IsConfigured() bool {
	for _, name := range NamesInBody(n.Body) {
		if name != "alias" && name != "version" {
			return true
		}
	}

	return false
}

// Provider returns the provider configuration that a state names, or nil if the
// configuration no longer has it.
func (c *Config) Provider(modulePath addrs.Module, providerType, alias string) *Node {
	module := c.modulesByPath[modulePath]
	if module == nil {
		return nil
	}

	name := providerName{local: module.localNameOf(providerType), alias: alias}
	owner, name, _ := module.traceProvider(name, nil)

	return owner.providers[name]
}

// resolveProvider returns the provider configuration of a resource or action,
// and the key of its instance if it has one.
func (n *Node) resolveProvider() (*Node, *ProviderKey) {
	name := providerName{local: n.Resource.ImpliedProvider()}

	expr := n.Attribute("provider")
	if expr != nil {
		name = parseProviderName(dottedName(expr))
	}

	owner, name, key := n.Module.traceProvider(name, providerKeyInExpr(expr, n))
	if provider := owner.providers[name]; provider != nil {
		return provider, key
	}

	// Terraform gives the root module an empty configuration where it has no block.
	implied := &Node{
		Kind:         Provider,
		Module:       owner,
		Declaration:  &Declaration{Name: name.String(), Body: &hclsyntax.Body{}},
		ProviderType: owner.providerTypeOf(name.local),
	}
	owner.providers[name] = implied

	return implied, nil
}

// traceProvider follows a provider's name up through the module calls. It
// returns the module that owns the configuration, the name that the
// configuration has there, and the innermost instance key that was given. Only
// the root module can own a configuration for which it has no block.
func (m *Module) traceProvider(name providerName, key *ProviderKey) (*Module, providerName, *ProviderKey) {
	own := m.providers[name]
	if m.Parent == nil || (own != nil && own.IsConfigured()) {
		return m, name, key
	}

	// The call may pass a configuration in, with providers = { INNER = OUTER }.
	for inner, outer := range objectItems(m.Call.Attribute("providers")) {
		if parseProviderName(inner) != name {
			continue
		}

		if key == nil {
			key = providerKeyInExpr(outer, m.Call)
		}

		return m.Parent.traceProvider(parseProviderName(dottedName(outer)), key)
	}

	// An empty block with an alias that the call does not fill is a configuration of its own.
	if own != nil && name.alias != "" {
		return m, name, key
	}

	// Otherwise the configuration is inherited, under the parent's name for that type.
	name.local = m.Parent.localNameOf(m.providerTypeOf(name.local))

	return m.Parent.traceProvider(name, key)
}

// providerTypeOf returns the type of the provider that has a local name in the module.
func (m *Module) providerTypeOf(localName string) string {
	if providerType, declared := m.source.providerTypes[localName]; declared {
		return providerType
	}

	return localName
}

// localNameOf returns the module's name for a type of provider. Of several
// names it prefers the type itself, and then the first in alphabetical order.
func (m *Module) localNameOf(providerType string) string {
	var names []string
	for localName, declaredType := range m.source.providerTypes {
		if declaredType == providerType {
			names = append(names, localName)
		}
	}

	if len(names) == 0 || slices.Contains(names, providerType) {
		return providerType
	}

	return slices.Min(names)
}
