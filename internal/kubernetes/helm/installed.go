package helm

import (
	"crypto/sha256"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
)

// manifests is what Helm would install from some YAML.
type manifests struct {
	objects []kubernetes.Object
	// createsCRDs is set where a role grants that right by name.
	createsCRDs bool
}

// parse reads a YAML stream, and parses no document twice.
func (c *Charts) parse(stream string) (manifests, error) {
	var all manifests
	for document := range kubernetes.Documents(stream) {
		found, err := c.parsed.get(sha256.Sum256([]byte(kubernetes.Outline(document))), func() (manifests, error) {
			var found manifests
			manifest, err := kubernetes.Decode(document)
			found.add(manifest)
			return found, err
		})
		if err != nil {
			return manifests{}, errRendered
		}
		all.objects = append(all.objects, found.objects...)
		all.createsCRDs = all.createsCRDs || found.createsCRDs
	}
	return all, nil
}

// add takes in the items of a list, and leaves a test out.
func (m *manifests) add(manifest any) {
	kind := kubernetes.RawText(manifest, "kind")
	if kind == "" || isTest(kubernetes.RawText(manifest, "metadata", "annotations", "helm.sh/hook")) {
		return
	}
	if list, ok := kubernetes.Field(manifest, "items").([]any); ok && strings.HasSuffix(kind, "List") {
		for _, item := range list {
			m.add(item)
		}
		return
	}
	m.objects = append(m.objects, kubernetes.ObjectOf(manifest))
	m.createsCRDs = m.createsCRDs || kind == "ClusterRole" && slices.ContainsFunc(kubernetes.Items(manifest, "rules"), grantsCreatingCRDs)
}

// grantsCreatingCRDs passes over a rule for all resources. Many controllers have
// one, and it says nothing of what they do.
func grantsCreatingCRDs(rule any) bool {
	verbs := kubernetes.Items(rule, "verbs")
	return slices.Contains(kubernetes.Items(rule, "resources"), "customresourcedefinitions") &&
		(slices.Contains(verbs, "create") || slices.Contains(verbs, "*"))
}

func isTest(hooks string) bool {
	for hook := range strings.SplitSeq(hooks, ",") {
		if !strings.HasPrefix(strings.TrimSpace(hook), "test") {
			return false
		}
	}
	return true
}
