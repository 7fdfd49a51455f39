package kubernetes

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// SchemalessValues delays a custom resource whose CRD has no schema until all of its manifest is known. The provider
// then takes the types from the values, and an unknown value has no type yet.
type SchemalessValues struct{}

// Name implements model.Rule.
func (SchemalessValues) Name() string { return "schemaless-values" }

// Check implements model.Rule.
func (SchemalessValues) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		if !resource.IsConfigured() || !isUnacceptedCustomResource(resource) {
			continue
		}
		sources := resource.ArgumentSources(resource.Type.ManifestArgument)
		if !model.KnownAfterApply(sources) {
			continue
		}

		barrier := model.Barrier{
			Consumer:  resource.Consumer(),
			Suppliers: model.Proven(sources.Instances()...),
			Kind:      splitter.BarrierUnknown,
			Cause:     "has a value that is not known yet, and its CRD has no schema",
			Explains:  m.ErrorsOf(resource.Consumer(), planjson.Unrecognized),
		}

		switch schemaOf(m, resource) {
		case schemaPresent:
			continue
		case schemaUnknown:
			barrier.Suppliers.Evidence = splitter.Inferred
			barrier.Priority = model.Fallback
		}
		findings = append(findings, barrier)
	}
	return findings
}
