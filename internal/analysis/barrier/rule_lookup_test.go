package barrier

import "testing"

func TestEarlyLookups(t *testing.T) {
	testRule(t, earlyLookups, map[string]ruleCase{
		"an object of a chart, by its name alone": {
			source: oneCluster + release("app", "") + `data "kubernetes_service_v1" "it" {
  metadata { name = "web" }
}
data "kubernetes_service_v1" "elsewhere" {
  metadata {
    name      = "web"
    namespace = "other"
  }
}
data "kubernetes_service_v1" "deferred" {
  depends_on = [helm_release.app]
  metadata { name = "web" }
}
` + chart("app", "{apiVersion: v1, kind: Service, metadata: {name: web}}"),
			up: "helm_release.app < data.kubernetes_service_v1.it (read, proven)",
		},
		"objects by a selector": {
			source: oneCluster + release("app", "") + `data "kubernetes_resources" "it" {
  for_each       = toset(["tier=web", "tier=db"])
  api_version    = "v1"
  kind           = "Service"
  label_selector = each.key
}
` + chart("app", "{apiVersion: v1, kind: Service, metadata: {name: a, labels: {tier: web}}}"),
			up: `helm_release.app < data.kubernetes_resources.it["tier=web"] (read, proven)`,
		},
		"a token of a new account": {
			source: oneCluster + `resource "kubernetes_service_account_v1" "robot" {
  metadata { name = "robot" }
}
ephemeral "kubernetes_token_request_v1" "it" {
  metadata { name = "robot" }
}`,
			up: "kubernetes_service_account_v1.robot < ephemeral.kubernetes_token_request_v1.it (read, proven)",
		},
		"an import of a release's namespace": {
			source: oneCluster + release("app", "namespace = \"app\"\ncreate_namespace = true") + `resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
import {
  to = kubernetes_namespace_v1.app
  id = "app"
}
` + chart("app"),
			up: "helm_release.app < kubernetes_namespace_v1.app (read, proven)",
		},
		"the same type and name, but not another name or provider": {
			source: `provider "aws" {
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
			up: "aws_s3_bucket.logs < data.aws_s3_bucket.it (read, inferred)",
		},
		"a part, by the name of its whole": {
			source: `resource "aws_secretsmanager_secret" "db" { name = "db" }
resource "aws_secretsmanager_secret_version" "db" { secret_id = aws_secretsmanager_secret.db.id }
ephemeral "aws_secretsmanager_secret_version" "it" { secret_id = "db" }`,
			up: "aws_secretsmanager_secret_version.db < ephemeral.aws_secretsmanager_secret_version.it (read, inferred)",
		},
		"a list within something new": {
			source: `resource "aws_vpc" "a" {}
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
			up: "aws_subnet.private < data.aws_subnets.it (read, inferred)",
		},
		"a read that one apply defers until its thing is there": {source: `resource "aws_s3_bucket" "logs" { bucket = "logs" }
resource "terraform_data" "other" {}
locals { name = aws_s3_bucket.logs.bucket }
data "aws_s3_bucket" "it" {
  bucket     = local.name
  depends_on = [terraform_data.other]
}`},
		"what is made only if the lookup finds nothing": {source: `data "aws_s3_bucket" "it" { bucket = "logs" }
resource "aws_s3_bucket" "logs" {
  bucket     = "logs"
  depends_on = [data.aws_s3_bucket.it]
}`},
		"a read that gave nulls explains the error behind it": {recorded: "service-read-before-its-chart", up: "helm_release.console < module.dns.data.kubernetes_service_v1.this (read, proven, observed)"},
		"an import that failed":                               {recorded: "import-of-what-a-chart-makes", up: "helm_release.web < kubernetes_namespace_v1.web (read, proven, observed)"},
	})
}
