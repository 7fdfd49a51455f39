package kubernetes

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// neededKind is a kind, in one version, that a resource needs its cluster to serve.
type neededKind struct {
	kubernetes.GroupKind
	// version is "" if it is not known.
	version string
}

func kindOf(object kubernetes.Object) neededKind {
	return neededKind{GroupKind: object.GroupKind, version: object.Version}
}

func (kind neededKind) matches(pattern settings.KindPattern) bool {
	return pattern.Matches(kind.Group, kind.Kind)
}

func (kind neededKind) isDeclaredBy(entry settings.Supply) bool {
	return slices.ContainsFunc(entry.Kinds, kind.matches)
}

func (kind neededKind) isDeclaredInstalled(m *model.Model) bool {
	return slices.ContainsFunc(m.Hints().Installed.Kinds, kind.matches)
}

// isDefinedBy reports whether an object is the CRD of this kind, in any version.
func (kind neededKind) isDefinedBy(object kubernetes.Object) bool {
	return object.Defines != nil && object.Defines.GroupKind == kind.GroupKind
}

// isWithheldBy reports whether a chart has the CRD of this kind among its files, but does not install it.
func (kind neededKind) isWithheldBy(chart helm.Contents) bool {
	return slices.ContainsFunc(chart.DisabledCRDs, func(crd kubernetes.Definition) bool {
		return crd.GroupKind == kind.GroupKind
	})
}

func (kind neededKind) asSupply() supply { return supply{kinds: []string{kind.String()}} }

func isCRD(object kubernetes.Object) bool { return object.Defines != nil }

// neededKinds returns the custom kinds that a resource uses, and does not define itself.
func neededKinds(m *model.Model, resource *model.ClusterResource) []neededKind {
	if !resource.IsConfigured() {
		return nil
	}

	wasRead := m.Forecast().Planned(resource.Node) && len(resource.Provider.WaitsOn) == 0 &&
		resource.Action() != splitter.Read
	awaitsPlan := !wasRead && resource.NeedsKindAtPlan()
	if !resource.Installs() && !awaitsPlan {
		return nil
	}

	objects := m.AppliedObjects(resource)
	defined := map[kubernetes.GroupKind]bool{}
	for _, crd := range lists.Filter(objects, isCRD) {
		defined[crd.Defines.GroupKind] = true
	}

	var kinds []neededKind
	for _, object := range objects {
		if object.Kind != "" && !kubernetes.IsBuiltIn(object.GroupKind) && !defined[object.GroupKind] {
			kinds = append(kinds, kindOf(object))
		}
	}
	return lists.Distinct(kinds)
}

// knownKindSuppliers finds what installs a kind according to a hint, a readable CRD, or the table of well-known
// charts, in that order.
func knownKindSuppliers(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	return model.FirstFound(
		func() model.Suppliers { return declaredSuppliers(m, consumer, kind.isDeclaredBy) },
		func() model.Suppliers { return crdInstallers(m, consumer, kind) },
		func() model.Suppliers { return wellKnownInstallers(m, consumer, kind) },
	)
}

// likelyKindSuppliers is knownKindSuppliers, but falls back to the changes that cannot be read.
func likelyKindSuppliers(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	return model.FirstFound(
		func() model.Suppliers { return knownKindSuppliers(m, consumer, kind) },
		func() model.Suppliers { return unreadableSuppliers(m, consumer, cannotInstall(m, consumer, kind)) },
	)
}

func crdInstallers(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	var installers []*model.ClusterResource
	for _, crd := range m.PendingCRDs(kind.GroupKind) {
		if model.IncludesVersion(crd.Definition.Versions, kind.version) {
			installers = append(installers, crd.Installer)
		}
	}
	return anyOneOf(m, installers, consumer)
}

// wellKnownInstallers finds well-known charts and add-ons whose CRDs cannot be read, and charts that have the CRD
// behind a value that is not known yet.
func wellKnownInstallers(m *model.Model, consumer *model.ClusterResource, kind neededKind) model.Suppliers {
	var installers []*eval.Instance
	for _, release := range m.Releases() {
		if !release.Installs() {
			continue
		}

		chart := m.Chart(release)
		mayRenderCRD := chart.MayInstallMore && kind.isWithheldBy(chart)
		mayHideCRD := !chart.Readable || chart.RunsCode
		isWellKnown := mayHideCRD && kubernetes.KnownToSupply(release.Desired.Release.Chart, kind.GroupKind)

		if mayRenderCRD || isWellKnown && nearMiss(m, release, kind) == "" {
			installers = append(installers, release.Instance)
		}
	}

	for _, block := range m.Config().Nodes {
		nameArgument := providers.ForResource(block.Resource).AddOnName
		if nameArgument == "" {
			continue
		}

		for _, addOn := range m.InstancesOf(block) {
			if addOn.IsPending() && kubernetes.KnownToSupply(model.ArgumentText(addOn, nameArgument), kind.GroupKind) {
				installers = append(installers, addOn)
			}
		}
	}

	suppliers := model.Suppliers{Instances: installers, Evidence: splitter.Known}
	return suppliers.Without(func(installer *eval.Instance) bool { return !canSupply(m, installer, consumer) })
}

// cannotInstall returns a test that rules out these suppliers of a kind:
//
//   - a release that is a near miss;
//   - an object of the same API group, whose own kind is installed together with this one;
//   - an object of a well-known kind that installs nothing, such as a ClusterIssuer;
//   - anything that depends on a new object of this kind.
func cannotInstall(m *model.Model, consumer *model.ClusterResource, kind neededKind) func(*eval.Instance) bool {
	users := sync.OnceValue(func() []*config.Node { return blocksCreating(m, consumer, kind) })

	return func(instance *eval.Instance) bool {
		resource := m.ClusterResource(instance)
		if resource != nil {
			// A provisioner may install anything.
			hasProvisioner := instance.Node.HasCreateProvisioner()
			if resource.IsRelease() && !hasProvisioner && nearMiss(m, resource, kind) != "" {
				return true
			}

			for _, needed := range neededKinds(m, resource) {
				if needed.GroupKind == kind.GroupKind || needed.Group == kind.Group && !hasProvisioner {
					return true
				}
				if !resource.IsRelease() && !hasProvisioner && kubernetes.KnownToInstallNoKinds(needed.GroupKind) {
					return true
				}
			}
		}

		return slices.ContainsFunc(users(), func(user *config.Node) bool { return m.DependsOn(instance.Node, user) })
	}
}

// blocksCreating returns the blocks that create an object of a kind on a consumer's cluster.
func blocksCreating(m *model.Model, consumer *model.ClusterResource, kind neededKind) []*config.Node {
	hasKind := func(object kubernetes.Object) bool { return object.GroupKind == kind.GroupKind }

	var blocks []*config.Node
	for _, resource := range m.ClusterResources() {
		if resource.Address.Resource.Mode != addrs.Managed || resource.Exists() {
			continue
		}
		if slices.ContainsFunc(resource.Desired.Objects, hasKind) && !m.OnOtherCluster(resource.Instance, consumer) {
			blocks = append(blocks, resource.Node)
		}
	}
	return lists.Distinct(blocks)
}

const withholdsCRD = "has a chart that holds the CRD, but does not render it with these values"

// nearMiss says how a pending resource comes close to installing a kind and yet does not, which rules it out as a
// supplier. The result completes a sentence that starts with the resource. It is "" if the resource is not close.
func nearMiss(m *model.Model, resource *model.ClusterResource, kind neededKind) string {
	for _, object := range m.AppliedObjects(resource) {
		crd := object.Defines
		switch {
		case crd == nil:
			continue
		case crd.GroupKind == kind.GroupKind && !model.IncludesVersion(crd.Versions, kind.version):
			return fmt.Sprintf("installs %s in %s, not in %s", crd, strings.Join(crd.Versions, " and "), kind.version)
		case isMisspelling(crd.GroupKind, kind.GroupKind):
			return fmt.Sprintf("installs %s, which has almost the same name", crd)
		}
	}
	if !resource.IsRelease() {
		return ""
	}

	chart := m.Chart(resource)
	switch {
	case kind.isWithheldBy(chart) && !chart.MayInstallMore:
		return withholdsCRD
	case skipsCRDUpgrade(m, resource, kind):
		return "has the CRD in its chart's crds directory, which Helm does not apply in an upgrade"
	default:
		return ""
	}
}

// skipsCRDUpgrade reports whether a resource is an upgrade of a chart that has the CRD of a kind in its crds
// directory, which Helm applies only when it first installs the release.
func skipsCRDUpgrade(m *model.Model, resource *model.ClusterResource, kind neededKind) bool {
	isUpgrade := resource.IsRelease() && resource.Installs() && !isInstalledFromScratch(resource)
	return isUpgrade && slices.ContainsFunc(m.Chart(resource).CRDs, kind.isDefinedBy)
}

// hasSkippedCRDUpgrade reports whether skipsCRDUpgrade holds for any release on a resource's cluster.
func hasSkippedCRDUpgrade(m *model.Model, consumer *model.ClusterResource, kind neededKind) bool {
	return slices.ContainsFunc(m.Releases(), func(release *model.ClusterResource) bool {
		return skipsCRDUpgrade(m, release, kind) && !m.OnOtherCluster(release.Instance, consumer)
	})
}

// applyCRDsRemedy is the way past a CRD that an upgrade skips. The chart's name is a value, so it is not shown.
const applyCRDsRemedy = "Apply the chart's CRDs yourself, and run tfsplit again:\n\n" +
	"  kubectl apply --server-side --force-conflicts -f CHART/crds\n\n" +
	"If a resource in this configuration applies them, name it under supplies in " + settings.FileName + "."

// nearMissClues returns a sentence for each resource that the user may have expected to install a kind.
func nearMissClues(m *model.Model, consumer *model.ClusterResource, kind neededKind) []string {
	var clues []string
	for _, resource := range m.ClusterResources() {
		miss := ""
		switch {
		case resource == consumer:
			continue
		case resource.Installs():
			miss = nearMiss(m, resource, kind)
		case resource.IsRelease() && kind.isWithheldBy(m.RenderChart(*resource.Desired.Release)):
			miss = withholdsCRD
		}

		if miss != "" {
			clues = append(clues, model.Describe(resource.Instance)+" "+miss+".")
		}
	}

	for _, crd := range m.PendingCRDs(kind.GroupKind) {
		if m.OnOtherCluster(crd.Installer.Instance, consumer) {
			clues = append(clues, model.Describe(crd.Installer.Instance)+" installs it, but on another cluster.")
		}
	}
	return clues
}

// comesWithCluster reports whether a kind is built into the managed cluster that a resource is on.
func comesWithCluster(m *model.Model, resource *model.ClusterResource, kind neededKind) bool {
	if providers.IsVendorGroup(kind.Group) {
		return true
	}

	return slices.ContainsFunc(m.ClustersOf(resource.Provider), func(cluster *eval.Instance) bool {
		facts := providers.ForResource(cluster.Address.Resource).Cluster
		return cluster.IsConfigured() && facts.Serves(kind.Group, enabledArguments(cluster))
	})
}

// enabledArguments returns the names of the arguments that are not null, false or an empty list.
func enabledArguments(instance *eval.Instance) []string {
	return lists.Filter(instance.Node.Arguments(), func(name string) bool {
		value := instance.After([]string{name})[name]
		items, isList := value.([]any)
		if isList {
			return len(items) > 0
		}
		return value != nil && value != false
	})
}

// isUnacceptedCustomResource reports whether a resource is a manifest of a custom kind that the plan has not accepted
// yet. If its CRD has no schema, the provider plans it by a dry run on the cluster.
func isUnacceptedCustomResource(resource *model.ClusterResource) bool {
	if resource.Type.ManifestArgument == "" || resource.WasAccepted() || len(resource.Desired.Objects) != 1 {
		return false
	}

	object := resource.Desired.Objects[0]
	return object.Kind != "" && !kubernetes.IsBuiltIn(object.GroupKind)
}

// schemaStatus says whether the CRD of a custom resource has a schema.
type schemaStatus uint8

const (
	// schemaUnknown means that the CRD cannot be read.
	schemaUnknown schemaStatus = iota
	schemaPresent
	schemaAbsent
)

// schemaOf looks at the CRD that is to be installed for a custom resource, or else at the one in the state.
func schemaOf(m *model.Model, resource *model.ClusterResource) schemaStatus {
	object := resource.Desired.Objects[0]
	statusIn := func(crd *kubernetes.Definition) schemaStatus {
		if slices.Contains(crd.Schemaless, object.Version) {
			return schemaAbsent
		}
		return schemaPresent
	}

	for _, crd := range m.PendingCRDs(object.GroupKind) {
		if !m.OnOtherCluster(crd.Installer.Instance, resource) {
			return statusIn(crd.Definition)
		}
	}
	for _, served := range m.ServedKinds(resource.Provider, object.GroupKind, object.Version) {
		if served.Definition != nil {
			return statusIn(served.Definition)
		}
	}
	return schemaUnknown
}
