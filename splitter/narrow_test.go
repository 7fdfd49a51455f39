package splitter_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// graphOfCreates builds a graph in which every instance is created.
type graphOfCreates struct {
	splitter.Graph

	t                 *testing.T
	blocks, instances map[string]splitter.Node
}

func newGraphOfCreates(t *testing.T, addresses ...string) *graphOfCreates {
	t.Helper()

	g := &graphOfCreates{t: t, blocks: map[string]splitter.Node{}, instances: map[string]splitter.Node{}}
	for _, text := range addresses {
		address, err := addrs.ParseInstance(text)
		if err != nil {
			t.Fatal(err)
		}

		g.blocks[text] = g.AddBlock(splitter.Block{Address: address})
		g.instances[text] = g.AddInstance(g.blocks[text], splitter.Instance{Address: address, Action: splitter.Create})
	}

	return g
}

// takesKeys makes one instance depend on another, and wait for it.
func (g *graphOfCreates) takesKeys(consumer, supplier string) {
	g.AddDependency(g.blocks[consumer], g.blocks[supplier])
	g.AddBarrier(splitter.Barrier{Supplier: g.instances[supplier], Consumer: g.instances[consumer]})
}

// wantStages narrows the graph to a target, and compares each stage's targets, followed by its changes.
func (g *graphOfCreates) wantStages(target string, want ...[]string) (unmet []splitter.Reason) {
	g.t.Helper()

	parsed, err := addrs.ParseTarget(target)
	if err != nil {
		g.t.Fatal(err)
	}
	unmet = g.Narrow([]addrs.Target{parsed})

	schedule, err := splitter.Split(&g.Graph, splitter.Eager)
	if err != nil {
		g.t.Fatal(err)
	}

	var got [][]string
	for _, stage := range schedule.Plan().Stages {
		lines := stage.Targets
		for _, change := range stage.Changes {
			lines = append(lines, "+ "+change.Address)
		}
		got = append(got, lines)
	}

	if diff := cmp.Diff(want, got); diff != "" {
		g.t.Errorf("-want +got:\n%s", diff)
	}

	return unmet
}

func TestNarrowIgnoresBarriersOutsideTheTargets(t *testing.T) {
	g := newGraphOfCreates(t, "a.zone", "a.records", "a.queue", "a.workers", "a.alarms")
	g.takesKeys("a.records", "a.zone")
	g.takesKeys("a.workers", "a.queue")
	g.takesKeys("a.alarms", "a.workers")

	g.wantStages("a.records", []string{"a.zone", "+ a.zone"}, []string{"+ a.records"})
}

func TestNarrowedStageDoesNotTargetAWholeModule(t *testing.T) {
	g := newGraphOfCreates(t, "module.m.a.one", "module.m.a.two", "module.m.a.other", "a.user")
	g.takesKeys("a.user", "module.m.a.one")
	g.takesKeys("a.user", "module.m.a.two")

	g.wantStages("a.user",
		[]string{"module.m.a.one", "module.m.a.two", "+ module.m.a.one", "+ module.m.a.two"},
		[]string{"+ a.user"})
}

func TestNarrowKeepsToOneModuleInstance(t *testing.T) {
	g := newGraphOfCreates(t, "module.m[0].a.seed", "module.m[0].a.keys", "module.m[1].a.seed", "module.m[1].a.keys")
	g.takesKeys("module.m[0].a.keys", "module.m[0].a.seed")
	g.takesKeys("module.m[1].a.keys", "module.m[1].a.seed")

	g.wantStages("module.m[0]",
		[]string{"module.m[0].a.seed", "+ module.m[0].a.seed"},
		[]string{"+ module.m[0].a.keys"})
}

func TestNarrowDoesNotFollowATieBeyondTheTargets(t *testing.T) {
	g := newGraphOfCreates(t, "a.zone", "a.records", "a.tied")
	g.takesKeys("a.records", "a.zone")
	g.AddTie(splitter.Tie{
		Kind:       splitter.TieTogether,
		Sources:    []splitter.Node{g.instances["a.zone"]},
		Dependents: []splitter.Node{g.instances["a.tied"]},
	})

	g.wantStages("a.records", []string{"a.zone", "+ a.zone"}, []string{"+ a.records"})
}

func TestNarrowReportsASupplierOutsideTheTargets(t *testing.T) {
	g := newGraphOfCreates(t, "a.operator", "a.custom")
	g.AddBarrier(splitter.Barrier{Supplier: g.instances["a.operator"], Consumer: g.instances["a.custom"]})

	unmet := g.wantStages("a.custom", []string{"+ a.custom"})

	if diff := cmp.Diff([]splitter.Reason{{Supplier: "a.operator", Consumer: "a.custom"}}, unmet); diff != "" {
		t.Error(diff)
	}
}
