//go:build e2e

package eval_test

import (
	"strings"
	"testing"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// The forecast of what a failed plan hides must be what Terraform plans once
// nothing hides it, or else undecided. Where nothing changes, it must say so.
func TestHiddenChangesAgreeWithRealPlans(t *testing.T) {
	env := labtest.Env(t, lab.Versions{})
	_, err := env.StartCluster()
	labtest.Check(t, err)
	labtest.Check(t, env.CopyModule("testdata/hidden"))
	labtest.Check(t, env.Init())
	labtest.Check(t, env.Apply(nil))

	plan := func(flags ...string) *planjson.Run {
		log := env.RunEngine(append([]string{"plan", "-json", "-out=plan"}, flags...)...)
		shown := labtest.Must(t, env, env.Engine, "show", "-json", "plan")

		run, err := planjson.ReadSaved(strings.NewReader(log.Stdout), strings.NewReader(shown.Stdout))
		labtest.Check(t, err)
		return run
	}
	hidden := func(edited string) forecast {
		run := plan("-var=hidden=true", "-var=edited="+edited)

		return forecastIn(t, config.RootModule{Dir: env.Dir}, eval.Evidence{Run: run})
	}

	open := plan("-var=edited=true")
	unchanged := hidden("false")
	edited := hidden("true")
	if len(open.Errors()) > 0 || len(open.Changes) == 0 {
		t.Fatalf("the open plan has %d changes, and the errors %v", len(open.Changes), open.Errors())
	}

	var undecided []string
	for _, change := range open.Changes {
		text := change.Address.String()
		same, other := instance(t, unchanged, text), instance(t, edited, text)
		if same.Action() != splitter.NoOp {
			t.Errorf("%s is unchanged, and forecast to %s for %v", text, same.Action(), same.ChangedArguments())
		}
		switch {
		case other.Change != nil || change.Action == splitter.NoOp:
			t.Errorf("%s is not hidden, or not edited", text)
		case other.Action() == splitter.Undecided:
			undecided = append(undecided, change.Address.Resource.Name)
		default:
			want(t, text, other.Action(), change.Action)
		}
	}

	want(t, "undecided", strings.Join(undecided, " "),
		"immutable removed_block removed_selector removed_permission "+
			"removed_flag removed_length removed_duration removed_curve")
}
