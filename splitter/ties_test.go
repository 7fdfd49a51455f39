package splitter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// graphBuilder builds a graph by addresses. An instance is a create unless it was added before.
type graphBuilder struct {
	splitter.Graph
	t     *testing.T
	nodes map[string]splitter.Node
}

func newGraphBuilder(t *testing.T) *graphBuilder {
	return &graphBuilder{t: t, nodes: map[string]splitter.Node{}}
}

func (b *graphBuilder) add(text string, instance splitter.Instance) (block splitter.Node) {
	b.t.Helper()
	var err error
	instance.Address, err = addrs.ParseInstance(text)
	if err != nil {
		b.t.Fatal(err)
	}
	block = b.AddBlock(splitter.Block{Address: instance.Address})
	if _, ok := b.nodes[text]; !ok {
		b.nodes[text] = b.AddInstance(block, instance)
	}
	return block
}

func (b *graphBuilder) block(text string) splitter.Node {
	return b.add(text, splitter.Instance{Action: splitter.Create})
}

func (b *graphBuilder) instances(texts string) (nodes []splitter.Node) {
	for text := range strings.FieldsSeq(texts) {
		b.block(text)
		nodes = append(nodes, b.nodes[text])
	}
	return nodes
}

func (b *graphBuilder) barrier(supplier, consumer string) {
	b.AddBarrier(splitter.Barrier{Supplier: b.instances(supplier)[0], Consumer: b.block(consumer)})
}

func (b *graphBuilder) depends(dependent, dependency string) {
	b.AddDependency(b.block(dependent), b.block(dependency))
}

func (b *graphBuilder) tie(kind splitter.AdditionKind, sources, tied string) {
	b.AddTie(splitter.Tie{Kind: kind, Sources: b.instances(sources), Dependents: b.instances(tied)})
}

func (b *graphBuilder) split(scope splitter.Scope) *splitter.Schedule {
	b.t.Helper()
	schedule, err := splitter.Split(&b.Graph, scope)
	if err != nil {
		b.t.Fatal(err)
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
		lines = append(lines, fmt.Sprintf("%s: %s without %s, left out: %t",
			tie.Kind, tie.Source, tie.Dependent, tie.LeftOut))
	}
	for _, repeat := range schedule.Repeats() {
		lines = append(lines, fmt.Sprint(repeat.Action, " ", repeat.Address, " in ", repeat.Stages))
	}
	return lines
}

func TestTies(t *testing.T) {
	always := splitter.Instance{Action: splitter.Create, EveryPlan: splitter.Replace}
	for name, test := range map[string]struct {
		build         func(*graphBuilder)
		minimal, safe []string
	}{
		"together holds in every scope": {
			func(b *graphBuilder) { b.tie(splitter.TieTogether, "t.grant t.release", "t.grant t.release") },
			[]string{"t.grant t.release"}, []string{"t.grant t.release"},
		},
		"together cannot hold across a barrier": {
			func(b *graphBuilder) { b.tie(splitter.TieTogether, "t.object t.release", "t.object t.release") },
			[]string{"t.release", "together: t.release without t.object, left out: false"},
			[]string{"t.release", "together: t.release without t.object, left out: false"},
		},
		"a need is left to the scope": {
			func(b *graphBuilder) { b.tie(splitter.ScopeReadiness, "t.release", "t.class") },
			[]string{"t.release", "readiness: t.release without t.class, left out: true"},
			[]string{"t.class t.release"},
		},
		"a blocked need costs a stage": {
			func(b *graphBuilder) {
				b.tie(splitter.ScopeReadiness, "t.release", "t.class")
				b.barrier("t.driver", "t.class")
			},
			[]string{"t.driver t.release", "readiness: t.release without t.class, left out: false"},
			[]string{"t.driver", "t.class t.release"},
		},
		"any dependent passes create_before_destroy on": {
			func(b *graphBuilder) { b.tie(splitter.TieCreatesFirst, "t.release", "t.object t.listener t.other") },
			[]string{"t.listener t.release"}, []string{"t.listener t.release"},
		},
		"a trigger that does not fire is only reported": {
			func(b *graphBuilder) {
				b.add("t.triggered", splitter.Instance{})
				b.tie(splitter.TieRerun, "t.release", "t.triggered")
			},
			[]string{"t.release", "rerun: t.release without t.triggered, left out: false"},
			[]string{"t.release", "rerun: t.release without t.triggered, left out: false"},
		},
		"a scope adds nothing that leads to what every plan replaces": {
			func(b *graphBuilder) {
				b.add("module.m.t.migrate", always)
				b.depends("module.m.t.app", "module.m.t.migrate")
				b.depends("t.release", "module.m.t.network")
				b.block("module.m.t.route")
			},
			[]string{"t.release"}, []string{"t.release module.m.t.route"},
		},
		"a dependency does, in each stage that reaches it": {
			func(b *graphBuilder) {
				b.add("t.migrate", always)
				b.depends("t.release", "t.migrate")
				b.barrier("t.object", "t.third")
				b.barrier("t.third", "t.fourth")
				b.depends("t.third", "t.release")
			},
			[]string{"t.release", "t.object", "t.third", "replace t.migrate in [1 3 4]"},
			[]string{"t.release", "t.object", "t.third", "replace t.migrate in [1 3 4]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newGraphBuilder(t)
			b.barrier("t.release", "t.object")
			test.build(b)

			wants := map[splitter.Scope][]string{splitter.Minimal: test.minimal, splitter.Safe: test.safe}
			for scope, want := range wants {
				if diff := cmp.Diff(want, outcome(b.split(scope))); diff != "" {
					t.Errorf("%s (-want +got):\n%s", scope, diff)
				}
			}
		})
	}
}

func TestRepeatIsListedInEachStage(t *testing.T) {
	b := newGraphBuilder(t)
	b.add("t.migrate", splitter.Instance{Action: splitter.Create, EveryPlan: splitter.Replace})
	b.depends("t.seed", "t.migrate")
	b.barrier("t.seed", "t.item")
	want := []splitter.Change{
		{Address: "t.item", Action: splitter.Create},
		{Address: "t.migrate", Action: splitter.Replace, Forecast: true},
	}
	if diff := cmp.Diff(want, b.split(splitter.Safe).Plan().Stages[1].Changes); diff != "" {
		t.Errorf("the last stage (-want +got):\n%s", diff)
	}
}

func TestManySuppliersBecomeWiderTargets(t *testing.T) {
	b := newGraphBuilder(t)
	for i := range 10_000 {
		b.barrier(fmt.Sprintf("t.zone[%d]", i), "t.record")
		b.barrier(fmt.Sprintf("module.site[%d].t.zone", i), "t.record")
		b.add(fmt.Sprintf("module.site[%d].t.unchanged", i), splitter.Instance{})
	}
	if diff := cmp.Diff([]string{"t.zone module.site"}, outcome(b.split(splitter.Minimal))); diff != "" {
		t.Errorf("(-want +got):\n%.500s", diff)
	}
}

// A target for the supplier also plans a delete in its block. What uses the
// deleted instance cannot be planned before stage 2, so the supplier waits.
func TestSupplierWaitsForTheDeleteThatItsTargetPlans(t *testing.T) {
	for name, test := range map[string]struct {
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
				instance.Address, err = addrs.ParseInstance(text)
				if err != nil {
					t.Fatal(err)
				}
				return g.AddInstance(g.AddBlock(splitter.Block{Address: instance.Address}), instance)
			}
			create := splitter.Instance{Action: splitter.Create}
			user := add("t.user", splitter.Instance{Action: splitter.Update})
			leaving := add(test.leaving, splitter.Instance{Action: test.action, ModuleGone: test.moduleGone})
			g.AddBarrier(splitter.Barrier{Supplier: add("t.operator", create), Consumer: user})
			g.AddBarrier(splitter.Barrier{Supplier: add(test.supplier, create), Consumer: add("t.record", create)})
			g.AddTie(splitter.Tie{
				Kind:       splitter.TieDelete,
				Sources:    []splitter.Node{leaving},
				Dependents: []splitter.Node{user},
			})

			schedule, err := splitter.Split(&g, splitter.Minimal)
			if err != nil {
				t.Fatal(err)
			}
			var got [][]string
			for _, stage := range schedule.Plan().Stages {
				got = append(got, stage.Targets)
			}
			if diff := cmp.Diff(test.want, got); diff != "" || len(schedule.BrokenTies()) > 0 {
				t.Errorf("targets (-want +got):\n%s\nbroken ties: %v", diff, schedule.BrokenTies())
			}
		})
	}
}
