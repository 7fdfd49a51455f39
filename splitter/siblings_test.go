package splitter_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/splitter"
)

// A target for the supplier also plans a delete in its block. What uses the
// deleted instance cannot be planned before stage 2, so the supplier waits.
func TestSupplierWaitsForTheDeleteThatItsTargetPlans(t *testing.T) {
	for name, c := range map[string]struct {
		supplier, leaving string
		action            splitter.Action
		moduleGone        bool
		want              [][]string
	}{
		"module instance that is gone": {
			`module.m["new"].t.zone`, `module.m["old"].t.zone`, splitter.Delete, true,
			[][]string{{"t.operator"}, {"t.user", `module.m["new"].t.zone`}, {}},
		},
		"keys that are not known": {
			`t.zone[*]`, `t.zone["old"]`, splitter.Undecided, false,
			[][]string{{"t.operator"}, {"t.user", "t.zone"}, {}},
		},
		"sibling that a target can leave out": {
			`t.zone["new"]`, `t.zone["old"]`, splitter.Delete, false,
			[][]string{{"t.operator", `t.zone["new"]`}, {}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var g splitter.Graph
			add := func(text string, instance splitter.Instance) splitter.Node {
				var err error
				if instance.Address, err = splitter.ParseAddress(text); err != nil {
					t.Fatal(err)
				}
				return g.AddInstance(g.AddBlock(instance.Address, splitter.Location{}), instance)
			}
			create := splitter.Instance{Action: splitter.Create}
			user := add("t.user", splitter.Instance{Action: splitter.Update})
			leaving := add(c.leaving, splitter.Instance{Action: c.action, ModuleGone: c.moduleGone})
			g.AddBarrier(splitter.Barrier{Supplier: add("t.operator", create), Consumer: user})
			g.AddBarrier(splitter.Barrier{Supplier: add(c.supplier, create), Consumer: add("t.record", create)})
			g.AddTie(splitter.Tie{Kind: splitter.TieDelete, Sources: []splitter.Node{leaving}, Followers: []splitter.Node{user}})

			schedule, err := splitter.Split(&g, splitter.Minimal)
			if err != nil {
				t.Fatal(err)
			}
			var got [][]string
			for _, stage := range schedule.Plan().Stages {
				got = append(got, stage.Targets)
			}
			if diff := cmp.Diff(c.want, got); diff != "" || len(schedule.BrokenTies()) > 0 {
				t.Errorf("targets (-want +got):\n%s\nbroken ties: %v", diff, schedule.BrokenTies())
			}
		})
	}
}
