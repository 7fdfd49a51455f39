package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/addrs"
)

// Release is a helm_release. A name that is not known yet is empty.
type Release struct {
	Name, Namespace            string
	Chart, Repository, Version string
	CreateNamespace            bool
	SkipCRDs                   bool
	Wait                       bool
	// CacheDir is the provider's repository_cache, where it sets one.
	CacheDir string

	// values and settings can hold secrets, so they stay in this package.
	values   []string
	settings []setting
	// prereleases lets the choice of a version fall on one such as 2.0.0-rc.1.
	prereleases bool
	// unsure is set where an argument that bears on the objects is not known,
	// or a post-renderer changes them.
	unsure bool
}

// A setting is one entry of set, set_list, set_sensitive or set_wo.
type setting struct {
	name, value, valueType string
}

var releaseAttributes = []string{
	"name", "namespace", "chart", "repository", "version", "devel", "create_namespace", "skip_crds", "wait",
	"values", "set", "set_list", "set_sensitive", "set_wo", "set_wo_revision", "postrender",
}

func isRelease(r addrs.Resource) bool { return r.Mode == addrs.Managed && r.Type == "helm_release" }

// ReleaseOf reads a helm_release of provider 2.x or 3.x.
func ReleaseOf(r addrs.Resource, a Attributes) (Release, bool) {
	if !isRelease(r) {
		return Release{}, false
	}
	release := Release{
		Name:            text(a, "name"),
		Namespace:       known(cmp.Or(rawText(a, "namespace"), defaultNamespace)),
		Chart:           text(a, "chart"),
		Repository:      text(a, "repository"),
		Version:         known(scalar(a["version"])),
		CreateNamespace: boolean(a["create_namespace"], false),
		SkipCRDs:        boolean(a["skip_crds"], false),
		Wait:            boolean(a["wait"], true),
		prereleases:     boolean(a["devel"], false),
		unsure:          field(a, "postrender", "binary_path") != nil,
	}
	for _, name := range []string{"repository", "version", "skip_crds", "values", "set", "set_list", "set_sensitive", "set_wo"} {
		release.unsure = release.unsure || holdsUnknown(a[name])
	}
	// A plan never holds write-only values, only the revision that goes with them.
	if a["set_wo_revision"] != nil && len(items(a, "set_wo")) == 0 {
		release.unsure = true
	}
	for _, document := range items(a, "values") {
		release.values = append(release.values, scalar(document))
	}
	// Later settings win, and the provider takes them in this order.
	for _, name := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		for _, entry := range items(a, name) {
			s := setting{text(entry, "name"), scalar(field(entry, "value")), text(entry, "type")}
			if s.name != "" {
				release.settings = append(release.settings, s)
			}
		}
	}
	return release, true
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

func holdsUnknown(v any) bool {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			if holdsUnknown(element) {
				return true
			}
		}
	case map[string]any:
		for _, element := range v {
			if holdsUnknown(element) {
				return true
			}
		}
	}
	return isUnknown(v)
}
