package kubernetes

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

// controllerChart has a pod, and a webhook on new Services. fields are added to the webhook.
func controllerChart(fields string) string {
	return ruletest.Chart("controller", "{apiVersion: v1, kind: Pod}", fmt.Sprintf(`{
  apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration,
  webhooks: [{clientConfig: {service: {name: hook}},
    rules: [{apiGroups: [""], operations: [CREATE], resources: [services]}], %s}]}`, fields))
}

func TestStartingWebhooks(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: shop, labels: {tier: web}}}"
	const barrier = "helm_release.controller < helm_release.shop (order, proven)"

	releases := ruletest.OneCluster + ruletest.Release("controller", "") + ruletest.Release("shop", "")
	shopChart := ruletest.Chart("shop", service)

	ruletest.Run(t, ruletest.Rules{Apply: StartingWebhooks{}}, map[string]ruletest.Case{
		"a release that nothing orders after the webhook": {
			Source: releases + controllerChart("") + shopChart,
			Apply:  []string{barrier},
		},
		"a release that depends on it": {
			Source: ruletest.OneCluster +
				ruletest.Release("controller", "") +
				ruletest.Release("shop", "depends_on = [helm_release.controller]") +
				controllerChart("") + shopChart,
		},
		"a webhook whose failure is ignored": {
			Source: releases + controllerChart("failurePolicy: Ignore") + shopChart,
		},
		"objects of another kind": {
			Source: releases + controllerChart("") + ruletest.Chart("shop", "{apiVersion: v1, kind: Secret}"),
		},
		"a kind that ends in a vowel and y": {
			Source: releases + strings.Replace(controllerChart(""), "[services]", "[gateways]", 1) +
				ruletest.Chart("shop", "{apiVersion: v1, kind: Gateway}"),
			Apply: []string{barrier},
		},
		"a selector that matches": {
			Source: releases + controllerChart("objectSelector: {matchLabels: {tier: web}}") + shopChart,
			Apply:  []string{barrier},
		},
		"a selector that does not": {
			Source: releases + controllerChart("objectSelector: {matchLabels: {tier: data}}") + shopChart,
		},
		"a namespace that is exempt": {
			Source: releases + controllerChart(`namespaceSelector: {matchExpressions: [
  {key: kubernetes.io/metadata.name, operator: NotIn, values: [default]}]}`) + shopChart,
		},
		"a namespace that asks for it": {
			Source: releases + `resource "kubernetes_namespace_v1" "it" {
  metadata {
    name   = "default"
    labels = { inject = "yes" }
  }
}
` + controllerChart(`namespaceSelector: {matchLabels: {inject: "yes"}}`) + shopChart,
			Apply: []string{barrier},
		},
		"conditions that cannot be evaluated": {
			Source: releases + controllerChart("matchConditions: [{name: a, expression: b}]") + shopChart,
			Apply:  []string{"helm_release.controller < helm_release.shop (order, inferred)"},
		},
		"the pod network, without which the webhook never starts": {
			Source: ruletest.OneCluster + ruletest.Release("controller", "") + ruletest.Release("cilium", "") +
				controllerChart("") + ruletest.Chart("cilium", service),
		},
		"another cluster": {
			Source: ruletest.OneCluster + `provider "helm" {
  alias      = "other"
  kubernetes = { host = "https://b.example.com" }
}
` + ruletest.Release("controller", "") + ruletest.Release("shop", "provider = helm.other") +
				controllerChart("") + shopChart,
		},
		"no stage helps if the release does not wait": {
			Source: strings.Replace(releases, `"./controller"`, "\"./controller\"\nwait = false", 1) +
				controllerChart("") + shopChart,
			Apply: []string{
				`warning (unsure): helm_release.controller does not wait until its webhook is ready, so the webhook
				may refuse the Service of helm_release.shop. Remove wait = false from the release that has the
				webhook.`,
			},
		},
	})
}
