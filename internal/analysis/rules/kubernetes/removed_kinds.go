package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/planjson"
)

// RemovedKinds explains a destroy plan that fails because the state holds a manifest whose CRD has been removed from
// the cluster. The provider cannot even read such a manifest from the state, so skipping the refresh does not help.
//
// In an apply a pending change may install the CRD again, so there MissingCRDs decides, and gives the same remedy.
type RemovedKinds struct{}

// Name implements model.Rule.
func (RemovedKinds) Name() string { return "removed-kinds" }

// Check implements model.Rule.
func (RemovedKinds) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, planError := range m.Errors() {
		if planError.Class.Cause != planjson.MissingKind || planError.Class.Kind == "" {
			continue
		}

		kind := kubernetes.GroupKind{Group: planError.Class.Group, Kind: planError.Class.Kind}
		manifests := manifestsInState(m, kind)
		if len(manifests) > 0 {
			findings = append(findings, diagnoseRemovedKind(m, planError, kind, manifests))
		}
	}
	return findings
}

// manifestsInState returns the resources of a kind that are in the state, and that their provider cannot plan
// without that kind. It pulls the state, because a plan leaves out what it could not refresh.
func manifestsInState(m *model.Model, kind kubernetes.GroupKind) []*model.ClusterResource {
	hasKind := func(object kubernetes.Object) bool { return object.GroupKind == kind }

	return lists.Filter(m.ClusterResources(), func(resource *model.ClusterResource) bool {
		if resource.Type.ManifestArgument == "" || resource.Change != nil {
			return false
		}

		// A manifest whose kind was edited is in the state with its old kind.
		objects := resource.Stored.Objects
		if len(objects) == 0 {
			objects = resource.Desired.Objects
		}
		return slices.ContainsFunc(objects, hasKind) && (resource.Exists() || m.StoredState()[resource.Address] != nil)
	})
}

// diagnoseRemovedKind names all manifests of the kind in one command, although Terraform may report only the first.
func diagnoseRemovedKind(
	m *model.Model, planError *model.PlanError, kind kubernetes.GroupKind, manifests []*model.ClusterResource,
) model.Diagnosis {
	var addresses []string
	isOneCluster := true
	for _, manifest := range manifests {
		addresses = append(addresses, shell.Quote(manifest.Address.String()))
		if m.OnOtherCluster(manifest.Instance, manifests[0]) {
			isOneCluster = false
		}
	}

	remedy := "Check that the provider connects to the right cluster. If it does, the objects were deleted together " +
		"with their CRD, so remove them from the state:\n\n" +
		fmt.Sprintf("  %s %s", m.Commands().OnState("state rm"), strings.Join(addresses, " "))
	if !isOneCluster {
		remedy += "\n\nThese are on several clusters. Leave out those whose cluster still has the CRD."
	}

	return model.Diagnosis{
		Errors:  []*model.PlanError{planError},
		Cause:   fmt.Sprintf("The state holds objects of the kind %s, which the cluster no longer has.", kind),
		Remedy:  remedy,
		IsFinal: true,
	}
}
