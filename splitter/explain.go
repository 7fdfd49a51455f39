package splitter

import (
	"fmt"
	"slices"
	"strings"
)

// Link is one link in a chain of reasons, such as "a depends on b". It has nothing
// to do with the steps of .tfsplit.yaml.
type Link struct {
	// Text is a sentence about the block at the location At.
	Text string
	At   Location
	// Reason is set if the link is a barrier. Its ConsumerStage and Cause are not
	// filled in.
	Reason Reason
}

func (s Link) String() string {
	if s.At.File == "" {
		return s.Text
	}

	return s.At.String() + ": " + s.Text
}

// WhyNotLater returns the chain of reasons from a node to the barrier or rule that
// keeps it out of the last stage. The chain is empty for a node in the last stage.
func (s *Schedule) WhyNotLater(n Node) []Link {
	g := s.graph

	var steps []Link
	seen := map[Node]bool{}
	for n != noNode && s.firstPlannedIn[n] != 0 && !seen[n] {
		seen[n] = true

		why := s.inclusions[n]
		if s.isSupplier(n) {
			why.kind = asSupplier
		}

		switch why.kind {
		case asSupplier:
			for _, barrier := range s.barriersBySupplier[n] {
				steps = append(steps, g.barrierStep(*barrier))
			}
			return steps

		case byEagerScope:
			return append(steps, g.stepAbout(n, "can be planned by then, and the scope is eager"))

		case asDependency:
			steps = append(steps, g.stepAbout(why.by, "depends on "+g.name(n)))

		case inRemovedModule:
			const text = "is in a module instance that was removed, so it is planned with all instances of its resource"
			steps = append(steps, g.stepAbout(n, text))

		case asAddition:
			reason := why.addition.Describe(g.nameOfCause(why))
			steps = append(steps, g.stepAbout(n, "is applied in the same stage, "+reason))

		case asBlockOfInstance:
			// The chain continues at the instance. A reader needs no link for that.
		}

		n = why.by
	}

	return steps
}

// WhyNotEarlier returns the chain of reasons from a node to a barrier that keeps it
// from being planned any sooner. The chain is empty for a node that the first stage
// could plan.
func (s *Schedule) WhyNotEarlier(n Node) []Link {
	e := s.earliest
	stage := e.of(n)

	decidesStage := func(c constraint) bool {
		if c.barrier != nil {
			return e.stage[c.after] == stage-1
		}
		return e.stage[c.after] == stage
	}
	isBarrier := func(c constraint) bool { return c.barrier != nil }

	return e.describe(ownPoint(n), e.shortestChain(ownPoint(n), decidesStage, isBarrier))
}

// HasOpenQuestions reports whether the analysis missed a part of the configuration, guessed, or
// was unsure of something. Even if such a plan has one stage, one apply may not work.
func (p *Plan) HasOpenQuestions() bool {
	if len(p.Gaps) > 0 {
		return true
	}

	for _, warning := range p.Warnings {
		if warning.Kind == WarnGuess || warning.Kind == WarnUnsure {
			return true
		}
	}

	return false
}

// additionTexts has %s in the place of the address that causes the addition.
var additionTexts = map[AdditionKind]string{
	TieDelete:       "because the dependents of %s must change in the plan that deletes or replaces it",
	TieUpdate:       "to keep the order of an update and a delete that involve %s",
	TieFormerUse:    "to be deleted before %s stops using it",
	TieRead:         "to be deleted, or a later stage would read a data source again and change %s twice",
	TieShared:       "to get the same generated value as %s",
	TieKeepsOld:     "as the target in place of %s, so that its old object stays until the last stage",
	TieTogether:     "because .tfsplit.yaml asks for the same stage as %s",
	TieTrigger:      "because a replace_triggered_by on %s works only within one plan",
	TieCreatesFirst: "because %s inherits create_before_destroy only within one plan",
	TieMove:         "because the first targeted plan must include every pending move",
	TieOutput:       "because the stage evaluates %s",
	ScopeConnected:  "so that %s is usable",
	ScopeModule:     "to complete the modules that %s depends on",
	ScopeReadiness:  "so that %s can become ready",
}

// Describe says why an instance is applied together with the address with, which
// may be empty. The result continues the sentence "X is also applied now,". It is empty for a
// kind that no Addition has.
func (k AdditionKind) Describe(with string) string {
	if with == "" {
		with = "this stage"
	}

	return strings.Replace(additionTexts[k], "%s", with, 1)
}

// CycleError reports a cycle through a barrier: something would have to be applied
// in an earlier stage than itself.
type CycleError struct {
	// Links go once around the cycle.
	Links []Link
}

func (e *CycleError) Error() string {
	var text strings.Builder
	text.WriteString("these wait for each other, so no order of stages works:")
	for _, step := range e.Links {
		text.WriteString("\n  " + step.String())
	}

	return text.String()
}

// cycleError describes the shortest cycle that starts with the constraint that a
// barrier puts on its consumer.
func (e *earliestStages) cycleError(consumer point, barrier constraint) error {
	cycle := []constraint{barrier}
	if barrier.after != consumer {
		always := func(constraint) bool { return true }
		closesCycle := func(c constraint) bool { return c.after == consumer }
		cycle = append(cycle, e.shortestChain(barrier.after, always, closesCycle)...)
	}

	return &CycleError{Links: e.describe(consumer, cycle)}
}

// shortestChain searches breadth first for a chain of constraints that begins at
// start, consists of allowed ones, and ends with one for which isGoal is true. It
// returns nil if there is none.
func (e *earliestStages) shortestChain(start point, allowed, isGoal func(constraint) bool) []constraint {
	type arrival struct {
		from point
		via  constraint
	}
	arrivals := map[point]arrival{start: {}}

	chainTo := func(end point) []constraint {
		var chain []constraint
		for p := end; p != start; p = arrivals[p].from {
			chain = append(chain, arrivals[p].via)
		}
		slices.Reverse(chain)

		return chain
	}

	queue := []point{start}
	for len(queue) > 0 {
		current := queue[0]
		queue = queue[1:]

		for _, c := range e.constraints[current] {
			_, seen := arrivals[c.after]
			if seen || c.dropped || !allowed(c) {
				continue
			}

			arrivals[c.after] = arrival{from: current, via: c}
			if isGoal(c) {
				return chainTo(c.after)
			}
			queue = append(queue, c.after)
		}
	}

	return nil
}

// describe puts a chain of constraints into words. It leaves out the links between a
// block and its own instances, which tell a reader nothing.
func (e *earliestStages) describe(start point, chain []constraint) []Link {
	g := e.graph

	var steps []Link
	current := start.node()
	for _, c := range chain {
		next := c.after.node()
		if int(next) >= len(g.nodes) {
			continue // An auxiliary point has no name.
		}

		switch {
		case c.barrier != nil:
			steps = append(steps, g.barrierStep(*c.barrier))
		case c.tie != "":
			steps = append(steps, g.stepAbout(current, "must share a stage with "+g.name(next)))
		case c.after == wholePoint(next):
			steps = append(steps, g.stepAbout(current, "depends on "+g.name(next)))
		}

		current = next
	}

	return steps
}

// stepAbout returns a sentence that has a node as its subject.
func (g *Graph) stepAbout(subject Node, predicate string) Link {
	return Link{Text: g.name(subject) + " " + predicate, At: g.location(subject)}
}

func (g *Graph) barrierStep(barrier Barrier) Link {
	reason := g.reasonFor(barrier)

	detail := reason.Detail
	if detail == "" {
		detail = "is blocked"
	}

	supplier := reason.Supplier
	if reason.SupplierAt.File != "" {
		supplier += " (" + reason.SupplierAt.String() + ")"
	}

	text := fmt.Sprintf("%s %s; it waits for %s [%s, %s]",
		reason.Consumer, detail, supplier, reason.Kind, reason.Evidence)

	return Link{Text: text, At: reason.ConsumerAt, Reason: reason}
}
