package cloud

import (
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
				`warning (guess): aws_ecr_repository.app is new and holds no image, which aws_ecs_service.app
				needs. Unless something else sees to that in time, add this step to .tfsplit.yaml. steps: -
				name: push-app after: aws_ecr_repository.app before: aws_ecs_service.app run: ./push.sh`,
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
				`warning (guess): aws_route53_zone.main is new and is not delegated, which
				aws_acm_certificate_validation.web needs. Unless something else sees to that in time, add this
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
