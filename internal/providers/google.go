package providers

import (
	"cmp"
	"strings"

	"tfsplit/internal/kubernetes"
)

var google = Provider{
	Type:       "google",
	OtherTypes: []string{"google-beta"},
	IsCloud:    true,
	NeedsAPI:   needsGoogleAPI,
	resources: map[string]Resource{
		"google_project_service": {ServiceArgument: "service"},
		"google_container_cluster": {Cluster: &Cluster{
			Groups: []string{
				"auto.gke.io", "autoscaling.gke.io", "cloud.google.com", "monitoring.googleapis.com",
				"networking.gke.io", "node.gke.io",
			},
			GroupsByArgument: map[string][]string{
				"":                         {"snapshot.storage.k8s.io"},
				"enable_autopilot":         {"autoscaling.k8s.io", "gateway.networking.k8s.io"},
				"gateway_api_config":       {"gateway.networking.k8s.io"},
				"secret_manager_config":    {"secrets-store.csi.x-k8s.io"},
				"vertical_pod_autoscaling": {"autoscaling.k8s.io"},
			},
		}},
		"google_gke_hub_feature":            {IsAddOn: true},
		"google_gke_hub_feature_membership": {IsAddOn: true},

		"google_sql_database_instance": {IsServer: true},

		"google_artifact_registry_repository": {ManualSteps: ManualSteps{
			Lacks:     pushedImage,
			Unless:    hasBlock("remote_repository_config"),
			WrittenAs: WrittenName{Argument: "repository_id", before: `-docker\.pkg\.dev/[^/"]+/`, after: `/`},
		}},
		"google_secret_manager_secret": secret(
			WrittenName{Argument: "secret_id", before: `/secrets/`, after: `($|/)`},
		),
		"google_secret_manager_secret_version": secretVersion,
		"google_cloud_run_service":             containerService,
		"google_cloud_run_v2_job":              containerService,
		"google_cloud_run_v2_service":          containerService,

		"google_dns_managed_zone": {ManualSteps: ManualSteps{
			Lacks: zoneDelegation,
			Unless: func(zone kubernetes.Attributes) bool {
				return kubernetes.Text(zone, "visibility") == "private"
			},
			WrittenAs: hostsInZone("dns_name"),
		}},
		"google_dns_record_set":                        dnsRecord,
		"google_clouddomains_registration":             registeredDomain,
		"google_certificate_manager_dns_authorization": {ManualSteps: ManualSteps{Passes: true}},
		"google_app_engine_domain_mapping":             domainProof,
		"google_certificate_manager_certificate":       domainProof,
		"google_cloud_run_domain_mapping":              domainProof,
		"google_compute_managed_ssl_certificate":       domainProof,
	},
	dataSources: map[string]Resource{
		"google_secret_manager_secret_version":        secretReader,
		"google_secret_manager_secret_version_access": secretReader,
		"google_container_registry_image":             {Offline: true},
		"google_container_registry_repository":        {Offline: true},
		"google_iam_policy":                           {Offline: true},
	},
}

// googleTypePrefixes lists the APIs whose resource types do not start with the
// API's own name. The prefixes are written without underscores.
var googleTypePrefixes = map[string]string{
	"cloudbilling": "billing",
	"cloudkms":     "kms",
	"file":         "filestore",
	"iam":          "serviceaccount",
	"run":          "cloudrun",
	"sqladmin":     "sql",
}

// needsGoogleAPI goes by names: google_compute_network needs compute.googleapis.com.
func needsGoogleAPI(resourceType, service string) bool {
	api, _, _ := strings.Cut(service, ".")
	if api == "" {
		return false
	}

	prefix := cmp.Or(googleTypePrefixes[api], api)
	name := strings.ReplaceAll(strings.TrimPrefix(resourceType, "google_"), "_", "")

	return strings.HasPrefix(name, prefix)
}
