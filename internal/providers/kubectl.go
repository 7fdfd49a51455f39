package providers

import (
	"tfsplit/internal/kubernetes"
	"tfsplit/splitter"
)

var kubectl = Provider{
	Type:                "kubectl",
	Connection:          kubernetesConnection,
	ConnectsOnConfigure: VersionRange{constraint: ">= 2.3"},
	ConnectsLate: func(settings kubernetes.Attributes) bool {
		return kubernetes.Boolean(settings["lazy_load"], false)
	},
	Effect: splitter.Update,
	Defaults: Defaults{"validate_schema": "true", "wait_for_rollout": "true", "field_manager": "kubectl"}.withEmpty(
		"override_namespace", "apply_only", "delete_cascade", "force_conflicts", "force_new", "ignore_fields",
		"sensitive_fields", "server_side_apply", "wait", "wait_for",
	),
	resources: map[string]Resource{
		"kubectl_manifest": {
			Object:         kubectlManifestObject,
			ReadAttributes: []string{"yaml_body", "override_namespace", "api_version", "kind", "name", "namespace"},
			UIDs:           kubectlManifestUIDs,
			ReplacedIf:     "force_new",
		},
	},
	dataSources: map[string]Resource{
		"kubectl_manifest": {
			Object:         objectInArguments,
			ReadAttributes: []string{"api_version", "kind", "name", "namespace"},
		},

		"kubectl_file_documents":      {Offline: true},
		"kubectl_filename_list":       {Offline: true},
		"kubectl_kustomize_documents": {Offline: true},
		"kubectl_path_documents":      {Offline: true},
	},
}

func kubectlManifestObject(attributes kubernetes.Attributes) kubernetes.Object {
	object := objectInYAML(attributes, "yaml_body")

	// If the YAML cannot be read, the attributes that the provider computed from it may still be known.
	if computed := objectInArguments(attributes); object.Kind == "" && computed.Kind != "" {
		object = computed
	}
	if object.GroupKind == kubernetes.CRDKind && object.Defines == nil {
		object.Defines = kubernetes.DefinitionOf(nil, object.Name)
	}

	if override := kubernetes.RawText(attributes, "override_namespace"); override != "" {
		object.Namespace = kubernetes.KnownText(override)
	}

	return object
}

func kubectlManifestUIDs(attributes kubernetes.Attributes) (stored, live string) {
	return kubernetes.Text(attributes, "uid"), kubernetes.Text(attributes, "live_uid")
}
