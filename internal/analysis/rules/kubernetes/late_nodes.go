package kubernetes

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// LateNodes delays an early release until a stage after its cluster's nodes, if those cannot be created together with
// the cluster because their keys are not known yet. Nodes take longer to start than a release waits.
type LateNodes struct{}

// Name implements model.Rule.
func (LateNodes) Name() string { return "late-nodes" }

// Check implements model.Rule.
func (LateNodes) Check(m *model.Model) []model.Finding {
	releases := waitingReleases(m)
	if m.Scope() == splitter.Minimal || len(releases) == 0 {
		return nil
	}

	isDelayed := behindUnknownKeys(m)
	if len(isDelayed) == 0 {
		return nil
	}

	late := lists.Filter(newInfrastructure(m), func(instance *eval.Instance) bool {
		return isDelayed[instance.Node] && !providers.ForResource(instance.Address.Resource).IsAddOn
	})

	var findings []model.Finding
	for _, release := range releases {
		nodes := lists.Filter(late, func(instance *eval.Instance) bool {
			return runsPodsOf(m, instance, release) && !m.DependsOn(release.Node, instance.Node)
		})

		findings = append(findings, model.Barrier{
			Consumer:    release.Consumer(),
			Suppliers:   model.Inferred(nodes...),
			Kind:        splitter.BarrierOrder,
			Cause:       "waits for its pods, which need the cluster's nodes",
			Priority:    model.Preferred,
			OnlyIfEarly: []*eval.Instance{release.Instance},
		})
	}
	return findings
}
