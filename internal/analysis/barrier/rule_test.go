package barrier

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// ruleCase is some facts, and what one rule must find in them.
type ruleCase struct {
	// recorded names a scenario whose real plan gives the facts. Else they are those of an
	// empty environment, for source: a main.tf, which further files may follow as in txtar.
	recorded, source string
	locked           map[string]string
	// up, down and ties hold a line for each finding of that part of the rule.
	up, down, ties string
}

// testRule puts each case to the rule alone.
func testRule(t *testing.T, r rule, cases map[string]ruleCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := c.facts(t)
			parts := []struct {
				name, want string
				judge      judge
			}{{"up", c.up, r.up}, {"ties", c.ties, r.ties}, {"down", c.down, r.down}}
			for _, part := range parts {
				out := &findings{}
				// The way down looks at things as if they were to be created.
				if part.judge != nil && (part.name != "down" || c.recorded == "") {
					part.judge(f, out)
					out.resolveFallbacks(f.failures)
					out.resolveTentatives(f, part.name == "down")
					out.resolveInheritances(f)
				}
				if diff := cmp.Diff(lines(part.want), lines(out.String())); diff != "" {
					t.Errorf("%s (-want +got):\n%s", part.name, diff)
				}
			}
		})
	}
}

func (c ruleCase) input(t *testing.T) Input {
	t.Helper()
	dir, in := t.TempDir(), Input{Engine: "terraform", Scope: splitter.Safe, ProviderVersions: c.locked}
	if c.recorded != "" {
		dir = filepath.Join("../../../fixtures/scenarios", c.recorded)
		read := func(name string) io.Reader {
			text, err := os.ReadFile(filepath.Join("../../../fixtures/recorded/terraform-1.15.5", c.recorded, name))
			noError(t, err)
			return bytes.NewReader(text)
		}
		var err error
		in.Evidence.Run, err = planjson.ReadSaved(read("plan.jsonl"), read("show.json"))
		noError(t, err)
	} else {
		noError(t, txtar.Write(txtar.Parse([]byte("-- main.tf --\n"+c.source+"\n")), dir))
	}
	file, err := settings.Load(dir)
	noError(t, err)
	in.Config, err = config.Folder{Dir: dir}.Load()
	noError(t, err)
	in.Hints, in.Charts = file.Hints, helm.New(dir, t.TempDir())
	return in
}

func (c ruleCase) facts(t *testing.T) *facts {
	t.Helper()
	f, err := gather(t.Context(), c.input(t))
	noError(t, err)
	return f
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func names(instances []*eval.Instance, separator string) string {
	var all []string
	for _, instance := range instances {
		all = append(all, instance.Address.String())
	}
	return strings.Join(all, separator)
}

// String gives a line for each finding.
func (out *findings) String() string {
	var text strings.Builder
	for _, b := range out.barriers {
		suppliers := names(b.suppliers, map[bool]string{true: " or ", false: " "}[b.anyOne])
		fmt.Fprintf(&text, "%s < %s (%s, %s%s)\n", suppliers, b.consumer, b.reason.Kind, b.reason.Evidence, map[bool]string{true: ", observed"}[b.reason.Observed])
	}
	for _, t := range out.ties {
		fmt.Fprintf(&text, "%s takes %s (%s)\n", names(t.sources, " "), names(t.followers, " "), t.kind)
	}
	for _, o := range out.outputs {
		fmt.Fprintf(&text, "%s indexes=%t checks=%v\n", o.node, o.indexes, o.checks)
	}
	for to, from := range out.movedFrom {
		fmt.Fprintf(&text, "%s moves to %s\n", from, to)
	}
	for failed := range out.notes {
		fmt.Fprintf(&text, "note on %s\n", failed.Address)
	}
	for _, w := range out.listWarnings() {
		fmt.Fprintf(&text, "warning (%s) %s\n", w.Kind, strings.Join(strings.Fields(w.Hint), " "))
	}
	for _, gap := range out.gaps {
		fmt.Fprintf(&text, "gap (%s)\n", gap.Kind)
	}
	text.WriteString(strings.Repeat("problem\n", len(out.problems)))
	return text.String()
}

// manifest declares an object of any kind.
func manifest(name, apiVersion, kind, namespace, more string) string {
	return fmt.Sprintf(`resource "kubernetes_manifest" %[1]q {
  manifest = { apiVersion = %q, kind = %q, metadata = { name = %[1]q, namespace = %[4]q } }
  %s
}
`, name, apiVersion, kind, namespace, more)
}

// release declares a release of the chart in the folder of its name.
func release(name, more string) string {
	return fmt.Sprintf("resource \"helm_release\" %[1]q {\n  name = %[1]q\n  chart = \"./%[1]s\"\n  %s\n}\n", name, more)
}

// chart gives the files of a chart that renders these documents.
func chart(name string, documents ...string) string {
	return fmt.Sprintf("-- %[1]s/Chart.yaml --\n{apiVersion: v2, name: %[1]s, version: 1.0.0}\n-- %[1]s/templates/all.yaml --\n%s\n", name, strings.Join(documents, "\n---\n"))
}

const (
	oneCluster = `provider "kubernetes" { host = "https://a.example.com" }
provider "helm" { kubernetes = { host = "https://a.example.com" } }
`
	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {names: {kind: Widget}, versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {}}}}}]}}`
)
