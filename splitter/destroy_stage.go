package splitter

import (
	"maps"
	"slices"

	"tfsplit/internal/lists"
)

// One apply deletes a dependent before what it uses. Suppose that a policy is replaced in
// stage 1, and that the keys of its attachment come from the new policy. No ordinary plan
// of stage 1 can hold the attachment, so the policy would be deleted while it is attached.
//
// A destroy plan without a refresh does not evaluate those keys. So a destroy stage can
// delete the attachment first, and the last stage creates it again. That is what one apply
// does only if the attachment goes in any case, and if the same is true of everything that
// depends on it in the state, because Terraform destroys all of that too.

// destroyStage comes directly before a targeted stage.
type destroyStage struct {
	deletes map[Node]bool
	// precedes holds the instances of the next stage for whose sake it runs.
	precedes map[Node]bool
	// isCertain is set if one of those is sure to be deleted or replaced. Otherwise a
	// runner may skip the stage.
	isCertain bool
}

// earlyDelete is what a destroy stage would have to delete for the sake of one instance.
type earlyDelete struct {
	instances []Node
	// undecided are those of them that one apply may keep, and obstacles those that it
	// does keep, or that no destroy stage may delete.
	undecided []Node
	obstacles []Node
	// movesArePending is set before the first stage, if there are moves. Terraform refuses
	// a destroy plan that leaves one out.
	movesArePending bool
}

func (d earlyDelete) isPossible() bool { return len(d.obstacles) == 0 && !d.movesArePending }
func (d earlyDelete) isExact() bool    { return d.isPossible() && len(d.undecided) == 0 }

// addDestroyStages keeps those broken ties that a destroy stage can keep.
func (s *Schedule) addDestroyStages() {
	s.destroyStages = map[int]*destroyStage{}
	s.destroyedBefore = map[Node]int{}

	type cacheKey struct {
		dependent Node
		stage     int
	}
	cache := map[cacheKey]earlyDelete{}

	if slices.ContainsFunc(s.broken, s.needsEarlierDelete) {
		s.holdsBackDelete = s.findFormerUsersOfOldObjects()
	}

	// The broken ties are in the order of their stages.
	for i := range s.broken {
		broken := &s.broken[i]
		if !s.needsEarlierDelete(*broken) || s.isKeptByDestroyStage(*broken) {
			continue
		}

		key := cacheKey{dependent: broken.dependent, stage: broken.stage}
		if _, ok := cache[key]; !ok {
			cache[key] = s.findEarlyDelete(broken.dependent, broken.stage)
		}

		broken.earlyDelete = cache[key]
		if broken.earlyDelete.isExact() {
			s.destroyBefore(*broken)
		}
	}

	s.broken = slices.DeleteFunc(s.broken, s.isKeptByDestroyStage)
	s.broken = slices.DeleteFunc(s.broken, s.isKeptByRemovedBlock)
	s.broken = slices.DeleteFunc(s.broken, s.isStillThereForOutput)
}

// isStillThereForOutput reports whether an instance that an output may pick outlasts the output's stage.
func (s *Schedule) isStillThereForOutput(broken brokenTie) bool {
	return broken.tie.Kind == TieOutputInstance && !s.mayBeDestroyedBefore(broken.dependent, broken.stage)
}

// mayBeDestroyedBefore reports whether any of the destroy stages up to a stage holds an instance.
func (s *Schedule) mayBeDestroyedBefore(instance Node, stage int) bool {
	for before, destroy := range s.destroyStages {
		if before <= stage && destroy.deletes[instance] {
			return true
		}
	}

	return false
}

// isKeptByRemovedBlock reports whether an output still depends on an object that its stage leaves
// out, so that Terraform does not evaluate it there.
func (s *Schedule) isKeptByRemovedBlock(broken brokenTie) bool {
	for _, block := range broken.onceGone {
		for _, instance := range s.graph.nodes[block].instances {
			isGone := s.mayBeDestroyedBefore(instance, broken.stage) || s.appliedBy(instance) < broken.stage
			if !isGone {
				return true
			}
		}
	}

	return false
}

// needsEarlierDelete reports whether a tie would hold if its dependent were deleted before
// the source's stage.
func (s *Schedule) needsEarlierDelete(broken brokenTie) bool {
	switch broken.tie.Kind {
	case TieDelete:
		return !s.graph.nodes[broken.source].CreatesFirst
	case TieFormerUse:
		return true
	default:
		return false
	}
}

// isKeptByDestroyStage reports whether a broken tie holds after all.
func (s *Schedule) isKeptByDestroyStage(broken brokenTie) bool {
	// A dependent is in more than one destroy stage if the earlier may be skipped.
	for before, stage := range s.destroyStages {
		if stage.deletes[broken.dependent] && s.isKeptByStageBefore(before, broken) {
			return true
		}
	}

	return false
}

// isKeptByStageBefore reports whether the destroy stage before a stage keeps a tie whose dependent it deletes.
func (s *Schedule) isKeptByStageBefore(before int, broken brokenTie) bool {
	// A stage that may be skipped serves only the changes that it waits for, and not even those of what it deletes.
	stage := s.destroyStages[before]
	if !stage.isCertain && !stage.precedes[broken.source] {
		return false
	}

	switch broken.tie.Kind {
	case TieTrigger:
		// The dependent is created again after the change that would have replaced it.
		return stage.isCertain
	case TieUpdate:
		return before <= broken.stage
	default:
		return before <= broken.stage && s.needsEarlierDelete(broken)
	}
}

// findEarlyDelete collects all that must go if a dependent is deleted before a stage.
func (s *Schedule) findEarlyDelete(dependent Node, stage int) earlyDelete {
	result := earlyDelete{movesArePending: stage == 1 && len(s.moves) > 0}

	seen := map[Node]bool{}
	for queue := []Node{dependent}; len(queue) > 0; queue = queue[1:] {
		instance := queue[0]
		if seen[instance] || s.isOutOfTheWay(instance, stage) {
			continue
		}
		seen[instance] = true
		result.instances = append(result.instances, instance)

		node := &s.graph.nodes[instance]
		mayGo := node.Action.Destroys() || node.Action == Undecided

		switch {
		case !mayGo || node.CreatesFirst || node.NoEarlyDelete || s.holdsBackDelete[instance]:
			result.obstacles = append(result.obstacles, instance)
			continue
		case node.Action == Undecided && !node.MustGo:
			result.undecided = append(result.undecided, instance)
		}

		queue = append(queue, s.deletedAlongWith(instance)...)
	}

	return result
}

// findFormerUsersOfOldObjects returns the instances whose object in the state is all that holds back a delete.
//
// Suppose that a server is replaced, and stops using a certificate that has create_before_destroy. One apply
// deletes the old certificate only after it has created the new server. Terraform takes that order from the
// old server, so it is lost if a destroy stage has deleted that.
func (s *Schedule) findFormerUsersOfOldObjects() map[Node]bool {
	g := s.graph
	formerUsers := map[Node]bool{}
	dependentsByBlock := map[Node]map[Node]bool{}

	for _, tie := range g.ties {
		sources := lists.Filter(tie.Sources, func(source Node) bool { return g.nodes[source].CreatesFirst })
		if tie.Kind != TieDelete || len(sources) == 0 {
			continue
		}

		block := g.nodes[sources[0]].block
		if dependentsByBlock[block] == nil {
			dependentsByBlock[block] = map[Node]bool{}
			walk(block, g.dependentsOf, dependentsByBlock[block], func(Node) bool { return true })
		}

		firstDelete := s.lastStage()
		for _, source := range sources {
			firstDelete = min(firstDelete, s.plannedBy(source))
		}

		for _, user := range tie.Dependents {
			isFormerUser := g.nodes[user].Action != Delete && !dependentsByBlock[block][g.nodes[user].block]
			if isFormerUser && s.appliedBy(user) >= firstDelete {
				formerUsers[user] = true
			}
		}
	}

	return formerUsers
}

// isOutOfTheWay reports whether an instance no longer uses anything that is blocked, by the
// time that a stage starts, because an earlier stage has changed it or taken it out of the state.
func (s *Schedule) isOutOfTheWay(instance Node, stage int) bool {
	before, isDestroyed := s.destroyedBefore[instance]
	if isDestroyed && before < stage && s.destroyStages[before].isCertain {
		return true
	}

	action := s.graph.nodes[instance].Action
	isRewritten := action == Update || action.Removes()

	return isRewritten && s.appliedBy(instance) < stage
}

// deletedAlongWith returns the instances that a destroy stage must delete if it deletes this
// one. Those are its users in the state, and what the ties of the instance ask for.
func (s *Schedule) deletedAlongWith(instance Node) []Node {
	g := s.graph
	home := g.nodes[instance].Address.Module

	var others []Node
	for _, user := range g.storedUsers[g.nodes[instance].block] {
		// Terraform knows that the instances of one module do not use each other.
		module := g.nodes[user].Address.Module
		if module == home || module.Module() != home.Module() {
			others = append(others, user)
		}
	}

	for _, tie := range s.requiredTies[instance] {
		for _, tied := range tie.Dependents {
			if s.mustBeDeletedWith(instance, tie.Kind, tied) {
				others = append(others, tied)
			}
		}
	}

	return others
}

// mustBeDeletedWith reports whether a tie of an instance that a destroy stage deletes can hold only
// if that stage deletes the tied instance too.
func (s *Schedule) mustBeDeletedWith(instance Node, kind AdditionKind, tied Node) bool {
	switch kind {
	case TieDelete:
		return s.graph.mayBeDeleted(tied)
	case TieTrigger:
		// The instance comes back by a create, which fires no trigger.
		return true
	case TieFormerUse:
		// One apply deletes what the instance used before it creates the instance again. Terraform
		// takes that order from the old object, which will have left the state.
		return s.appliedBy(tied) >= s.plannedBy(instance)
	default:
		return false
	}
}

// destroyBefore adds what a broken tie needs to the destroy stage before its source's stage.
func (s *Schedule) destroyBefore(broken brokenTie) {
	stage := s.destroyStages[broken.stage]
	if stage == nil {
		stage = &destroyStage{deletes: map[Node]bool{}, precedes: map[Node]bool{}}
		s.destroyStages[broken.stage] = stage
	}

	for _, instance := range broken.earlyDelete.instances {
		stage.deletes[instance] = true
		s.destroyedBefore[instance] = broken.stage
	}

	if stage.precedes[broken.source] {
		return
	}

	for _, source := range broken.tie.Sources {
		if source == broken.source || s.plannedBy(source) == broken.stage {
			stage.precedes[source] = true
			stage.isCertain = stage.isCertain || s.surelyGoesIn(source, broken.stage)
		}
	}
}

// surelyGoesIn reports whether the plan of a stage is sure to delete or replace an instance. After
// the first stage, a replacement may vanish, because a value that was unknown turns out the same.
// And earlier stages may have left nothing to delete.
func (s *Schedule) surelyGoesIn(instance Node, stage int) bool {
	node := &s.graph.nodes[instance]
	if s.mayBeDestroyedBefore(instance, stage-1) || (node.IsLost && stage > 1) {
		return false
	}

	return node.NeedsNoTrigger || node.Action == Delete || (node.Action == Replace && stage == 1)
}

// isSurelyDestroyed reports whether a destroy stage that cannot be skipped deletes an instance.
func (s *Schedule) isSurelyDestroyed(instance Node) bool {
	before, isDestroyed := s.destroyedBefore[instance]

	return isDestroyed && s.destroyStages[before].isCertain
}

// describeDestroyStage returns a destroy stage as the stage plan has it.
func (s *Schedule) describeDestroyStage(destroy *destroyStage) Stage {
	g := s.graph
	stage := Stage{Kind: DestroyStage, Reasons: []Reason{}}

	for _, instance := range g.sortByAddress(slices.Collect(maps.Keys(destroy.deletes))) {
		node := &g.nodes[instance]
		address := g.name(instance)

		stage.Targets = append(stage.Targets, address)
		stage.Changes = append(stage.Changes, Change{Address: address, Action: Delete, Forecast: node.Forecast})
		if node.ReplaceRequested && destroy.isCertain {
			stage.Replace = append(stage.Replace, address)
		}
	}

	stage.Precedes = g.names(g.sortByAddress(s.awaitedReplacements(destroy, len(stage.Replace) > 0)))

	return stage
}

// awaitedReplacements returns the instances by which a runner decides whether a destroy stage is still
// needed. One that every plan replaces is left out if another can decide, because it would make a
// second run of the stages delete everything again.
//
// If the stage carries out a --replace, the next stage is planned without that flag, and may then replace
// nothing that this one deletes. Unless another instance can decide, the list is empty, and the flag does.
func (s *Schedule) awaitedReplacements(destroy *destroyStage, carriesOutReplace bool) []Node {
	g := s.graph
	all := slices.Collect(maps.Keys(destroy.precedes))
	settling := lists.Filter(all, func(instance Node) bool { return g.nodes[instance].EveryPlan != Replace })

	canDecide := func(instance Node) bool {
		mayNeedFlag := carriesOutReplace && destroy.deletes[instance] && g.nodes[instance].Action != Delete
		return !mayNeedFlag && s.surelyGoesIn(instance, s.plannedBy(instance))
	}

	switch {
	case slices.ContainsFunc(settling, canDecide):
		return settling
	case carriesOutReplace:
		return nil
	default:
		return all
	}
}
