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
