package cloud

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDisabledAPIs(t *testing.T) {
	rules := ruletest.Rules{Apply: DisabledAPIs{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"google-beta is the same provider": {
			Source: `resource "google_project_service" "api" { service = "compute.googleapis.com" }
data "google_compute_zones" "all" { provider = google-beta }`,
			Apply: []string{"google_project_service.api < data.google_compute_zones.all (read, known)"},
		},
		"only the API that is called, in the same project": {
			Source: `resource "google_project_service" "api" {
  for_each = toset(["container.googleapis.com", "dns.googleapis.com"])
  project  = "a"
  service  = each.key
}
data "google_container_engine_versions" "it" { project = "a" }
data "google_container_engine_versions" "elsewhere" { project = "b" }
data "google_client_config" "it" {}
data "google_dns_managed_zone" "deferred" { depends_on = [google_project_service.api] }`,
			Apply: []string{
				`google_project_service.api["container.googleapis.com"] <
				data.google_container_engine_versions.it (read, known)`,
			},
		},
	})
}
