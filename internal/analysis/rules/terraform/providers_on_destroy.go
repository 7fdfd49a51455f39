package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// ProvidersOnDestroy keeps a cluster or server until a stage after the one that deletes its contents, because the
// provider that deletes them is configured from it.
type ProvidersOnDestroy struct{}

// Name implements model.Rule.
func (ProvidersOnDestroy) Name() string { return "providers-on-destroy" }

// Check implements model.Rule.
func (ProvidersOnDestroy) Check(m *model.Model) []model.Finding {
	servers := map[*config.Node]model.Suppliers{}
	for _, provider := range m.Nodes(config.Provider) {
		sources := m.Forecast().NearestPending(provider.Dependencies)
		if len(sources) > 0 {
			servers[provider] = model.Proven(sources...)
		}
	}
	if len(servers) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, instance := range m.Instances() {
		if !instance.IsPending() {
			continue
		}
		provider := m.ProviderBlockOf(instance)
		if provider == nil {
			continue
		}

		findings = append(findings, m.DestroyBarriers(instance, servers[provider], model.Barrier{
			Kind:  splitter.BarrierProvider,
			Cause: "must exist until the resources of " + provider.String() + " are deleted",
		})...)
	}
	return findings
}
