package cloud

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// NamedParents creates a parent before the new resources that name it in plain text. For example, a Vault secret with
// mount = "apps" has no dependency on the vault_mount at that path, so one apply creates the two concurrently.
type NamedParents struct{}

// Name implements model.Rule.
func (NamedParents) Name() string { return "named-parents" }

// mention is a name in one argument of a resource of one provider.
type mention struct {
	provider, argument, name string
}

// Check implements model.Rule.
func (NamedParents) Check(m *model.Model) []model.Finding {
	parents := newParentsByMention(m)
	if len(parents) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, child := range lists.Filter(m.Instances(), model.IsNew) {
		provider := child.Address.Resource.ImpliedProvider()
		if !providers.ForProvider(provider).HasServer {
			continue
		}

		for _, argument := range child.Node.Arguments() {
			named := parents[mention{provider: provider, argument: argument, name: model.ArgumentText(child, argument)}]
			named = lists.Filter(named, func(parent *eval.Instance) bool {
				return parent.Node != child.Node && m.HaveSameAccount(parent.Node.Provider, child.Node.Provider)
			})

			findings = append(findings, model.Barrier{
				Consumer:  model.InstanceConsumer(child),
				Suppliers: m.Racing(child, model.Suppliers{Instances: named, Evidence: splitter.Known}),
				Kind:      splitter.BarrierOrder,
				Cause:     "sets " + argument + " to something that is not there yet, and does not depend on it",
				At:        model.Location(child.Node.ArgumentRange(argument)),
				Priority:  model.Preferred,
			})
		}
	}
	return findings
}

func newParentsByMention(m *model.Model) map[mention][]*eval.Instance {
	parents := map[mention][]*eval.Instance{}
	for _, instance := range m.Instances() {
		resource := instance.Address.Resource
		parent := providers.ForResource(resource).Parent
		if parent == nil || instance.Action() != splitter.Create || len(instance.Node.Imports) > 0 {
			continue
		}

		name := model.ArgumentText(instance, parent.Argument)
		if name == "" {
			continue
		}

		for _, argument := range parent.NamedIn {
			key := mention{provider: resource.ImpliedProvider(), argument: argument, name: name}
			parents[key] = append(parents[key], instance)
		}
	}
	return parents
}
