package cloud

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// DefaultTags makes a provider's default tags known before it plans any resource. The plan leaves unknown tags out,
// and the apply then fails because its result differs from the plan.
type DefaultTags struct{}

// Name implements model.Rule.
func (DefaultTags) Name() string { return "default-tags" }

// Check implements model.Rule.
func (DefaultTags) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, provider := range m.Nodes(config.Provider) {
		sources := m.Forecast().SettingSources(provider, m.Provider(provider).Type.PlannedSettings)
		if !model.KnownAfterApply(sources) {
			continue
		}

		for _, user := range m.UsersOf(provider) {
			if !user.IsManaged() || !slices.ContainsFunc(m.InstancesOf(user), (*eval.Instance).IsConfigured) {
				continue
			}

			findings = append(findings, model.Barrier{
				Consumer:  model.NodeConsumer(user),
				Suppliers: model.Proven(sources.Instances()...),
				Kind:      splitter.BarrierUnknown,
				Cause:     "takes default tags that are not known yet",
				Priority:  model.Preferred,
			})
		}
	}
	return findings
}
