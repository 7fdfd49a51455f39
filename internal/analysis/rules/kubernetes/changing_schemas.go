package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// ChangingSchemas applies an upgrade that changes a CRD's schema before the changes to objects of that kind. The
// provider plans a manifest against the old schema, so a new field fails the plan, and any other change fails the
// apply.
type ChangingSchemas struct{}

// Name implements model.Rule.
func (ChangingSchemas) Name() string { return "changing-schemas" }

// Check implements model.Rule.
func (ChangingSchemas) Check(m *model.Model) []model.Finding {
	mismatches := map[*model.ClusterResource][]*model.PlanError{}
	for _, failure := range m.ClusterErrors(planjson.SchemaMismatch) {
		mismatches[failure.Resource] = append(mismatches[failure.Resource], failure.PlanError)
	}

	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		if !resource.IsConfigured() || resource.IsRelease() || resource.Type.WaitsByItself {
			continue
		}
		if !resource.Installs() && len(mismatches[resource]) == 0 {
			continue
		}

		for _, kind := range neededKinds(m, resource) {
			findings = append(findings, awaitSchema(m, resource, kind, mismatches[resource]))
		}
	}
	return findings
}

func awaitSchema(
	m *model.Model, resource *model.ClusterResource, kind neededKind, mismatches []*model.PlanError,
) model.Finding {
	barrier := model.Barrier{
		Consumer:  resource.Consumer(),
		Suppliers: schemaUpgrades(m, resource, kind),
		Kind:      splitter.BarrierSchema,
		Cause:     "changes too, and needs the new schema of " + kind.String(),
		Explains:  mismatches,
	}

	if len(mismatches) == 0 {
		barrier.Priority = model.Preferred
		if resource.Type.ManifestArgument == "" {
			barrier.Suppliers = m.Racing(resource.Instance, barrier.Suppliers)
		}
		return barrier
	}

	if barrier.Suppliers.IsEmpty() {
		barrier.Suppliers = unreadableSchemaChanges(m, resource, kind)
	}

	isFound := barrier.Suppliers.IsCertain() && !barrier.Suppliers.IsEmpty()
	if !isFound && hasSkippedCRDUpgrade(m, resource, kind) {
		return model.Diagnosis{
			Errors: mismatches,
			Clues:  nearMissClues(m, resource, kind),
			Cause: fmt.Sprintf("If the fields of %s are right for the new chart, they need the new schema of %s.",
				resource.Address, kind),
			Remedy:  applyCRDsRemedy,
			IsFinal: true,
		}
	}

	if barrier.Suppliers.IsEmpty() || barrier.Suppliers.Evidence == splitter.Guessed {
		return model.Diagnosis{
			Errors: mismatches,
			Clues:  nearMissClues(m, resource, kind),
			Cause:  fmt.Sprintf("No pending change is known to change the schema of %s.", kind),
			Remedy: fmt.Sprintf("Check the fields of %s.", resource.Address),
		}
	}
	return barrier
}

// schemaUpgrades finds the changes to existing resources that alter the schema of a kind or, failing that, that may.
func schemaUpgrades(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	var certain, possible []*eval.Instance
	for _, resource := range m.ClusterResources() {
		isUpgrade := resource.Installs() && resource.Exists() && !resource.IsLost()
		if !isUpgrade || !canSupply(m, resource.Instance, consumer) {
			continue
		}

		existing := m.ExistingObjects(resource)
		oldSchema, hadCRD := schemaIn(existing, kind)
		newSchema, hasCRD := schemaIn(m.AppliedObjects(resource), kind)

		switch {
		case hadCRD && hasCRD && oldSchema != newSchema:
			certain = append(certain, resource.Instance)
		case hasCRD && resource.Before() == nil:
			// A log does not say what changes.
			possible = append(possible, resource.Instance)
		case !changesChart(resource):
			continue
		case hasCRD && len(existing) == 0:
			// The old chart cannot be read, as is usual.
			possible = append(possible, resource.Instance)
		case !m.Chart(resource).Readable && kubernetes.KnownToSupply(resource.Desired.Release.Chart, kind.GroupKind):
			possible = append(possible, resource.Instance)
		}
	}

	if len(certain) > 0 {
		return model.Proven(certain...)
	}
	return model.Inferred(possible...)
}

// changesChart reports whether a resource is a release that moves to another chart or version.
func changesChart(resource *model.ClusterResource) bool {
	stored := resource.Stored.Release
	desired := resource.Desired.Release
	if stored == nil || desired == nil {
		return false
	}
	return stored.Chart != desired.Chart || stored.Version != desired.Version
}

// schemaIn returns the schema of a kind, if its CRD is among the objects and serves that version.
func schemaIn(objects []kubernetes.Object, kind neededKind) (schema kubernetes.SchemaDigest, found bool) {
	for _, object := range objects {
		if !kind.isDefinedBy(object) {
			continue
		}

		index := slices.Index(object.Defines.Versions, kind.version)
		if index >= 0 {
			return object.Defines.Schemas[index], true
		}
	}
	return 0, false
}

// unreadableSchemaChanges looks for what may add a field that the cluster does not know. It leaves out the resources
// whose schema can be read both before and after, because schemaUpgrades has found that those stay the same.
func unreadableSchemaChanges(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	return likelyKindSuppliers(m, consumer, kind).Without(func(supplier *eval.Instance) bool {
		resource := m.ClusterResource(supplier)
		if resource == nil || !resource.Exists() {
			return false
		}

		_, hasCRD := schemaIn(m.AppliedObjects(resource), kind)
		return hasCRD && len(m.ExistingObjects(resource)) > 0
	})
}
