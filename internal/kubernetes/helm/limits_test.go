package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"tfsplit/internal/kubernetes"
)

func TestRunawayTemplates(t *testing.T) {
	const (
		big    = `{{ $s := repeat 1000000 "x" }}`
		cyclic = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`
	)
	for _, template := range []string{
		`{{ range 1000000000000 }}{{ end }}`,
		`{{ range until 100000 }}{{ range until 100000 }}` + strings.Repeat("x", 10_000) + `{{ end }}{{ end }}`,
		`{{ range 100000 }}` + strings.Repeat(`{{ if 1 }}{{ with 1 }}`+strings.Repeat("x", 100)+`{{ end }}{{ end }}`, 100) + `{{ end }}`,
		`{{ range 100000 }}{{ if 0 }}{{ else }}{{ "` + strings.Repeat("x", 10_000) + `" }}{{ end }}{{ end }}`,
		`{{ range 100000 }}` + strings.Repeat(`{{ if or 0 0 }}{{ end }}`, 1000) + `{{ continue }}{{ end }}`,
		`{{ range 999999 }}{{ if or` + strings.Repeat(" (not 1)", 100) + ` }}{{ end }}{{ end }}`,
		big + `{{ range 100000 }}{{ default $s "" }}{{ end }}`,
		`{{ repeat 100000 "\n---\nkind: A" }}`,
		`{{ until 1000000000000 }}`,
		`{{ untilStep 0 1000000000000 1 }}`,
		`{{ untilStep 0 9223372036854775807 4611686018427387904 }}`,
		`{{ seq 1000000000000 }}`,
		`{{ "x" | repeat 1000000000000 }}`,
		`{{ nindent 1000000000000 "" }}`,
		`{{ randAlpha 1000000000000 }}`,
		`{{ printf (repeat 1000 "%999999d") 1 }}`,
		`{{ uniq (until 100000) }}`,
		big + `{{ replace "x" $s $s }}`,
		big + `{{ regexReplaceAll "x" $s $s }}`,
		big + `{{ join $s (until 100000) }}`,
		big + `{{ wrapWith 1 $s $s }}`,
		big + `{{ $m := dict "s" $s }}{{ cat` + strings.Repeat(" $m", 5000) + ` }}`,
		`{{ $s := "x" }}{{ range 100 }}{{ $s = b64enc $s }}{{ end }}`,
		`{{ $l := list }}{{ range 100 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`,
		`{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
		`{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}`,
		`{{ tpl "{{ until 1000000000000 }}" . }}`,
		cyclic + `{{ $d }}`,
		cyclic + `{{ $d | deepCopy }}`,
		cyclic + `{{ int $d }}`,
		cyclic + `{{ dict $d 1 }}`,
	} {
		t.Run(fmt.Sprintf("%.70s", strings.TrimPrefix(strings.TrimPrefix(template, big), cyclic)), func(t *testing.T) {
			dir := tree{"Chart.yaml": chartYAML("app"), "templates/a.yaml": template}.write(t)
			wantSummary(t, newCharts(dir), "", string(errRenderLimit))
		})
	}
}

// A loop of these would otherwise run until the deadline.
func TestEachCallIsCharged(t *testing.T) {
	calls := "or" + strings.Repeat(" (not (dict).a)", 100)
	for _, action := range []string{`{{ $x := %s }}`, `{{ if %s }}{{ end }}`, `{{ with %s }}{{ end }}`, `{{ range %s }}{{ end }}`, `{{ template "a" %s }}`} {
		tree := parse.New("")
		tree.Mode = parse.SkipFuncCheck
		_, err := tree.Parse(fmt.Sprintf(action, calls), "", "", map[string]*parse.Tree{})
		noError(t, err)
		if got, want := fixedCost(tree.Root), 201*elementBytes; got != want {
			t.Errorf("%s costs %d, want %d", action, got, want)
		}
	}
}

func TestLongBranchCostsOnlyWhenItRuns(t *testing.T) {
	template := `{{ range 1000 }}{{ if 0 }}` + strings.Repeat("x", MaxRenderBytes/500) + `{{ end }}{{ end }}`
	source, err := loadChart(tree{"Chart.yaml": chartYAML("app"), "templates/a.yaml": template}.write(t))
	noError(t, err)
	meterChart(source)
	_, err = render(source, kubernetes.Release{Name: "app"}, nil, nil)
	noError(t, err)
}

func TestMeteringChangesNoOutput(t *testing.T) {
	files := tree{
		"Chart.yaml":       chartYAML("app"),
		"values.yaml":      "list: [a, b, c]\nmap: {k: v}\nnothing: null\nnumber: 2\ntext: '{{ .Release.Name }}'",
		"templates/_a.tpl": `{{ define "empty" }} {{ end }}{{ define "name" -}} {{ . }}{{ $ }} {{- end }}`,
		"templates/_b.tpl": `{{ define "empty" }}not empty{{ end }}`,
	}
	for i, template := range []string{
		`{ {{- .Values.number -}} } {{/* comment */}}{ {{- /* another */ -}} {`,
		`{{ .Values.absent }}|{{ .Values.nothing }}|{{ .Values.absent | default "d" | quote }}|{{ quote .Values.absent nil }}`,
		`{{ toYaml .Values.absent }} {{ .Values.nothing | toJson }} {{ eq .Values.absent "a" }} {{ eq .Values.nothing nil }}`,
		`{{ range $i, $e := .Values.list }}{{ if eq $i 0 }}{{ continue }}{{ else if eq $i 2 }}{{ break }}{{ end }}{{ $e }}{{ else }}none{{ end }}`,
		`{{ with .Values.absent }}a{{ else with .Values.map }}{{ .k }}{{ end }}`,
		`{{ $x := 1 }}{{ if $y := add $x 1 }}{{ $x = $y }}{{ end }}{{ $x }} {{ 1.50 }} {{ 'a' }} {{ 0x10 }}`,
		`{{ template "name" 1 }}{{ template "empty" }}{{ include "name" "x" | upper }}{{ block "inline" 2 }}{{ . }}{{ end }}`,
		`{{ (dict "a" (dict "b" 1)).a.b }} {{ (.Values.absent).deeper }} {{ (split "." "a.b")._1 }}`,
		`{{ and .Values.absent (fail "not lazy") }} {{ or 1 (fail "not lazy") }} {{ .Files.Get "absent" | len }}`,
		`{{ tpl .Values.text . }} {{ . | tpl "{{ include \"name\" 3 }}" }} [{{ tpl "" . }}] {{ tpl "plain" 1 }}`,
		`{{ printf "%s %v %3d" .Values.absent nil 4 }} {{ .Values.absent | printf "%v" }} {{ join "," .Values.absent }}`,
		`{{ toYaml .Values.map | nindent (int .Values.number) }} {{ until 3 }} {{ seq 2 }} {{ regexSplit "," "a,b" -1 }}`,
		"{{ `raw }} \"text\"` }} {{ \"100%\" }} 100%d",
		`{{ $d := dict "n" 1 }}{{ $_ := set $d "self" $d }}{{ include "empty" (dict "all" $d) }}{{ $d.self.n }}`,
	} {
		files[fmt.Sprintf("templates/%d.yaml", i)] = template
	}
	source, err := loadChart(files.write(t))
	noError(t, err)
	top, err := chartutil.ToRenderValues(source, nil, chartutil.ReleaseOptions{Name: "app"}, nil)
	noError(t, err)
	want, err := engine.Render(source, top)
	noError(t, err)

	meterChart(source)
	got, err := render(source, kubernetes.Release{Name: "app"}, nil, nil)
	noError(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChartSize(t *testing.T) {
	t.Run("a folder", func(t *testing.T) {
		dir := tree{"Chart.yaml": chartYAML("app"), "sparse": ""}.write(t)
		noError(t, os.Truncate(filepath.Join(dir, "sparse"), MaxChartBytes))
		wantSummary(t, newCharts(dir), "", string(errChartSize))
	})
	t.Run("the sum of archives", func(t *testing.T) {
		sub := tree{"Chart.yaml": chartYAML("sub"), "zeros": strings.Repeat("0", 4<<20)}.pack(t)
		files := tree{"Chart.yaml": chartYAML("app")}
		for i := range MaxChartBytes>>22 + 1 {
			files[fmt.Sprintf("charts/sub%d.tgz", i)] = sub
		}
		wantSummary(t, newCharts(tree{"a.tgz": files.pack(t)}.write(t)), `"chart": "a.tgz"`, string(errChartSize))
	})
	t.Run("aliases of aliases", func(t *testing.T) {
		aliased := chartYAML("sub") + "dependencies:\n"
		for i := range 40 {
			aliased += fmt.Sprintf("- {name: sub, version: 1.0.0, alias: a%d}\n", i)
		}
		dir := tree{"Chart.yaml": aliased, "charts/sub/Chart.yaml": aliased, "charts/sub/charts/sub/Chart.yaml": chartYAML("sub")}.write(t)
		wantSummary(t, newCharts(dir), "", string(errChartSize))
	})
}
