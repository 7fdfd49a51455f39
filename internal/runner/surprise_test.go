package runner

import (
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func planOf(t *testing.T, action planjson.Action, addresses ...string) *planjson.Run {
	t.Helper()
	run := &planjson.Run{}
	for _, text := range addresses {
		address, err := addrs.ParseInstance(text)
		if err != nil {
			t.Fatal(err)
		}
		run.Changes = append(run.Changes, planjson.Change{Address: address, Action: action})
	}
	return run
}

func TestUnexpected(t *testing.T) {
	forecast := []splitter.Change{
		{Address: "a.created", Action: splitter.Create},
		{Address: "a.updated", Action: splitter.Update},
		{Address: "a.replaced", Action: splitter.Replace},
		{Address: "a.undecided[0]", Action: splitter.Undecided},
		{Address: "a.keyed[*]", Action: splitter.Create},
		{Address: "module.m[*].a.inner", Action: splitter.Create},
	}
	for _, test := range []struct {
		action  planjson.Action
		address string
		want    bool
	}{
		{planjson.Create, "a.created", false},
		{planjson.Create, `a.keyed["x"]`, false},
		{planjson.Create, `module.m["x"].a.inner`, false},
		{planjson.Replace, "a.undecided[0]", false},
		{planjson.Delete, "a.undecided[0]", true},
		{planjson.Update, "a.created", true},
		{planjson.Update, "a.replaced", false},
		{planjson.NoOp, "a.other", false},
		{planjson.Read, "data.a.other", false},
		{planjson.Create, "a.other", true},
		{planjson.Delete, "a.undecided[1]", true},
		{planjson.Replace, "a.updated", true},
		{planjson.Delete, `a.keyed["old"]`, true},
	} {
		if got, _ := unexpected(nil, splitter.Stage{Targets: []string{"a.created"}, Changes: forecast}, planOf(t, test.action, test.address)); (len(got) > 0) != test.want {
			t.Errorf("%s %s: unexpected is %v, want %v", test.action, test.address, got, test.want)
		}
	}
}

func TestOnlyTheRestOfAnApprovedPlanGoesUnasked(t *testing.T) {
	approved := planOf(t, planjson.Create, "a.one", "a.two")
	for want, plans := range map[bool][]*planjson.Run{
		true:  {planOf(t, planjson.Create, "a.two"), planOf(t, planjson.NoOp, "a.other")},
		false: {planOf(t, planjson.Replace, "a.two"), planOf(t, planjson.Create, "a.other")},
	} {
		for _, plan := range plans {
			if got := isRestOf(plan, approved); got != want {
				t.Errorf("%v: got %v", plan.Changes, got)
			}
		}
	}
}

func TestWaitsOnlyForWhatAnAppliedStageSupplies(t *testing.T) {
	supplying := func(kind string) splitter.Stage {
		return splitter.Stage{Reasons: []splitter.Reason{{Supplier: kind, Awaits: splitter.Awaited{Group: "example.com", Kind: kind}}}}
	}
	r := &rollout{history: newHistory(), stages: []splitter.Stage{supplying("Twice"), supplying("Later")}}
	r.history.record(supplying("Applied"))
	r.history.record(supplying("Twice"))
	for _, test := range []struct {
		class           planjson.Class
		awaited, isSoon bool
	}{
		{planjson.Class{Cause: planjson.MissingKind, Group: "example.com", Kind: "Applied"}, true, true},
		{planjson.Class{Cause: planjson.MissingKind, Group: "example.com", Kind: "Twice"}, true, false},
		{planjson.Class{Cause: planjson.MissingKind, Group: "example.com", Kind: "Later"}, false, false},
		{planjson.Class{Cause: planjson.MissingKind, Group: "other.example.com", Kind: "Applied"}, false, false},
		{planjson.Class{Cause: planjson.MissingNamespace, Namespace: "web"}, false, false},
		{planjson.Class{Cause: planjson.UnknownValue}, false, false},
	} {
		d := planjson.Diagnostic{Class: test.class}
		if awaited, soon := r.history.awaits(d), r.isEarly([]planjson.Diagnostic{d}); awaited != test.awaited || soon != test.isSoon {
			t.Errorf("%+v: a stage's plan waits: %v, a full plan waits: %v", test.class, awaited, soon)
		}
	}
}
