package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDataSources(t *testing.T) {
	rules := ruletest.Rules{Apply: DataSources{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a data source that waits for the file anyway": {
			Source: `resource "local_file" "a" { filename = "a.txt" }
data "local_file" "a" {
  filename   = "a.txt"
  depends_on = [local_file.a]
}`,
		},
		"a lookup through an object of settings waits only for what it names": {
			Source: `resource "aws_iam_role" "app" { name = "app" }
resource "aws_iam_role" "other" { name = "other" }
locals { settings = { role = aws_iam_role.app.name, note = aws_iam_role.other.name } }
data "aws_iam_role" "app" { name = local.settings.role }`,
			Apply: []string{"aws_iam_role.app < data.aws_iam_role.app (read, inferred)"},
		},
		"a lookup by id names no other resource of its type": {
			Source: `resource "aws_subnet" "cache" { cidr_block = "10.0.0.0/24" }
resource "aws_subnet" "apps" { cidr_block = "10.0.9.0/24" }
locals { settings = { subnets = [aws_subnet.cache.id], shared = "subnet-1", clients = aws_subnet.apps.cidr_block } }
data "aws_subnet" "own" {
  for_each = toset(local.settings.subnets)
  id       = each.value
}
data "aws_subnet" "shared" { id = local.settings.shared }`,
		},
		"a data source that names a file that is to be written": {
			Source: `resource "local_file" "a" { filename = "a.txt" }
data "local_file" "a" { filename = "a.txt" }`,
			Apply: []string{"local_file.a < data.local_file.a (read, proven)"},
		},
	})
}
