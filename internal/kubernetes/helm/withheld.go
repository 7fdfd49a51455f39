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

// heldDefinitions finds the CRDs in the text of a chart and all its subcharts,
// whatever the conditions around them.
func (c *Charts) heldDefinitions(source *chart.Chart) []kubernetes.Definition {
	var held []kubernetes.Definition
	for _, file := range slices.Concat(source.Templates, source.Files) {
		// A CRD in a README is an example, and nothing that the chart could install.
		if path.Ext(file.Name) == ".md" || !bytes.Contains(file.Data, []byte(kubernetes.CRDKind.Kind)) {
			continue
		}
		for document := range kubernetes.Documents(withoutActions(string(file.Data))) {
			// Text that is no YAML without its actions tells nothing.
			found, _ := c.parse(document)
			for _, o := range found.objects {
				if d := o.Defines; d != nil && d.Group != "" && d.Kind != "" {
					held = append(held, *d)
				}
			}
		}
	}
	for _, sub := range source.Dependencies() {
		held = append(held, c.heldDefinitions(sub)...)
	}
	slices.SortStableFunc(held, func(a, b kubernetes.Definition) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.CompactFunc(held, func(a, b kubernetes.Definition) bool { return a.GroupKind == b.GroupKind })
}

// withoutActions makes a template into YAML with all of its branches: an action
// becomes a Placeholder, and a line that starts with one is dropped.
func withoutActions(template string) string {
	if !strings.Contains(template, "{{") {
		return template
	}
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(template, "{{")
		_, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			out.WriteString(template)
			return kubernetes.WithoutUnknownLines(out.String())
		}
		out.WriteString(before)
		// After a whole value, as in `key: "x" {{- end }}`, a word would break the syntax.
		if !isControl(rest) {
			out.WriteString(kubernetes.Placeholder)
		}
		template = after
	}
}

// isControl reports whether an action writes nothing itself.
func isControl(action string) bool {
	action = strings.TrimLeft(action, "- \t\n")
	return slices.ContainsFunc([]string{"if ", "else", "end", "range ", "with ", "define ", "/*"}, func(word string) bool {
		return strings.HasPrefix(action, word)
	})
}

func withheld(held []kubernetes.Definition, objects []kubernetes.Object) []kubernetes.Definition {
	defined := map[kubernetes.GroupKind]bool{}
	for _, o := range objects {
		if o.Defines != nil {
			defined[o.Defines.GroupKind] = true
		}
	}
	var missing []kubernetes.Definition
	for _, d := range held {
		if !defined[d.GroupKind] {
			missing = append(missing, d)
		}
	}
	return missing
}
