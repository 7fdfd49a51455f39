package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Address is the address of a resource instance.
type Address = addrs.Instance

// Node identifies a resource block, a resource instance or a value in a Graph.
type Node int

// noNode stands where a Node is optional and absent.
const noNode Node = -1

// Graph is the input of Split. The zero value is an empty graph.
type Graph struct {
	// AllowsRefreshOnlyStage lets Split record the pending moves in a stage of their own, where
	// the first ordinary stage cannot do so, or not without harm.
	AllowsRefreshOnlyStage bool
	// TriesRefresh is set if the caller plans such a stage, and calls RuleOutRefresh if that fails.
	TriesRefresh bool

	nodes  []node
	blocks map[addrs.Block]Node

	// literalKeys holds the keys of each dependency that is referred to only by
	// literal keys, as in aws_subnet.this["a"].
	literalKeys map[edge][]addrs.Key

	// storedUsers lists, for each block, the instances that depend on it in the state.
	storedUsers map[Node][]Node

	barriers  []Barrier
	ties      []Tie
	providers []provider
	outputs   []Output

	// failedRefreshes holds the targets of each refresh-only stage that RuleOutRefresh was told of.
	failedRefreshes [][]string

	// narrowing is set by Narrow.
	narrowing *narrowing
}

// edge is a reference from one block or value to another.
type edge struct {
	dependent  Node
	dependency Node
}

type nodeKind uint8

const (
	valueNode nodeKind = iota
	blockNode
	instanceNode
)

// node holds the data of a Node. Which fields are set depends on its kind.
type node struct {
	kind nodeKind

	// These fields are set for values and blocks.
	name         string
	location     Location
	dependencies []Node
	dependents   []Node

	// These fields are set for blocks.
	blockAddress        addrs.Block
	instances           []Node
	appliesDependencies bool // See Block.AppliesDependencies.
	isRemoved           bool // See Block.IsRemoved.
	hasPostcondition    bool // See Block.HasPostcondition.
	setsCreatesFirst    bool // See Block.SetsCreatesFirst.
	providesKeys        bool // See Graph.AddKeySource.

	// These fields are set for instances.
	block Node
	Instance
}

// Block is a resource block.
type Block struct {
	// Address is that of any instance of the block. Its keys are ignored.
	Address Address
	At      Location
	// AppliesDependencies is set if any target in the block makes Terraform apply the block's
	// dependencies, in every module instance, even if the target itself is unchanged or deleted.
	// Whether that is so depends on the version of Terraform.
	AppliesDependencies bool
	// IsRemoved is set for a block that is only in the state. It leaves Terraform's graph with its
	// last instance.
	IsRemoved bool
	// HasPostcondition is set for a block with a postcondition. A refresh-only plan evaluates it even
	// for an instance that is not in the state yet, and fails because self has no value.
	HasPostcondition bool
	// SetsCreatesFirst is set for a block that has create_before_destroy itself, and does not
	// merely inherit it.
	SetsCreatesFirst bool
}

// Instance is one instance of a resource block, with its pending change.
// Unchanged instances belong in the graph too.
type Instance struct {
	Address Address
	Action  Action
	// MovedFrom is the address in the state, when a move is pending.
	MovedFrom Address
	// Forecast is set when Terraform has not planned the instance, so that Action
	// is a prediction.
	Forecast bool
	// CreatesFirst is set when the instance may be replaced or deleted under
	// create_before_destroy. DeletesLast is set too if every delete of it surely is.
	CreatesFirst bool
	DeletesLast  bool
	// ActionAwaitsDelete is set if the instance's block triggers an action after a change.
	// The action waits for the delete of the old object, so no stage can leave that for later.
	ActionAwaitsDelete bool
	// KeyUndecided is set for an object whose key may be missing once the keys of its
	// block are known.
	KeyUndecided bool
	// MustGo is set for an Undecided instance that one apply surely deletes or replaces.
	MustGo bool
	// IsLost is set if the object disappears with something that is replaced, such as its cluster. A
	// later plan then finds nothing to delete.
	IsLost bool
	// MayExist is set for a Create that may in fact be any change, because the state is
	// not known.
	MayExist bool
	// NoEarlyDelete is set for an instance that no destroy stage may delete, for example
	// because it has prevent_destroy.
	NoEarlyDelete bool
	// ReplaceRequested is set for an instance that --replace names.
	ReplaceRequested bool
	// NeedsNoTrigger is set for an instance that is replaced or deleted even if its
	// replace_triggered_by does not fire.
	NeedsNoTrigger bool
	// ModuleGone is set when the instance's module instance has been, or may have
	// been, removed from the configuration. Terraform then plans the instance's
	// delete under any target in its block.
	ModuleGone bool
	// EveryPlan is Update or Replace for an instance that changes again in every
	// later plan, for example because it uses timestamp(). Otherwise it is NoOp.
	EveryPlan Action
}

// Barrier says that Supplier, an instance, must be applied in an earlier stage
// than the first one that plans Consumer, which can be any node.
type Barrier struct {
	Supplier, Consumer Node
	// NeedsValue is set when the consumer needs only the supplier's new object. It
	// then does not wait for the delete that ends a replacement under
	// create_before_destroy.
	NeedsValue bool
	// Reason describes the barrier. Split fills in both addresses, the consumer's
	// stage, and any location that is left empty.
	Reason Reason
}

// Tie says that a stage that applies any of Sources must also apply all of
// Dependents. Both are lists of instances. If one of Dependents cannot be planned
// yet, the sources are postponed. If they cannot be, the tie is reported by
// Schedule.BrokenTies.
//
// Four kinds are different:
//
//   - ScopeReadiness is left to the scope. Minimal only reports what it leaves out.
//   - TieRerun is only ever reported.
//   - TieCycle is reported if one stage does hold both ends.
//   - TieCreatesFirst is satisfied by any one block among Dependents, and prefers
//     the first.
type Tie struct {
	Kind                AdditionKind
	Sources, Dependents []Node

	// alternatives are instances of which any one can take the place of Dependents.
	alternatives []Node
}

// TieRerun joins the ends of a replace_triggered_by that does not fire now, but
// may fire when the same stages are run again. No Addition has this kind.
const TieRerun AdditionKind = "rerun"

// TieOutputKeys joins a root output and a module call whose keys it needs. Only a
// BrokenTie has this kind.
const TieOutputKeys AdditionKind = "output_keys"

// TieCycle joins a delete and the replacements with which it makes a cycle, if they are in one
// plan. A barrier must separate them. No Addition has this kind.
const TieCycle AdditionKind = "cycle"

// TieOutputInstance joins a root output that picks instances by key, and an instance that a
// destroy stage has deleted by then. Only a BrokenTie has this kind.
const TieOutputInstance AdditionKind = "output_instance"

// isRequired reports whether the stages must keep the tie in every scope.
func (t Tie) isRequired() bool {
	return t.Kind != ScopeReadiness && t.Kind != TieRerun && t.Kind != TieCycle
}

// Output is a root output. Terraform evaluates it in every targeted plan that
// includes all the blocks that it depends on.
type Output struct {
	Node Node
	// Indexes is set when the output picks instances by key or position. It then
	// fails on a block of which only some instances exist.
	Indexes bool
	// Checks are nodes whose blocks must be in every plan that evaluates the output.
	Checks []Node
	// Calls are the module calls that the output reads, and whose keys are not known yet.
	// It fails in a stage that cannot plan them.
	Calls []Node
}

// provider is a provider configuration that depends on pending changes.
type provider struct {
	node         Node
	configuredBy []Node
	servers      []Server
}

// Server is a pending cluster or server that a provider connects to.
type Server struct {
	Instance Node
	// Needs holds the blocks that the server needs in order to work, although it does
	// not depend on them, such as a cluster's node groups.
	Needs []Node
}

func (g *Graph) addNode(n node) Node {
	g.nodes = append(g.nodes, n)
	return Node(len(g.nodes) - 1)
}

// AddValue adds something that can be depended on but not targeted: a local
// value, a variable, an output, a module call or a provider.
func (g *Graph) AddValue(name string, at Location) Node {
	return g.addNode(node{kind: valueNode, name: name, location: at})
}

// AddBlock adds a resource block. If the graph already has it, AddBlock returns the existing node.
func (g *Graph) AddBlock(block Block) Node {
	blockAddress := block.Address.Block()
	if existing, ok := g.blocks[blockAddress]; ok {
		return existing
	}

	added := g.addNode(node{
		kind:                blockNode,
		name:                blockAddress.String(),
		location:            block.At,
		blockAddress:        blockAddress,
		appliesDependencies: block.AppliesDependencies,
		isRemoved:           block.IsRemoved,
		hasPostcondition:    block.HasPostcondition,
		setsCreatesFirst:    block.SetsCreatesFirst,
	})
	if g.blocks == nil {
		g.blocks = map[addrs.Block]Node{}
	}
	g.blocks[blockAddress] = added

	return added
}

// AddInstance adds an instance to a block.
func (g *Graph) AddInstance(block Node, instance Instance) Node {
	added := g.addNode(node{kind: instanceNode, block: block, Instance: instance})
	g.nodes[block].instances = append(g.nodes[block].instances, added)

	return added
}

// AddDependency records that one block or value refers to another. If it refers
// to a block by literal keys alone, as in aws_subnet.this["a"], pass the addresses
// of those instances as only.
func (g *Graph) AddDependency(dependent, dependency Node, only ...Address) {
	g.nodes[dependent].dependencies = append(g.nodes[dependent].dependencies, dependency)
	g.nodes[dependency].dependents = append(g.nodes[dependency].dependents, dependent)

	if g.literalKeys == nil {
		g.literalKeys = map[edge][]addrs.Key{}
	}
	reference := edge{dependent: dependent, dependency: dependency}
	for _, address := range only {
		g.literalKeys[reference] = append(g.literalKeys[reference], address.Key)
	}
}

// AddBarrier adds a barrier. It does nothing if the supplier has no pending
// change, because there is then nothing to wait for.
func (g *Graph) AddBarrier(barrier Barrier) {
	if g.hasChange(barrier.Supplier) {
		g.barriers = append(g.barriers, barrier)
	}
}

// AddTie adds a tie.
func (g *Graph) AddTie(tie Tie) {
	if tie.Kind == TieCreatesFirst {
		// One block is enough, so those after the first become alternatives.
		secondBlock := slices.IndexFunc(tie.Dependents, func(instance Node) bool {
			return g.nodes[instance].block != g.nodes[tie.Dependents[0]].block
		})
		if secondBlock > 0 {
			tie.alternatives = tie.Dependents[secondBlock:]
			tie.Dependents = tie.Dependents[:secondBlock]
		}
	}

	g.ties = append(g.ties, tie)
}

// AddProvider marks a value as a provider whose configuration depends on the
// pending changes of some instances, such as a new cluster. The Safe scope applies
// what the provider's servers need together with them.
func (g *Graph) AddProvider(value Node, configuredBy []Node, servers ...Server) {
	if len(configuredBy) > 0 {
		g.providers = append(g.providers, provider{node: value, configuredBy: configuredBy, servers: servers})
	}
}

// AddOutput marks a value as a root output.
func (g *Graph) AddOutput(output Output) {
	g.outputs = append(g.outputs, output)
}

// AddKeySource records that some count or for_each refers to a block.
func (g *Graph) AddKeySource(block Node) {
	g.nodes[block].providesKeys = true
}

// AddStoredDependency records that the state lists a block among the dependencies of an
// instance. A destroy that targets anything in the block deletes that instance too.
func (g *Graph) AddStoredDependency(instance Node, dependency addrs.Block) {
	block, ok := g.blocks[dependency]
	if !ok {
		return
	}

	if g.storedUsers == nil {
		g.storedUsers = map[Node][]Node{}
	}
	g.storedUsers[block] = append(g.storedUsers[block], instance)
}

// Action returns the action of an instance, and NoOp for any other node.
func (g *Graph) Action(n Node) Action {
	return g.nodes[n].Action
}

// hasChange reports whether n is an instance that an apply changes in the state.
func (g *Graph) hasChange(n Node) bool {
	action := g.nodes[n].Action
	return action != NoOp && action != Read
}

// mayBeDeleted reports whether an apply may delete an object of an instance.
func (g *Graph) mayBeDeleted(instance Node) bool {
	node := &g.nodes[instance]
	return node.Action.Destroys() || node.Action == Undecided || node.MayExist
}

// sortByAddress sorts instances in place, and returns them.
func (g *Graph) sortByAddress(instances []Node) []Node {
	slices.SortFunc(instances, func(a, b Node) int {
		return g.nodes[a].Address.Compare(g.nodes[b].Address)
	})

	return instances
}

func (g *Graph) names(nodes []Node) []string {
	var names []string
	for _, n := range nodes {
		names = append(names, g.name(n))
	}

	return names
}

func (g *Graph) isManagedBlock(n Node) bool {
	return g.nodes[n].kind == blockNode && g.nodes[n].blockAddress.Resource.Mode == addrs.Managed
}

// isInUnknownModule reports whether an instance lies in a module instance whose
// key is not known yet.
func (g *Graph) isInUnknownModule(instance Node) bool {
	return !g.nodes[instance].Address.Module.IsKnown()
}

// hasUnknownKey reports whether any key in an instance's address is not known yet.
func (g *Graph) hasUnknownKey(instance Node) bool {
	return g.nodes[instance].Address.HasUnknownKey()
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

	return g.nodes[n].location
}

// blockMovedFrom returns the block at the old address of a moved instance, if the
// graph has one.
func (g *Graph) blockMovedFrom(moved Node) (Node, bool) {
	block, ok := g.blocks[g.nodes[moved].MovedFrom.Block()]
	return block, ok
}

// groupBlocksByModule lists, for each module but the root, the blocks in it and in
// its descendants.
func (g *Graph) groupBlocksByModule() map[addrs.Module][]Node {
	byModule := map[addrs.Module][]Node{}
	for i := range g.nodes {
		if g.nodes[i].kind != blockNode {
			continue
		}

		for module := g.nodes[i].blockAddress.Module; !module.IsRoot(); module = module.Parent() {
			byModule[module] = append(byModule[module], Node(i))
		}
	}

	return byModule
}

// inseparableSiblings returns those candidates, which are instances of the same
// block, that any target for an instance selects as well. Only an instance with an
// unknown key has such siblings: the only target for aws_subnet.this[*] is
// aws_subnet.this, which also selects aws_subnet.this["old"].
func (g *Graph) inseparableSiblings(instance Node, candidates []Node) []Node {
	if !g.hasUnknownKey(instance) {
		return nil
	}

	address := g.nodes[instance].Address

	var siblings []Node
	for _, candidate := range candidates {
		if candidate == instance {
			continue
		}

		other := &g.nodes[candidate].Address
		if other.Module == address.Module || other.MayEqual(address) {
			siblings = append(siblings, candidate)
		}
	}

	return siblings
}

func (g *Graph) dependenciesOf(n Node) []Node { return g.nodes[n].dependencies }
func (g *Graph) dependentsOf(n Node) []Node   { return g.nodes[n].dependents }

// walk visits the nodes that can be reached from start by following next, depth
// first. It skips the nodes in seen, and adds those that it visits. It continues
// past a node only if visit returns true.
func walk(start Node, next func(Node) []Node, seen map[Node]bool, visit func(Node) bool) {
	for _, n := range next(start) {
		if seen[n] {
			continue
		}
		seen[n] = true

		if visit(n) {
			walk(n, next, seen, visit)
		}
	}
}

// nearestBlocks returns the blocks that are among nodes, or that nodes depend on
// through values alone. It skips the nodes in seen, and adds those that it visits.
func (g *Graph) nearestBlocks(nodes []Node, seen map[Node]bool) []Node {
	var blocks []Node
	for _, n := range nodes {
		if seen[n] {
			continue
		}
		seen[n] = true

		if g.nodes[n].kind == blockNode {
			blocks = append(blocks, n)
		} else {
			blocks = append(blocks, g.nearestBlocks(g.nodes[n].dependencies, seen)...)
		}
	}

	return blocks
}
