package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/analysis"
	"tfsplit/internal/analysis/explain"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

func request(t *testing.T, dir string) analysis.Request {
	t.Helper()
	file, err := settings.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	root, err := project.Resolve(project.Options{Dir: dir, Engine: "terraform"}, project.Environ{})
	if err != nil {
		t.Fatal(err)
	}
	return analysis.Request{Root: root, Scope: splitter.Safe, Hints: file.Hints}
}

// Each archive's comment lists the causes of its forecast.
func TestCauses(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			result, err := analysis.Check(t.Context(), request(t, dir))
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, cause := range result.Plan.Causes {
				fmt.Fprintf(&got, "%s %s: %s\n", cause.Kind, cause.At, cause.Detail)
				fmt.Fprintf(&got, "  waits for %s\n", strings.Join(cause.WaitsFor, ", "))
				if cause.Remedy != "" {
					fmt.Fprintf(&got, "  %s\n", cause.Remedy)
				}
			}
			if diff := cmp.Diff(string(archive.Comment), got.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, reason := range result.Plan.Stages[0].Reasons {
				if reason.Cause == 0 {
					t.Errorf("%+v has no cause", reason)
				}
			}
		})
	}
}

func TestCausesOfADestroy(t *testing.T) {
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(`-- main.tf --
module "cluster" { source = "./cluster" }
provider "kubernetes" { host = module.cluster.host }
resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
-- cluster/main.tf --
resource "terraform_data" "name" {}
resource "terraform_data" "port" {}
output "host" { value = "${terraform_data.name.id}:${terraform_data.port.id}" }
`)), dir); err != nil {
		t.Fatal(err)
	}
	c, err := request(t, dir).Config()
	if err != nil {
		t.Fatal(err)
	}
	f, err := eval.New(c, eval.Evidence{}, providers.ResourceType)
	if err != nil {
		t.Fatal(err)
	}
	plan := &splitter.Plan{Destroy: true, Stages: make([]splitter.Stage, 2)}
	for _, node := range c.Nodes {
		if node.IsManaged() && len(f.Instances(node)) > 0 && node.Module != c.Root {
			reason := splitter.Reason{
				Kind:     splitter.BarrierProvider,
				Supplier: "kubernetes_namespace_v1.app",
				Consumer: node.String(),
			}
			plan.Stages[0].Reasons = append(plan.Stages[0].Reasons, reason)
		}
	}
	explain.Plan(plan, explain.Sources{Config: c, Forecast: f})
	want := []splitter.Cause{{
		Kind:     splitter.CauseSupplier,
		Subject:  "provider.kubernetes",
		At:       splitter.Location{File: "main.tf", Line: 2},
		Detail:   "provider.kubernetes needs module.cluster in order to delete its resources",
		WaitsFor: []string{"kubernetes_namespace_v1.app"},
	}}
	if diff := cmp.Diff(want, plan.Causes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestChangesOfARecordedPlan(t *testing.T) {
	const dir = "../../../fixtures/diagnostics/changes"
	recorded, err := os.Open(dir + "/recorded/terraform-1.15.5.plan.json")
	if err != nil {
		t.Fatal(err)
	}
	defer recorded.Close()
	result, err := analysis.Saved(t.Context(), request(t, dir), nil, recorded)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]splitter.Change{}
	for _, change := range result.Plan.Stages[0].Changes {
		got[strings.TrimPrefix(change.Address, "terraform_data.")] = splitter.Change{
			Attributes:   change.Attributes,
			Because:      change.Because,
			CreatesFirst: change.CreatesFirst,
		}
	}
	for name, want := range map[string]splitter.Change{
		"created":        {},
		"updated":        {Attributes: []string{"input"}},
		"replaced":       {Attributes: []string{"triggers_replace"}},
		"replaced_first": {Attributes: []string{"triggers_replace"}, CreatesFirst: true},
		"tainted":        {Because: splitter.Tainted},
		"deposed":        {Because: splitter.Deposed},
		"deleted":        {Because: splitter.BlockRemoved},
	} {
		if change, listed := got[name]; !listed || !cmp.Equal(change, want) {
			t.Errorf("%s is %+v, want %+v, in %v", name, change, want, got)
		}
	}
}
