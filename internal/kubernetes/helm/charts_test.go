package helm

import (
	"context"
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"
)

const enable = `"set": [{"name": "crds.enabled", "value": true}]`

func TestChartLayouts(t *testing.T) {
	optional := func(text string) string { return "{{- if .Values.crds.enabled }}\n" + text + "{{- end }}\n" }
	labelled := strings.Replace(crdYAML("Widget"), "spec:\n", `  {{- with .Values.annotations }}
  annotations: {{ toYaml . | nindent 4 }}
  {{- end }}
  labels:
    app: '{{ .Release.Name }}'
    {{- "part: crds" | nindent 4 }}
spec:
`, 1)
	parent := chartYAML("app") + "dependencies:\n- {name: crds, version: 1.0.0, condition: crds.enabled}\n"
	installer := objectYAML("batch/v1", "Job", "install") + "---\n" +
		objectYAML("rbac.authorization.k8s.io/v1", "ClusterRole", "r")

	for name, test := range map[string]struct {
		files   tree
		off, on string
	}{
		"in templates, off by default": {
			tree{"templates/crds.yaml": optional(labelled)},
			"withheld:Widget",
			"defines:Widget",
		},
		"in templates/crds": {
			tree{"templates/crds/a.yaml": optional(crdYAML("B") + "---\n" + crdYAML("A"))},
			"withheld:A withheld:B", "defines:B defines:A",
		},
		"in crds": {
			tree{"crds/a.yaml": crdYAML("Widget"), "crds/README.md": crdYAML("Example")},
			"crds:Widget",
			"crds:Widget",
		},
		"in files, through a template": {
			tree{
				"files/all.yaml":      crdYAML("Widget"),
				"templates/crds.yaml": optional(`{{ .Files.Get "files/all.yaml" }}`),
			},
			"withheld:Widget", "defines:Widget",
		},
		"in a subchart's templates": {
			tree{
				"Chart.yaml":                   parent,
				"charts/crds/Chart.yaml":       chartYAML("crds"),
				"charts/crds/templates/a.yaml": crdYAML("Widget"),
			},
			"withheld:Widget", "defines:Widget",
		},
		"in a packed subchart's crds": {
			tree{
				"Chart.yaml": parent,
				"charts/crds-1.0.0.tgz": tree{
					"Chart.yaml":  chartYAML("crds"),
					"crds/a.yaml": crdYAML("Widget"),
				}.pack(t),
			},
			"withheld:Widget", "crds:Widget",
		},
		"registered at run time": {
			tree{"templates/a.yaml": optional(objectYAML("apps/v1", "Deployment", "operator"))},
			"", "Deployment/operator runs",
		},
		"applied by a job": {
			tree{"files/a.yaml": crdYAML("Widget"), "templates/a.yaml": optional(installer +
				"rules:\n- {resources: [customresourcedefinitions], verbs: [create]}\n")},
			"withheld:Widget", "Job/install ClusterRole/r withheld:Widget runs unsure",
		},
		"only patched by a job": {
			tree{"files/a.yaml": crdYAML("Widget"), "templates/a.yaml": optional(installer +
				"rules:\n- {resources: [customresourcedefinitions], verbs: [patch]}\n")},
			"withheld:Widget", "Job/install ClusterRole/r withheld:Widget runs",
		},
		"saved on Windows": {
			tree{
				"templates/a.yaml": "\ufeff" +
					strings.ReplaceAll(optional(crdYAML("A")+"---\n"+crdYAML("B")), "\n", "\r\n"),
			},
			"withheld:A withheld:B", "defines:A defines:B",
		},
		"ignored": {tree{".helmignore": "crds/\n", "crds/a.yaml": crdYAML("Widget")}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["values.yaml"] = "crds: {enabled: false}"
			if test.files["Chart.yaml"] == "" {
				test.files["Chart.yaml"] = chartYAML("app")
			}
			// One reader for all: no release may leave a trace in the chart.
			charts := newCharts(test.files.write(t))
			wantSummary(t, charts, "", test.off)
			wantSummary(t, charts, enable, test.on)
			wantSummary(t, charts, `"name": "other"`, test.off)
		})
	}
}

func TestDependencies(t *testing.T) {
	charts := newCharts(tree{
		"Chart.yaml": chartYAML("app") + `dependencies:
- {name: sub, version: 1.0.0, alias: first, import-values: [shared]}
- {name: sub, version: 1.0.0, alias: second, tags: [extra]}
`,
		"values.yaml":                 "tags: {extra: false}",
		"templates/a.yaml":            objectYAML("v1", "Secret", "{{ .Values.imported }}"),
		"charts/sub/Chart.yaml":       chartYAML("sub"),
		"charts/sub/values.yaml":      "exports: {shared: {imported: from-sub}}",
		"charts/sub/templates/a.yaml": objectYAML("v1", "ConfigMap", "{{ .Chart.Name }}"),
	}.write(t))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			wantSummary(t, charts, fmt.Sprintf(`"name": "r%d"`, i), "ConfigMap/first Secret/from-sub")
			wantSummary(t, charts, `"values": ["tags: {extra: true}"]`,
				"ConfigMap/first ConfigMap/second Secret/from-sub")
		})
	}
	group.Wait()
}

func TestWhatIsInstalled(t *testing.T) {
	hook := func(name string) string {
		return objectYAML("v1", "Secret", name) + "  annotations: {helm.sh/hook: " + name + "}\n---\n"
	}
	charts := newCharts(tree{
		"Chart.yaml":          chartYAML("app") + "kubeVersion: <1.10.0\n",
		"values.schema.json":  `{"required": ["absent"]}`,
		"crds/a.yaml":         crdYAML("Widget"),
		"templates/NOTES.txt": "not: [yaml",
		"templates/a.yaml":    "---\n# empty\n---\n" + hook("pre-install") + hook("test") + hook("test-success"),
		"templates/b.yaml": "apiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: Service, metadata: {name: listed}}",
		"templates/c.yaml": `{{ if and
			(semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version)
			(.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget")
			(not (.Capabilities.APIVersions.Has "policy/v1beta1"))
			(not (lookup "v1" "Secret" "a" "b")) (not (lookup "v1" "Node" "" ""))
			(.Capabilities.APIVersions.Has "example.com/v1/Widget") }}` +
			objectYAML("example.com/v1", "Widget", "{{ .Release.Namespace }}") + "{{ end }}",
	}.write(t))
	wantSummary(t, charts, "", "crds:Widget Secret/pre-install Service/listed Widget/default")
	wantSummary(t, charts, `"namespace": "?"`, "crds:Widget Secret/pre-install Service/listed Widget/")
	wantSummary(t, charts, `"skip_crds": true`, "Secret/pre-install Service/listed withheld:Widget")
}

func TestUnknownValues(t *testing.T) {
	charts := newCharts(tree{
		"Chart.yaml":  chartYAML("app"),
		"values.yaml": "crds: {enabled: false}\nimage: {tag: latest}",
		"templates/a.yaml": "# {{ .Values.image.tag }}\n{{ if .Values.crds.enabled }}" +
			crdYAML("Widget") + "{{ end }}",
	}.write(t))
	for attributes, want := range map[string]string{
		`"values": "?"`:                             "withheld:Widget unsure",
		`"values": ["?"]`:                           "withheld:Widget unsure",
		`"set": ["?"]`:                              "withheld:Widget unsure",
		`"set": [{"name": "?", "value": "a"}]`:      "withheld:Widget unsure",
		`"postrender": [{"binary_path": "./edit"}]`: "withheld:Widget unsure",
		`"set_wo_revision": 1`:                      "withheld:Widget unsure",
		`"postrender": []`:                          "withheld:Widget",
		`"values": ["crds: {enabled: true}\n?\n"]`:  "defines:Widget unsure",
		`"values": ["image: ?"],` + enable:          "defines:Widget unsure",
	} {
		wantSummary(t, charts, attributes, want)
	}
}

func TestUnreadable(t *testing.T) {
	const secret = `"set_sensitive": [{"name": "password", "value": "hunter2"}]`
	for _, test := range []struct {
		files      tree
		attributes string
		want       chartError
	}{
		{tree{}, `"chart": "?"`, errChartUnknown},
		{tree{}, `"chart": "./absent"`, errNoChartAtPath},
		{tree{"a.tgz": "text"}, `"chart": "a.tgz"`, errLoad},
		{tree{"Chart.yaml": "["}, "", errLoad},
		{tree{"Chart.yaml": chartYAML("app") + "dependencies: [{name: absent}]"}, "", errMissingDependency},
		{tree{}, `"values": ["[hunter2"]`, errValues},
		{tree{}, `"set": [{"name": "a", "value": "hunter2,b"}]`, errValues},
		{tree{"templates/a.yaml": "{{ if }}"}, "", errTemplates},
		{tree{"templates/a.yaml": "{{ fail .Values.password }}"}, secret, errTemplates},
		{tree{"templates/a.yaml": "{{ .Values.password }}: ["}, secret, errManifest},
	} {
		if test.files["Chart.yaml"] == "" {
			test.files["Chart.yaml"] = chartYAML("app")
		}
		wantSummary(t, newCharts(test.files.write(t)), test.attributes, string(test.want))
	}
}

func TestCRDsOutliveFailingTemplates(t *testing.T) {
	dir := tree{
		"Chart.yaml":       chartYAML("app"),
		"crds/a.yaml":      crdYAML("Widget"),
		"templates/a.yaml": `{{ fail "no" }}`,
	}.write(t)
	wantSummary(t, newCharts(dir), "", "crds:Widget "+string(errTemplates))
}

func TestHelmLogsNoValues(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	dir := tree{"Chart.yaml": chartYAML("app"), "values.yaml": "a: {b: {password: hunter2}}"}.write(t)
	wantSummary(t, New(dir, RepositoryCache()), `"values": ["a: {b: text}"]`, "")
	if logged.Len() > 0 {
		t.Errorf("Helm logged %q", logged.String())
	}
}

func TestInterruptionIsNotRemembered(t *testing.T) {
	charts := newCharts(tree{"Chart.yaml": chartYAML("app")}.write(t))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := charts.Read(ctx, testRelease(t, "")); got.UnreadableReason != string(errInterrupted) {
		t.Errorf("got %+v", got)
	}
	wantSummary(t, charts, "", "")
}

// BenchmarkLargeCRDs reads a chart with 10 MB of CRDs, half of them templates.
func BenchmarkLargeCRDs(b *testing.B) {
	var schema strings.Builder
	for i := 0; schema.Len() < 500_000; i++ {
		fmt.Fprintf(&schema, "          field%d:\n            description: One of many.\n            type: string\n", i)
	}
	files := tree{"Chart.yaml": chartYAML("app")}
	for i := range 10 {
		files[fmt.Sprintf("crds/%d.yaml", i)] = crdYAML(fmt.Sprint("Plain", i)) + schema.String()
		files[fmt.Sprintf("templates/%d.yaml", i)] = "{{ if true }}\n" + crdYAML(fmt.Sprint("Templated", i)) +
			schema.String() + "{{ end }}"
	}
	dir, release := files.write(b), testRelease(b, "")
	b.SetBytes(int64(20 * schema.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if c := newCharts(dir).Read(b.Context(), release); len(c.CRDs) != 10 || len(c.Objects) != 10 {
			b.Fatal(summary(c))
		}
	}
}
