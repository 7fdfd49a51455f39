package kubernetes

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const admissionGroup = "admissionregistration.k8s.io"

// Webhook is an admission webhook that a pod of the cluster serves. While that pod is
// not ready, the API server refuses every request that the webhook intercepts.
type Webhook struct {
	Rules []WebhookRule `json:"rules"`

	// A selector that is nil selects everything.
	ObjectSelector    *metav1.LabelSelector `json:"objectSelector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`

	// HasConditions is set if matchConditions, which tfsplit does not evaluate, may
	// exempt a request that the rules and the selectors match.
	HasConditions bool `json:"-"`
}

// WebhookRule selects requests. In each list, "*" matches everything.
type WebhookRule struct {
	Operations []string `json:"operations"`
	Groups     []string `json:"apiGroups"`
	Resources  []string `json:"resources"`
}

// blockingWebhooks reads a webhook configuration. It leaves out the webhooks whose
// failure is ignored, and those that run outside the cluster.
func blockingWebhooks(manifest any) []Webhook {
	var webhooks []Webhook
	for _, entry := range Items(manifest, "webhooks") {
		if Text(entry, "failurePolicy") == "Ignore" || Field(entry, "clientConfig", "service") == nil {
			continue
		}

		// The API server would reject an entry that does not fit these types.
		encoded, err := json.Marshal(entry)
		if err != nil {
			continue
		}
		webhook := Webhook{HasConditions: len(Items(entry, "matchConditions")) > 0}
		if err := json.Unmarshal(encoded, &webhook); err != nil {
			continue
		}

		webhooks = append(webhooks, webhook)
	}

	return webhooks
}

// InterceptsCreate reports whether the webhook is called when an object is created.
// namespaceLabels are the labels that were given to the object's namespace.
func (w Webhook) InterceptsCreate(object Object, namespaceLabels map[string]string) bool {
	// The API server never asks a webhook about the configuration of webhooks.
	if object.Group == admissionGroup || !selects(w.ObjectSelector, object.Labels) {
		return false
	}

	if !IsClusterWide(object.GroupKind) {
		automatic := labels.Set{"kubernetes.io/metadata.name": object.Namespace}
		if !selects(w.NamespaceSelector, labels.Merge(namespaceLabels, automatic)) {
			return false
		}
	}

	// The library's guess turns every final y into "ies", which is wrong for a Gateway.
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: object.Kind})

	return slices.ContainsFunc(w.Rules, func(rule WebhookRule) bool {
		return includes(rule.Operations, "CREATE") &&
			includes(rule.Groups, object.Group) &&
			(includes(rule.Resources, plural.Resource) || includes(rule.Resources, singular.Resource+"s"))
	})
}

func includes(list []string, name string) bool {
	return slices.Contains(list, name) || slices.Contains(list, "*") || slices.Contains(list, "*/*")
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	if selector == nil {
		return true
	}

	parsed, err := metav1.LabelSelectorAsSelector(selector)

	return err == nil && parsed.Matches(set)
}
