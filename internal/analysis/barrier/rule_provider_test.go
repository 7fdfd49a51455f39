package barrier

import (
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

func TestUnconfiguredProviders(t *testing.T) {
	testRule(t, unconfiguredProviders, map[string]ruleCase{
		"only what connects while it is planned waits, and all goes down first": {
			source: `resource "terraform_data" "cluster" {}
provider "kubernetes" { host = terraform_data.cluster.id }
resource "kubernetes_namespace_v1" "typed" {}
` + manifest("checked", "v1", "ConfigMap", "default", ""),
			up: "terraform_data.cluster < kubernetes_manifest.checked (provider, proven)",
			down: `kubernetes_manifest.checked < terraform_data.cluster (provider, proven)
kubernetes_namespace_v1.typed < terraform_data.cluster (provider, proven)`,
		},
		"a fixed address waits for nothing": {source: oneCluster + manifest("checked", "v1", "ConfigMap", "default", "")},
		"an error is judged by structure": {recorded: "postgres-then-roles", up: `terraform_data.server < data.postgresql_schemas.existing (provider, proven, observed)
terraform_data.server < provider.postgresql (provider, proven)`},
		"a provisioner writes the kubeconfig": {
			source: `resource "terraform_data" "fetch" {
  provisioner "local-exec" { command = "scp server:config cluster.yaml" }
}
provider "kubernetes" { config_path = "./cluster.yaml" }
resource "kubernetes_namespace_v1" "app" { depends_on = [terraform_data.fetch] }`,
			up: "terraform_data.fetch < provider.kubernetes (provider, inferred)",
		},
		"a provisioner that does something else": {source: `resource "terraform_data" "pause" {
  provisioner "local-exec" { command = "kubectl --kubeconfig cluster.yaml wait > /dev/null" }
}
provider "kubernetes" { config_path = "./cluster.yaml" }
resource "kubernetes_namespace_v1" "app" { depends_on = [terraform_data.pause] }`},
		"a provider that logs in waits for its server, but not for anything else": {
			source: release("server", "") + `resource "terraform_data" "pause" { depends_on = [helm_release.server] }
resource "terraform_data" "name" {}
provider "vault" { address = "https://vault.example.com" }
resource "vault_policy" "a" { depends_on = [terraform_data.pause] }
resource "vault_policy" "b" { depends_on = [terraform_data.name] }`,
			up: "terraform_data.pause < provider.vault (provider, inferred)",
		},
		"kubectl connects when it is configured, from 2.3 on": {
			source: kubectlOnNewCluster, locked: map[string]string{"kubectl": "2.3.0"},
			up:   "terraform_data.cluster < provider.kubectl (provider, proven)",
			down: "kubectl_manifest.a < terraform_data.cluster (provider, proven)",
		},
		"and not before": {source: kubectlOnNewCluster, locked: map[string]string{"kubectl": "2.1.3"}, down: "kubectl_manifest.a < terraform_data.cluster (provider, proven)"},
		"a release that looks for one to upgrade": {
			source: `resource "terraform_data" "cluster" {}
provider "helm" { kubernetes = { host = terraform_data.cluster.id } }
` + release("app", "upgrade_install = true"),
			up:   "terraform_data.cluster < helm_release.app (provider, proven)",
			down: "helm_release.app < terraform_data.cluster (provider, proven)",
		},
	})
}

const kubectlOnNewCluster = `resource "terraform_data" "cluster" {}
provider "kubectl" { host = terraform_data.cluster.id }
resource "kubectl_manifest" "a" {}`

func TestAReadWithAnUnknownSettingProvesNothing(t *testing.T) {
	in := ruleCase{source: `resource "terraform_data" "account" {}
provider "aws" {
  assume_role { role_arn = terraform_data.account.id }
}
data "aws_caller_identity" "it" {}`}.input(t)
	account, _ := addrs.ParseInstance("terraform_data.account")
	read, _ := addrs.ParseInstance("data.aws_caller_identity.it")
	in.Evidence.Run = &planjson.Run{
		HasValues: true, Prior: []planjson.Object{{Address: read, Values: planjson.Values{}}},
		Changes: []planjson.Change{{Address: account, Action: planjson.Create, After: planjson.Values{}, AfterUnknown: planjson.Values{"id": true}}},
	}
	f, err := gather(t.Context(), in)
	noError(t, err)
	var out findings
	unconfiguredProviders.up(f, &out)
	if got, want := out.String(), "terraform_data.account < data.aws_caller_identity.it (provider, proven)\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
