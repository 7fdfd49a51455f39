// Package splitter computes the fewest stages, and the smallest -target lists,
// that apply a graph of changes. It is pure: no I/O, no Kubernetes, no HCL.
//
// A Graph has three kinds of edge. A dependency is what the engine already
// orders: its ends may share a stage, and it pulls in every instance of a
// block. A barrier puts a supplier in an earlier stage than a consumer. A tie
// keeps a follower from being left behind by its source.
package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Address is the address of a resource instance.
type Address = addrs.Instance

// ParseAddress reads an address as the engine spells it, or with [*] for a key
// that is not known yet.
func ParseAddress(text string) (Address, error) { return addrs.ParseInstance(text) }

// Node is a resource block, one of its instances, or a value in a Graph.
type Node int

// Graph is what Split works on. The zero value is an empty graph.
type Graph struct {
	nodes  []node
	blocks map[addrs.Block]Node
	// keys holds, by dependent and dependency, the keys of a dependency that has them.
	keys      map[[2]Node][]addrs.Key
	barriers  []Barrier
	ties      []Tie
	providers []provider
	outputs   []Output
}

type nodeKind uint8

const (
	valueNode nodeKind = iota
	blockNode
	instanceNode
)

type node struct {
	kind nodeKind
	// name and at belong to values and blocks.
	name string
	at   Location
	// address, appliesDependencies and givesKeys belong to blocks.
	address             addrs.Block
	appliesDependencies bool
	givesKeys           bool
	dependencies        []Node
	dependents          []Node
	instances           []Node
	// block and Instance belong to instances.
	block Node
	Instance
}

// Instance is one instance of a block, with its pending change. Unchanged
// instances belong in the graph too.
type Instance struct {
	Address Address
	Action  Action
	// MovedFrom is the address in the state, when a move is pending.
	MovedFrom Address
	// Forecast is set when the engine has not planned the instance.
	Forecast bool
	// CreatesFirst is set when the instance may be replaced under create_before_destroy.
	CreatesFirst bool
	// ModuleGone is set when the instance's module instance is, or may be, no
	// longer called. The engine then plans its delete under any target in its block.
	ModuleGone bool
	// EveryPlan is what each later plan does to the instance again, as after
	// timestamp(): Update or Replace. It is NoOp for one that settles.
	EveryPlan Action
}

// Barrier says that Supplier, an instance, must be applied in an earlier stage
// than the first that plans Consumer. It is void if Supplier has no change.
type Barrier struct {
	Supplier, Consumer Node
	// NeedsValue is set when the consumer needs only the supplier's
	// new object, and not the delete with which create_before_destroy ends.
	NeedsValue bool
	// Reason describes the barrier. Split fills in both addresses, the
	// consumer's stage, and any location that is left empty.
	Reason Reason
}

// Output is a root output, which the engine evaluates in every targeted plan
// that holds all the blocks that it depends on.
type Output struct {
	Node Node
	// Indexes is set when the output picks instances by key or position, and
	// so fails on a block that is only partly there.
	Indexes bool
	// Checks are nodes whose blocks must be in every plan that evaluates it.
	Checks []Node
}

type provider struct {
	node         Node
	configuredBy []Node
}

func (g *Graph) add(n node) Node {
	g.nodes = append(g.nodes, n)
	return Node(len(g.nodes) - 1)
}

// AddValue adds something that can be depended on but not targeted: a local
// value, a variable, an output, a module call or a provider.
func (g *Graph) AddValue(name string, at Location) Node {
	return g.add(node{kind: valueNode, name: name, at: at})
}

// AddBlock adds the resource block with this address, whose keys are ignored.
// If the graph has the block already, AddBlock returns its node.
func (g *Graph) AddBlock(address Address, at Location) Node {
	block := address.Block()
	if n, ok := g.blocks[block]; ok {
		return n
	}
	if g.blocks == nil {
		g.blocks = map[addrs.Block]Node{}
	}
	g.blocks[block] = g.add(node{kind: blockNode, name: block.String(), at: at, address: block})
	return g.blocks[block]
}

// AddInstance adds an instance to a block.
func (g *Graph) AddInstance(block Node, instance Instance) Node {
	n := g.add(node{kind: instanceNode, block: block, Instance: instance})
	g.nodes[block].instances = append(g.nodes[block].instances, n)
	return n
}

// AddDependency records that one block or value refers to another. If it
// refers to a block only by literal keys, as in a["p"], only gives those instances.
func (g *Graph) AddDependency(dependent, dependency Node, only ...Address) {
	for _, address := range only {
		if g.keys == nil {
			g.keys = map[[2]Node][]addrs.Key{}
		}
		edge := [2]Node{dependent, dependency}
		g.keys[edge] = append(g.keys[edge], address.Key)
	}
	g.nodes[dependent].dependencies = append(g.nodes[dependent].dependencies, dependency)
	g.nodes[dependency].dependents = append(g.nodes[dependency].dependents, dependent)
}

// AddBarrier adds a barrier.
func (g *Graph) AddBarrier(barrier Barrier) {
	if g.pending(barrier.Supplier) {
		g.barriers = append(g.barriers, barrier)
	}
}

// AddProvider marks a value as a provider whose configuration waits on these
// instances. The Safe scope builds a cluster's island from it.
func (g *Graph) AddProvider(value Node, configuredBy []Node) {
	if len(configuredBy) > 0 {
		g.providers = append(g.providers, provider{value, configuredBy})
	}
}

// AddOutput marks a value as a root output.
func (g *Graph) AddOutput(output Output) { g.outputs = append(g.outputs, output) }

// ApplyDependenciesOf says that any target in a block has the engine apply what the
// block refers to, in every module instance, even if the target is unchanged or deleted.
func (g *Graph) ApplyDependenciesOf(block Node) { g.nodes[block].appliesDependencies = true }

// TakeKeysFrom says that the count or for_each of some block refers to this one.
func (g *Graph) TakeKeysFrom(block Node) { g.nodes[block].givesKeys = true }

// Action returns the action of an instance, and NoOp for any other node.
func (g *Graph) Action(n Node) Action { return g.nodes[n].Action }

// pending reports whether n is an instance that an apply changes in the state.
func (g *Graph) pending(n Node) bool {
	action := g.nodes[n].Action
	return action != NoOp && action != Read
}

func (g *Graph) managedBlock(n Node) bool {
	return g.nodes[n].kind == blockNode && g.nodes[n].address.Resource.Mode == addrs.Managed
}

func (g *Graph) name(n Node) string {
	if g.nodes[n].kind == instanceNode {
		return g.nodes[n].Address.String()
	}
	return g.nodes[n].name
}

func (g *Graph) location(n Node) Location {
	if g.nodes[n].kind == instanceNode {
		n = g.nodes[n].block
	}
	return g.nodes[n].at
}

// blocksByModule lists, for each module, the blocks in it and below it.
func (g *Graph) blocksByModule() map[addrs.Module][]Node {
	byModule := map[addrs.Module][]Node{}
	for n := range g.nodes {
		if g.nodes[n].kind != blockNode {
			continue
		}
		for m := g.nodes[n].address.Module; !m.IsRoot(); m = m.Parent() {
			byModule[m] = append(byModule[m], Node(n))
		}
	}
	return byModule
}

// inseparableFrom returns those of its block's instances, among some, that no
// target can tell from an instance whose address has unknown keys.
func (g *Graph) inseparableFrom(instance Node, among []Node) []Node {
	address := g.nodes[instance].Address
	if !address.Key.IsUnknown() && address.Module.IsKnown() {
		return nil
	}
	var siblings []Node
	for _, sibling := range among {
		if other := &g.nodes[sibling].Address; sibling != instance && (other.Module == address.Module || other.MayEqual(address)) {
			siblings = append(siblings, sibling)
		}
	}
	return siblings
}

// inUnnamedModules returns the instances of each block in a module whose keys are not known.
func (g *Graph) inUnnamedModules() map[Node]bool {
	unnamed := map[Node]bool{}
	for _, block := range g.blocks {
		instances := g.nodes[block].instances
		if slices.ContainsFunc(instances, func(n Node) bool { return !g.nodes[n].Address.Module.IsKnown() }) {
			for _, n := range instances {
				unnamed[n] = true
			}
		}
	}
	return unnamed
}

func (g *Graph) dependenciesOf(n Node) []Node { return g.nodes[n].dependencies }
func (g *Graph) dependentsOf(n Node) []Node   { return g.nodes[n].dependents }

// walk visits what can be reached from start by next, each node once for one
// seen set. It goes on past a node only if visit returns true.
func walk(start Node, next func(Node) []Node, seen map[Node]bool, visit func(Node) bool) {
	for _, n := range next(start) {
		if !seen[n] {
			seen[n] = true
			if visit(n) {
				walk(n, next, seen, visit)
			}
		}
	}
}
