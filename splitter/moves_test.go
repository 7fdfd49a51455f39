package splitter_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/splitter"
)

// movedBehindBarrier adds t.user[0], whose move no ordinary first stage can plan, and the new t.user[1].
func movedBehindBarrier(t *testing.T, from string, hasPostcondition bool) (*graphBuilder, splitter.Node) {
	b := newGraphBuilder(t)
	b.AllowsRefreshOnlyStage = true

	block := b.AddBlock(splitter.Block{Address: b.address("t.user"), HasPostcondition: hasPostcondition})
	b.add("t.used", updated)
	b.add("t.user[0]", splitter.Instance{Action: splitter.Move, MovedFrom: b.address(from)})
	b.add("t.user[1]", splitter.Instance{Action: splitter.Create})
	b.depends("t.user[0]", "t.used")
	b.AddBarrier(splitter.Barrier{Supplier: b.nodes["t.used"], Consumer: block})

	return b, block
}

func TestRefreshOnlyStageAvoidsWhatIsNotInTheState(t *testing.T) {
	output := func(b *graphBuilder, blocks ...splitter.Node) splitter.Node {
		node := b.AddValue("output.id", splitter.Location{})
		for _, block := range blocks {
			b.AddDependency(node, block)
		}
		return node
	}

	for name, test := range map[string]struct {
		from             string
		hasPostcondition bool
		output           func(b *graphBuilder, user splitter.Node) splitter.Output
		// wantTargets is nil if no refresh-only stage works.
		wantTargets []string
	}{
		"a new instance does no harm by itself": {from: "t.old[0]", wantTargets: []string{"t.old", "t.user"}},
		"one with a postcondition is left out": {
			from:             "t.old[0]",
			hasPostcondition: true,
			wantTargets:      []string{"t.old", "t.user[0]"},
		},
		"an old address without a key cannot leave it out": {from: "t.user", hasPostcondition: true},
		"an output may pick the new instance": {
			from: "t.old[0]",
			output: func(b *graphBuilder, user splitter.Node) splitter.Output {
				return splitter.Output{Node: output(b, user), Indexes: true}
			},
		},
		"an output that also reads another block is not evaluated": {
			from: "t.old[0]",
			output: func(b *graphBuilder, user splitter.Node) splitter.Output {
				return splitter.Output{Node: output(b, user, b.block("t.other")), Indexes: true}
			},
			wantTargets: []string{"t.old", "t.user"},
		},
		"the precondition of an output needs a block that is left out": {
			from: "t.old[0]",
			output: func(b *graphBuilder, user splitter.Node) splitter.Output {
				return splitter.Output{Node: output(b, user), Checks: []splitter.Node{b.block("t.other")}}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, user := movedBehindBarrier(t, test.from, test.hasPostcondition)
			if test.output != nil {
				b.AddOutput(test.output(b, user))
			}

			if test.wantTargets == nil {
				_, err := splitter.Split(&b.Graph, splitter.Minimal)
				if _, isBlocked := errors.AsType[*splitter.BlockedMoveError](err); !isBlocked {
					t.Fatalf("got the error %v, want a blocked move", err)
				}
				return
			}

			if diff := cmp.Diff(test.wantTargets, b.split(splitter.Minimal).Plan().Stages[0].Targets); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestARefreshThatIsTriedNeedsNoGuess(t *testing.T) {
	b, user := movedBehindBarrier(t, "t.old[0]", false)
	b.add("t.zone[0]", splitter.Instance{Action: splitter.Create})
	b.AddDependency(user, b.block("t.zone[0]"))

	isBlocked := func() bool {
		_, err := splitter.Split(&b.Graph, splitter.Minimal)
		_, isBlocked := errors.AsType[*splitter.BlockedMoveError](err)
		return isBlocked
	}

	if !isBlocked() {
		t.Error("a refresh that is not tried may pick the new instance")
	}

	b.TriesRefresh = true
	b.RuleOutRefresh(b.split(splitter.Minimal).RefreshTargets())
	if !isBlocked() {
		t.Error("a refresh that has failed is still used")
	}
}

func TestTheOldAddressOfAMoveIsATarget(t *testing.T) {
	b, _ := movedBehindBarrier(t, "t.old[0]", false)

	if !b.Selects(b.address("t.old").Target()) || b.Selects(b.address("t.other").Target()) {
		t.Error("only t.old should select the moved instance")
	}
}
