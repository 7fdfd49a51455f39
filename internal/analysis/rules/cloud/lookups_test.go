package cloud

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestLookups(t *testing.T) {
	rules := ruletest.Rules{Apply: Lookups{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"the same type and name, but not another name or provider": {
			Source: `provider "aws" {
  alias  = "other"
  region = "x"
}
resource "aws_s3_bucket" "logs" { bucket = "logs" }
data "aws_s3_bucket" "it" { bucket = "logs" }
data "aws_s3_bucket" "named" { bucket = "archive" }
data "aws_s3_bucket" "far" {
  provider = aws.other
  bucket   = "logs"
}`,
			Apply: []string{"aws_s3_bucket.logs < data.aws_s3_bucket.it (read, inferred)"},
		},
		"a part, by the name of its whole": {
			Source: `resource "aws_secretsmanager_secret" "db" { name = "db" }
resource "aws_secretsmanager_secret_version" "db" { secret_id = aws_secretsmanager_secret.db.id }
ephemeral "aws_secretsmanager_secret_version" "it" { secret_id = "db" }`,
			Apply: []string{
				`aws_secretsmanager_secret_version.db < ephemeral.aws_secretsmanager_secret_version.it (read,
				inferred)`,
			},
		},
		"a list within something new": {
			Source: `resource "aws_vpc" "a" {}
resource "aws_vpc" "b" {}
resource "aws_subnet" "private" {
  vpc_id = aws_vpc.a.id
  tags   = { Tier = "private" }
}
resource "aws_subnet" "public" {
  vpc_id = aws_vpc.a.id
  tags   = { Tier = "public" }
}
resource "aws_subnet" "elsewhere" {
  vpc_id = aws_vpc.b.id
  tags   = { Tier = "private" }
}
data "aws_subnets" "it" {
  filter {
    name   = "vpc-id"
    values = [aws_vpc.a.id]
  }
  tags = { Tier = "private" }
}`,
			Apply: []string{"aws_subnet.private < data.aws_subnets.it (read, inferred)"},
		},
		"a read that one apply defers until its thing is there": {
			Source: `resource "aws_s3_bucket" "logs" { bucket = "logs" }
resource "terraform_data" "other" {}
locals { name = aws_s3_bucket.logs.bucket }
data "aws_s3_bucket" "it" {
  bucket     = local.name
  depends_on = [terraform_data.other]
}`,
		},
		"what is made only if the lookup finds nothing": {
			Source: `data "aws_s3_bucket" "it" { bucket = "logs" }
resource "aws_s3_bucket" "logs" {
  bucket     = "logs"
  depends_on = [data.aws_s3_bucket.it]
}`,
		},
	})
}
