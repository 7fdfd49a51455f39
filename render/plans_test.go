package render_test

import (
	"bytes"
	"fmt"
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/render"
	"tfsplit/splitter"
)

// planOf is a plan whose early stages have these targets, and a last stage.
func planOf(targets ...[]string) *splitter.Plan {
	plan := &splitter.Plan{
		FormatVersion: splitter.FormatVersion, Basis: splitter.FromPlan, Complete: true, Scope: splitter.Safe,
		Run: splitter.Run{
			Dir:           ".",
			Engine:        "terraform",
			EngineVersion: "1.15.5",
			Workspace:     "default",
			Backend:       "local",
			WaitSeconds:   60,
		},
	}
	for _, list := range append(targets, nil) {
		plan.Stages = append(plan.Stages, splitter.Stage{Targets: list})
	}
	return plan
}

func changes(action splitter.Action, addresses ...string) []splitter.Change {
	var list []splitter.Change
	for _, address := range addresses {
		list = append(list, splitter.Change{Address: address, Action: action})
	}
	return list
}

func at(file string, line int) splitter.Location { return splitter.Location{File: file, Line: line} }

// operatorPlan is the ordinary case: a chart, then a custom resource.
func operatorPlan() *splitter.Plan {
	plan := planOf([]string{"helm_release.balancer"})
	plan.Run.Backend = "http"
	plan.Stages[0].Changes = changes(splitter.Create, "helm_release.balancer", "kubernetes_namespace_v1.balancer")
	plan.Stages[0].Reasons = []splitter.Reason{{
		Kind: splitter.BarrierCRD, Supplier: "helm_release.balancer", SupplierAt: at("main.tf", 7),
		Consumer: "kubernetes_manifest.pool", ConsumerAt: at("main.tf", 14), ConsumerStage: 2,
		Evidence: splitter.Proven, Observed: true, Detail: "needs the kind Pool.net.example.com",
		Awaits: splitter.Awaited{Group: "net.example.com", Kind: "Pool"},
	}}
	plan.Stages[1].Changes = changes(splitter.Create, "kubernetes_manifest.pool")
	return plan
}

func destroyPlan() *splitter.Plan {
	plan := planOf([]string{"kubernetes_manifest.pool"})
	plan.Destroy = true
	plan.Stages[0].Changes = changes(splitter.Delete, "kubernetes_manifest.pool")
	plan.Stages[0].Reasons = []splitter.Reason{{
		Kind: splitter.BarrierCRD, Supplier: "kubernetes_manifest.pool", SupplierAt: at("main.tf", 14),
		Consumer: "helm_release.balancer", ConsumerAt: at("main.tf", 7), ConsumerStage: 2,
		Evidence: splitter.Proven, Detail: "supplies its kind",
	}}
	plan.Stages[1].Changes = changes(splitter.Delete, "helm_release.balancer")
	return plan
}

var awkwardKeys = []string{
	"it's here", "$(touch INJECTED)", "`touch INJECTED`", `say "hi"; touch INJECTED`, `50% #1 a:b \ é`,
	"$(shell touch INJECTED) ${HOME} $$x$$", `a|b\|c`, "</details><img src=x> *b* _i_ @all #1 :smile: fa:fa-car &lt;",
	"two\nlines\x1b[2J 🚀",
}

func keyed(block, key string) string { return block + addrs.StringKey(key).String() }

func awkwardPlan() *splitter.Plan {
	plan := planOf([]string{})
	first := &plan.Stages[0]
	for i, key := range awkwardKeys {
		address := keyed(fmt.Sprint("terraform_data.a", i), key)
		first.Targets = append(first.Targets, address)
		first.Reasons = append(first.Reasons, splitter.Reason{
			Kind: splitter.BarrierUnknown, Supplier: address, Consumer: "terraform_data.b", ConsumerStage: 2,
			Evidence: splitter.Proven, Observed: i%2 == 0, Detail: "has a for_each that waits for " + address,
		})
	}
	first.Targets[0], first.Targets[6] = first.Targets[6], first.Targets[0]
	first.Changes = changes(splitter.Create, first.Targets...)
	plan.Stages[1].Changes = []splitter.Change{
		{Address: "terraform_data.b[*]", Action: splitter.Create, Forecast: true},
	}
	plan.Warnings = []splitter.Warning{
		{Kind: splitter.WarnHarm, Message: "a message with " + awkwardKeys[7] + " and " + awkwardKeys[8]},
	}
	return plan
}

// hugePlan has this many changes, over 400 blocks, and a reason for each 200.
func hugePlan(size int) *splitter.Plan {
	plan := planOf([]string{})
	first := &plan.Stages[0]
	for i := range size {
		address := keyed(fmt.Sprintf("module.platform.module.tenants.kubernetes_manifest.policy_%d", i%400),
			fmt.Sprint("tenant-", i))
		action := []splitter.Action{splitter.Create, splitter.Update, splitter.Create, splitter.Replace,
			splitter.Create}[i%5]
		stage := &plan.Stages[i%2]
		stage.Changes = append(stage.Changes, changes(action, address)...)
		if i%2 == 0 {
			first.Targets = append(first.Targets, address)
		}
		if i%200 == 1 {
			first.Reasons = append(first.Reasons, splitter.Reason{
				Kind:          splitter.BarrierCRD,
				Supplier:      fmt.Sprint("helm_release.operator_", i%3),
				SupplierAt:    at("operators.tf", 1+i%3),
				Consumer:      fmt.Sprint("kubernetes_manifest.object_", i),
				ConsumerAt:    at("objects.tf", i),
				ConsumerStage: 2,
				Evidence:      splitter.Proven, Observed: true, Detail: fmt.Sprint("needs the kind Kind", i%7),
			})
		}
	}
	return plan
}

func written(t testing.TB, format render.Format, plans ...*splitter.Plan) string {
	t.Helper()
	var out bytes.Buffer
	if err := render.Write(&out, format, render.Options{}, plans...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
