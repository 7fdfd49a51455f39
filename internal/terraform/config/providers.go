package config

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
)

// providerName is a provider configuration as one module calls it.
type providerName struct {
	local, alias string
}

// ProviderKey picks one instance of a provider that has OpenTofu's for_each.
type ProviderKey struct {
	Expr hclsyntax.Expression
	// In is where it is written: the resource, or the call of a module around it.
	In *Node
}

// keyIn returns the key of NAME.ALIAS[KEY], or nil if there is none.
func keyIn(expr hclsyntax.Expression, in *Node) *ProviderKey {
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return &ProviderKey{e.Key, in}
	case *hclsyntax.ScopeTraversalExpr:
		if index, ok := e.Traversal[len(e.Traversal)-1].(hcl.TraverseIndex); ok {
			return &ProviderKey{&hclsyntax.LiteralValueExpr{Val: index.Key, SrcRange: index.SrcRange}, in}
		}
	}
	return nil
}

func parseProviderName(text string) providerName {
	local, alias, _ := strings.Cut(text, ".")
	return providerName{local, alias}
}

func (m *Module) providerType(local string) string {
	return cmp.Or(m.source.providerTypes[local], local)
}

// localName returns what the module calls a provider type.
func (m *Module) localName(providerType string) string {
	best := ""
	for local, declared := range m.source.providerTypes {
		if declared == providerType && (best == "" || local == providerType || best != providerType && local < best) {
			best = local
		}
	}
	return cmp.Or(best, providerType)
}

// IsConfigured reports whether a provider has a block that sets anything.
func (n *Node) IsConfigured() bool {
	for _, name := range Names(n.Body) {
		if name != "alias" && name != "version" {
			return true
		}
	}
	return false
}

// Provider returns the configuration that a state names, or nil if it is gone.
func (c *Config) Provider(module addrs.Module, providerType, alias string) *Node {
	m := c.modules[module]
	if m == nil {
		return nil
	}
	node, _ := m.findProvider(providerName{m.localName(providerType), alias}, nil, false)
	return node
}

// findProvider follows a name to the module's own block, to what its caller
// passes, or to the caller's default. With imply set, the root module gets an
// empty configuration where it has none. It also returns the key that was
// given on the way.
func (m *Module) findProvider(name providerName, key *ProviderKey, imply bool) (*Node, *ProviderKey) {
	own := m.providers[name]
	if own != nil && (m.Parent == nil || own.IsConfigured()) {
		return own, key
	}
	if m.Parent == nil {
		if !imply {
			return nil, nil
		}
		declaration := &Declaration{Name: strings.TrimSuffix(name.local+"."+name.alias, "."), Body: &hclsyntax.Body{}}
		m.providers[name] = &Node{Kind: Provider, Module: m, Declaration: declaration, ProviderType: m.providerType(name.local)}
		return m.providers[name], nil
	}
	for inner, outer := range pairs(m.Call.Attribute("providers")) {
		if parseProviderName(inner) == name {
			return m.Parent.findProvider(parseProviderName(dotted(outer)), cmp.Or(key, keyIn(outer, m.Call)), imply)
		}
	}
	if own != nil && name.alias != "" {
		return own, key
	}
	return m.Parent.findProvider(providerName{m.Parent.localName(m.providerType(name.local)), name.alias}, key, imply)
}

func (n *Node) providerName() providerName {
	if expr := n.Attribute("provider"); expr != nil {
		return parseProviderName(dotted(expr))
	}
	return providerName{local: providers.Implied(n.Resource.Type)}
}
