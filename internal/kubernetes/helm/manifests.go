package helm

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"tfsplit/internal/kubernetes"
)

// manifests is what Helm would install from some YAML.
type manifests struct {
	objects []kubernetes.Object

	// mayCreateCRDs is set if a ClusterRole among the objects allows creating CRDs.
	mayCreateCRDs bool
}

// manifestParser caches documents by their outlines. A CRD is usually parsed
// twice: once in the chart's text, and once as it is installed.
type manifestParser map[string]manifests

// parse reads YAML streams.
func (p manifestParser) parse(streams ...string) (manifests, error) {
	var all manifests
	for _, stream := range streams {
		for document := range kubernetes.Documents(stream) {
			found, err := p.parseDocument(document)
			if err != nil {
				return manifests{}, err
			}

			all.objects = append(all.objects, found.objects...)
			all.mayCreateCRDs = all.mayCreateCRDs || found.mayCreateCRDs
		}
	}

	return all, nil
}

func (p manifestParser) parseDocument(document string) (manifests, error) {
	outline := kubernetes.Outline(document)
	if found, ok := p[outline]; ok {
		return found, nil
	}

	manifest, err := kubernetes.Decode(document)
	if err != nil {
		return manifests{}, errManifest
	}

	var found manifests
	found.add(manifest)
	p[outline] = found

	return found, nil
}

// add adds an object, or the items of a List. It skips a test, which Helm does not install.
func (m *manifests) add(manifest any) {
	kind := kubernetes.RawText(manifest, "kind")
	if kind == "" || isTestHook(manifest) {
		return
	}

	if items, ok := kubernetes.Field(manifest, "items").([]any); ok && strings.HasSuffix(kind, "List") {
		for _, item := range items {
			m.add(item)
		}
		return
	}

	m.objects = append(m.objects, kubernetes.ObjectOf(manifest))
	if kind == "ClusterRole" && slices.ContainsFunc(kubernetes.Items(manifest, "rules"), allowsCreatingCRDs) {
		m.mayCreateCRDs = true
	}
}

// allowsCreatingCRDs counts only a rule that names CRDs. Many controllers have
// a rule for all resources, which says nothing about what they do.
func allowsCreatingCRDs(rule any) bool {
	if !slices.Contains(kubernetes.Items(rule, "resources"), "customresourcedefinitions") {
		return false
	}

	verbs := kubernetes.Items(rule, "verbs")

	return slices.Contains(verbs, "create") || slices.Contains(verbs, "*")
}

// isTestHook reports whether Helm creates an object only for helm test.
func isTestHook(manifest any) bool {
	hooks := kubernetes.RawText(manifest, "metadata", "annotations", "helm.sh/hook")
	for hook := range strings.SplitSeq(hooks, ",") {
		if !strings.HasPrefix(strings.TrimSpace(hook), "test") {
			return false
		}
	}

	return true
}

// definitionsInText finds the CRDs in the text of a chart and all its
// subcharts, whatever conditions surround them. It returns each kind once.
func (p manifestParser) definitionsInText(source *chart.Chart) []kubernetes.Definition {
	var definitions []kubernetes.Definition
	for _, file := range slices.Concat(source.Templates, source.Files) {
		definitions = append(definitions, p.definitionsInFile(file)...)
	}
	for _, subchart := range source.Dependencies() {
		definitions = append(definitions, p.definitionsInText(subchart)...)
	}

	slices.SortStableFunc(definitions, func(a, b kubernetes.Definition) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})

	return slices.CompactFunc(definitions, func(a, b kubernetes.Definition) bool { return a.GroupKind == b.GroupKind })
}

func (p manifestParser) definitionsInFile(file *chart.File) []kubernetes.Definition {
	// A CRD in a README is an example, which the chart cannot install.
	if path.Ext(file.Name) == ".md" || !bytes.Contains(file.Data, []byte(kubernetes.CRDKind.Kind)) {
		return nil
	}

	var definitions []kubernetes.Definition
	for document := range kubernetes.Documents(withoutActions(string(file.Data))) {
		found, err := p.parseDocument(document)
		if err != nil {
			// Many templates are not valid YAML without their actions.
			continue
		}

		for _, object := range found.objects {
			definition := object.Defines
			if definition != nil && definition.Group != "" && definition.Kind != "" {
				definitions = append(definitions, *definition)
			}
		}
	}

	return definitions
}

// withoutActions turns a template into YAML that has the text of all its
// branches. An action that writes text becomes a Placeholder, and a line that
// starts with such an action is dropped.
func withoutActions(template string) string {
	if !strings.Contains(template, "{{") {
		return template
	}

	var text strings.Builder
	for {
		before, rest, opened := strings.Cut(template, "{{")
		action, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			break
		}

		text.WriteString(before)

		// In `key: "x" {{- end }}`, a Placeholder after the value would break the syntax.
		if !isControlAction(action) {
			text.WriteString(kubernetes.Placeholder)
		}
		template = after
	}
	text.WriteString(template)

	return kubernetes.WithoutUnknownLines(text.String())
}

// isControlAction reports whether an action writes no text itself.
func isControlAction(action string) bool {
	action = strings.TrimLeft(action, "- \t\n")
	for _, keyword := range []string{"if ", "else", "end", "range ", "with ", "define ", "/*"} {
		if strings.HasPrefix(action, keyword) {
			return true
		}
	}

	return false
}

// withheldDefinitions returns the definitions whose kinds none of the installed objects defines.
func withheldDefinitions(definitions []kubernetes.Definition, installed []kubernetes.Object) []kubernetes.Definition {
	isInstalled := map[kubernetes.GroupKind]bool{}
	for _, object := range installed {
		if object.Defines != nil {
			isInstalled[object.Defines.GroupKind] = true
		}
	}

	var withheld []kubernetes.Definition
	for _, definition := range definitions {
		if !isInstalled[definition.GroupKind] {
			withheld = append(withheld, definition)
		}
	}

	return withheld
}
