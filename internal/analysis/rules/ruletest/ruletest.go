// Package ruletest runs one rule on a small configuration or a recorded plan, and compares its findings with text.
//
// Each finding is written in one of these forms:
//
//	SUPPLIER < CONSUMER (KIND, EVIDENCE)            a barrier; ", observed" follows if the plan revealed it
//	SUPPLIER or SUPPLIER < CONSUMER (KIND, ...)     a barrier for which either supplier is enough
//	SOURCES takes DEPENDENTS (KIND)                 a tie
//	OLD moves to NEW                                a move
//	output.NAME indexes=BOOL checks=[NODES]         an output
//	diagnosis of ADDRESS: CLUES CAUSE REMEDY        a diagnosis; it starts with "final" if no stages can help
//	warning (KIND): CAUSE REMEDY HINT               a warning or an open question
//	gap (KIND): CAUSE REMEDY                        a gap
//
// Their order does not matter, and neither does white space, so a long one can be wrapped.
package ruletest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/model/load"
	"tfsplit/internal/analysis/resolve"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Rules names what a test runs. Either may be nil.
type Rules struct {
	// Apply is a rule from rules.Apply, rules.Ties or rules.FailedDestroy.
	Apply model.Rule
	// Destroy is a rule from rules.Destroy. It runs only on cases that have no plan.
	Destroy model.Rule
}

// Case is a root module, and all that the rules must find in it.
type Case struct {
	// Source is the text of main.tf, to be applied to an empty state. Further files may follow, each after a line
	// such as "-- .tfsplit.yaml --".
	Source string
	// Recorded is used instead of Source. It names a scenario in fixtures/scenarios, which has a recorded plan.
	Recorded string
	// Plan, if set, is what the plan of Source said.
	Plan *planjson.Run
	// ProviderVersions is what the lock file says, by provider type.
	ProviderVersions map[string]string

	// Apply and Destroy are the findings of the two rules. Leave one out to assert that there are none.
	Apply   []string
	Destroy []string
}

// Run runs each case as a subtest.
func Run(t *testing.T, tested Rules, cases map[string]Case) {
	t.Helper()

	for name, testCase := range cases {
		t.Run(name, func(t *testing.T) {
			m, err := load.New(t.Context(), testCase.Input(t)).ForApply()
			mustSucceed(t, err)

			compare(t, "Apply", testCase.Apply, findingsOf(tested.Apply, m, resolve.Apply))

			// With an empty state everything is about to be created, which is how a destroy rule sees it too.
			var onDestroy []string
			if m.Plan() == nil {
				onDestroy = findingsOf(tested.Destroy, m, resolve.Destroy)
			}
			compare(t, "Destroy", testCase.Destroy, onDestroy)
		})
	}
}

// Input loads the case's root module, for a test that needs more than Run.
func (c Case) Input(t *testing.T) load.Input {
	t.Helper()

	input := load.Input{
		Commands:         project.Commands{Engine: "terraform"},
		Scope:            splitter.Safe,
		ProviderVersions: c.ProviderVersions,
	}
	input.Evidence.Run = c.Plan

	dir := t.TempDir()
	if c.Recorded == "" {
		mustSucceed(t, txtar.Write(txtar.Parse([]byte("-- main.tf --\n"+c.Source+"\n")), dir))
	} else {
		dir = filepath.Join(fixturesDir(t), "scenarios", c.Recorded)
		input.Evidence.Run = RecordedPlan(t, c.Recorded)
	}

	file, err := settings.Load(dir)
	mustSucceed(t, err)
	input.Hints = file.Hints

	input.Config, err = config.RootModule{Dir: dir}.Load()
	mustSucceed(t, err)

	input.Charts = helm.New(dir, t.TempDir())
	return input
}

// RecordedPlan reads the plan that Terraform made for a scenario in fixtures/scenarios.
func RecordedPlan(t *testing.T, scenario string) *planjson.Run {
	t.Helper()
	dir := filepath.Join(fixturesDir(t), "recorded", "terraform-1.15.5", scenario)

	log, err := os.ReadFile(filepath.Join(dir, "plan.jsonl"))
	mustSucceed(t, err)
	planJSON, err := os.ReadFile(filepath.Join(dir, "show.json"))
	mustSucceed(t, err)

	plan, err := planjson.ReadSaved(bytes.NewReader(log), bytes.NewReader(planJSON))
	mustSucceed(t, err)
	return plan
}

// fixturesDir finds the repository's fixtures from the directory of any package.
func fixturesDir(t *testing.T) string {
	t.Helper()

	dir, err := os.Getwd()
	mustSucceed(t, err)

	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, err := os.Stat(filepath.Join(dir, "go.mod"))
		if err == nil {
			return filepath.Join(dir, "fixtures")
		}
	}
	t.Fatal("the test does not run inside the repository")
	return ""
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, field string, want, got []string) {
	t.Helper()

	want = normalize(want)
	got = normalize(got)
	if !slices.Equal(want, got) {
		t.Errorf("%s:\nwant:\n\t%s\ngot:\n\t%s", field, strings.Join(want, "\n\t"), strings.Join(got, "\n\t"))
	}
}

func normalize(findings []string) []string {
	var normalized []string
	for _, finding := range findings {
		normalized = append(normalized, strings.Join(strings.Fields(finding), " "))
	}

	slices.Sort(normalized)
	return slices.Compact(normalized)
}

// findingsOf runs a rule as if there were no other, and describes the findings that apply.
func findingsOf(rule model.Rule, m *model.Model, direction resolve.Direction) []string {
	if rule == nil {
		return nil
	}

	found := rule.Check(m)
	resolved := resolve.New(m, direction)
	resolved.Add(found...)

	var texts []string
	for _, barrier := range resolved.Barriers {
		texts = append(texts, describeBarrier(barrier))
	}
	for _, tie := range resolved.Ties {
		sources := join(tie.Sources, " ")
		texts = append(texts, fmt.Sprintf("%s takes %s (%s)", sources, join(tie.Dependents, " "), tie.Kind))
	}
	for to, from := range resolved.MovedFrom {
		texts = append(texts, fmt.Sprintf("%s moves to %s", from, to))
	}
	for _, output := range resolved.Outputs {
		text := fmt.Sprintf("%s indexes=%t checks=%v", output.Node, output.Indexes, output.Checks)
		if len(output.Calls) > 0 {
			text += fmt.Sprintf(" calls=%v", output.Calls)
		}
		texts = append(texts, text)
	}
	for _, warning := range resolved.Warnings() {
		texts = append(texts, fmt.Sprintf("warning (%s): %s %s", warning.Kind, warning.Message, warning.Hint))
	}
	for _, gap := range resolved.Gaps() {
		texts = append(texts, fmt.Sprintf("gap (%s): %s", gap.Kind, gap.Message))
	}

	for _, finding := range found {
		diagnosis, isDiagnosis := finding.(model.Diagnosis)
		if isDiagnosis {
			texts = append(texts, describeDiagnosis(diagnosis))
		}
	}
	return texts
}

func describeBarrier(barrier model.Barrier) string {
	separator := " "
	if barrier.Suppliers.AnyOne {
		separator = " or "
	}

	details := fmt.Sprintf("%s, %s", barrier.Kind, barrier.Suppliers.Evidence)
	if barrier.Observed {
		details += ", observed"
	}
	return fmt.Sprintf("%s < %s (%s)", join(barrier.Suppliers.Instances, separator), barrier.Consumer, details)
}

func describeDiagnosis(diagnosis model.Diagnosis) string {
	heading := "diagnosis"
	if diagnosis.IsFinal {
		heading = "final diagnosis"
	}

	var addresses []string
	for _, planError := range diagnosis.Errors {
		if !planError.Address.IsZero() {
			addresses = append(addresses, planError.Address.String())
		}
	}
	if len(addresses) > 0 {
		heading += " of " + strings.Join(lists.Distinct(addresses), " ")
	}

	return fmt.Sprintf("%s: %s %s %s", heading, strings.Join(diagnosis.Clues, " "), diagnosis.Cause, diagnosis.Remedy)
}

func join(instances []*eval.Instance, separator string) string {
	var addresses []string
	for _, instance := range instances {
		addresses = append(addresses, instance.Address.String())
	}
	return strings.Join(addresses, separator)
}

// Address parses the address of an instance, for a plan that a test writes out. It panics on an invalid one.
func Address(text string) addrs.Instance {
	address, err := addrs.ParseInstance(text)
	if err != nil {
		panic(err)
	}
	return address
}
