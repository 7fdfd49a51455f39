package splitter_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

func TestTargetThatAnotherImplies(t *testing.T) {
	behindADelete := func(b *graphBuilder) {
		b.add("t.user", splitter.Instance{Action: splitter.Delete})
		b.depends("t.user", "t.used[0]")
	}
	byKey := func(key string) func(*graphBuilder) {
		return func(b *graphBuilder) {
			only, err := addrs.ParseInstance("t.used" + key)
			if err != nil {
				b.t.Fatal(err)
			}
			b.block("t.used[1]")
			b.AddDependency(b.block("t.user"), b.block("t.used[0]"), only)
		}
	}
	for name, test := range map[string]struct {
		build func(*graphBuilder)
		want  string
	}{
		"behind a delete, on any engine": {behindADelete, "t.used t.user"},
		"behind a delete, on an engine that keeps the block": {func(b *graphBuilder) {
			b.AddBlock(splitter.Block{Address: b.address("t.user"), AppliesDependencies: true})
			behindADelete(b)
		}, "t.user"},
		"the key that is referred to": {byKey("[0]"), "t.user"},
		"the sibling of that key":     {byKey("[1]"), "t.used t.user"},
		"a key that the block lacks":  {byKey("[2]"), "t.user"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newGraphBuilder(t)
			test.build(b)
			b.barrier("t.used[0]", "t.consumer")
			b.barrier("t.user", "t.consumer")
			if diff := cmp.Diff([]string{test.want}, outcome(b.split(splitter.Minimal))); diff != "" {
				t.Errorf("targets (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTargetThatOnlyAnOutputNeedsIsExplained(t *testing.T) {
	b := newGraphBuilder(t)
	b.barrier("t.user", "t.consumer")
	block := b.block("t.used[0]")
	b.block("t.used[1]")
	only, err := addrs.ParseInstance("t.used[0]")
	if err != nil {
		t.Fatal(err)
	}
	b.AddDependency(b.block("t.user"), block, only)
	output := b.AddValue("output.second", splitter.Location{})
	b.AddDependency(output, block)
	b.AddOutput(splitter.Output{Node: output, Indexes: true})
	additions := b.split(splitter.Minimal).Plan().Stages[0].Additions
	want := []splitter.Addition{{Kind: splitter.TieOutput, Address: "t.used[1]", With: "output.second"}}
	if diff := cmp.Diff(want, additions); diff != "" {
		t.Errorf("additions (-want +got):\n%s", diff)
	}
}

func TestNewModuleInstanceThatNothingNeeds(t *testing.T) {
	const (
		used, user = `module.m["a"].t.used`, `module.m["a"].t.user`
		gone, idle = `module.m["gone"].t.used`, `module.m["b"].t.used`
	)
	for name, test := range map[string]struct {
		build func(*graphBuilder)
		stays bool
	}{
		"is left for later":         {func(*graphBuilder) {}, false},
		"stays where it gives keys": {func(b *graphBuilder) { b.AddKeySource(b.block(used)) }, true},
		"stays where it is not all new": {func(b *graphBuilder) {
			b.add(`module.m["b"].t.user`, splitter.Instance{})
		}, true},
		"stays where a value reads it": {func(b *graphBuilder) {
			local := b.AddValue("module.m.local.all", splitter.Location{})
			b.AddDependency(local, b.block(used))
			b.AddDependency(b.block(user), local)
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newGraphBuilder(t)
			test.build(b)
			b.instances(idle + ` module.m["b"].t.user module.m["b"].t.other`)
			b.add(gone, splitter.Instance{Action: splitter.Delete})
			b.depends(user, used)
			b.barrier(user, "t.consumer")
			b.barrier(gone, "t.consumer")
			stage := b.split(splitter.Minimal).Plan().Stages[0]
			listed := slices.ContainsFunc(stage.Changes, func(change splitter.Change) bool {
				return change.Address == idle
			})
			named := slices.Contains(stage.Targets, idle)
			if named != test.stays || listed != test.stays {
				t.Errorf("%s: named %t and listed %t, want %t; the targets are %q",
					idle, named, listed, test.stays, stage.Targets)
			}
		})
	}
}
