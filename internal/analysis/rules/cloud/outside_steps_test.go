package cloud

import (
	"fmt"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestOutsideSteps(t *testing.T) {
	rules := ruletest.Rules{Apply: OutsideSteps{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a registry feeds a service through its task": {
			Source: `resource "aws_ecr_repository" "app" {}
resource "aws_ecs_task_definition" "app" { container_definitions = aws_ecr_repository.app.repository_url }
resource "aws_ecs_service" "app" { task_definition = aws_ecs_task_definition.app.arn }`,
			Apply: []string{
				`warning (guess): aws_ecr_repository.app is new and holds no image yet, so aws_ecs_service.app
				may fail. Unless something else takes care of that first, add this step to .tfsplit.yaml. steps: -
				name: push-app after: aws_ecr_repository.app before: aws_ecs_service.app run: ./push.sh`,
			},
		},
		"an image is written out": {
			Source: `resource "aws_ecr_repository" "app" { name = "app" }
resource "aws_ecr_repository" "prefix" { name = "ap" }
resource "aws_lambda_function" "app" { image_uri = "1.dkr.ecr.eu-west-1.amazonaws.com/app:1" }
resource "azurerm_container_registry" "web" { name = "Web" }
resource "azurerm_container_app" "web" { image = "web.azurecr.io/shop" }
resource "google_artifact_registry_repository" "api" { repository_id = "api" }
resource "google_cloud_run_v2_service" "api" { image = "europe-docker.pkg.dev/shop/api/server" }`,
			Apply: []string{
				pushStep("aws_ecr_repository", "aws_lambda_function", "app"),
				pushStep("azurerm_container_registry", "azurerm_container_app", "web"),
				pushStep("google_artifact_registry_repository", "google_cloud_run_v2_service", "api"),
			},
		},
		"zones of Google Cloud and Azure": {
			Source: `resource "google_dns_managed_zone" "shop" { dns_name = "shop.example." }
resource "google_dns_managed_zone" "inside" {
  dns_name   = "shop.example."
  visibility = "private"
}
resource "google_compute_managed_ssl_certificate" "shop" {
  managed { domains = ["www.shop.example"] }
}
resource "azurerm_dns_zone" "web" { name = "web.example" }
resource "azurerm_dns_txt_record" "web" { zone_name = azurerm_dns_zone.web.name }
resource "azurerm_container_app_custom_domain" "web" { depends_on = [azurerm_dns_txt_record.web] }`,
			Apply: []string{
				delegateStep("google_dns_managed_zone", "google_compute_managed_ssl_certificate", "shop"),
				delegateStep("azurerm_dns_zone", "azurerm_container_app_custom_domain", "web"),
			},
		},
		"a registry that only a policy names": {
			Source: `resource "aws_ecr_repository" "app" {}
resource "aws_iam_role" "app" { policy = aws_ecr_repository.app.arn }
resource "aws_lambda_function" "app" { role = aws_iam_role.app.arn }`,
		},
		"a step is declared": {
			Source: `resource "aws_ecr_repository" "app" {}
resource "aws_lambda_function" "app" { image_uri = aws_ecr_repository.app.repository_url }
-- .tfsplit.yaml --
steps: [{name: push, after: aws_ecr_repository.app, before: aws_lambda_function.app, run: "true"}]`,
		},
		"a public zone validates a certificate": {
			Source: validatedZone,
			Apply: []string{
				`warning (guess): aws_route53_zone.main is new and is not delegated yet, so
				aws_acm_certificate_validation.web may fail. Unless something else takes care of that first, add this
				step to .tfsplit.yaml. steps: - name: delegate-main after: aws_route53_zone.main before:
				aws_acm_certificate_validation.web pause: Give the zone's name servers to the registrar.`,
			},
		},
		"a zone that is delegated here": {
			Source: validatedZone +
				`resource "aws_route53_record" "ns" { records = aws_route53_zone.main.name_servers }`,
		},
		"a secret that gets its version here": {
			Source: `resource "google_secret_manager_secret" "db" {}
resource "google_secret_manager_secret_version" "db" { secret = google_secret_manager_secret.db.id }
resource "google_cloud_run_v2_service" "app" { secret = google_secret_manager_secret.db.id }`,
		},
	})
}

const validatedZone = `resource "aws_route53_zone" "main" {}
resource "aws_route53_record" "proof" { zone_id = aws_route53_zone.main.zone_id }
resource "aws_acm_certificate_validation" "web" { validation_record_fqdns = [aws_route53_record.proof.fqdn] }
`

func pushStep(registryType, userType, name string) string {
	return fmt.Sprintf(`warning (guess): %[1]s.%[3]s is new and holds no image yet, so %[2]s.%[3]s may fail.
		Unless something else takes care of that first, add this step to .tfsplit.yaml.
		steps: - name: push-%[3]s after: %[1]s.%[3]s before: %[2]s.%[3]s run: ./push.sh`, registryType, userType, name)
}

func delegateStep(zoneType, userType, name string) string {
	return fmt.Sprintf(`warning (guess): %[1]s.%[3]s is new and is not delegated yet, so %[2]s.%[3]s may fail.
		Unless something else takes care of that first, add this step to .tfsplit.yaml.
		steps: - name: delegate-%[3]s after: %[1]s.%[3]s before: %[2]s.%[3]s
		pause: Give the zone's name servers to the registrar.`, zoneType, userType, name)
}
