package providers

import (
	"cmp"
	"path"
	"regexp"

	"tfsplit/internal/kubernetes"
	"tfsplit/splitter"
)

var hashicorpKubernetes = Provider{
	Type:             "kubernetes",
	Connection:       kubernetesConnection,
	ChecksKubeconfig: true,
	Effect:           splitter.Update,
	Defaults: Defaults{"namespace": kubernetes.DefaultNamespace}.withEmpty(
		"annotations", "generate_name", "binary_data", "immutable", "parameters", "mount_options", "rule",
		"aggregation_rule", "tls", "ingress", "egress", "selector", "match_labels", "match_expressions", "port",
		"args", "command", "env", "env_from", "volume", "volume_mount", "init_container", "affinity", "toleration",
		"node_selector", "liveness_probe", "readiness_probe", "startup_probe", "security_context", "lifecycle",
		"topology_spread_constraint", "resource_names", "computed_fields", "field_manager", "wait",
	),
	resources: map[string]Resource{
		"kubernetes_manifest": {
			Object:           manifestObject,
			ReadAttributes:   []string{"manifest"},
			ManifestArgument: "manifest",
			ImportID:         manifestImportID,
			Successor:        &Successor{Type: "kubernetes_manifest_v2", Since: "kubernetes provider 4 or later"},
		},
		"kubernetes_manifest_v2": {
			Object:         manifestV2Object,
			ReadAttributes: []string{"manifest", "yaml_body"},
			RetriesBriefly: true,
		},
	},
	dataSources: map[string]Resource{
		"kubernetes_resource": {
			Object:         objectInArguments,
			ReadAttributes: []string{"api_version", "kind", "metadata"},
		},
		"kubernetes_resources": {
			Object:         listLookup,
			ReadAttributes: []string{"api_version", "kind", "namespace", "label_selector"},
		},

		// This ephemeral resource asks for a token of the service account of that name.
		"kubernetes_token_request_v1": typedResource("kubernetes_service_account_v1"),
	},
	unlisted: typedResource,
}

// kubernetesConnection reads this provider's settings, which several other providers have copied.
func kubernetesConnection(settings kubernetes.Attributes) kubernetes.Connection {
	connection := kubernetes.Connection{
		Host:    kubernetes.Text(settings, "host"),
		Path:    kubernetes.Text(settings, "config_path"),
		Context: kubernetes.Text(settings, "config_context"),
	}

	if paths := kubernetes.Items(settings, "config_paths"); connection.Path == "" && len(paths) == 1 {
		connection.Path = kubernetes.Text(paths[0])
	}

	connection.IsPathUnknown = kubernetes.HoldsUnknown(settings["config_path"]) ||
		kubernetes.HoldsUnknown(settings["config_paths"])

	overridesHost := settings["host"] != nil || settings["config_context_cluster"] != nil
	connection.HostInFile = !overridesHost && !kubernetes.IsUnknown(settings["config_context"])

	return connection
}

func manifestObject(attributes kubernetes.Attributes) kubernetes.Object {
	return kubernetes.ObjectOf(attributes["manifest"])
}

// manifestV2Object reads whichever of its two forms a kubernetes_manifest_v2 uses.
func manifestV2Object(attributes kubernetes.Attributes) kubernetes.Object {
	if attributes["yaml_body"] != nil {
		return objectInYAML(attributes, "yaml_body")
	}

	return manifestObject(attributes)
}

func manifestImportID(object kubernetes.Object) string {
	id := "apiVersion=" + path.Join(object.Group, object.Version) + ",kind=" + object.Kind
	if object.Namespace != "" {
		id += ",namespace=" + object.Namespace
	}

	return id + ",name=" + cmp.Or(object.Name, "NAME")
}

// objectInYAML reads an object from an argument that holds its manifest as text.
func objectInYAML(attributes kubernetes.Attributes, argument string) kubernetes.Object {
	return kubernetes.ObjectOf(kubernetes.FirstManifest(kubernetes.RawText(attributes, argument)))
}

// objectInArguments reads an object from the arguments api_version and kind. Its
// name and namespace are arguments too, or are under metadata.
func objectInArguments(attributes kubernetes.Attributes) kubernetes.Object {
	metadata := attributes["metadata"]

	apiVersion := kubernetes.RawText(attributes, "api_version")
	object := kubernetes.ObjectOfKind(apiVersion, kubernetes.RawText(attributes, "kind"))
	object.Namespace = cmp.Or(kubernetes.Text(metadata, "namespace"), kubernetes.Text(attributes, "namespace"))
	object.Name = cmp.Or(kubernetes.Text(metadata, "name"), kubernetes.Text(attributes, "name"))

	return object
}

func listLookup(attributes kubernetes.Attributes) kubernetes.Object {
	lookup := objectInArguments(attributes)
	lookup.IsList = true
	lookup.Selector = kubernetes.Text(attributes, "label_selector")

	return lookup
}

// defaultsByKind holds the defaults of arguments whose names mean something else in other kinds.
var defaultsByKind = map[string]Defaults{
	"ConfigMap": {"data": ""},
	"Secret":    {"type": "Opaque"},
	"Service":   {"type": "ClusterIP"},
}

// typedResourcePattern splits kubernetes_config_map_v1 into the kind and the optional version.
var typedResourcePattern = regexp.MustCompile(`^kubernetes_(\w*?)(?:_(v\d+(?:(?:alpha|beta)\d+)?))?$`)

// typedResource describes a type that is named after a built-in kind. It returns
// the zero value for other types, such as kubernetes_labels, which only patches
// an object.
func typedResource(resourceType string) Resource {
	match := typedResourcePattern.FindStringSubmatch(resourceType)
	if match == nil {
		return Resource{}
	}

	prototype, ok := kubernetes.KindNamed(match[1])
	if !ok {
		return Resource{}
	}
	prototype.Version = cmp.Or(match[2], prototype.Version)

	reads := []string{"metadata"}
	switch prototype.Kind {
	case "Service", "Ingress", "PersistentVolumeClaim":
		reads = append(reads, "spec")
	case kubernetes.StorageClass:
		reads = append(reads, "storage_provisioner")
	}

	return Resource{
		Object: func(attributes kubernetes.Attributes) kubernetes.Object {
			return typedObject(prototype, attributes)
		},
		ReadAttributes: reads,
		UIDs:           typedResourceUIDs,
		IsServer:       kubernetes.RunsCode(prototype),
		Defaults:       defaultsByKind[prototype.Kind],
		ReplacedIf:     "immutable",

		// This leaves out spec, much of which cannot be changed once the object exists.
		InPlace: []string{"metadata", "data", "binary_data", "rule", "subject", "webhook"},
	}
}

// typedObject fills in an object that has only its kind, and the default
// namespace if the kind is namespaced.
func typedObject(object kubernetes.Object, attributes kubernetes.Attributes) kubernetes.Object {
	object.Name = kubernetes.Text(attributes, "metadata", "name")

	namespace := kubernetes.RawText(attributes, "metadata", "namespace")
	if object.Namespace != "" && namespace != "" {
		object.Namespace = kubernetes.KnownText(namespace)
	}

	object.ReadDetails(attributes)

	return object
}

func typedResourceUIDs(attributes kubernetes.Attributes) (stored, live string) {
	return "", kubernetes.Text(attributes, "metadata", "uid")
}
