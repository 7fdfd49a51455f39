package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUnsetVariables(t *testing.T) {
	const written = `variable "site" {}
variable "other" {}
resource "local_file" "key" { filename = "${var.site}.pem" }
`
	const role = `variable "site" {}
resource "aws_iam_role" "a" { name = var.site }
`
	gap := []string{
		"gap (variable): var.site has no value, and the stages depend on it. Give it with --var or --var-file.",
	}

	ruletest.Run(t, ruletest.Rules{Apply: UnsetVariables{}}, map[string]ruletest.Case{
		"a function reads the file": {Source: written + `locals { key = file("${var.site}.pem") }`, Apply: gap},
		"a data source reads it":    {Source: written + `data "local_file" "key" { filename = var.site }`, Apply: gap},
		"a provider reads it":       {Source: written + `provider "kubernetes" { config_path = var.site }`, Apply: gap},
		"another file is read":      {Source: written + `locals { key = file(var.other) }`},
		"a data source waits for the file anyway": {
			Source: written + `data "local_file" "key" { filename = local_file.key.filename }`,
		},
		"a lookup by the same name": {Source: role + `data "aws_iam_role" "a" { name = var.site }`, Apply: gap},
		"a lookup of another type":  {Source: role + `data "aws_iam_user" "a" { name = var.site }`},
	})
}
