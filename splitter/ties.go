package splitter

import (
	"slices"
)

// Tie says that a stage that applies any of Sources applies all of Followers
// too. All are instances. Where a follower cannot be planned yet, the source
// waits for it; where it cannot wait, the tie is reported as broken.
//
// Two kinds ask for less. ScopeReadiness is left to the scope: Minimal only
// reports the followers that it leaves behind. TieRerun is only ever reported.
// For TieCreatesFirst one block of Followers is enough, and the first is preferred.
type Tie struct {
	Kind               AdditionKind
	Sources, Followers []Node
	// others can each stand in for the followers.
	others []Node
}

// TieRerun joins the ends of a replace_triggered_by that does not fire now,
// but may when the same stages are run again. It is the kind of no Addition.
const TieRerun AdditionKind = "rerun"

// binds reports whether every scope must hold the tie.
func (t Tie) binds() bool { return t.Kind != ScopeReadiness && t.Kind != TieRerun }

// AddTie adds a tie.
func (g *Graph) AddTie(tie Tie) {
	inOtherBlock := func(n Node) bool { return g.nodes[n].block != g.nodes[tie.Followers[0]].block }
	if i := slices.IndexFunc(tie.Followers, inOtherBlock); tie.Kind == TieCreatesFirst && i > 0 {
		tie.Followers, tie.others = tie.Followers[:i], tie.Followers[i:]
	}
	g.ties = append(g.ties, tie)
}

// BrokenTie is a follower that the stage of its source does not plan.
type BrokenTie struct {
	Kind AdditionKind
	// Stage is the source's, counted from 1.
	Stage            int
	Source, Follower string
	FollowerAt       Location
	// Action is the source's.
	Action         Action
	FollowerAction Action
	// CreatesFirst is set where the source is replaced under create_before_destroy.
	CreatesFirst bool
	// LeftOut is set where the scope is to blame. Else the follower cannot be planned yet.
	LeftOut bool
}

// BrokenTies returns the ties that the stages do not hold.
func (s *Schedule) BrokenTies() []BrokenTie { return s.broken }

// indexTies returns the ties for which a source waits.
func (s *Schedule) indexTies() (awaited []Tie) {
	s.tiesOf, s.wishesOf = map[Node][]*Tie{}, map[Node][]*Tie{}
	for i := range s.graph.ties {
		tie, bySource := &s.graph.ties[i], s.wishesOf
		if tie.binds() {
			bySource = s.tiesOf
		}
		for _, source := range tie.Sources {
			bySource[source] = append(bySource[source], tie)
		}
		if tie.binds() || tie.Kind == ScopeReadiness && s.scope != Minimal {
			awaited = append(awaited, *tie)
			for _, follower := range tie.Followers {
				s.mustFinish[follower] = true
			}
		}
	}
	return awaited
}

func (s *selection) followTies() {
	for ; s.tied < len(s.changes); s.tied++ {
		source := s.changes[s.tied]
		for _, tie := range s.tiesOf[source] {
			if tie.Kind == TieTrigger {
				// Planned and then left out, the source would replace its follower twice.
				s.take(source, s.planned[source])
			}
			if s.fired[tie] {
				continue
			}
			s.fired[tie] = true
			for _, follower := range s.followersOf(tie) {
				switch {
				case s.graph.pending(follower) && s.applied(follower) && tie.Kind != TieCreatesFirst:
				case s.blocked(follower):
					s.breakTie(tie.Kind, source, follower)
				default:
					s.follow(tie, source, follower)
				}
			}
		}
	}
}

// followersOf returns a stand-in where the stage cannot plan the followers themselves.
func (s *selection) followersOf(tie *Tie) []Node {
	if i := slices.IndexFunc(tie.others, func(n Node) bool { return !s.blocked(n) }); i >= 0 && slices.ContainsFunc(tie.Followers, s.blocked) {
		return tie.others[i : i+1]
	}
	return tie.Followers
}

func (s *selection) follow(tie *Tie, source, follower Node) {
	why := cause{kind: added, by: source, addition: tie.Kind}
	if follower != source {
		s.follows[follower] = why
	}
	s.take(follower, why)
}

// reportLeftBehind records the ties that do not bind, and that the finished stage does not hold.
func (s *selection) reportLeftBehind() {
	for _, source := range s.changes {
		if s.isEarlier(s.first[source]) {
			continue
		}
		for _, tie := range s.wishesOf[source] {
			for _, follower := range tie.Followers {
				if s.waiting(follower) || tie.Kind == TieRerun && !s.has(follower) {
					s.breakTie(tie.Kind, source, follower)
				}
			}
		}
	}
}

func (s *selection) breakTie(kind AdditionKind, source, follower Node) {
	g := s.graph
	s.broken = append(s.broken, BrokenTie{
		Kind: kind, Stage: s.number, Source: g.name(source), Action: g.nodes[source].Action, CreatesFirst: g.nodes[source].CreatesFirst,
		Follower: g.name(follower), FollowerAt: g.location(follower), FollowerAction: g.nodes[follower].Action,
		LeftOut: kind == ScopeReadiness && !s.blocked(follower),
	})
}

// evaluatedOutputs returns the root outputs that the engine evaluates in this
// stage: those that depend on some block, and on none that the stage leaves out.
func (s *selection) evaluatedOutputs() []Output {
	type reach struct{ some, missing bool }
	memo := map[Node]reach{}
	var blocksOf func(Node) reach
	blocksOf = func(n Node) reach {
		if s.graph.nodes[n].kind == blockNode {
			return reach{some: true, missing: !s.has(n)}
		}
		r, ok := memo[n]
		if !ok {
			memo[n] = r
			for _, dependency := range s.graph.nodes[n].dependencies {
				below := blocksOf(dependency)
				r = reach{r.some || below.some, r.missing || below.missing}
			}
			memo[n] = r
		}
		return r
	}
	var evaluated []Output
	for _, output := range s.graph.outputs {
		if r := blocksOf(output.Node); r.some && !r.missing {
			evaluated = append(evaluated, output)
		}
	}
	return evaluated
}

// nearestBlocks visits the blocks that are among nodes, or that they reach through values alone.
func (g *Graph) nearestBlocks(nodes []Node, seen map[Node]bool, visit func(block Node)) {
	for _, n := range nodes {
		switch {
		case seen[n]:
		case g.nodes[n].kind == blockNode:
			seen[n] = true
			visit(n)
		default:
			seen[n] = true
			g.nearestBlocks(g.nodes[n].dependencies, seen, visit)
		}
	}
}

// completeOutputs takes what the evaluated outputs would fail or crash without.
func (s *selection) completeOutputs() {
	indexed, checked := map[Node]bool{}, map[Node]bool{}
	for _, output := range s.evaluatedOutputs() {
		why := cause{kind: added, by: output.Node, addition: TieOutput}
		if output.Indexes {
			s.graph.nearestBlocks([]Node{output.Node}, indexed, func(block Node) {
				for _, instance := range s.graph.nodes[block].instances {
					// A data source that a plan leaves out is not read, and so is missing too.
					missing := !s.graph.managedBlock(block) || !s.applied(instance) && s.graph.nodes[instance].makesKey()
					if missing && !s.blocked(instance) {
						s.take(instance, why)
					}
				}
			})
		}
		s.graph.nearestBlocks(output.Checks, checked, func(block Node) {
			if s.levels.stage[whole(block)] <= s.number {
				for _, instance := range s.graph.nodes[block].instances {
					s.take(instance, why)
				}
			}
		})
	}
}

// makesKey reports whether the instance is not in the state yet.
func (i Instance) makesKey() bool { return i.Action == Create || i.Action == Import }

// reportOutputs records the checks of evaluated outputs that are still left out.
func (s *selection) reportOutputs() {
	for _, output := range s.evaluatedOutputs() {
		s.graph.nearestBlocks(output.Checks, map[Node]bool{}, func(block Node) {
			if !s.has(block) && s.levels.stage[whole(block)] > s.number {
				s.breakTie(TieOutput, output.Node, block)
			}
		})
	}
}
