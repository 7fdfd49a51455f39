package terraform

import (
	"fmt"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestUnconfiguredProviders(t *testing.T) {
	rules := ruletest.Rules{Apply: UnconfiguredProviders{}, Destroy: ProvidersOnDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"only what connects during the plan waits, and everything is deleted first": {
			Source: `resource "terraform_data" "cluster" {}
provider "kubernetes" { host = terraform_data.cluster.id }
resource "kubernetes_namespace_v1" "typed" {}
` +
				ruletest.Manifest("checked", "v1", "ConfigMap", "default", ""),
			Apply: []string{"terraform_data.cluster < kubernetes_manifest.checked (provider, proven)"},
			Destroy: []string{
				"kubernetes_manifest.checked < terraform_data.cluster (provider, proven)",
				"kubernetes_namespace_v1.typed < terraform_data.cluster (provider, proven)",
			},
		},
		"a fixed address waits for nothing": {
			Source: ruletest.OneCluster +
				ruletest.Manifest("checked", "v1", "ConfigMap", "default", ""),
		},
		"an error that no table knows": {
			Recorded: "postgres-then-roles",
			Apply:    []string{"terraform_data.server < data.postgresql_schemas.existing (provider, proven, observed)"},
		},
		"a provisioner writes the kubeconfig": {
			Source: `resource "terraform_data" "fetch" {
  provisioner "local-exec" { command = "scp server:config cluster.yaml" }
}
provider "kubernetes" { config_path = "./cluster.yaml" }
resource "kubernetes_namespace_v1" "app" { depends_on = [terraform_data.fetch] }`,
			Apply: []string{"terraform_data.fetch < provider.kubernetes (provider, inferred)"},
		},
		"a context in a kubeconfig whose path is not known yet": {
			Source: `resource "kind_cluster" "dev" {}
provider "kubernetes" {
  config_path    = kind_cluster.dev.kubeconfig_path
  config_context = "kind-dev"
}
resource "kubernetes_namespace_v1" "app" {}`,
			Apply:   []string{"kind_cluster.dev < provider.kubernetes (provider, proven)"},
			Destroy: []string{"kubernetes_namespace_v1.app < kind_cluster.dev (provider, proven)"},
		},
		"a context that a new cluster adds to an existing kubeconfig": {
			Source: contextInKubeconfig + "contexts: [{name: other, context: {cluster: other}}]",
			Apply:  []string{"kind_cluster.dev < provider.kubernetes (provider, inferred)"},
		},
		"a release on the same cluster does not write the kubeconfig": {
			Source: `resource "kind_cluster" "dev" {}
provider "kubernetes" { config_path = "config" }
provider "helm" { kubernetes = { config_path = "config" } }
resource "helm_release" "first" { depends_on = [kind_cluster.dev] }
resource "kubernetes_namespace_v1" "app" { depends_on = [helm_release.first] }`,
			Apply: []string{"kind_cluster.dev < provider.kubernetes (provider, inferred)"},
		},
		"a context that is named after a cluster, with no reference to it": {
			Source: `resource "kind_cluster" "dev" { name = "dev" }
resource "kind_cluster" "other" { name = "other" }
provider "helm" { kubernetes = { config_path = "config", config_context = "kind-dev" } }
resource "helm_release" "racing" {}
resource "helm_release" "ordered" { depends_on = [kind_cluster.dev] }`,
			Apply: []string{"kind_cluster.dev < helm_release.racing (provider, proven)"},
		},
		"a context that is there": {
			Source: contextInKubeconfig + "contexts: [{name: kind-dev, context: {cluster: dev}}]",
		},
		"a provisioner that does something else": {
			Source: `resource "terraform_data" "pause" {
  provisioner "local-exec" { command = "kubectl --kubeconfig cluster.yaml wait > /dev/null" }
}
provider "kubernetes" { config_path = "./cluster.yaml" }
resource "kubernetes_namespace_v1" "app" { depends_on = [terraform_data.pause] }`,
		},
		"a provider that logs in waits for its server, but not for anything else": {
			Source:           vaultInRelease,
			ProviderVersions: map[string]string{"vault": "3.22.0"},
			Apply:            []string{"terraform_data.pause < provider.vault (provider, inferred)"},
		},
		"one that connects late delays only a read, and what nothing orders after the server": {
			Source: vaultInRelease + `data "vault_generic_secret" "c" {}`,
			Apply: []string{
				"terraform_data.pause < vault_policy.b (provider, inferred)",
				"terraform_data.pause < data.vault_generic_secret.c (provider, inferred)",
			},
		},
		"a setting makes a provider connect late": {
			Source: `resource "terraform_data" "server" {}
provider "keycloak" {
  url           = terraform_data.server.id
  initial_login = false
}
resource "keycloak_realm" "a" {}`,
			Destroy: []string{"keycloak_realm.a < terraform_data.server (provider, proven)"},
		},
		"an error with no address is about the orphan that is missing from the plan": {
			Source: vaultWithNewToken,
			Plan:   failedWithoutAddress(planjson.Object{Address: ruletest.Address("vault_policy.gone")}),
			Apply:  []string{"terraform_data.login < vault_policy.gone (provider, proven, observed)"},
		},
		"or about the import": {
			Source: vaultWithNewToken + `resource "vault_policy" "found" {}
import {
  to = vault_policy.found
  id = "found"
}`,
			Plan:  failedWithoutAddress(),
			Apply: []string{"terraform_data.login < vault_policy.found (provider, proven, observed)"},
		},
		"no provisioner starts a cloud": {
			Source: besideProvisioner("aws", `region = "eu-west-1"`, "make"),
			Plan:   failedRead("aws", planjson.Class{Unreachable: true}),
		},
		"a host that is not found is not the fault of any provisioner": {
			Source: besideProvisioner("mysql", `endpoint = "db.example.com"`, "make"),
			Plan:   failedRead("mysql", planjson.Class{Unreachable: true, UnresolvedHost: "db.example.com"}),
		},
		"unless the provisioner names it": {
			Source: besideProvisioner("mysql", `endpoint = "db.example.com"`, "register db.example.com"),
			Plan:   failedRead("mysql", planjson.Class{Unreachable: true, UnresolvedHost: "db.example.com"}),
			Apply:  []string{"terraform_data.script < data.mysql_thing.read (provider, inferred, observed)"},
		},
		"kubectl connects when it is configured, from 2.3 on": {
			Source:           kubectlOnNewCluster,
			ProviderVersions: map[string]string{"kubectl": "2.3.0"},
			Apply:            []string{"terraform_data.cluster < provider.kubectl (provider, proven)"},
			Destroy:          []string{"kubectl_manifest.a < terraform_data.cluster (provider, proven)"},
		},
		"kubectl before 2.3 does not": {
			Source:           kubectlOnNewCluster,
			ProviderVersions: map[string]string{"kubectl": "2.1.3"},
			Destroy:          []string{"kubectl_manifest.a < terraform_data.cluster (provider, proven)"},
		},
		"a release that looks for one to upgrade": {
			Source: `resource "terraform_data" "cluster" {}
provider "helm" { kubernetes = { host = terraform_data.cluster.id } }
` +
				ruletest.Release("app", "upgrade_install = true"),
			Apply:   []string{"terraform_data.cluster < helm_release.app (provider, proven)"},
			Destroy: []string{"helm_release.app < terraform_data.cluster (provider, proven)"},
		},
		"a read with an unknown setting proves nothing": {
			Source: `resource "terraform_data" "account" {}
provider "aws" {
  assume_role { role_arn = terraform_data.account.id }
}
data "aws_caller_identity" "it" {}`,
			Plan: &planjson.Run{
				HasValues: true,
				Prior: []planjson.Object{{
					Address: addrs.Instance{
						Resource: addrs.Resource{Mode: addrs.Data, Type: "aws_caller_identity", Name: "it"},
					},
					Values: planjson.Values{},
				}},
				Changes: []planjson.Change{{
					Address:      addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: "account"}},
					Action:       splitter.Create,
					After:        planjson.Values{},
					AfterUnknown: planjson.Values{"id": true},
				}},
			},
			Apply: []string{"terraform_data.account < data.aws_caller_identity.it (provider, proven)"},
		},
	})
}

const kubectlOnNewCluster = `resource "terraform_data" "cluster" {}
provider "kubectl" { host = terraform_data.cluster.id }
resource "kubectl_manifest" "a" {}`

const contextInKubeconfig = `resource "kind_cluster" "dev" {}
provider "kubernetes" {
  config_path    = "config"
  config_context = "kind-dev"
}
resource "kubernetes_namespace_v1" "app" { depends_on = [kind_cluster.dev] }
-- config --
`

var vaultInRelease = ruletest.Release("server", "") +
	`resource "terraform_data" "pause" { depends_on = [helm_release.server] }
resource "terraform_data" "name" {}
provider "vault" { address = "https://vault.example.com" }
resource "vault_policy" "a" { depends_on = [terraform_data.pause] }
resource "vault_policy" "b" { depends_on = [terraform_data.name] }
`

// besideProvisioner has a data source, and a resource of the same provider that depends on a provisioner.
func besideProvisioner(provider, setting, command string) string {
	return fmt.Sprintf(`provider %[1]q { %[2]s }
resource "terraform_data" "script" {
  provisioner "local-exec" { command = %[3]q }
}
resource "%[1]s_thing" "made" { depends_on = [terraform_data.script] }
data "%[1]s_thing" "read" {}`, provider, setting, command)
}

// failedRead is a plan of besideProvisioner in which the data source fails.
func failedRead(provider string, class planjson.Class) *planjson.Run {
	return &planjson.Run{
		HasValues: true,
		Changes: []planjson.Change{
			{Address: ruletest.Address("terraform_data.script"), Action: splitter.Create},
			{Address: ruletest.Address(provider + "_thing.made"), Action: splitter.Create},
		},
		Diagnostics: []planjson.Diagnostic{
			{Address: ruletest.Address("data." + provider + "_thing.read"), Class: class},
		},
	}
}

const vaultWithNewToken = `resource "terraform_data" "login" {}
provider "vault" { token = terraform_data.login.id }
`

func failedWithoutAddress(state ...planjson.Object) *planjson.Run {
	return &planjson.Run{
		HasValues:   true,
		Prior:       state,
		Changes:     []planjson.Change{{Address: ruletest.Address("terraform_data.login"), Action: splitter.Create}},
		Diagnostics: []planjson.Diagnostic{{Summary: "no vault token set on Client"}},
	}
}
