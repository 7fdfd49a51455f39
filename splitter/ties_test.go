package splitter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/splitter"
)

// sketch builds a graph by addresses. An instance is a create unless it was added before.
type sketch struct {
	splitter.Graph
	t     *testing.T
	nodes map[string]splitter.Node
}

func newSketch(t *testing.T) *sketch { return &sketch{t: t, nodes: map[string]splitter.Node{}} }

func (s *sketch) add(text string, instance splitter.Instance) (block splitter.Node) {
	s.t.Helper()
	var err error
	if instance.Address, err = splitter.ParseAddress(text); err != nil {
		s.t.Fatal(err)
	}
	block = s.AddBlock(instance.Address, splitter.Location{})
	if _, ok := s.nodes[text]; !ok {
		s.nodes[text] = s.AddInstance(block, instance)
	}
	return block
}

func (s *sketch) block(text string) splitter.Node {
	return s.add(text, splitter.Instance{Action: splitter.Create})
}

func (s *sketch) instances(texts string) (nodes []splitter.Node) {
	for text := range strings.FieldsSeq(texts) {
		s.block(text)
		nodes = append(nodes, s.nodes[text])
	}
	return nodes
}

func (s *sketch) barrier(supplier, consumer string) {
	s.AddBarrier(splitter.Barrier{Supplier: s.instances(supplier)[0], Consumer: s.block(consumer)})
}

func (s *sketch) depends(dependent, dependency string) {
	s.AddDependency(s.block(dependent), s.block(dependency))
}

func (s *sketch) tie(kind splitter.AdditionKind, sources, followers string) {
	s.AddTie(splitter.Tie{Kind: kind, Sources: s.instances(sources), Followers: s.instances(followers)})
}

func (s *sketch) split(scope splitter.Scope) *splitter.Schedule {
	s.t.Helper()
	schedule, err := splitter.Split(&s.Graph, scope)
	if err != nil {
		s.t.Fatal(err)
	}
	return schedule
}

// outcome has a line for each targeted stage, broken tie and repeat.
func outcome(schedule *splitter.Schedule) (lines []string) {
	stages := schedule.Plan().Stages
	for _, stage := range stages[:len(stages)-1] {
		lines = append(lines, strings.Join(stage.Targets, " "))
	}
	for _, tie := range schedule.BrokenTies() {
		lines = append(lines, fmt.Sprintf("%s: %s without %s, left out: %t", tie.Kind, tie.Source, tie.Follower, tie.LeftOut))
	}
	for _, repeat := range schedule.Repeats() {
		lines = append(lines, fmt.Sprint(repeat.Action, " ", repeat.Address, " in ", repeat.Stages))
	}
	return lines
}

func TestTies(t *testing.T) {
	always := splitter.Instance{Action: splitter.Create, EveryPlan: splitter.Replace}
	for name, c := range map[string]struct {
		build         func(*sketch)
		minimal, safe []string
	}{
		"together holds in every scope": {
			func(s *sketch) { s.tie(splitter.TieTogether, "t.grant t.release", "t.grant t.release") },
			[]string{"t.grant t.release"}, []string{"t.grant t.release"},
		},
		"together cannot hold across a barrier": {
			func(s *sketch) { s.tie(splitter.TieTogether, "t.object t.release", "t.object t.release") },
			[]string{"t.release", "together: t.release without t.object, left out: false"},
			[]string{"t.release", "together: t.release without t.object, left out: false"},
		},
		"a need is left to the scope": {
			func(s *sketch) { s.tie(splitter.ScopeReadiness, "t.release", "t.class") },
			[]string{"t.release", "readiness: t.release without t.class, left out: true"}, []string{"t.class t.release"},
		},
		"a blocked need costs a stage": {
			func(s *sketch) {
				s.tie(splitter.ScopeReadiness, "t.release", "t.class")
				s.barrier("t.driver", "t.class")
			},
			[]string{"t.driver t.release", "readiness: t.release without t.class, left out: false"}, []string{"t.driver", "t.class t.release"},
		},
		"any dependent passes create_before_destroy on": {
			func(s *sketch) { s.tie(splitter.TieCreatesFirst, "t.release", "t.object t.listener t.other") },
			[]string{"t.listener t.release"}, []string{"t.listener t.release"},
		},
		"a trigger that does not fire is only reported": {
			func(s *sketch) {
				s.add("t.follower", splitter.Instance{})
				s.tie(splitter.TieRerun, "t.release", "t.follower")
			},
			[]string{"t.release", "rerun: t.release without t.follower, left out: false"},
			[]string{"t.release", "rerun: t.release without t.follower, left out: false"},
		},
		"a scope adds nothing that leads to what every plan replaces": {
			func(s *sketch) {
				s.add("module.m.t.migrate", always)
				s.depends("module.m.t.app", "module.m.t.migrate")
				s.depends("t.release", "module.m.t.network")
				s.block("module.m.t.route")
			},
			[]string{"t.release"}, []string{"t.release module.m.t.route"},
		},
		"a dependency does, in each stage that reaches it": {
			func(s *sketch) {
				s.add("t.migrate", always)
				s.depends("t.release", "t.migrate")
				s.barrier("t.object", "t.third")
				s.barrier("t.third", "t.fourth")
				s.depends("t.third", "t.release")
			},
			[]string{"t.release", "t.object", "t.third", "replace t.migrate in [1 3 4]"},
			[]string{"t.release", "t.object", "t.third", "replace t.migrate in [1 3 4]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSketch(t)
			s.barrier("t.release", "t.object")
			c.build(s)
			for scope, want := range map[splitter.Scope][]string{splitter.Minimal: c.minimal, splitter.Safe: c.safe} {
				if diff := cmp.Diff(want, outcome(s.split(scope))); diff != "" {
					t.Errorf("%s (-want +got):\n%s", scope, diff)
				}
			}
		})
	}
}

func TestRepeatIsListedInEachStage(t *testing.T) {
	s := newSketch(t)
	s.add("t.migrate", splitter.Instance{Action: splitter.Create, EveryPlan: splitter.Replace})
	s.depends("t.seed", "t.migrate")
	s.barrier("t.seed", "t.item")
	want := []splitter.Change{{Address: "t.item", Action: splitter.Create}, {Address: "t.migrate", Action: splitter.Replace, Forecast: true}}
	if diff := cmp.Diff(want, s.split(splitter.Safe).Plan().Stages[1].Changes); diff != "" {
		t.Errorf("the last stage (-want +got):\n%s", diff)
	}
}

func TestManySuppliersBecomeWiderTargets(t *testing.T) {
	s := newSketch(t)
	for i := range 10_000 {
		s.barrier(fmt.Sprintf("t.zone[%d]", i), "t.record")
		s.barrier(fmt.Sprintf("module.site[%d].t.zone", i), "t.record")
		s.add(fmt.Sprintf("module.site[%d].t.unchanged", i), splitter.Instance{})
	}
	if diff := cmp.Diff([]string{"t.zone module.site"}, outcome(s.split(splitter.Minimal))); diff != "" {
		t.Errorf("(-want +got):\n%.500s", diff)
	}
}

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
