package cloud

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// DisabledAPIs enables a cloud API, as google_project_service does, before the data sources that call it.
type DisabledAPIs struct{}

// Name implements model.Rule.
func (DisabledAPIs) Name() string { return "disabled-apis" }

// Check implements model.Rule.
func (DisabledAPIs) Check(m *model.Model) []model.Finding {
	enablers := lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
		return instance.Action() == splitter.Create &&
			providers.ForResource(instance.Address.Resource).ServiceArgument != ""
	})
	if len(enablers) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, lookup := range m.Lookups() {
		needsAPI := m.Provider(lookup.Node.Provider).Type.NeedsAPI
		if lookup.FoundNothing || needsAPI == nil {
			continue
		}

		project := providers.Identity{Within: identityOf(lookup.Instance).Within}
		needed := lists.Filter(enablers, func(enabler *eval.Instance) bool {
			service := model.ArgumentText(enabler, providers.ForResource(enabler.Address.Resource).ServiceArgument)
			return needsAPI(lookup.Address.Resource.Type, service) && !project.Excludes(identityOf(enabler))
		})

		findings = append(findings, m.ReadBarriers(lookup.Instance, model.Barrier{
			Suppliers: model.Suppliers{Instances: needed, Evidence: splitter.Known},
			Cause:     "calls an API that is not enabled yet",
		})...)
	}
	return findings
}
