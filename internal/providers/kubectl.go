package providers

import (
	"tfsplit/internal/kubernetes"
	"tfsplit/planjson"
)

var kubectl = Provider{
	Type: "kubectl", Connection: kubeConnection, LogsIn: Releases{constraint: ">= 2.3"}, Effect: planjson.Update,
	Defaults: Defaults{"validate_schema": "true", "wait_for_rollout": "true", "field_manager": "kubectl"}.withEmpty(
		"override_namespace", "apply_only", "delete_cascade", "force_conflicts", "force_new", "ignore_fields", "sensitive_fields",
		"server_side_apply", "wait", "wait_for",
	),
	resources: map[string]Resource{"kubectl_manifest": {
		ReplacedIf: "force_new",
		Reads:      []string{"yaml_body", "override_namespace", "api_version", "kind", "name", "namespace"}, Object: kubectlManifest,
		UIDs: func(a kubernetes.Attributes) (string, string) {
			return kubernetes.Text(a, "uid"), kubernetes.Text(a, "live_uid")
		},
	}},
	dataSources: map[string]Resource{
		"kubectl_manifest":       {Reads: []string{"api_version", "kind", "name", "namespace"}, Object: named},
		"kubectl_file_documents": {Offline: true}, "kubectl_filename_list": {Offline: true},
		"kubectl_path_documents": {Offline: true}, "kubectl_kustomize_documents": {Offline: true},
	},
}

func kubectlManifest(a kubernetes.Attributes) kubernetes.Object {
	o := kubernetes.ObjectOf(kubernetes.FirstManifest(kubernetes.RawText(a, "yaml_body")))
	if computed := named(a); o.Kind == "" && computed.Kind != "" {
		o = computed
	}
	if o.GroupKind == kubernetes.CRDKind && o.Defines == nil {
		o.Defines = kubernetes.DefinitionOf(nil, o.Name)
	}
	if override := kubernetes.RawText(a, "override_namespace"); override != "" {
		o.Namespace = kubernetes.Known(override)
	}
	return o
}
