package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// StartingWebhooks installs a release that registers an admission webhook before the releases whose objects that
// webhook intercepts. Helm registers the webhook before its pod is ready, and until then the cluster refuses those
// objects. For example, the AWS Load Balancer Controller makes every new Service fail for about a minute.
//
// Only releases need this barrier. A run gets any other resource past the webhook by planning again, but a release
// that failed to install stays on the cluster and cannot be retried.
type StartingWebhooks struct{}

// Name implements model.Rule.
func (StartingWebhooks) Name() string { return "starting-webhooks" }

// Check implements model.Rule.
func (StartingWebhooks) Check(m *model.Model) []model.Finding {
	releases := lists.Filter(m.Releases(), (*model.ClusterResource).Installs)
	if len(releases) < 2 {
		return nil
	}

	var findings []model.Finding
	for _, owner := range releases {
		findings = append(findings, awaitWebhooks(m, owner, releases)...)
	}
	return findings
}

// awaitWebhooks returns the findings about the releases that the webhooks of one release would refuse.
func awaitWebhooks(m *model.Model, owner *model.ClusterResource, releases []*model.ClusterResource) []model.Finding {
	webhooks := startingWebhooksOf(m, owner)
	if len(webhooks) == 0 {
		return nil
	}

	labelsByNamespace := namespaceLabels(m, owner)
	neededByOwner := indexReadiness(m).clusterNeedsOf(owner)

	var findings []model.Finding
	for _, release := range releases {
		if release == owner || m.OnOtherCluster(release.Instance, owner) || m.DependsOn(owner.Node, release.Node) {
			continue
		}

		// The webhook's pod cannot become ready before such a release, so delaying it would never end.
		isNeeded := slices.ContainsFunc(neededByOwner, func(needed *eval.Instance) bool {
			return needed == release.Instance || m.DependsOn(needed.Node, release.Node)
		})
		if isNeeded {
			continue
		}

		kind, evidence := firstIntercepted(webhooks, addedObjects(m, release), labelsByNamespace)
		if kind == "" {
			continue
		}

		if !owner.Desired.Release.Wait {
			findings = append(findings, warnOfUnawaitedWebhook(owner, release, kind))
			continue
		}

		suppliers := model.Suppliers{Instances: []*eval.Instance{owner.Instance}, Evidence: evidence}
		findings = append(findings, model.Barrier{
			Consumer:  release.Consumer(),
			Suppliers: m.Racing(release.Instance, suppliers),
			Kind:      splitter.BarrierOrder,
			Cause:     "creates objects of the kind " + kind + ", which a new webhook refuses until its pod is ready",
			Priority:  model.Preferred,
		})
	}
	return findings
}

// startingWebhooksOf returns the webhooks of a release that is installed together with the pods that serve them. In
// an upgrade, the old pods go on serving.
func startingWebhooksOf(m *model.Model, release *model.ClusterResource) []kubernetes.Webhook {
	if !isInstalledFromScratch(release) || !m.Chart(release).RunsCode {
		return nil
	}

	var webhooks []kubernetes.Webhook
	for _, object := range m.Chart(release).Objects {
		webhooks = append(webhooks, object.Webhooks...)
	}
	return webhooks
}

func isInstalledFromScratch(release *model.ClusterResource) bool {
	return model.IsNew(release.Instance) || release.IsLost()
}

// addedObjects returns the objects that applying a release creates. For an upgrade they are known only if the old
// chart can be read.
func addedObjects(m *model.Model, release *model.ClusterResource) []kubernetes.Object {
	objects := namespacedObjects(m, release)
	if isInstalledFromScratch(release) {
		return objects
	}

	exists := map[objectID]bool{}
	for _, object := range m.ExistingObjects(release) {
		exists[idOf(object, releaseNamespace(release))] = true
	}
	if len(exists) == 0 {
		return nil
	}
	return lists.Filter(objects, func(object kubernetes.Object) bool { return !exists[idOf(object, "")] })
}

// namespaceLabels returns the labels of the namespaces that the configuration has on a release's cluster.
func namespaceLabels(m *model.Model, release *model.ClusterResource) map[string]map[string]string {
	labelsByName := map[string]map[string]string{}
	for _, resource := range m.ClusterResources() {
		for _, object := range resource.Desired.Objects {
			if object.GroupKind == kubernetes.NamespaceKind && !m.OnOtherCluster(resource.Instance, release) {
				labelsByName[object.Name] = object.Labels
			}
		}
	}
	return labelsByName
}

// firstIntercepted returns the kind of the first object whose creation calls a webhook, or "" if there is none.
func firstIntercepted(
	webhooks []kubernetes.Webhook, objects []kubernetes.Object, labelsByNamespace map[string]map[string]string,
) (kind string, evidence splitter.Evidence) {
	for _, object := range objects {
		for _, webhook := range webhooks {
			if !webhook.InterceptsCreate(object, labelsByNamespace[object.Namespace]) {
				continue
			}

			if webhook.HasConditions {
				return object.Kind, splitter.Inferred
			}
			return object.Kind, splitter.Proven
		}
	}
	return "", evidence
}

// warnOfUnawaitedWebhook is for a release that returns before its pods are ready. No stage helps then.
func warnOfUnawaitedWebhook(owner, refused *model.ClusterResource, kind string) model.Warning {
	return model.Warning{
		Kind: splitter.WarnUnsure,
		At:   model.InstanceLocation(owner.Instance),
		Cause: fmt.Sprintf("%s does not wait until its webhook is ready, so the webhook may refuse the %s of %s.",
			owner.Address, kind, refused.Address),
		Remedy: "Remove wait = false from the release that has the webhook.",
	}
}
