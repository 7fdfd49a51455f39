package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

func TestDeferredReads(t *testing.T) {
	removedServer := &planjson.Run{
		HasValues:   true,
		Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 1}}},
		Prior: []planjson.Object{{
			Address: addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: "server"}, Key: addrs.IntKey(0)},
			Values:  planjson.Values{"id": "old"},
		}},
	}
	source := func(serverLifecycle, balancerLifecycle string) string {
		return `resource "terraform_data" "gate" {}
resource "terraform_data" "server" {
  count      = 0
  depends_on = [terraform_data.gate]
  lifecycle { ` + serverLifecycle + ` }
}
data "example_servers" "all" { ids = terraform_data.server[*].id }
resource "terraform_data" "balancer" {
  input = data.example_servers.all.addresses
  lifecycle { ` + balancerLifecycle + ` }
}`
	}

	ruletest.Run(t, ruletest.Rules{Apply: DeferredReads{}}, map[string]ruletest.Case{
		"a delete that can be left for later": {
			Source: source("create_before_destroy = true", ""),
			Plan:   removedServer,
			Apply:  []string{"terraform_data.balancer takes terraform_data.server[0] (read)"},
		},
		"a delete that comes first": {Source: source("", ""), Plan: removedServer},
		"a user that ignores the result": {
			Source: source("create_before_destroy = true", "ignore_changes = [input]"),
			Plan:   removedServer,
		},
	})
}
