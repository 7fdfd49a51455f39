package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestDeleteCycles(t *testing.T) {
	failedWith := func(summary string) *planjson.Run {
		run := &planjson.Run{HasValues: true, Diagnostics: []planjson.Diagnostic{{Summary: summary}}}
		for text, action := range map[string]splitter.Action{
			`terraform_data.group["a, b"]`: splitter.Replace,
			"terraform_data.server":        splitter.Delete,
		} {
			address, err := addrs.ParseInstance(text)
			if err != nil {
				t.Fatal(err)
			}
			run.Changes = append(run.Changes, planjson.Change{Address: address, Action: action})
		}
		return run
	}
	const source = `resource "terraform_data" "group" { for_each = toset(["a, b"]) }`

	ruletest.Run(t, ruletest.Rules{Apply: DeleteCycles{}}, map[string]ruletest.Case{
		"the delete waits for the create": {
			Source: source,
			Plan: failedWith(`Cycle: terraform_data.group (expand), terraform_data.group["a, b"], ` +
				"terraform_data.server (destroy)"),
			Apply: []string{`terraform_data.group["a, b"] < terraform_data.server (order, proven, observed)`},
		},
		"a cycle of references": {
			Source: source,
			Plan:   failedWith("Cycle: terraform_data.group (expand), local.name (expand)"),
		},
	})
}

func TestADeleteWaitsForAFormerUserOnlyIfItCan(t *testing.T) {
	removed := ruletest.Address("module.m.terraform_data.group")
	server := ruletest.Address("terraform_data.server")

	replacingServer := func(arguments string, want ...string) ruletest.Case {
		return ruletest.Case{
			Source: `module "m" { source = "./m" }
resource "terraform_data" "server" {
  ` + arguments + `
  lifecycle { create_before_destroy = true }
}
-- m/main.tf --`,
			Plan: &planjson.Run{
				HasValues:   true,
				Diagnostics: []planjson.Diagnostic{{Summary: "another error"}},
				Prior: []planjson.Object{
					{Address: removed, Values: planjson.Values{}},
					{Address: server, Values: planjson.Values{}, DependsOn: []addrs.Block{removed.Block()}},
				},
				Changes: []planjson.Change{
					{Address: removed, Action: splitter.Delete},
					{Address: server, Action: splitter.Replace, CreatesFirst: true},
				},
			},
			Apply: append(want, "module.m.terraform_data.group takes terraform_data.server (cycle)"),
		}
	}

	ruletest.Run(t, ruletest.Rules{Apply: DeleteCycles{}}, map[string]ruletest.Case{
		"a server that has left the module behind": replacingServer("",
			"terraform_data.server < module.m.terraform_data.group (order, proven)"),
		"a server that depends on the whole module": replacingServer("depends_on = [module.m]"),
	})
}
