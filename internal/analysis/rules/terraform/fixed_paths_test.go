package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

// Terraform 1.15.5 and OpenTofu 1.11.5 fail a plan with another target in exactly the cases that warn.
func TestFixedPaths(t *testing.T) {
	warningOn := func(address string) []string {
		return []string{"warning (unsure): " + address + ` reads a file that is not there. Its path is fixed, so every
			plan fails, whatever its targets. Put the file there first, or take the path from an attribute of the
			resource that writes it.`}
	}
	reader := func(input string) string {
		return `variable "v" { default = { a = "a.txt" } }
resource "terraform_data" "r" { input = ` + input + ` }`
	}
	rules := ruletest.Rules{Apply: FixedPaths{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a local": {
			Source: `locals { t = file("a.txt") }`,
			Apply:  warningOn("local.t"),
		},
		"in the module's directory": {
			Source: `output "o" { value = filesha256("${path.module}/a.txt") }`,
			Apply:  warningOn("output.o"),
		},
		"a template with its variables": {
			Source: reader(`templatefile("a.txt", { a = var.v })`),
			Apply:  warningOn("terraform_data.r"),
		},
		"a template with unknown variables": {
			Source: reader(`templatefile("a.txt", var.v)`),
		},
		"a path from a variable": {
			Source: reader(`file(var.v.a)`),
		},
		"under a condition": {
			Source: reader(`var.v.a == "" ? "" : file("a.txt")`),
		},
		"in a loop": {
			Source: reader(`[for k in var.v : file("a.txt")]`),
		},
		"with a fallback": {
			Source: reader(`try(file("a.txt"), "")`),
		},
		"a file that is there": {
			Source: reader(`file("a.txt")`) +
				"\n-- a.txt --",
		},
	})
}
