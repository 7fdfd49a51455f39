package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/planjson"
)

var helm = Provider{
	Type: "helm", Connection: helmConnection, ClusterSettings: "kubernetes", DropsUnreadable: true, Effect: planjson.Update,
	Defaults: Defaults{"namespace": kubernetes.DefaultNamespace, "timeout": "300", "wait": "true", "render_subchart_notes": "true"}.withEmpty(
		"values", "set", "set_list", "set_sensitive", "set_wo_revision", "postrender", "repository", "description", "devel", "max_history",
		"atomic", "cleanup_on_fail", "create_namespace", "dependency_update", "disable_crd_hooks", "disable_openapi_validation",
		"disable_webhooks", "force_update", "lint", "pass_credentials", "recreate_pods", "replace", "reset_values", "reuse_values",
		"skip_crds", "take_ownership", "upgrade_install", "verify", "wait_for_jobs", "repository_username", "repository_password",
	),
	resources: map[string]Resource{"helm_release": {
		Reads: []string{
			"name", "namespace", "chart", "repository", "version", "devel", "create_namespace", "skip_crds", "wait",
			"values", "set", "set_list", "set_sensitive", "set_wo", "set_wo_revision", "postrender",
			"upgrade_install", "dependency_update", "repository_username", "repository_password",
		},
		Release: readRelease, ForcesNew: []string{"name", "namespace"},
		NeedsKnown: []string{"chart", "version", "repository"}, NeedsKnownIn: Releases{">= 3", true},
		Connects: func(a kubernetes.Attributes) bool { return kubernetes.Boolean(a["upgrade_install"], false) },
		DryRuns: func(settings kubernetes.Attributes) bool {
			return kubernetes.Field(settings, "experiments", "manifest") == true
		},
	}},
	dataSources: map[string]Resource{"helm_template": {Offline: true}},
}

func helmConnection(settings kubernetes.Attributes) kubernetes.Connection {
	inner, _ := settings["kubernetes"].(kubernetes.Attributes)
	if blocks := kubernetes.Items(settings, "kubernetes"); len(blocks) > 0 {
		inner, _ = blocks[0].(kubernetes.Attributes)
	}
	return kubeConnection(inner)
}

// readRelease reads a release of provider 2.x or 3.x.
func readRelease(a, settings kubernetes.Attributes) kubernetes.Release {
	release := kubernetes.Release{
		Name:            kubernetes.Text(a, "name"),
		Namespace:       kubernetes.Known(cmp.Or(kubernetes.RawText(a, "namespace"), kubernetes.DefaultNamespace)),
		Chart:           kubernetes.Text(a, "chart"),
		Repository:      kubernetes.Text(a, "repository"),
		Version:         kubernetes.Known(scalar(a["version"])),
		CreateNamespace: kubernetes.Boolean(a["create_namespace"], false),
		SkipCRDs:        kubernetes.Boolean(a["skip_crds"], false),
		Wait:            kubernetes.Boolean(a["wait"], true),
		CacheDir:        kubernetes.Text(settings, "repository_cache"),
		Username:        kubernetes.Text(a, "repository_username"),
		Password:        kubernetes.Text(a, "repository_password"),
		Prereleases:     kubernetes.Boolean(a["devel"], false),
		Unsure:          kubernetes.Field(a, "postrender", "binary_path") != nil,
	}
	release.UpdatesDependencies = kubernetes.Boolean(a["dependency_update"], false)
	for _, name := range []string{"repository", "version", "skip_crds", "values", "set", "set_list", "set_sensitive", "set_wo"} {
		release.Unsure = release.Unsure || kubernetes.HoldsUnknown(a[name])
	}
	// A plan never holds write-only values, only the revision that goes with them.
	if a["set_wo_revision"] != nil && len(kubernetes.Items(a, "set_wo")) == 0 {
		release.Unsure = true
	}
	for _, document := range kubernetes.Items(a, "values") {
		release.Values = append(release.Values, scalar(document))
	}
	// Later settings win, and the provider takes them in this order.
	for _, name := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		for _, entry := range kubernetes.Items(a, name) {
			s := kubernetes.Setting{Name: kubernetes.Text(entry, "name"), Value: scalar(kubernetes.Field(entry, "value")), Type: kubernetes.Text(entry, "type")}
			if s.Name != "" {
				release.Settings = append(release.Settings, s)
			}
		}
	}
	return release
}

// scalar gives the text that Helm's --set would take for a value. The
// configuration may hold a number or a bool where the provider wants a string.
func scalar(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case json.Number:
		return v.String()
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		var elements []string
		for _, element := range v {
			if element != nil {
				elements = append(elements, scalar(element))
			}
		}
		return "{" + strings.Join(elements, ",") + "}"
	}
	return fmt.Sprint(v)
}
