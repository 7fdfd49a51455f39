package analysis

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/internal/diag"
	"tfsplit/internal/project"
	"tfsplit/splitter"
)

func TestNoSentenceOfAStagePlanHoldsASecret(t *testing.T) {
	const sentence = `the namespace "planted"`
	plan := &splitter.Plan{
		Stages: []splitter.Stage{{
			Targets: []string{"given.value"},
			Reasons: []splitter.Reason{{Detail: sentence + " of given.value"}},
		}},
		Causes:   []splitter.Cause{{Detail: sentence, Remedy: sentence}},
		Gaps:     []splitter.Gap{{Message: sentence}},
		Warnings: []splitter.Warning{{Message: sentence, Hint: sentence}},
	}
	request := Request{Root: &project.Root{Mask: &diag.Mask{}}}
	request.Mask.AddSecret("planted")
	request.Mask.Add("given.value")

	request.presentPlan(plan)

	text := fmt.Sprint(plan)
	if strings.Count(text, "(hidden)") != 6 || strings.Count(text, "given.value") != 2 {
		t.Errorf("want only the secret hidden, in six places: %s", text)
	}
}

func TestTerraformsErrorLosesAGivenValueAndKeepsItsAddresses(t *testing.T) {
	const header = `resource "terraform_data" "production_db" {`
	const place = "  with terraform_data.production_db,\n" +
		`  on production.tf line 1, in resource "terraform_data" "production_db":` + "\n" +
		"   1: " + header + "}\n"

	dir := t.TempDir()
	source := header + "}\nvariable \"env\" {}\n"
	if err := os.WriteFile(filepath.Join(dir, "production.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	options := project.Options{Dir: dir, Engine: "terraform"}
	root, err := project.Resolve(options, project.Environ{"TF_VAR_env": "production"})
	if err != nil {
		t.Fatal(err)
	}

	log := strings.NewReader("\nError: no access to production\n\n" + place + "\n")
	_, err = Saved(t.Context(), Request{Root: root, Scope: splitter.Safe}, log, nil)

	if want := "Error: no access to (hidden)\n\n" + place; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant it to contain:\n%s", err, want)
	}
}
