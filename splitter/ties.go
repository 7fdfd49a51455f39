package splitter

import (
	"cmp"
	"slices"

	"tfsplit/internal/lists"
)

// BrokenTie is an instance, Dependent, that should be in the same stage as Source and
// is not.
type BrokenTie struct {
	Kind AdditionKind
	// Stage is the stage of Source, counted from 1.
	Stage             int
	Source, Dependent string
	DependentAt       Location
	// Action is the action of Source.
	Action          Action
	DependentAction Action
	// CreatesFirst is set if Source is replaced under create_before_destroy.
	CreatesFirst bool
	// ActionAwaitsDelete is that of Source. See Instance.
	ActionAwaitsDelete bool
	// MustDelete is set if a barrier, or the read of a data source, needs the old object of Source to be gone.
	MustDelete bool
	// LeftOut is set if the stage could plan Dependent, and the scope left it out.
	LeftOut bool

	// CanReplace is set if --replace can name Dependent.
	CanReplace bool

	// These three say why no destroy stage deletes Dependent first. It would have to delete
	// Undecided, which one apply may keep, and Obstacles, which it must not delete. Or
	// it would have to come before the stage that records the pending moves.
	Undecided       []string
	Obstacles       []string
	MovesArePending bool
}

// brokenTie is the form of BrokenTie within this package.
type brokenTie struct {
	tie       *Tie
	stage     int
	source    Node
	dependent Node
	leftOut   bool
	// earlyDelete is set by addDestroyStages.
	earlyDelete earlyDelete
	// onceGone, if set, limits the tie to the case that destroy stages have deleted these blocks.
	onceGone []Node
}

// BrokenTies returns the ties that the stages do not keep.
func (s *Schedule) BrokenTies() []BrokenTie {
	g := s.graph

	readsAwaiting := s.firstReadsAwaitingDeletes()

	var ties []BrokenTie
	for _, broken := range s.broken {
		source := &g.nodes[broken.source]
		dependent := &g.nodes[broken.dependent]
		readIn, defersRead := readsAwaiting[broken.source]

		ties = append(ties, BrokenTie{
			Kind:            broken.tie.Kind,
			Stage:           s.numberInPlan(broken.stage),
			Source:          g.name(broken.source),
			Action:          source.Action,
			CreatesFirst:    source.CreatesFirst,
			Dependent:       g.name(broken.dependent),
			DependentAt:     g.location(broken.dependent),
			DependentAction: dependent.Action,
			LeftOut:         broken.leftOut,
			CanReplace:      dependent.kind == instanceNode && !g.hasUnknownKey(broken.dependent),
			Undecided:       g.names(broken.earlyDelete.undecided),
			Obstacles:       g.names(broken.earlyDelete.obstacles),
			MovesArePending: broken.earlyDelete.movesArePending,

			ActionAwaitsDelete: source.ActionAwaitsDelete,
			MustDelete:         s.mustDelete[broken.source] || (defersRead && readIn <= broken.stage),
		})
	}

	return ties
}

// firstReadsAwaitingDeletes returns, for each delete that defers a read, the first stage with a user of that read.
func (s *Schedule) firstReadsAwaitingDeletes() map[Node]int {
	stages := map[Node]int{}
	for _, tie := range s.graph.ties {
		if tie.Kind != TieRead {
			continue
		}

		for _, user := range tie.Sources {
			for _, deleted := range tie.Dependents {
				stages[deleted] = min(cmp.Or(stages[deleted], s.lastStage()), s.plannedBy(user))
			}
		}
	}

	return stages
}

// harm rates the broken ties of a schedule, so that two schedules can be compared. It is 0 if
// no safety check refuses them, 1 if --replace gets past the checks, and otherwise 2.
func (s *Schedule) harm() int {
	harm := 0
	for _, broken := range s.broken {
		switch {
		case broken.tie.Kind == TieUpdate || !broken.tie.isRequired():
			continue
		case broken.tie.Kind == TieTrigger:
			harm = 1
		case s.needsEarlierDelete(broken) && broken.earlyDelete.isPossible():
			harm = 1
		default:
			return 2
		}
	}

	return harm
}

// reportCycles records each TieCycle that has both ends in the plan of one stage.
func (s *Schedule) reportCycles() {
	// A replacement that loses create_before_destroy makes no cycle.
	losesSetting := map[Node]bool{}
	for _, broken := range s.broken {
		if broken.tie.Kind == TieCreatesFirst {
			losesSetting[broken.source] = true
		}
	}

	for i := range s.graph.ties {
		tie := &s.graph.ties[i]
		if tie.Kind != TieCycle {
			continue
		}

		for _, deleted := range tie.Sources {
			for _, replaced := range tie.Dependents {
				stage := s.plannedBy(replaced)
				if !losesSetting[replaced] && s.plannedBy(deleted) <= stage && stage <= s.appliedBy(deleted) {
					s.broken = append(s.broken, brokenTie{tie: tie, stage: stage, source: deleted, dependent: replaced})
				}
			}
		}
	}
}

// followTies makes the stage apply what its changes are tied to, and what those are
// tied to in turn. Each call continues where the previous one stopped.
func (s *selection) followTies() {
	for s.changesWithTiesFollowed < len(s.changes) {
		source := s.changes[s.changesWithTiesFollowed]
		s.changesWithTiesFollowed++

		// Only one stage passes -replace, so the first that plans the instance must apply it.
		if s.graph.nodes[source].ReplaceRequested {
			s.require(source, s.planned[source])
		}

		for _, tie := range s.requiredTies[source] {
			s.followTie(tie, source)
		}
	}
}

func (s *selection) followTie(tie *Tie, source Node) {
	if tie.Kind == TieTrigger {
		// Suppose b has replace_triggered_by = [a]. If the stage planned a change to a
		// and did not apply it, b would be replaced now, and again when a is applied.
		s.require(source, s.planned[source])
	}

	if s.mustKeepOldObject(source, tie) {
		s.keepOldObject(source, tie)
		return
	}

	if s.followedTies[tie] {
		return
	}
	s.followedTies[tie] = true

	for _, tied := range s.tiedInstances(tie) {
		// An instance whose change is already applied is no longer needed, except to
		// pass on create_before_destroy, which it does only within one plan.
		isDone := s.graph.hasChange(tied) && s.wasApplied(tied)
		hasOldObject := tie.Kind == TieDelete && s.isKept[tied]
		if isDone && !hasOldObject && tie.Kind != TieCreatesFirst {
			continue
		}

		if s.isBlocked(tied) {
			s.reportBrokenTie(tie, source, tied)
			continue
		}

		if tie.Kind == TieDelete || tie.Kind == TieFormerUse || tie.Kind == TieRead {
			s.awaitedDeletes[tied] = true
		}
		s.requireForTie(tie.Kind, source, tied)
	}
}

// tiedInstances returns the instances that a tie asks for. If the stage cannot plan
// them all, it returns the first alternative that it can plan, if there is one.
func (s *selection) tiedInstances(tie *Tie) []Node {
	if !slices.ContainsFunc(tie.Dependents, s.isBlocked) {
		return tie.Dependents
	}

	for _, alternative := range tie.alternatives {
		if !s.isBlocked(alternative) {
			return []Node{alternative}
		}
	}

	return tie.Dependents
}

func (s *selection) requireForTie(kind AdditionKind, source, tied Node) {
	why := addedBy(source, kind)
	if tied != source {
		s.requiredByTie[tied] = why
	}

	s.require(tied, why)
}

// reportBrokenOptionalTies records the optional ties that the finished stage does
// not keep. A tie is reported only in the first stage that plans its source.
func (s *selection) reportBrokenOptionalTies() {
	for _, source := range s.changes {
		if s.wasPlanned(source) {
			continue
		}

		for _, tie := range s.optionalTies[source] {
			for _, tied := range tie.Dependents {
				// A trigger that may fire in a later run concerns unchanged instances too.
				if s.isLeftForLater(tied) || (tie.Kind == TieRerun && !s.plans(tied)) {
					s.reportBrokenTie(tie, source, tied)
				}
			}
		}
	}
}

// reportBrokenTie records that the stage applies a source without an instance that is tied to
// it, unless the result is still that of one apply.
func (s *selection) reportBrokenTie(tie *Tie, source, tied Node) {
	if !s.graph.mattersIfBroken(tie.Kind, source, tied) {
		return
	}

	s.broken = append(s.broken, brokenTie{
		tie:       tie,
		stage:     s.number,
		source:    source,
		dependent: tied,
		leftOut:   tie.Kind == ScopeReadiness && !s.isBlocked(tied),
	})
}

func (g *Graph) mattersIfBroken(kind AdditionKind, source, tied Node) bool {
	dependent := &g.nodes[tied]

	switch kind {
	case TieDelete:
		if g.outlivesEachReplacement(tied, source) {
			return false
		}

		// One apply, too, updates a dependent after the delete, except under create_before_destroy.
		isWritten := dependent.Action == Create || dependent.Action == Update || dependent.Action == Import
		return g.mayBeDeleted(tied) || (isWritten && g.nodes[source].CreatesFirst)
	case TieTrigger:
		return !dependent.NeedsNoTrigger
	default:
		return true
	}
}

// outlivesEachReplacement reports whether every apply deletes a dependency under a dependent that stays,
// as it does with a job that timestamp() triggers. That a stage does so once more is a Repeat.
func (g *Graph) outlivesEachReplacement(dependent, dependency Node) bool {
	user, used := &g.nodes[dependent], &g.nodes[dependency]

	return used.EveryPlan == Replace && !used.CreatesFirst && user.EveryPlan != Replace && user.Action != Delete
}

// requireOutputDependencies makes the stage apply the instances without which a root
// output that it evaluates would fail, or would crash Terraform. In effect those
// instances are tied to the output.
func (s *selection) requireOutputDependencies() {
	g := s.graph
	seenFromIndexes := map[Node]bool{}
	seenFromChecks := map[Node]bool{}

	for _, output := range s.evaluatedOutputs() {
		why := addedBy(output.Node, TieOutput)

		if output.Indexes {
			for _, block := range g.nearestBlocks([]Node{output.Node}, seenFromIndexes) {
				s.requireMissingInstances(block, why)
			}
		}

		for _, block := range g.nearestBlocks(output.Checks, seenFromChecks) {
			if s.earliest.ofWhole(block) > s.number {
				continue // reportIncompleteOutputs reports this block.
			}

			for _, instance := range g.nodes[block].instances {
				s.require(instance, why)
			}
		}
	}
}

// requireMissingInstances makes the stage apply the instances of a block that would
// have no value otherwise. Those are the managed resources that are not in the state
// yet, and all data sources, because Terraform reads only those that it plans.
func (s *selection) requireMissingInstances(block Node, why inclusion) {
	g := s.graph

	for _, instance := range g.nodes[block].instances {
		action := g.nodes[instance].Action
		isNew := (action == Create || action == Import) && !s.wasApplied(instance)
		isMissing := isNew || !g.isManagedBlock(block)

		if isMissing && !s.isBlocked(instance) {
			s.require(instance, why)
		}
	}
}

// reportIncompleteOutputs records the blocks that the checks of an evaluated output
// need, and the module calls that it expands, where the stage cannot plan them.
func (s *selection) reportIncompleteOutputs() {
	cache := map[Node]blockCoverage{}
	for _, output := range s.graph.outputs {
		coverage := s.coverageOf(output.Node, cache)
		if !coverage.hasBlock || coverage.hasUnplannedBlock {
			continue
		}

		for _, call := range lists.Filter(output.Calls, s.isBlocked) {
			s.broken = append(s.broken, brokenTie{
				tie:       &Tie{Kind: TieOutputKeys},
				stage:     s.number,
				source:    output.Node,
				dependent: call,
				onceGone:  coverage.unplannedRemovedBlocks,
			})
		}
	}

	for _, output := range s.evaluatedOutputs() {
		for _, block := range s.graph.nearestBlocks(output.Checks, map[Node]bool{}) {
			if !s.plans(block) && s.earliest.ofWhole(block) > s.number {
				s.reportBrokenTie(&Tie{Kind: TieOutput}, output.Node, block)
			}
		}
	}
}

// reportInstancesLeftOutOfOutputs records the existing instances that an evaluated output may pick,
// and that the stage leaves for later. The output fails if a destroy stage has deleted one.
func (s *selection) reportInstancesLeftOutOfOutputs() {
	g := s.graph

	seen := map[Node]bool{}
	for _, output := range s.evaluatedOutputs() {
		if !output.Indexes {
			continue
		}

		for _, block := range g.nearestBlocks([]Node{output.Node}, seen) {
			for _, instance := range g.nodes[block].instances {
				comesBack := g.nodes[instance].Action == Replace || g.nodes[instance].Action == Undecided
				if comesBack && s.isPending(instance) && !s.applies[instance] {
					s.reportBrokenTie(&Tie{Kind: TieOutputInstance}, output.Node, instance)
				}
			}
		}
	}
}

// evaluatedOutputs returns the root outputs that Terraform evaluates in this stage.
// Those depend on at least one block, and on no block that the stage leaves out.
func (s *selection) evaluatedOutputs() []Output {
	cache := map[Node]blockCoverage{}

	var evaluated []Output
	for _, output := range s.graph.outputs {
		coverage := s.coverageOf(output.Node, cache)
		if coverage.hasBlock && !coverage.hasUnplannedBlock && len(coverage.unplannedRemovedBlocks) == 0 {
			evaluated = append(evaluated, output)
		}
	}

	return evaluated
}

// blockCoverage describes the blocks that a value depends on through other values alone.
type blockCoverage struct {
	hasBlock          bool
	hasUnplannedBlock bool
	// unplannedRemovedBlocks do not count for the other two, because a destroy stage may yet delete them.
	unplannedRemovedBlocks []Node
}

func (s *selection) coverageOf(n Node, cache map[Node]blockCoverage) blockCoverage {
	switch node := &s.graph.nodes[n]; {
	case node.isRemoved && !slices.ContainsFunc(node.instances, s.isPending):
		return blockCoverage{}
	case node.isRemoved && !s.plans(n):
		return blockCoverage{unplannedRemovedBlocks: []Node{n}}
	case node.kind == blockNode:
		return blockCoverage{hasBlock: true, hasUnplannedBlock: !s.plans(n)}
	}

	if cached, ok := cache[n]; ok {
		return cached
	}
	cache[n] = blockCoverage{} // This ends the recursion if values refer to each other.

	var coverage blockCoverage
	for _, dependency := range s.graph.nodes[n].dependencies {
		other := s.coverageOf(dependency, cache)
		coverage.hasBlock = coverage.hasBlock || other.hasBlock
		coverage.hasUnplannedBlock = coverage.hasUnplannedBlock || other.hasUnplannedBlock
		coverage.unplannedRemovedBlocks = append(coverage.unplannedRemovedBlocks, other.unplannedRemovedBlocks...)
	}
	coverage.unplannedRemovedBlocks = lists.Distinct(coverage.unplannedRemovedBlocks)
	cache[n] = coverage

	return coverage
}
