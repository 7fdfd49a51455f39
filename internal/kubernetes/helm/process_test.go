package helm

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// renderArgument makes the test binary act as the child process.
const renderArgument = "render-chart"

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != renderArgument {
		os.Exit(m.Run())
	}

	if err := ServeRender(os.Stdin, os.Stdout); err != nil {
		os.Exit(1)
	}

	// Unlike os.Exit, this does not give the race detector a second to finish. The child has no GORACE to say so.
	syscall.Exit(0)
}

// limitedCharts returns a reader with a low memory limit, so that tests reach it quickly.
func limitedCharts(dir string, maxTime time.Duration) *Charts {
	charts := New(dir, RepositoryCache())
	charts.Render = childRenderer{args: []string{renderArgument}, maxTime: maxTime, maxMemory: 96 << 20}.render

	return charts
}

func chartWithTemplate(t *testing.T, template string) string {
	return tree{"Chart.yaml": chartYAML("app"), "templates/a.yaml": template}.write(t)
}

const endlessLoop = `{{ range 1000000000000 }}{{ end }}`

func TestRunawayTemplates(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills memory up to a limit, which the race detector reaches too soon")
	}

	const (
		big    = `{{ $s := repeat 1000000 "x" }}`
		cyclic = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`
	)

	for want, templates := range map[chartError][]string{
		errMemoryLimit: {
			`{{ range until 100000 }}{{ range until 100000 }}` + strings.Repeat("x", 10_000) + `{{ end }}{{ end }}`,
			`{{ until 1000000000000 }}`,
			`{{ untilStep 0 9223372036854775807 4611686018427387904 }}`,
			`{{ "x" | repeat 1000000000000 }}`,
			`{{ "x" | repeat 2000000000 }}`,
			`{{ nindent 1000000000000 "" }}`,
			big + `{{ replace "x" $s $s }}`,
			big + `{{ join $s (until 100000) }}`,
			`{{ $s := "x" }}{{ range 100 }}{{ $s = b64enc $s }}{{ end }}`,
			`{{ $l := list }}{{ range 100 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`,
			`{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}`,
			cyclic + `{{ $d }}`,
		},
		errTooMuchOutput: {`{{ repeat 100000 "\n---\nkind: A" }}`},
		// Helm has a limit of its own on nested includes.
		errTemplates: {`{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}`},
	} {
		for _, template := range templates {
			t.Run(fmt.Sprintf("%.70s", template), func(t *testing.T) {
				wantSummary(t, limitedCharts(chartWithTemplate(t, template), time.Minute), "", string(want))
			})
		}
	}
}

func TestEndlessTemplateIsStopped(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a time limit")
	}

	// The second template spends its time inside a single call.
	for _, template := range []string{endlessLoop, `{{ uniq (until 100000) }}`} {
		wantSummary(t, limitedCharts(chartWithTemplate(t, template), time.Second), "", string(errTimeLimit))
	}
}

func TestCRDsOutliveRunawayTemplates(t *testing.T) {
	dir := tree{
		"Chart.yaml":       chartYAML("app"),
		"crds/a.yaml":      crdYAML("Widget"),
		"templates/a.yaml": `{{ until 1000000000000 }}`,
	}.write(t)

	wantSummary(t, limitedCharts(dir, time.Minute), "", "crds:Widget "+string(errMemoryLimit))
}

func TestOversizedCharts(t *testing.T) {
	t.Run("one file", func(t *testing.T) {
		dir := tree{"Chart.yaml": chartYAML("app"), "sparse": ""}.write(t)
		noError(t, os.Truncate(filepath.Join(dir, "sparse"), loader.MaxDecompressedChartSize))

		wantSummary(t, newCharts(dir), "", string(errLoad))
	})

	t.Run("the sum of archives", func(t *testing.T) {
		subchart := tree{"Chart.yaml": chartYAML("sub"), "zeros": strings.Repeat("0", 4<<20)}.pack(t)
		files := tree{"Chart.yaml": chartYAML("app")}
		for i := range 100 {
			files[fmt.Sprintf("charts/sub%d.tgz", i)] = subchart
		}
		dir := tree{"a.tgz": files.pack(t)}.write(t)

		wantSummary(t, limitedCharts(dir, time.Minute), `"chart": "a.tgz"`, string(errMemoryLimit))
	})
}

func TestTemplatesReachNeitherEnvironmentNorDNS(t *testing.T) {
	t.Setenv("SECRET", "hunter2")

	for name, want := range map[string]string{
		`{{ env "SECRET" }}`:               string(errTemplates),
		`{{ expandenv "$SECRET" }}`:        string(errTemplates),
		`a{{ getHostByName "localhost" }}`: "Secret/a",
	} {
		wantSummary(t, newCharts(chartWithTemplate(t, objectYAML("v1", "Secret", name))), "", want)
	}
}

// The digests of schemas are compared with those that the parent computes from manifests.
func TestChildProcessChangesNoResult(t *testing.T) {
	dir := tree{
		"Chart.yaml":       chartYAML("app"),
		"crds/a.yaml":      crdYAML("Widget"),
		"files/a.yaml":     crdYAML("Gadget"),
		"templates/a.yaml": objectYAML("v1", "Pod", "a") + "  labels: {a: b}\nspec: {serviceAccountName: c}",
	}.write(t)
	release := testRelease(t, "")

	want := New(dir, RepositoryCache()).Read(t.Context(), release)
	got := newCharts(dir).Read(t.Context(), release)

	if diff := cmp.Diff(want, got); diff != "" || summary(got) != "crds:Widget Pod/a withheld:Gadget runs" {
		t.Errorf("got %s\n%s", summary(got), diff)
	}
}

func TestChildEndsWithItsParent(t *testing.T) {
	program, err := os.Executable()
	noError(t, err)

	child := exec.CommandContext(t.Context(), program, renderArgument)
	stdin, err := child.StdinPipe()
	noError(t, err)
	noError(t, child.Start())

	request := renderRequest{Location: chartWithTemplate(t, endlessLoop), MaxMemory: maxRenderMemory}
	noError(t, gob.NewEncoder(stdin).Encode(request))
	noError(t, stdin.Close())

	if exit, ok := errors.AsType[*exec.ExitError](child.Wait()); !ok || exit.ExitCode() != 1 {
		t.Errorf("got %v, want exit code 1", exit)
	}
}
