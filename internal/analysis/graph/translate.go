package graph

import (
	"maps"
	"slices"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/resolve"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// translation is a model and its findings in the splitter's terms.
type translation struct {
	model    *model.Model
	findings *resolve.Findings

	graph *splitter.Graph
	// configNodes is indexed by config.Node.ID. It is nil for a destroy, whose graph comes from the state.
	configNodes   []splitter.Node
	instanceNodes map[*eval.Instance]splitter.Node
	// usesOldFile holds the nodes whose plan may rest on a file that an earlier stage rewrites.
	usesOldFile map[*config.Node]bool
	// stale lists the instances of those nodes in which the plan found no change.
	stale []*eval.Instance
}

func newTranslation(m *model.Model, findings *resolve.Findings) *translation {
	return &translation{
		model:         m,
		findings:      findings,
		graph:         &splitter.Graph{},
		instanceNodes: map[*eval.Instance]splitter.Node{},
	}
}

func translateApply(m *model.Model, findings *resolve.Findings) *translation {
	t := newTranslation(m, findings)
	t.usesOldFile = usersOfRewrittenFiles(findings.Barriers)
	t.addConfiguration()
	t.addOrphans()
	t.addMovedDataSources()
	t.addBarriers()
	t.addProviders()
	t.addTies()
	t.addOutputs()
	t.addUsesInState()
	t.graph.AllowsRefreshOnlyStage = true
	return t
}

func translateDestroy(m *model.Model, findings *resolve.Findings, destroyPlan *planjson.Run) *translation {
	t := newTranslation(m, findings)
	blocks := t.addDeletes(destroyPlan)
	t.addStoredDependencies(destroyPlan, blocks)
	t.addBarriers()
	return t
}

// usersOfRewrittenFiles returns what waits for a file to be written, and all that may take a value from that. A
// provider passes no value on to its resources.
func usersOfRewrittenFiles(barriers []model.Barrier) map[*config.Node]bool {
	var readers []*config.Node
	for _, barrier := range barriers {
		if barrier.NeedsFile && barrier.Consumer.Node != nil {
			readers = append(readers, barrier.Consumer.Node)
		}
	}

	users := map[*config.Node]bool{}
	config.WalkDependents(readers, func(node *config.Node) bool {
		users[node] = true
		return node.Kind != config.Provider
	})

	return users
}

// isStaged reports whether there may be more than one stage. Details that matter only then are costly to compute,
// and some pull the state.
func (t *translation) isStaged() bool { return len(t.findings.Barriers) > 0 }

// addConfiguration copies the configuration's graph, with the instances of each block.
func (t *translation) addConfiguration() {
	nodes := t.model.Config().Nodes
	t.configNodes = make([]splitter.Node, len(nodes))

	// OpenTofu and older versions of Terraform prune a block from the apply if none of its instances needs it.
	appliesDependencies := t.model.IsTerraformAtLeast("1.10.0")

	for _, node := range nodes {
		if node.Kind == config.Resource {
			t.addBlock(node, appliesDependencies)
		} else {
			t.configNodes[node.ID] = t.graph.AddValue(node.String(), model.Location(node.Range))
		}

		if node.Kind == config.Resource || node.Kind == config.Call {
			_, repetition := node.Repetition()
			for _, source := range node.Module.References(repetition) {
				t.graph.AddKeySource(t.configNodes[source.ID])
			}
		}

		for _, dependency := range node.Dependencies {
			var onlyKeys []splitter.Address
			for _, key := range node.ReferencedKeys[dependency] {
				onlyKeys = append(onlyKeys, splitter.Address{Key: key})
			}
			t.graph.AddDependency(t.configNodes[node.ID], t.configNodes[dependency.ID], onlyKeys...)
		}
	}

	// Targeting a resource includes its actions, which may come after it among the nodes.
	for _, node := range nodes {
		for _, included := range node.PlannedWith {
			t.graph.AddDependency(t.configNodes[node.ID], t.configNodes[included.ID])
		}
	}
}

func (t *translation) addBlock(node *config.Node, appliesDependencies bool) {
	block := t.graph.AddBlock(splitter.Block{
		Address:             blockAddress(node),
		At:                  model.Location(node.Range),
		AppliesDependencies: appliesDependencies,
		HasPostcondition:    len(node.Postconditions()) > 0,
		SetsCreatesFirst:    node.CreateBeforeDestroy(),
	})
	t.configNodes[node.ID] = block
	t.addInstances(block, t.model.InstancesOf(node))
}

func blockAddress(block *config.Node) splitter.Address {
	address := block.Address()
	return splitter.Address{Module: address.Module.Unkeyed(), Resource: address.Resource}
}

func (t *translation) addOrphans() {
	for _, orphans := range t.model.Forecast().Orphans() {
		address := orphans[0].Address
		block := t.graph.AddBlock(splitter.Block{Address: address, IsRemoved: true})
		t.addInstances(block, orphans)
		if !t.isStaged() {
			continue
		}

		provider := t.model.ProviderBlockOf(orphans[0])
		if provider != nil {
			t.graph.AddDependency(block, t.configNodes[provider.ID])
		}

		// Terraform counts an orphan as part of its module, if that is still called.
		module := t.model.Config().Module(address.Module.Module())
		if module != nil && module.Call != nil {
			t.graph.AddDependency(block, t.configNodes[module.Call.ID])
			t.graph.AddDependency(t.configNodes[module.Completion.ID], block)
		}
	}
}

// addMovedDataSources adds the data sources that move, and are then dropped from the state. They have no instance
// in the model.
func (t *translation) addMovedDataSources() {
	movedFrom := t.findings.MovedFrom
	for _, address := range slices.SortedFunc(maps.Keys(movedFrom), addrs.Instance.Compare) {
		_, isAdded := t.instanceNodes[t.model.Forecast().Instance(address)]
		if isAdded {
			continue
		}

		block := t.graph.AddBlock(splitter.Block{Address: address})
		t.graph.AddInstance(block, splitter.Instance{Address: address, MovedFrom: movedFrom[address]})
	}
}

func (t *translation) addInstances(block splitter.Node, instances []*eval.Instance) {
	for _, instance := range instances {
		isManaged := instance.Address.Resource.Mode == addrs.Managed

		movedFrom := t.findings.MovedFrom[instance.Address]
		if isManaged && instance.Change != nil {
			movedFrom = instance.Change.MovedFrom
		}

		action := actionOf(instance)
		if isManaged && action == splitter.NoOp && !movedFrom.IsZero() {
			action = splitter.Move
		}

		// Terraform found no change because it read the old file. That says nothing about the new one.
		isStale := isManaged && action == splitter.NoOp && instance.Change != nil && t.usesOldFile[instance.Node]
		if isStale {
			action = splitter.Undecided
			t.stale = append(t.stale, instance)
		}

		translated := splitter.Instance{
			Address:          instance.Address,
			Action:           action,
			MovedFrom:        movedFrom,
			Forecast:         instance.Change == nil || isStale,
			MayExist:         instance.MayExist() && !instance.Exists(),
			ReplaceRequested: instance.ReplaceRequested() && instance.IsPending(),
			ModuleGone:       instance.IsInRemovedModule(),
			EveryPlan:        t.actionInEveryPlan(instance),
		}
		if t.isStaged() && model.MayDestroy(instance) {
			t.describeDelete(instance, &translated)
		}
		if translated.ReplaceRequested {
			translated.NeedsNoTrigger = true
		}

		t.instanceNodes[instance] = t.graph.AddInstance(block, translated)
	}
}

// describeDelete fills in how sure the delete of an instance's object is, and when it may be made.
func (t *translation) describeDelete(instance *eval.Instance, translated *splitter.Instance) {
	order := t.model.DeleteOrder(instance)
	translated.CreatesFirst = order != model.DeletedFirst || instance.HasDeposedObject
	translated.DeletesLast = order == model.DeletedLast

	translated.KeyUndecided = instance.IsKeyUndecided()
	translated.MustGo = instance.MustGo()
	translated.IsLost = instance.IsLost()
	translated.NeedsNoTrigger = instance.GoesWithoutTrigger()

	// An import block applies again as soon as its object has left the state.
	if block := instance.Node; block != nil {
		translated.NoEarlyDelete = checks.HasPreventDestroy(block) || len(block.Imports) > 0
		translated.ActionAwaitsDelete = block.HasActionAfterChange()
	}
}

// addUsesInState adds the dependencies that the state records, which only a destroy stage needs. A refresh may drop
// one, and a destroy stage has no refresh, so those from before the refresh count too.
func (t *translation) addUsesInState() {
	if !t.isStaged() || !slices.ContainsFunc(t.model.Instances(), model.MayDestroy) {
		return
	}

	for _, instance := range t.model.Instances() {
		if instance.Prior == nil || instance.Address.Resource.Mode != addrs.Managed {
			continue
		}

		dependencies := instance.Prior.DependsOn
		if stored := t.model.StoredState()[instance.Address]; stored != nil {
			dependencies = lists.Distinct(slices.Concat(dependencies, stored.DependsOn))
		}
		for _, dependency := range dependencies {
			t.graph.AddStoredDependency(t.instanceNodes[instance], dependency)
		}
	}
}

func actionOf(instance *eval.Instance) splitter.Action {
	action := instance.Action()
	switch {
	case action == splitter.NoOp && instance.HasDeposedObject:
		return splitter.Delete
	case action == splitter.NoOp && instance.Change != nil && instance.Change.Importing:
		return splitter.Import
	case action == splitter.Create && instance.Change == nil && len(instance.Node.Imports) > 0:
		return splitter.Import
	default:
		return action
	}
}

// actionInEveryPlan returns what each later plan does to an instance again, as it does after timestamp().
func (t *translation) actionInEveryPlan(instance *eval.Instance) splitter.Action {
	if !t.isStaged() || !instance.IsPending() {
		return splitter.NoOp
	}

	function, replaces := instance.ChangesOnEveryPlan()
	switch {
	case function == "":
		return splitter.NoOp
	case replaces:
		return splitter.Replace
	default:
		return splitter.Update
	}
}

// addDeletes adds the objects of a destroy, and returns their blocks.
func (t *translation) addDeletes(destroyPlan *planjson.Run) map[addrs.Block]splitter.Node {
	blocks := map[addrs.Block]splitter.Node{}
	for _, change := range destroyPlan.Changes {
		instance := t.model.Forecast().Instance(change.Address)
		_, isAdded := t.instanceNodes[instance]
		if isAdded || instance == nil || instance.Change == nil {
			continue
		}

		deleted := splitter.Instance{Address: change.Address, Action: splitter.Delete, MovedFrom: change.MovedFrom}
		if change.Action == splitter.Forget {
			deleted.Action = splitter.Forget
		}

		block := t.graph.AddBlock(splitter.Block{Address: change.Address, At: model.InstanceLocation(instance)})
		blocks[change.Address.Block()] = block
		t.instanceNodes[instance] = t.graph.AddInstance(block, deleted)
	}
	return blocks
}

// addStoredDependencies adds the dependencies in the state in reverse, because targeting an object in a destroy
// includes all that depends on it.
func (t *translation) addStoredDependencies(destroyPlan *planjson.Run, blocks map[addrs.Block]splitter.Node) {
	type edge struct{ used, user splitter.Node }
	added := map[edge]bool{}

	for _, object := range destroyPlan.Prior {
		user, isDeleted := blocks[object.Address.Block()]
		if !isDeleted {
			continue
		}

		for _, dependency := range object.DependsOn {
			used, isDeleted := blocks[dependency]
			if !isDeleted || used == user || added[edge{used: used, user: user}] {
				continue
			}

			added[edge{used: used, user: user}] = true
			t.graph.AddDependency(used, user)
		}
	}
}

func (t *translation) nodesOf(instances []*eval.Instance) []splitter.Node {
	nodes := make([]splitter.Node, len(instances))
	for i, instance := range instances {
		nodes[i] = t.instanceNodes[instance]
	}
	return nodes
}

// addBarriers adds an edge for each supplier. If any one supplier is enough, it takes one that another barrier
// applies early anyway.
func (t *translation) addBarriers() {
	isEarly := map[*eval.Instance]bool{}
	for _, barrier := range t.findings.Barriers {
		hasChoice := barrier.Suppliers.AnyOne && len(barrier.Suppliers.Instances) > 1
		for _, supplier := range barrier.Suppliers.Instances {
			isEarly[supplier] = isEarly[supplier] || !hasChoice
		}
	}

	for _, barrier := range t.findings.Barriers {
		suppliers := barrier.Suppliers.Instances
		if barrier.Suppliers.AnyOne {
			chosen := firstEarly(suppliers, isEarly)
			isEarly[chosen] = true
			suppliers = []*eval.Instance{chosen}
		}

		for _, supplier := range suppliers {
			t.graph.AddBarrier(splitter.Barrier{
				Supplier:   t.instanceNodes[supplier],
				Consumer:   t.consumerNode(barrier.Consumer),
				Reason:     reasonOf(barrier),
				NeedsValue: barrier.NeedsValue,
			})
		}
	}
}

// firstEarly returns the first supplier that is applied early, or else the first of all.
func firstEarly(suppliers []*eval.Instance, isEarly map[*eval.Instance]bool) *eval.Instance {
	for _, supplier := range suppliers {
		if isEarly[supplier] {
			return supplier
		}
	}
	return suppliers[0]
}

func (t *translation) consumerNode(consumer model.Consumer) splitter.Node {
	if consumer.Instance != nil {
		return t.instanceNodes[consumer.Instance]
	}
	return t.configNodes[consumer.Node.ID]
}

func reasonOf(barrier model.Barrier) splitter.Reason {
	return splitter.Reason{
		Kind:       barrier.Kind,
		ConsumerAt: barrier.At,
		Evidence:   barrier.Suppliers.Evidence,
		Observed:   barrier.Observed,
		Detail:     barrier.Cause,
		Awaits:     barrier.Awaits,
		NeedsFile:  barrier.NeedsFile,
	}
}

func (t *translation) addProviders() {
	if !t.isStaged() {
		return
	}

	for _, block := range t.model.Nodes(config.Provider) {
		provider := t.model.Provider(block)

		var servers []splitter.Server
		for _, server := range t.model.ServersOf(provider) {
			translated := splitter.Server{Instance: t.instanceNodes[server.Instance]}
			for _, needed := range server.Needs {
				translated.Needs = append(translated.Needs, t.configNodes[needed.ID])
			}
			servers = append(servers, translated)
		}

		t.graph.AddProvider(t.configNodes[block.ID], t.nodesOf(provider.ConfiguredBy), servers...)
	}
}

// addTies gives a tied block that has no instance an unchanged placeholder, so that a target can name the block.
func (t *translation) addTies() {
	placeholders := map[*config.Node]splitter.Node{}

	for _, tie := range t.findings.Ties {
		_, hasPlaceholder := placeholders[tie.Block]
		if tie.Block != nil && len(tie.Dependents) == 0 && !hasPlaceholder {
			placeholder := splitter.Instance{Address: blockAddress(tie.Block)}
			placeholders[tie.Block] = t.graph.AddInstance(t.configNodes[tie.Block.ID], placeholder)
			hasPlaceholder = true
		}

		dependents := t.nodesOf(tie.Dependents)
		if hasPlaceholder {
			dependents = append(dependents, placeholders[tie.Block])
		}
		t.graph.AddTie(splitter.Tie{Kind: tie.Kind, Sources: t.nodesOf(tie.Sources), Dependents: dependents})
	}

	t.addTiesOfStaleInstances()
}

// addTiesOfStaleInstances keeps the existing dependents of a stale instance in its stage. The rules saw no change
// there, but the new file may replace the instance, and may fire a replace_triggered_by.
func (t *translation) addTiesOfStaleInstances() {
	blockOf := func(instance *eval.Instance) *config.Node { return instance.Node }

	for _, stale := range lists.GroupBy(t.stale, blockOf) {
		dependents := lists.Filter(t.model.DependentInstances(stale[0].Node), (*eval.Instance).Exists)
		t.graph.AddTie(splitter.Tie{
			Kind:       splitter.TieDelete,
			Sources:    t.nodesOf(stale),
			Dependents: t.nodesOf(dependents),
		})
	}
}

func (t *translation) addOutputs() {
	for _, output := range t.findings.Outputs {
		var calls []splitter.Node
		for _, call := range output.Calls {
			calls = append(calls, t.configNodes[call.ID])
		}

		if output.Indexes || len(calls) > 0 {
			node := t.configNodes[output.Node.ID]
			t.graph.AddOutput(splitter.Output{Node: node, Indexes: output.Indexes, Calls: calls})
		}
		if len(output.Checks) > 0 {
			t.addCheckedOutput(output)
		}
	}
}

// addCheckedOutput adds a second node for an output, without the dependencies of its preconditions. Only its value
// and depends_on decide whether an apply evaluates it.
func (t *translation) addCheckedOutput(output model.Output) {
	node := output.Node
	checked := splitter.Output{Node: t.graph.AddValue(node.String(), model.Location(node.Range))}

	for _, dependency := range node.Module.References(node.Attribute("value"), node.Attribute("depends_on")) {
		t.graph.AddDependency(checked.Node, t.configNodes[dependency.ID])
	}
	for _, check := range output.Checks {
		checked.Checks = append(checked.Checks, t.configNodes[check.ID])
	}
	t.graph.AddOutput(checked)
}
