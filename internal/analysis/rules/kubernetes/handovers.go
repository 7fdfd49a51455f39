package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Handovers deletes an object under its old address before another address creates the same object. In one apply the
// delete could come last, and the state would then hold an object that does not exist.
//
// It recognizes Kubernetes objects, Helm releases and local files. It includes what a release renders, because a
// chart may take over objects that were managed one by one, or give them up.
type Handovers struct{}

// Name implements model.Rule.
func (Handovers) Name() string { return "handovers" }

// Check implements model.Rule.
func (Handovers) Check(m *model.Model) []model.Finding {
	createsOnCluster := slices.ContainsFunc(m.ClusterResources(), func(resource *model.ClusterResource) bool {
		return resource.Action() == splitter.Create
	})

	var findings []model.Finding
	if createsOnCluster {
		findings = warnOfUnidentifiedDeletes(m)
	}

	deletedBy := map[objectID][]*eval.Instance{}
	for _, instance := range m.Instances() {
		for _, id := range deletedObjects(m, instance, createsOnCluster) {
			if id.name != "" {
				deletedBy[id] = append(deletedBy[id], instance)
			}
		}
	}
	if len(deletedBy) == 0 {
		return findings
	}

	for _, creator := range lists.Filter(m.Instances(), model.IsNew) {
		for _, id := range desiredIDs(m, creator) {
			for _, deleter := range deletedBy[id] {
				if !racesDelete(m, creator, deleter) {
					continue
				}

				findings = append(findings, model.Barrier{
					Consumer:  model.InstanceConsumer(creator),
					Suppliers: model.Proven(deleter),
					Kind:      splitter.BarrierHandover,
					Cause:     "creates an object that another resource must delete first",
				})
			}
		}
	}
	return findings
}

func warnOfUnidentifiedDeletes(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		if resource.Action() != splitter.Delete || resource.Before() != nil {
			continue
		}

		findings = append(findings, model.Warning{
			Kind:  splitter.WarnUnsure,
			At:    model.InstanceLocation(resource.Instance),
			Cause: fmt.Sprintf("A log does not say which object the delete of %s removes.", resource.Address),
			Remedy: "If another address creates the same one, the delete must go first: add the plan's JSON with " +
				"--from-plan to find out.",
		})
	}
	return findings
}

// deletedObjects returns what applying an instance deletes. An upgrade deletes what its chart no longer renders.
// Finding that out takes both charts, so the caller says whether it matters.
func deletedObjects(m *model.Model, instance *eval.Instance, includeUpgrades bool) []objectID {
	if model.WillDestroy(instance) {
		return storedIDs(m, instance)
	}

	resource := m.ClusterResource(instance)
	isUpgrade := instance.Action() == splitter.Update && resource != nil && resource.IsRelease()
	if !includeUpgrades || !isUpgrade || !m.Chart(resource).Readable {
		return nil
	}

	kept := desiredIDs(m, instance)
	return lists.Filter(storedIDs(m, instance), func(id objectID) bool { return !slices.Contains(kept, id) })
}

// racesDelete reports whether a create may come before the delete of an object with the same name on its cluster.
func racesDelete(m *model.Model, creator, deleter *eval.Instance) bool {
	// Terraform orders a replacement or an upgrade before its dependents, but not a plain delete.
	isOrdered := deleter.Action() != splitter.Delete && m.DependsOn(creator.Node, deleter.Node)
	if creator == deleter || isOrdered {
		return false
	}

	resource := m.ClusterResource(creator)
	return resource == nil || !m.OnOtherCluster(deleter, resource)
}

func storedIDs(m *model.Model, instance *eval.Instance) []objectID {
	resource := m.ClusterResource(instance)
	if resource != nil {
		return idsIn(m, resource.Stored)
	}

	path := kubernetes.Text(instance.Before(), providers.ForResource(instance.Address.Resource).FileArgument)
	return []objectID{{name: m.AbsolutePath(path)}}
}

func desiredIDs(m *model.Model, instance *eval.Instance) []objectID {
	resource := m.ClusterResource(instance)
	if resource != nil {
		return idsIn(m, resource.Desired)
	}
	return []objectID{{name: m.FileOf(instance)}}
}

// releaseKind is the kind in the objectID of a release. No Kubernetes kind has a space in its name.
var releaseKind = kubernetes.GroupKind{Kind: "helm release"}

func idsIn(m *model.Model, content model.Content) []objectID {
	var ids []objectID
	for _, object := range content.Objects {
		ids = append(ids, idOf(object, ""))
	}

	release := content.Release
	if release != nil {
		ids = append(ids, objectID{kind: releaseKind, namespace: release.Namespace, name: release.Name})
		for _, object := range m.RenderChart(*release).Objects {
			ids = append(ids, idOf(object, release.Namespace))
		}
	}
	return lists.Distinct(ids)
}
