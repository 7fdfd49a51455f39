package barrier

import "testing"

func TestCloudAPIs(t *testing.T) {
	testRule(t, cloudAPIs, map[string]ruleCase{
		"only the API that is called, in the same project": {
			source: `resource "google_project_service" "api" {
  for_each = toset(["container.googleapis.com", "dns.googleapis.com"])
  project  = "a"
  service  = each.key
}
data "google_container_engine_versions" "it" { project = "a" }
data "google_container_engine_versions" "elsewhere" { project = "b" }
data "google_client_config" "it" {}
data "google_dns_managed_zone" "deferred" { depends_on = [google_project_service.api] }`,
			up: `google_project_service.api["container.googleapis.com"] < data.google_container_engine_versions.it (read, known)`,
		},
	})
}
