package splitter_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/splitter"
)

func TestTargetThatAnotherImplies(t *testing.T) {
	behindADelete := func(s *sketch) {
		s.add("t.user", splitter.Instance{Action: splitter.Delete})
		s.depends("t.user", "t.used[0]")
	}
	byKey := func(key string) func(*sketch) {
		return func(s *sketch) {
			only, err := splitter.ParseAddress("t.used" + key)
			if err != nil {
				s.t.Fatal(err)
			}
			s.block("t.used[1]")
			s.AddDependency(s.block("t.user"), s.block("t.used[0]"), only)
		}
	}
	for name, c := range map[string]struct {
		build func(*sketch)
		want  string
	}{
		"behind a delete, on any engine": {behindADelete, "t.used t.user"},
		"behind a delete, on an engine that keeps the block": {func(s *sketch) {
			behindADelete(s)
			s.ApplyDependenciesOf(s.block("t.user"))
		}, "t.user"},
		"the key that is referred to": {byKey("[0]"), "t.user"},
		"the sibling of that key":     {byKey("[1]"), "t.used t.user"},
		"a key that the block lacks":  {byKey("[2]"), "t.user"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSketch(t)
			c.build(s)
			s.barrier("t.used[0]", "t.consumer")
			s.barrier("t.user", "t.consumer")
			if diff := cmp.Diff([]string{c.want}, outcome(s.split(splitter.Minimal))); diff != "" {
				t.Errorf("targets (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTargetThatOnlyAnOutputNeedsIsExplained(t *testing.T) {
	s := newSketch(t)
	s.barrier("t.user", "t.consumer")
	block := s.block("t.used[0]")
	s.block("t.used[1]")
	only, err := splitter.ParseAddress("t.used[0]")
	if err != nil {
		t.Fatal(err)
	}
	s.AddDependency(s.block("t.user"), block, only)
	output := s.AddValue("output.second", splitter.Location{})
	s.AddDependency(output, block)
	s.AddOutput(splitter.Output{Node: output, Indexes: true})
	additions := s.split(splitter.Minimal).Plan().Stages[0].Additions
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
	for name, c := range map[string]struct {
		build func(*sketch)
		stays bool
	}{
		"is left for later":             {func(*sketch) {}, false},
		"stays where it gives keys":     {func(s *sketch) { s.TakeKeysFrom(s.block(used)) }, true},
		"stays where it is not all new": {func(s *sketch) { s.add(`module.m["b"].t.user`, splitter.Instance{}) }, true},
		"stays where a value reads it": {func(s *sketch) {
			local := s.AddValue("module.m.local.all", splitter.Location{})
			s.AddDependency(local, s.block(used))
			s.AddDependency(s.block(user), local)
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSketch(t)
			c.build(s)
			s.instances(idle + ` module.m["b"].t.user module.m["b"].t.other`)
			s.add(gone, splitter.Instance{Action: splitter.Delete})
			s.depends(user, used)
			s.barrier(user, "t.consumer")
			s.barrier(gone, "t.consumer")
			stage := s.split(splitter.Minimal).Plan().Stages[0]
			listed := slices.ContainsFunc(stage.Changes, func(change splitter.Change) bool { return change.Address == idle })
			if named := slices.Contains(stage.Targets, idle); named != c.stays || listed != c.stays {
				t.Errorf("%s: named %t and listed %t, want %t; the targets are %q", idle, named, listed, c.stays, stage.Targets)
			}
		})
	}
}
