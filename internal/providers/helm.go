package providers

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/splitter"
)

var helm = Provider{
	Type:            "helm",
	Connection:      helmConnection,
	ClusterSettings: "kubernetes",
	DropsUnreadable: true,
	Effect:          splitter.Update,
	Defaults: Defaults{
		"namespace":             kubernetes.DefaultNamespace,
		"timeout":               "300",
		"wait":                  "true",
		"render_subchart_notes": "true",
	}.withEmpty(
		"values", "set", "set_list", "set_sensitive", "set_wo_revision", "postrender", "repository", "description",
		"devel", "max_history", "atomic", "cleanup_on_fail", "create_namespace", "dependency_update",
		"disable_crd_hooks", "disable_openapi_validation", "disable_webhooks", "force_update", "lint",
		"pass_credentials", "recreate_pods", "replace", "reset_values", "reuse_values", "skip_crds",
		"take_ownership", "upgrade_install", "verify", "wait_for_jobs", "repository_username", "repository_password",
	),
	resources: map[string]Resource{
		"helm_release": {
			Release: readRelease,
			ReadAttributes: []string{
				"name", "namespace", "chart", "repository", "version", "devel", "create_namespace", "skip_crds",
				"wait", "atomic",
				"values", "set", "set_list", "set_sensitive", "set_wo", "set_wo_revision", "postrender",
				"upgrade_install", "dependency_update", "repository_username", "repository_password",
			},
			ForcesNew:    []string{"name", "namespace"},
			NeedsKnown:   []string{"chart", "version", "repository"},
			NeedsKnownIn: VersionRange{constraint: ">= 3", includesUnknown: true},
			ConnectsWhilePlanning: func(attributes kubernetes.Attributes) bool {
				return kubernetes.Boolean(attributes["upgrade_install"], false)
			},
			DryRuns: func(settings kubernetes.Attributes) bool {
				return kubernetes.Field(settings, "experiments", "manifest") == true
			},
		},
	},
	dataSources: map[string]Resource{
		"helm_template": {Offline: true},
	},
}

// helmConnection reads the settings under kubernetes, which is a block in
// provider 2 and an attribute in provider 3.
func helmConnection(settings kubernetes.Attributes) kubernetes.Connection {
	nested := settings["kubernetes"]
	if blocks := kubernetes.Items(nested); len(blocks) > 0 {
		nested = blocks[0]
	}

	clusterSettings, _ := nested.(kubernetes.Attributes)

	return kubernetesConnection(clusterSettings)
}

// readRelease reads a helm_release of provider 2 or 3.
func readRelease(attributes, settings kubernetes.Attributes) kubernetes.Release {
	namespace := cmp.Or(kubernetes.RawText(attributes, "namespace"), kubernetes.DefaultNamespace)

	release := kubernetes.Release{
		Name:                kubernetes.Text(attributes, "name"),
		Namespace:           kubernetes.KnownText(namespace),
		Chart:               kubernetes.Text(attributes, "chart"),
		Repository:          kubernetes.Text(attributes, "repository"),
		Version:             kubernetes.KnownText(helmText(attributes["version"])),
		CreateNamespace:     kubernetes.Boolean(attributes["create_namespace"], false),
		SkipCRDs:            kubernetes.Boolean(attributes["skip_crds"], false),
		Wait:                waitsUntilReady(attributes),
		CacheDir:            kubernetes.Text(settings, "repository_cache"),
		Username:            kubernetes.Text(attributes, "repository_username"),
		Password:            kubernetes.Text(attributes, "repository_password"),
		Settings:            readSetArguments(attributes),
		Prereleases:         kubernetes.Boolean(attributes["devel"], false),
		UpdatesDependencies: kubernetes.Boolean(attributes["dependency_update"], false),
		MayDiffer:           mayInstallOtherObjects(attributes),
	}

	for _, document := range kubernetes.Items(attributes, "values") {
		release.Values = append(release.Values, helmText(document))
	}

	return release
}

// waitsUntilReady is true for an atomic release whatever its wait argument says,
// because Helm must see the release fail in order to roll it back.
func waitsUntilReady(attributes kubernetes.Attributes) bool {
	return kubernetes.Boolean(attributes["wait"], true) || kubernetes.Boolean(attributes["atomic"], false)
}

func readSetArguments(attributes kubernetes.Attributes) []kubernetes.Setting {
	var settings []kubernetes.Setting

	// A later setting overrides an earlier one, and the provider applies them in this order.
	for _, argument := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		for _, entry := range kubernetes.Items(attributes, argument) {
			name := kubernetes.Text(entry, "name")
			if name == "" {
				continue
			}

			settings = append(settings, kubernetes.Setting{
				Name:  name,
				Value: helmText(kubernetes.Field(entry, "value")),
				Type:  kubernetes.Text(entry, "type"),
			})
		}
	}

	return settings
}

// mayInstallOtherObjects reports whether the release may install other objects
// than rendering its chart now would show.
func mayInstallOtherObjects(attributes kubernetes.Attributes) bool {
	if kubernetes.Field(attributes, "postrender", "binary_path") != nil {
		return true
	}

	// A plan never holds write-only values, only the revision that goes with them.
	if attributes["set_wo_revision"] != nil && len(kubernetes.Items(attributes, "set_wo")) == 0 {
		return true
	}

	arguments := []string{"repository", "version", "skip_crds", "values", "set", "set_list", "set_sensitive", "set_wo"}
	for _, argument := range arguments {
		if kubernetes.HoldsUnknown(attributes[argument]) {
			return true
		}
	}

	return false
}

// helmText returns a value in the form that Helm's --set takes. The
// configuration may hold a number or a bool where the provider wants a string.
func helmText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""

	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)

	case []any:
		var elements []string
		for _, element := range value {
			if element != nil {
				elements = append(elements, helmText(element))
			}
		}
		return "{" + strings.Join(elements, ",") + "}"

	default:
		return fmt.Sprint(value)
	}
}
