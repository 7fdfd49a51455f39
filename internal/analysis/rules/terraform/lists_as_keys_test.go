package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
)

func TestListsAsKeys(t *testing.T) {
	warned := []string{`warning (unsure): The for_each of terraform_data.user is a list, and Terraform takes only a map
		or a set. Wrap the list in toset().`}

	user := func(keys string) string {
		return `resource "terraform_data" "rule" { for_each = toset(["a"]) }
resource "terraform_data" "user" { for_each = ` + keys + " }\n"
	}

	untyped := "resource \"terraform_data\" \"user\" { for_each = var.ids }\n" + `variable "ids" { default = ["a"] }`
	failedWith := func(ids any) *planjson.Run {
		return &planjson.Run{
			HasValues:   true,
			Variables:   planjson.Values{"ids": ids},
			Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 1}}},
		}
	}

	ruletest.Run(t, ruletest.Rules{Apply: ListsAsKeys{}}, map[string]ruletest.Case{
		"a for expression": {Source: user("[for rule in terraform_data.rule : rule.id]"), Apply: warned},
		"a function":       {Source: user("keys(terraform_data.rule)"), Apply: warned},
		"a local value":    {Source: user("local.ids") + `locals { ids = ["a"] }`, Apply: warned},
		"a typed variable": {Source: user("var.ids") + `variable "ids" { type = list(string) }`, Apply: warned},
		"a default":        {Source: untyped, Plan: failedWith([]any{"a"}), Apply: warned},

		"a map in place of the default": {Source: untyped, Plan: failedWith(planjson.Values{"a": "b"})},
		"a map":                         {Source: user("{ for key, rule in terraform_data.rule : key => rule.id }")},
		"a set":                         {Source: user("toset(keys(terraform_data.rule))")},
		"a condition makes a set":       {Source: user(`true ? [] : toset(["a"])`)},
		"a type makes a set": {
			Source: user("var.ids") + "variable \"ids\" {\ntype = set(string)\ndefault = [\"a\"]\n}",
		},
		"a module is given a set in place of its default": {
			Source: "module \"m\" {\nsource = \"./m\"\nids = toset([\"a\"])\n}\n-- m/main.tf --\n" +
				user("var.ids") + `variable "ids" { default = [] }`,
		},
	})
}
