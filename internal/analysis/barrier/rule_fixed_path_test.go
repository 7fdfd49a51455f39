package barrier

import "testing"

// Terraform 1.15.5 and OpenTofu 1.11.5 fail a plan with another target on just those that warn.
func TestFixedPaths(t *testing.T) {
	const warning = "warning (input)"
	reader := func(input string) string {
		return `variable "v" { default = { a = "a.txt" } }
resource "terraform_data" "r" { input = ` + input + ` }`
	}
	testRule(t, fixedPaths, map[string]ruleCase{
		"a local":                           {source: `locals { t = file("a.txt") }`, up: warning},
		"in the module's folder":            {source: `output "o" { value = filesha256("${path.module}/a.txt") }`, up: warning},
		"a template with its variables":     {source: reader(`templatefile("a.txt", { a = var.v })`), up: warning},
		"a template with unknown variables": {source: reader(`templatefile("a.txt", var.v)`)},
		"a path from a variable":            {source: reader(`file(var.v.a)`)},
		"under a condition":                 {source: reader(`var.v.a == "" ? "" : file("a.txt")`)},
		"in a loop":                         {source: reader(`[for k in var.v : file("a.txt")]`)},
		"with a fallback":                   {source: reader(`try(file("a.txt"), "")`)},
		"a file that is there":              {source: reader(`file("a.txt")`) + "\n-- a.txt --"},
	})
}
