package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// MissingNamespaces creates a namespace before the objects in it. A custom resource without a schema cannot even be
// planned until then, because the provider dry-runs it. Other resources need a barrier only if nothing orders them
// after the namespace.
type MissingNamespaces struct{}

// Name implements model.Rule.
func (MissingNamespaces) Name() string { return "missing-namespaces" }

// Check implements model.Rule.
func (MissingNamespaces) Check(m *model.Model) []model.Finding {
	index := indexNamespaces(m)
	var findings []model.Finding

	hasFailed := map[*model.ClusterResource]bool{}
	for _, failure := range m.ClusterErrors(planjson.MissingNamespace) {
		hasFailed[failure.Resource] = true
		findings = append(findings, explainMissingNamespace(m, index, failure)...)
	}

	for _, resource := range m.ClusterResources() {
		// An upgrade may put objects in a new namespace, but any other update stays where it is.
		createsObjects := resource.Installs() && (model.IsNew(resource.Instance) || resource.IsRelease())
		if createsObjects && !hasFailed[resource] && !resource.Type.WaitsByItself {
			findings = append(findings, predictMissingNamespaces(m, index, resource)...)
		}
	}
	return findings
}

func dryRunBarrier(resource *model.ClusterResource, suppliers model.Suppliers) model.Barrier {
	return model.Barrier{
		Consumer:  resource.Consumer(),
		Suppliers: suppliers,
		Kind:      splitter.BarrierNamespace,
		Cause:     "gets a dry run during the plan, in a namespace that does not exist yet",
		Awaits:    splitter.Awaited{Namespace: true},
	}
}

func explainMissingNamespace(m *model.Model, index *namespaceIndex, failure model.ClusterError) []model.Finding {
	resource := failure.Resource
	name := failure.Class.Namespace

	suppliers := knownNamespaceSuppliers(m, index, resource, name)
	if suppliers.IsEmpty() {
		suppliers = unreadableSuppliers(m, resource, func(*eval.Instance) bool { return false })
	}

	if suppliers.IsEmpty() {
		if m.Forecast().IsSecret(name) {
			name = "NAME"
		}
		return []model.Finding{model.Diagnosis{
			Errors: []*model.PlanError{failure.PlanError},
			Cause:  fmt.Sprintf("No pending change creates the namespace of %s.", resource.Address),
			Remedy: "Check the namespace's name. " + supply{namespaces: []string{name}}.remedy(),
		}}
	}

	barrier := dryRunBarrier(resource, suppliers)
	barrier.Explains = []*model.PlanError{failure.PlanError}

	// The name is a value, and a stage plan holds no values.
	need := supply{namespaces: []string{"NAME"}}
	return append(warnOfGuess(resource, suppliers, "the namespace of "+resource.Address.String(), need), barrier)
}

func predictMissingNamespaces(m *model.Model, index *namespaceIndex, resource *model.ClusterResource) []model.Finding {
	findings := awaitNamespaceName(m, resource)
	findings = append(findings, awaitNamespace(m, resource, unnamedNamespaceSuppliers(m, index, resource))...)

	// A release that has nothing to wait for need not have its chart rendered.
	hasAnySupplier := len(index.creators) > 0 || len(index.creatingReleases) > 0 || len(m.Hints().Supplies) > 0 ||
		len(m.Releases()) > 1
	if resource.IsRelease() && !hasAnySupplier {
		return findings
	}

	for _, name := range neededNamespaces(m, resource) {
		findings = append(findings, awaitNamespace(m, resource, pendingNamespaceSuppliers(m, index, resource, name))...)
	}
	return findings
}

// predictDryRun returns the barrier for a resource whose plan needs its namespace, or may. Otherwise the barrier has
// no suppliers.
//
// Nearly every CRD has a schema. If the CRD cannot be read, the barrier is therefore a guess, which is kept only if
// it costs no stage.
func predictDryRun(m *model.Model, resource *model.ClusterResource, suppliers model.Suppliers) model.Barrier {
	if !isUnacceptedCustomResource(resource) {
		return model.Barrier{}
	}

	barrier := dryRunBarrier(resource, suppliers)
	switch schemaOf(m, resource) {
	case schemaAbsent:
		return barrier
	case schemaPresent:
		return model.Barrier{}
	}

	if comesWithCluster(m, resource, kindOf(resource.Desired.Objects[0])) {
		return model.Barrier{}
	}
	barrier.Suppliers.Evidence = splitter.Guessed
	barrier.Cause = "may need its namespace during the plan: its CRD could not be read, and may have no schema"
	return barrier
}

func awaitNamespace(m *model.Model, resource *model.ClusterResource, suppliers model.Suppliers) []model.Finding {
	if suppliers.IsEmpty() {
		return nil
	}

	duringPlan := predictDryRun(m, resource, suppliers)
	if !duringPlan.Suppliers.IsEmpty() && duringPlan.Suppliers.Evidence != splitter.Guessed {
		return []model.Finding{duringPlan}
	}

	// This barrier covers the plan too, so a guess is needed only for the suppliers that it leaves out.
	duringApply := model.Barrier{
		Consumer:  resource.Consumer(),
		Suppliers: unordered(m, resource, suppliers),
		Kind:      splitter.BarrierOrder,
		Cause:     "needs its namespace during apply, but does not depend on it",
		Awaits:    splitter.Awaited{Namespace: true},
	}
	duringPlan.Suppliers = duringPlan.Suppliers.Without(func(supplier *eval.Instance) bool {
		return slices.Contains(duringApply.Suppliers.Instances, supplier)
	})
	return []model.Finding{duringPlan, duringApply}
}

// awaitNamespaceName delays a dry run in a namespace whose name is not known yet. The provider would send the
// request without a namespace, and fail with a message that does not say why.
func awaitNamespaceName(m *model.Model, resource *model.ClusterResource) []model.Finding {
	if !isUnacceptedCustomResource(resource) || resource.Desired.Objects[0].Namespace != "" {
		return nil
	}
	sources := resource.PathSources(resource.Type.ManifestArgument, "metadata", "namespace")
	if !model.KnownAfterApply(sources) {
		return nil
	}
	suppliers := model.Proven(sources.Instances()...)

	planErrors := m.ErrorsOf(resource.Consumer(), planjson.Unrecognized)
	if len(planErrors) == 0 || schemaOf(m, resource) == schemaPresent {
		return []model.Finding{predictDryRun(m, resource, suppliers)}
	}

	barrier := dryRunBarrier(resource, suppliers)
	barrier.Explains = planErrors
	return []model.Finding{barrier}
}

// neededNamespaces returns the namespaces that must exist before a resource is applied.
func neededNamespaces(m *model.Model, resource *model.ClusterResource) []string {
	release := resource.Desired.Release
	if release == nil {
		return namespacesUsedBy(resource.Desired)
	}

	objects := m.AppliedObjects(resource)
	created := namespacesAmong(objects)
	if release.CreateNamespace {
		created = append(created, release.Namespace)
	}

	used := namespacesUsedBy(model.Content{Objects: objects, Release: release})
	return lists.Filter(used, func(name string) bool { return !slices.Contains(created, name) })
}

// pendingNamespaceSuppliers is for a namespace that is not known to be missing, so it trusts the state and the hints.
func pendingNamespaceSuppliers(
	m *model.Model, index *namespaceIndex, consumer *model.ClusterResource, name string,
) model.Suppliers {
	exists := mayShareCluster(m, consumer, index.existsFor[name]) ||
		slices.Contains(m.Hints().Installed.Namespaces, name)
	if !exists {
		return knownNamespaceSuppliers(m, index, consumer, name)
	}

	// A namespace that exists is absent for a while only if it is replaced.
	replaced := lists.Filter(index.creators[name], (*model.ClusterResource).Exists)
	return anyOneOf(m, replaced, consumer)
}

// knownNamespaceSuppliers finds what creates a namespace: what a hint names, a resource that is the namespace, or a
// release that creates it, in that order.
func knownNamespaceSuppliers(
	m *model.Model, index *namespaceIndex, consumer *model.ClusterResource, name string,
) model.Suppliers {
	declaresIt := func(entry settings.Supply) bool { return slices.Contains(entry.Namespaces, name) }
	rendersIt := func(release *model.ClusterResource) bool {
		return release != consumer && release.Installs() &&
			slices.Contains(namespacesAmong(m.AppliedObjects(release)), name)
	}

	return model.FirstFound(
		func() model.Suppliers { return declaredSuppliers(m, consumer, declaresIt) },
		func() model.Suppliers { return anyOneOf(m, index.creators[name], consumer) },
		func() model.Suppliers {
			releases := slices.Concat(lists.Filter(m.Releases(), rendersIt), index.creatingReleases[name])
			return anyOneOf(m, releases, consumer)
		},
	)
}

// unnamedNamespaceSuppliers matches a resource with a new namespace when neither knows the name yet. They match if
// their unknown values have a common source.
func unnamedNamespaceSuppliers(m *model.Model, index *namespaceIndex, consumer *model.ClusterResource) model.Suppliers {
	if len(index.unnamedCreators) == 0 || knowsNamespace(consumer) {
		return model.Suppliers{}
	}

	consumerOrigins := consumer.ArgumentSources(consumer.Type.ReadAttributes...).Origins
	isShared := func(origin eval.Origin) bool { return slices.Contains(consumerOrigins, origin) }

	var suppliers []*eval.Instance
	for _, creator := range index.unnamedCreators {
		origins := creator.ArgumentSources(creator.Type.ReadAttributes...).Origins
		if slices.ContainsFunc(origins, isShared) && canSupply(m, creator.Instance, consumer) {
			suppliers = append(suppliers, creator.Instance)
		}
	}
	return model.Inferred(suppliers...)
}

// knowsNamespace reports whether a resource has a known namespace, or needs none.
func knowsNamespace(resource *model.ClusterResource) bool {
	if resource.IsRelease() {
		return resource.Desired.Release.Namespace != ""
	}

	return slices.ContainsFunc(resource.Desired.Objects, func(object kubernetes.Object) bool {
		return object.Namespace != "" || kubernetes.IsClusterWide(object.GroupKind)
	})
}
