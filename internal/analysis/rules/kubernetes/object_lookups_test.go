package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestObjectLookups(t *testing.T) {
	rules := ruletest.Rules{Apply: ObjectLookups{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"an object of a chart, by its name alone": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") + `data "kubernetes_service_v1" "it" {
  metadata { name = "web" }
}
data "kubernetes_service_v1" "elsewhere" {
  metadata {
    name      = "web"
    namespace = "other"
  }
}
data "kubernetes_service_v1" "deferred" {
  depends_on = [helm_release.app]
  metadata { name = "web" }
}
` +
				ruletest.Chart("app", "{apiVersion: v1, kind: Service, metadata: {name: web}}"),
			Apply: []string{"helm_release.app < data.kubernetes_service_v1.it (read, proven)"},
		},
		"objects by a selector": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") + `data "kubernetes_resources" "it" {
  for_each       = toset(["tier=web", "tier=db"])
  api_version    = "v1"
  kind           = "Service"
  label_selector = each.key
}
` +
				ruletest.Chart("app",
					"{apiVersion: v1, kind: Service, metadata: {name: a, labels: {tier: web}}}"),
			Apply: []string{`helm_release.app < data.kubernetes_resources.it["tier=web"] (read, proven)`},
		},
		"a token of a new account": {
			Source: ruletest.OneCluster + `resource "kubernetes_service_account_v1" "robot" {
  metadata { name = "robot" }
}
ephemeral "kubernetes_token_request_v1" "it" {
  metadata { name = "robot" }
}`,
			Apply: []string{
				"kubernetes_service_account_v1.robot < ephemeral.kubernetes_token_request_v1.it (read, proven)",
			},
		},
		"an import of a release's namespace": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "namespace = \"app\"\ncreate_namespace = true") +
				`resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
import {
  to = kubernetes_namespace_v1.app
  id = "app"
}
` +
				ruletest.Chart("app"),
			Apply: []string{"helm_release.app < kubernetes_namespace_v1.app (read, proven)"},
		},
		"a read that gave nulls explains the error behind it": {
			Recorded: "service-read-before-its-chart",
			Apply: []string{
				"helm_release.console < module.dns.data.kubernetes_service_v1.this (read, proven, observed)",
			},
		},
		"an import that failed": {
			Recorded: "import-of-what-a-chart-makes",
			Apply:    []string{"helm_release.web < kubernetes_namespace_v1.web (read, proven, observed)"},
		},
	})
}
