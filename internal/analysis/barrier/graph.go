package barrier

import (
	"maps"
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// graph is the facts and findings in the splitter's terms.
type graph struct {
	*splitter.Graph
	*facts
	*findings
	nodes     []splitter.Node
	instances map[*eval.Instance]splitter.Node
}

func newGraph(f *facts, out *findings) *graph {
	return &graph{Graph: &splitter.Graph{}, facts: f, findings: out, instances: map[*eval.Instance]splitter.Node{}}
}

func applyGraph(f *facts, out *findings) *graph {
	g := newGraph(f, out)
	g.addNodes()
	g.addBarriers()
	for _, node := range f.Config.Nodes {
		if node.Kind == config.Provider && len(out.barriers) > 0 {
			g.AddProvider(g.nodes[node.ID], g.instanceNodes(f.provider(node).configuredBy))
		}
	}
	g.addTies()
	g.addOutputs()
	return g
}

// addNodes copies the configuration's graph, and hangs the instances on it.
func (g *graph) addNodes() {
	g.nodes = make([]splitter.Node, len(g.Config.Nodes))
	// Other engines prune a block from the graph of the apply where none of its instances needs it.
	keepsBlocks := g.isTerraformSince("1.10.0")
	for _, node := range g.Config.Nodes {
		if node.Kind == config.Resource {
			g.nodes[node.ID] = g.AddBlock(blockAddress(node.Address()), location(node.Range))
			g.addInstances(g.nodes[node.ID], g.forecast.Instances(node))
			if _, expr := node.Repetition(); expr != nil {
				for _, source := range node.Module.References(expr) {
					g.TakeKeysFrom(g.nodes[source.ID])
				}
			}
			if keepsBlocks {
				g.ApplyDependenciesOf(g.nodes[node.ID])
			}
		} else {
			g.nodes[node.ID] = g.AddValue(node.String(), location(node.Range))
		}
		for _, dependency := range node.Dependencies {
			var only []splitter.Address
			for _, key := range node.Keys[dependency] {
				only = append(only, splitter.Address{Key: key})
			}
			g.AddDependency(g.nodes[node.ID], g.nodes[dependency.ID], only...)
		}
	}
	// A target brings its actions, which may come later among the nodes.
	for _, node := range g.Config.Nodes {
		for _, brought := range node.Brings {
			g.AddDependency(g.nodes[node.ID], g.nodes[brought.ID])
		}
	}
	for _, orphans := range g.forecast.Orphans() {
		address := orphans[0].Address
		block := g.AddBlock(address, splitter.Location{})
		g.addInstances(block, orphans)
		if len(g.barriers) == 0 {
			continue
		}
		if provider := g.providerOf(orphans[0]); provider != nil {
			g.AddDependency(block, g.nodes[provider.ID])
		}
		// The engine counts an orphan as part of its module, if that is still called.
		if module := g.Config.Module(address.Module.Module()); module != nil && module.Call != nil {
			g.AddDependency(block, g.nodes[module.Call.ID])
			g.AddDependency(g.nodes[module.Done.ID], block)
		}
	}
	// A data source may move, and then be dropped from the state.
	for _, to := range slices.SortedFunc(maps.Keys(g.movedFrom), addrs.Instance.Compare) {
		if _, added := g.instances[g.forecast.Instance(to)]; !added {
			g.AddInstance(g.AddBlock(to, splitter.Location{}), splitter.Instance{Address: to, MovedFrom: g.movedFrom[to]})
		}
	}
}

func blockAddress(block addrs.Block) splitter.Address {
	return splitter.Address{Module: block.Module.Unkeyed(), Resource: block.Resource}
}

func (g *graph) addInstances(block splitter.Node, instances []*eval.Instance) {
	for _, instance := range instances {
		movedFrom := g.movedFrom[instance.Address]
		isManaged := instance.Address.Resource.Mode == addrs.Managed
		if instance.Change != nil && isManaged {
			movedFrom = instance.Change.MovedFrom
		}
		action := actionOf(instance)
		if action == splitter.NoOp && isManaged && !movedFrom.IsZero() {
			action = splitter.Move
		}
		g.instances[instance] = g.AddInstance(block, splitter.Instance{
			Address: instance.Address, Action: action, MovedFrom: movedFrom, Forecast: instance.Change == nil, CreatesFirst: g.createsFirst(instance),
			ModuleGone: instance.HasLostModule(), EveryPlan: g.everyPlan(instance),
		})
	}
}

// createsFirst reports whether applying an instance may end with a delete, under create_before_destroy.
func (g *graph) createsFirst(instance *eval.Instance) bool {
	if instance.Change != nil || len(g.barriers) == 0 {
		return instance.Deposed || instance.Change != nil && instance.Change.CreatesFirst
	}
	return mayReplace(instance) && (instance.Node.CreatesFirst() || len(g.createFirstDependents(instance.Node, []*eval.Instance{instance})) > 0)
}

func actionOf(instance *eval.Instance) splitter.Action {
	action := instance.Action()
	switch {
	case action == planjson.NoOp && instance.Deposed:
		return splitter.Delete
	case action == planjson.NoOp && instance.Change != nil && instance.Change.Importing,
		action == planjson.Create && instance.Change == nil && len(instance.Node.Imports) > 0:
		return splitter.Import
	case action == planjson.NoOp:
		return splitter.NoOp
	default:
		return splitter.Action(action)
	}
}

// Located is a node of the graph, with its address.
type Located struct {
	Address string
	Node    splitter.Node
	// Action is empty for what does not change.
	Action splitter.Action
}

// Find returns the instances that an address matches. Where a block has none, it returns the block.
func (r *Result) Find(target addrs.Target) []Located {
	g := r.graph
	var found []Located
	for instance := range g.allInstances {
		if node, ok := g.instances[instance]; ok && target.Matches(instance.Address) {
			found = append(found, Located{instance.Address.String(), node, g.Action(node)})
		}
	}
	if node := g.Config.Block(addrs.Instance(target).Block()); len(found) == 0 && node != nil && target.Key.IsZero() && g.nodes != nil {
		found = append(found, Located{Address: node.String(), Node: g.nodes[node.ID]})
	}
	return found
}
