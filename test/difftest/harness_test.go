//go:build e2e

package difftest

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

// The harness must be able to fail. Targeting whatever a failing plan got to
// converges in each of these cases, or is refused, and yet is not one apply.
func TestWrongStagingIsNoticed(t *testing.T) {
	const (
		updated  = `resource "terraform_data" "source" { input = "%[1]d" }` + "\n"
		replaced = `resource "terraform_data" "source" { triggers_replace = %[1]d }` + "\n"
	)
	blocked := func(attribute, lifecycle string) string {
		return block(`resource "terraform_data" "blocked"`, `count = terraform_data.source.`+attribute+` == "a" ? 0 : 1`, lifecycle)
	}
	sharedUser := &node{settings: settings{sharedValue: sharedValues[0].reference}}
	env := newEnv(t, false)
	for want, c := range map[string]struct{ both, first, second string }{
		"terraform_data.blocked[0] was not replaced": {
			both: updated + blocked("output", "lifecycle { replace_triggered_by = [terraform_data.source] }"),
		},
		"the update of terraform_data.source overtook the delete of terraform_data.user": {
			both: updated + blocked("output", ""), first: `resource "terraform_data" "user" { input = terraform_data.source.id }`,
		},
		"the delete of terraform_data.source overtook the create of terraform_data.source": {
			both: replaced, second: blocked("id", "lifecycle { create_before_destroy = true }"),
		},
		"the provisioner of terraform_data.job: 2 times in stages, 1 in one apply": {
			both:   updated + blocked("output", ""),
			second: block(`resource "terraform_data" "job"`, "triggers_replace = uuid()", `provisioner "local-exec" { command = "true" }`),
		},
		"the users of one shared value got 2 different ones": {
			both: updated + blocked("output", ""),
			second: sharedValues[0].declaration +
				block(`resource "terraform_data" "early"`, sharedUser.printSharedValue()) +
				block(`resource "terraform_data" "late"`, "depends_on = [terraform_data.blocked]", sharedUser.printSharedValue()),
		},
		"one apply is refused (Instance cannot be destroyed": {
			both: replaced + blocked("id", "triggers_replace = %[1]d\nlifecycle { prevent_destroy = true }"),
		},
	} {
		s := subject{revisions: []Files{{"main.tf": fmt.Sprintf(c.both, 1) + c.first}, {"main.tf": fmt.Sprintf(c.both, 2) + c.second}}}
		if tr := runTrial(env, s, byGreedCompared); tr.outcome != broken || !strings.Contains(tr.err.Error(), want) {
			t.Errorf("want %q, got %s: %v", want, tr.outcome, tr.err)
		}
	}
}

func TestUnnecessaryTargetIsNoticed(t *testing.T) {
	tr := &trial{env: newEnv(t, false), evidence: Files{}, revision: 1, files: Files{"main.tf": `
resource "terraform_data" "needed" {}
resource "terraform_data" "extra" {}
resource "terraform_data" "tied" {}
resource "terraform_data" "item" { for_each = toset([terraform_data.needed.id]) }`}}
	tr.plan = &splitter.Plan{Stages: []splitter.Stage{{
		Targets:   []string{"terraform_data.needed", "terraform_data.extra", "terraform_data.tied"},
		Additions: []splitter.Addition{{Kind: splitter.TieTrigger, Address: "terraform_data.tied"}},
	}, {}}}
	var err error
	tr.shape, err = readOutline(tr.files)
	labtest.Check(t, err)
	labtest.Check(t, tr.findUnnecessaryTargets())
	if got := strings.Join(tr.unnecessary, "; "); tr.tried != 2 || got != "terraform_data.extra in stage 1 of revision 1 (known instances)" {
		t.Errorf("tried %d targets, and could drop %q", tr.tried, got)
	}
}
