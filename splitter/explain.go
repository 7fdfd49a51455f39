package splitter

import (
	"cmp"
	"fmt"
	"strings"
)

// Step is one link in a chain of reasons.
type Step struct {
	// Text is a sentence about what stands At this place.
	Text string
	At   Location
	// Reason is set where the link is a barrier, and lacks only its ConsumerStage and Cause.
	Reason Reason
}

func (s Step) String() string {
	if s.At.File == "" {
		return s.Text
	}
	return s.At.String() + ": " + s.Text
}

// WhyNotLater returns the chain from a node to the barrier or rule that keeps
// it out of the last stage. It is empty for what is in the last stage.
func (s *Schedule) WhyNotLater(n Node) []Step {
	g := s.graph
	var steps []Step
	seen := map[Node]bool{}
	for n != nobody && s.first[n] != 0 && !seen[n] {
		seen[n] = true
		why := s.causes[n]
		if len(s.supplies[n]) > 0 {
			why.kind = supplies
		}
		switch why.kind {
		case supplies:
			for _, barrier := range s.supplies[n] {
				steps = append(steps, g.barrierStep(*barrier))
			}
			return steps
		case eager:
			return append(steps, Step{Text: g.name(n) + " can be planned by then, and the scope is eager", At: g.location(n)})
		case dependedOn, inBlock:
			steps = append(steps, Step{Text: g.name(why.by) + " depends on " + g.name(n), At: g.location(why.by)})
		case gone:
			steps = append(steps, Step{Text: g.name(n) + " is in a module instance that is gone, so the engine plans it with any other of its block", At: g.location(n)})
		case added:
			var with string
			if why.by != nobody {
				with = g.name(why.by)
			}
			steps = append(steps, Step{Text: g.name(n) + " comes along " + why.addition.Describe(with), At: g.location(n)})
		case hasInstance:
		}
		n = why.by
	}
	return steps
}

// additionTexts have %s for what takes an addition along.
var additionTexts = map[AdditionKind]string{
	TieDelete:       "to change with the delete or replacement of %s",
	TieUpdate:       "to keep an update and a delete in their order, with %s",
	TieTogether:     "to be with %s, as a together hint asks",
	TieTrigger:      "to keep the replace_triggered_by on %s, which fires only within one plan",
	TieCreatesFirst: "to pass its create_before_destroy on to %s, which it does only within one plan",
	TieMove:         "because the first targeted plan must hold each move",
	TieOutput:       "to be read by %s, which the stage evaluates",
	ScopeIsland:     "to complete the cluster or server %s",
	ScopeModule:     "to complete a module that %s needs",
	ScopeReadiness:  "so that %s can become ready",
}

// Describe says why something comes along with another address, in words that
// follow "comes along". It is empty for a kind that does not exist.
func (k AdditionKind) Describe(with string) string {
	return strings.Replace(additionTexts[k], "%s", cmp.Or(with, "this stage"), 1)
}

// WhyNotEarlier returns the chain from a node to a barrier that keeps it from
// being planned any sooner. It is empty for what the first stage could plan.
func (s *Schedule) WhyNotEarlier(n Node) []Step {
	l := s.levels
	stage := l.of(n)
	tight := func(b bound) bool {
		return b.barrier == nil && l.stage[b.after] == stage || b.barrier != nil && l.stage[b.after] == stage-1
	}
	return l.describe(head(n), l.search(head(n), tight, func(b bound) bool { return b.barrier != nil }))
}

// describe puts a chain of bounds into words.
func (l *levels) describe(start point, path []bound) []Step {
	g := l.graph
	var steps []Step
	at := Node(start / 2)
	for _, b := range path {
		next := Node(b.after / 2)
		switch {
		case int(next) >= len(g.nodes):
			continue // A point that belongs to no node.
		case b.barrier != nil:
			steps = append(steps, g.barrierStep(*b.barrier))
		case b.tie != "":
			steps = append(steps, Step{Text: g.name(at) + " must share a stage with " + g.name(next), At: g.location(at)})
		case b.after == whole(next):
			steps = append(steps, Step{Text: g.name(at) + " depends on " + g.name(next), At: g.location(at)})
		}
		at = next
	}
	return steps
}

func (g *Graph) barrierStep(barrier Barrier) Step {
	r := g.reason(barrier)
	supplier := r.Supplier
	if r.SupplierAt.File != "" {
		supplier += " (" + r.SupplierAt.String() + ")"
	}
	return Step{fmt.Sprintf("%s %s; it waits for %s [%s, %s]",
		r.Consumer, cmp.Or(r.Detail, "is blocked"), supplier, r.Kind, r.Evidence), r.ConsumerAt, r}
}
