package providers

import (
	"cmp"
	"path"
	"regexp"

	"tfsplit/internal/kubernetes"
	"tfsplit/planjson"
)

var hashicorpKubernetes = Provider{
	Type: "kubernetes", Connection: kubeConnection, ChecksKubeconfig: true, Effect: planjson.Update, byName: typed,
	Defaults: Defaults{"namespace": kubernetes.DefaultNamespace}.withEmpty(
		"annotations", "generate_name", "binary_data", "immutable", "parameters", "mount_options", "rule", "aggregation_rule", "tls", "ingress", "egress",
		"selector", "match_labels", "match_expressions", "port", "args", "command", "env", "env_from", "volume", "volume_mount", "init_container",
		"affinity", "toleration", "node_selector", "liveness_probe", "readiness_probe", "startup_probe", "security_context", "lifecycle",
		"topology_spread_constraint", "resource_names", "computed_fields", "field_manager", "wait",
	),
	resources: map[string]Resource{"kubernetes_manifest": {
		Reads: []string{"manifest"}, Manifest: "manifest", ImportID: manifestID,
		Object: func(a kubernetes.Attributes) kubernetes.Object { return kubernetes.ObjectOf(a["manifest"]) },
	}},
	dataSources: map[string]Resource{
		"kubernetes_resource": {Reads: []string{"api_version", "kind", "metadata"}, Object: named},
		"kubernetes_resources": {Reads: []string{"api_version", "kind", "namespace", "label_selector"}, Object: func(a kubernetes.Attributes) kubernetes.Object {
			o := named(a)
			o.IsList, o.Selector = true, kubernetes.Text(a, "label_selector")
			return o
		}},
		// This ephemeral resource asks for a token of the account of that name.
		"kubernetes_token_request_v1": typed("kubernetes_service_account_v1"),
	},
}

// kubeConnection reads the settings that several providers have taken over from this one.
func kubeConnection(settings kubernetes.Attributes) kubernetes.Connection {
	c := kubernetes.Connection{Host: kubernetes.Text(settings, "host"), Path: kubernetes.Text(settings, "config_path"), Context: kubernetes.Text(settings, "config_context")}
	if paths := kubernetes.Items(settings, "config_paths"); len(paths) == 1 {
		c.Path = cmp.Or(c.Path, kubernetes.Text(paths[0]))
	}
	c.HostInFile = settings["host"] == nil && settings["config_context_cluster"] == nil && !kubernetes.IsUnknown(settings["config_context"])
	return c
}

func manifestID(o kubernetes.Object) string {
	id := "apiVersion=" + path.Join(o.Group, o.Version) + ",kind=" + o.Kind
	if o.Namespace != "" {
		id += ",namespace=" + o.Namespace
	}
	return id + ",name=" + cmp.Or(o.Name, "NAME")
}

// named reads an object that is spelt out in arguments, with its name among them or under metadata.
func named(a kubernetes.Attributes) kubernetes.Object {
	o := kubernetes.Identity(kubernetes.RawText(a, "api_version"), kubernetes.RawText(a, "kind"))
	o.Namespace = cmp.Or(kubernetes.Text(a, "metadata", "namespace"), kubernetes.Text(a, "namespace"))
	o.Name = cmp.Or(kubernetes.Text(a, "metadata", "name"), kubernetes.Text(a, "name"))
	return o
}

// kindDefaults are of arguments whose names mean something else in other kinds.
var kindDefaults = map[string]Defaults{"ConfigMap": {"data": ""}, "Secret": {"type": "Opaque"}, "Service": {"type": "ClusterIP"}}

var typedName = regexp.MustCompile(`^kubernetes_(\w*?)(?:_(v\d+(?:(?:alpha|beta)\d+)?))?$`)

// typed knows the types that are named after a built-in kind. Those that only patch an object are not.
func typed(resourceType string) Resource {
	parts := append(typedName.FindStringSubmatch(resourceType), "", "", "")
	kind, ok := kubernetes.KindNamed(parts[1])
	if !ok {
		return Resource{}
	}
	kind.Version = cmp.Or(parts[2], kind.Version)
	reads := []string{"metadata"}
	switch kind.Kind {
	case "Service", "Ingress", "PersistentVolumeClaim":
		reads = append(reads, "spec")
	case kubernetes.StorageClass:
		reads = append(reads, "storage_provisioner")
	}
	return Resource{
		Reads: reads, IsServer: kubernetes.RunsCode(kind), Defaults: kindDefaults[kind.Kind], ReplacedIf: "immutable",
		// Much of a spec cannot be changed once the object is there.
		InPlace: []string{"metadata", "data", "binary_data", "rule", "subject", "webhook"},
		UIDs:    func(a kubernetes.Attributes) (string, string) { return "", kubernetes.Text(a, "metadata", "uid") },
		Object: func(a kubernetes.Attributes) kubernetes.Object {
			o := kind
			if o.Name = kubernetes.Text(a, "metadata", "name"); o.Namespace != "" {
				o.Namespace = kubernetes.Known(cmp.Or(kubernetes.RawText(a, "metadata", "namespace"), o.Namespace))
			}
			o.Describe(a)
			return o
		},
	}
}
