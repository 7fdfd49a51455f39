package render_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/render"
	"tfsplit/splitter"
)

var update = flag.Bool("update", false, "write the golden files again")

func versionOne(t testing.TB) *splitter.Plan {
	t.Helper()
	return savedPlan(t, 1)
}

// savedPlan reads a plan that has every field that its format added. The file
// is never changed: every later tfsplit must go on reading it.
func savedPlan(t testing.TB, version int) *splitter.Plan {
	t.Helper()
	plan, err := render.ReadPlan(strings.NewReader(readFile(t, fmt.Sprintf("testdata/version-%d.json", version))))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestGolden(t *testing.T) {
	check := planOf()
	check.Basis = splitter.FromConfiguration
	check.Stages[0].Changes = changes(splitter.Create, "terraform_data.a")
	reviews := []render.Format{render.Text, render.Markdown}
	for name, test := range map[string]struct {
		plans   []*splitter.Plan
		formats []render.Format
	}{
		"operator":    {[]*splitter.Plan{operatorPlan()}, render.Formats()},
		"every-field": {[]*splitter.Plan{versionOne(t)}, append(reviews, render.Shell, render.GitLab)},
		"awkward":     {[]*splitter.Plan{awkwardPlan()}, reviews},
		"destroy":     {[]*splitter.Plan{destroyPlan()}, reviews},
		"one-stage":   {[]*splitter.Plan{planOf(), check}, reviews},
		"several":     {[]*splitter.Plan{operatorPlan(), versionOne(t)}, []render.Format{render.Mermaid}},
		"format-2":    {[]*splitter.Plan{savedPlan(t, 2)}, append(reviews, render.Mermaid)},
		"stage-kinds": {[]*splitter.Plan{planWithEveryStageKind()}, append(reviews, render.Mermaid)},
		"one-tag":     {[]*splitter.Plan{taggedPlan(2, 30)}, reviews[:1]},
	} {
		for _, format := range test.formats {
			path := filepath.Join("testdata", "golden", name+"."+string(format))
			got := written(t, format, test.plans...)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readFile(t, path), got); diff != "" {
				t.Errorf("%s (-want +got; go test ./render -update writes it again):\n%s", path, diff)
			}
		}
	}
}
