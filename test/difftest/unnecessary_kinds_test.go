//go:build e2e

package difftest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tfsplit/splitter"
)

// unnecessaryKind says why a replay could do without a target. A seed counts under the greatest that it has.
type unnecessaryKind int

const (
	noneUnnecessary unnecessaryKind = iota
	unknownInstances
	emptyUpdate
	unlistedTie
	knownInstances
)

func (k unnecessaryKind) String() string {
	return [...]string{"none", "unknown instances", "empty update", "unlisted tie", "known instances"}[k]
}

// unnecessaryTarget is one that a replay did without, with the state that its stage then left.
type unnecessaryTarget struct {
	target  string
	without stored
}

// kind checks a target of the last of some stages, by the states around that stage.
func (s unnecessaryTarget) kind(stages []splitter.Stage, before, after stored) unnecessaryKind {
	switch stage, target := stages[len(stages)-1], s.target; {
	case isUnknowable(stages, target):
		return unknownInstances
	case cameToNothing(stage, target, before, after):
		return emptyUpdate
	case s.followsDelete(stage, before), passesCreateBeforeDestroyAgain(stages, target):
		return unlistedTie
	default:
		return knownInstances
	}
}

// followsDelete reports whether the replay destroyed something, and left behind a change that the
// target selects to what used it. That tie is not listed where its triggered resource is a supplier.
func (s unnecessaryTarget) followsDelete(stage splitter.Stage, before stored) bool {
	destroyed := map[string]bool{}
	for _, c := range stage.Changes {
		if old := cmp.Or(c.MovedFrom, c.Address); c.Action.Destroys() && !before[old].isLike(s.without[c.Address]) {
			destroyed[blockOf(old)] = true
		}
	}
	return slices.ContainsFunc(stage.Changes, func(c splitter.Change) bool {
		user := before[c.Address]
		return selects(s.target, c.Address) && user.isLike(s.without[c.Address]) &&
			slices.ContainsFunc(user.Dependencies, func(block string) bool { return destroyed[block] })
	})
}

// passesCreateBeforeDestroyAgain reports whether a target is a dependent with create_before_destroy
// that a tie added before. Each plan with such a replacement needs it, and only the first lists it.
func passesCreateBeforeDestroyAgain(stages []splitter.Stage, target string) bool {
	mayReplace := func(c splitter.Change) bool { return c.Action == splitter.Replace || c.Action == splitter.Undecided }
	return slices.ContainsFunc(stages[len(stages)-1].Changes, mayReplace) && slices.ContainsFunc(stages, func(stage splitter.Stage) bool {
		return slices.ContainsFunc(stage.Additions, func(a splitter.Addition) bool {
			return a.Kind == splitter.TieCreatesFirst && selects(target, a.Address)
		})
	})
}

// isUnknowable reports whether a target selects instances whose keys or actions depend on what
// earlier stages make. A stage plan lists an instance in the first stage that plans it.
func isUnknowable(stages []splitter.Stage, target string) bool {
	return slices.ContainsFunc(stages, func(stage splitter.Stage) bool {
		return slices.ContainsFunc(stage.Changes, func(c splitter.Change) bool {
			return selects(target, c.Address) && (strings.Contains(c.Address, "[*]") || c.Action == splitter.Undecided)
		})
	})
}

// cameToNothing reports whether a target selects only updates, each to an unknown value that turned out to be the old one.
func cameToNothing(stage splitter.Stage, target string, before, after stored) bool {
	changes := filter(stage.Changes, func(c splitter.Change) bool { return selects(target, c.Address) })
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c splitter.Change) bool {
		return c.Action != splitter.Update || !before[c.Address].isLike(after[c.Address])
	})
}

func TestKindsOfUnnecessaryTargets(t *testing.T) {
	const (
		source = `resource "terraform_data" "source" { triggers_replace = %d }` + "\n"
		read   = `data "terraform_remote_state" "read" {
  backend    = "local"
  config     = { path = "remote.json" }
  depends_on = [terraform_data.source]
}
`
	)
	keysFrom := func(name, value string) string {
		return fmt.Sprintf("resource \"terraform_data\" %q { for_each = toset([%s]) }\n", name, value)
	}
	env := newEnv(t, true)
	for name, c := range map[string]struct {
		both, second string
		want         unnecessaryKind
	}{
		"a read does not wait for the old object of a replacement": {
			both:   read + keysFrom("item", "data.terraform_remote_state.read.outputs.region"),
			second: block(`resource "terraform_data" "user"`, "input = terraform_data.source.id", "lifecycle { create_before_destroy = true }"),
		},
		"an update from a read that gives the same again": {
			both: read + `resource "terraform_data" "copy" { input = data.terraform_remote_state.read.outputs.region }` + "\n" +
				keysFrom("item", "terraform_data.copy.output") + `resource "terraform_data" "other" { input = terraform_data.source.id }`,
			want: emptyUpdate,
		},
		"a supplier that uses what is replaced": {
			both: `resource "terraform_data" "user" { triggers_replace = terraform_data.source.id }
resource "terraform_data" "other" { triggers_replace = terraform_data.source.id }
resource "terraform_data" "item" {
  for_each = toset([terraform_data.source.id])
  input    = terraform_data.user.id
}
` + keysFrom("last", "terraform_data.user.id, values(terraform_data.item)[0].id"),
			want: unlistedTie,
		},
		"one that alone draws the replacement in": {
			both:   `resource "terraform_data" "user" { triggers_replace = terraform_data.source.id }` + "\n",
			second: `resource "terraform_data" "new" {}` + "\n" + keysFrom("item", "coalesce(upper(terraform_data.new.id), terraform_data.user.id)"),
			want:   knownInstances,
		},
	} {
		revision := func(n int, more string) Files {
			return Files{"main.tf": fmt.Sprintf(source, n) + c.both + more, "remote.json": remoteState}
		}
		tr := runTrial(env, subject{name: name, scope: splitter.Minimal, revisions: []Files{revision(1, ""), revision(2, c.second)}}, byLeavingOut)
		if tr.err != nil || tr.worstKind != c.want {
			t.Errorf("want the kind %q: %s", c.want, tr.account())
		}
	}
}
