package analysis

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// invocation adds to the user's flags what the configuration says of running a stage.
func (a *Analysis) invocation() splitter.Run {
	run := a.request.invocation()
	run.Backend, run.EngineVersion = a.config.Backend, a.source.run().Version
	for name, variable := range a.config.Root.Variables {
		if variable.Flag("ephemeral") {
			run.Ephemeral = append(run.Ephemeral, name)
		}
	}
	slices.Sort(run.Ephemeral)
	for i, in := range run.Variables {
		if variable := a.config.Root.Variables[in.Name]; variable != nil && variable.Attribute("type") != nil {
			run.Variables[i].Expression = !slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(variable.Attribute("type")))
		}
	}
	run.StaleTokens = slices.ContainsFunc(a.config.Nodes, takesTokenFromData)
	return run
}

var credentialName = regexp.MustCompile(`token|password|secret|access_key|credentials`)

// takesTokenFromData reports whether a provider has a credential from a data
// source. A saved plan holds what that read, and such credentials expire.
func takesTokenFromData(node *config.Node) bool {
	if node.Kind != config.Provider {
		return false
	}
	var credentials []hclsyntax.Expression
	_ = hclsyntax.VisitAll(node.Body, func(syntax hclsyntax.Node) hcl.Diagnostics {
		switch s := syntax.(type) {
		case *hclsyntax.Attribute:
			// A whole group of settings, such as helm's kubernetes, may come from one local.
			_, spelt := s.Expr.(*hclsyntax.ObjectConsExpr)
			if credentialName.MatchString(s.Name) || s.Name == providers.Of(node.ProviderType).ClusterSettings && !spelt {
				credentials = append(credentials, s.Expr)
			}
		case *hclsyntax.ObjectConsExpr:
			for _, item := range s.Items {
				if credentialName.MatchString(config.KeyName(item.KeyExpr)) {
					credentials = append(credentials, item.ValueExpr)
				}
			}
		}
		return nil
	})
	found := false
	config.Upstream(node.Module.References(credentials...), func(n *config.Node) bool {
		found = found || n.Kind == config.Resource && n.Resource.Mode == addrs.Data
		return n.Kind != config.Resource && n.Kind != config.Call
	})
	return found
}
