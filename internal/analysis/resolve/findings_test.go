package resolve_test

import (
	"slices"
	"testing"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/model/load"
	"tfsplit/internal/analysis/resolve"
	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// fixture is a model in which b depends on a, c and d are independent, and the plan failed on d.
type fixture struct {
	model      *model.Model
	a, b, c, d *eval.Instance
	planErrors []*model.PlanError
}

func newFixture(t *testing.T) fixture {
	t.Helper()

	address := func(name string) addrs.Instance {
		return addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: name}}
	}
	failure := planjson.Diagnostic{Summary: "Failed", Address: address("d")}
	plan := &planjson.Run{HasValues: true, Diagnostics: []planjson.Diagnostic{failure}}
	for _, name := range []string{"a", "b", "c"} {
		plan.Changes = append(plan.Changes, planjson.Change{Address: address(name), Action: splitter.Create})
	}

	input := ruletest.Case{Plan: plan, Source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" { depends_on = [terraform_data.a] }
resource "terraform_data" "c" {}
resource "terraform_data" "d" {}`}.Input(t)

	m, err := load.New(t.Context(), input).ForApply()
	if err != nil {
		t.Fatal(err)
	}

	instance := func(name string) *eval.Instance { return m.Forecast().Instance(address(name)) }
	return fixture{
		model:      m,
		a:          instance("a"),
		b:          instance("b"),
		c:          instance("c"),
		d:          instance("d"),
		planErrors: m.Errors(),
	}
}

func barrier(supplier, consumer *eval.Instance, priority model.Priority, explains ...*model.PlanError) model.Barrier {
	return model.Barrier{
		Consumer:  model.InstanceConsumer(consumer),
		Suppliers: model.Proven(supplier),
		Priority:  priority,
		Explains:  explains,
	}
}

func TestCompetingFindings(t *testing.T) {
	f := newFixture(t)
	fallback := barrier(f.a, f.d, model.Fallback, f.planErrors...)

	ifBIsEarly := barrier(f.c, f.d, model.Preferred)
	ifBIsEarly.OnlyIfEarly = []*eval.Instance{f.b}

	cases := map[string]struct {
		findings        []model.Finding
		wantBarriers    []string
		wantUnexplained int
		wantUnfixable   int
	}{
		"a barrier without suppliers explains nothing": {
			findings:        []model.Finding{model.Barrier{Explains: f.planErrors}},
			wantUnexplained: 1,
		},
		"fallbacks for one error all apply": {
			findings:     []model.Finding{fallback, barrier(f.c, f.d, model.Fallback, f.planErrors...)},
			wantBarriers: []string{"a < d", "c < d"},
		},
		"a fallback gives way to a later explanation": {
			findings:     []model.Finding{fallback, barrier(f.c, f.d, model.Required, f.planErrors...)},
			wantBarriers: []string{"c < d"},
		},
		"a fallback gives way to a diagnosis": {
			findings:        []model.Finding{fallback, model.Diagnosis{Errors: f.planErrors, Cause: "No."}},
			wantUnexplained: 1,
		},
		"a final diagnosis makes an error unfixable": {
			findings:      []model.Finding{model.Diagnosis{Errors: f.planErrors, Cause: "No.", IsFinal: true}},
			wantUnfixable: 1,
		},
		"transient errors need no barrier": {
			findings: []model.Finding{model.TransientErrors{Errors: f.planErrors}},
		},
		"a preferred barrier gives way to a dependency": {
			findings:        []model.Finding{barrier(f.b, f.a, model.Preferred)},
			wantUnexplained: 1,
		},
		"the later of two preferred barriers gives way": {
			findings:        []model.Finding{barrier(f.a, f.c, model.Preferred), barrier(f.c, f.a, model.Preferred)},
			wantBarriers:    []string{"a < c"},
			wantUnexplained: 1,
		},
		"a conditional barrier is dropped if nothing is early": {
			findings:        []model.Finding{ifBIsEarly},
			wantUnexplained: 1,
		},
		"a conditional barrier sees later barriers": {
			findings:        []model.Finding{ifBIsEarly, barrier(f.b, f.d, model.Preferred)},
			wantBarriers:    []string{"b < d", "c < d"},
			wantUnexplained: 1,
		},
	}

	for name, testCase := range cases {
		t.Run(name, func(t *testing.T) {
			findings := resolve.New(f.model, resolve.Apply)
			findings.Add(testCase.findings...)

			var barriers []string
			for _, kept := range findings.Barriers {
				supplier := kept.Suppliers.Instances[0].Address.Resource.Name
				barriers = append(barriers, supplier+" < "+kept.Consumer.Node.Resource.Name)
			}
			if !slices.Equal(barriers, testCase.wantBarriers) {
				t.Errorf("got the barriers %q, want %q", barriers, testCase.wantBarriers)
			}

			errs := findings.Errors()
			if len(errs.Unexplained) != testCase.wantUnexplained || len(errs.Unfixable) != testCase.wantUnfixable {
				t.Errorf("got %d unexplained and %d unfixable errors, want %d and %d",
					len(errs.Unexplained), len(errs.Unfixable), testCase.wantUnexplained, testCase.wantUnfixable)
			}
		})
	}
}
