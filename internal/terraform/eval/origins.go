package eval

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
)

// Sources says why a value is not known. If it is empty, the value is either known
// here, or will be known to Terraform when it plans.
type Sources struct {
	// Origins are the pending changes that must be applied first, in address order.
	Origins []Origin

	// ImpureFunction names a function, such as timestamp, whose result no plan knows.
	ImpureFunction string

	// PerPlanFunction names a function, such as plantimestamp, whose result every plan
	// knows, but which gives each plan a different result.
	PerPlanFunction string

	// HasPartOfPlanTime is set for a part of that result, such as the year, which may be the same in the next plan.
	HasPartOfPlanTime bool

	// Ephemerals are the ephemeral resources that the value comes from.
	Ephemerals []*Instance

	// Doubts are the parts of the value that the forecast could not evaluate.
	Doubts []Doubt

	// mayBeKnownByType is set if the value comes from the length or the keys of an unknown one. Terraform knows
	// those if it knows the type to be an object or a tuple, which the forecast cannot tell.
	mayBeKnownByType bool
}

// IsUnknownInPlan reports whether the value is also unknown to Terraform, which calls it
// "known after apply".
func (s Sources) IsUnknownInPlan() bool {
	return len(s.Origins) > 0 || s.ImpureFunction != ""
}

// DiffersInEachRun reports whether the value may be another one in the next run of Terraform, because it comes from a
// function such as uuid, or from a resource that such a function changes in every plan.
func (s Sources) DiffersInEachRun() bool {
	return s.ImpureFunction != "" || s.PerPlanFunction != "" || s.HasPartOfPlanTime ||
		slices.ContainsFunc(s.Origins, func(origin Origin) bool {
			function, _ := origin.UnknownOnEveryPlan()
			return function != ""
		})
}

// Instances returns the instances of the origins, without duplicates.
func (s Sources) Instances() []*Instance {
	instances := make([]*Instance, len(s.Origins))
	for n, origin := range s.Origins {
		instances[n] = origin.Instance
	}

	return slices.Compact(instances)
}

// Origin is a pending change that must be applied before a value is known.
type Origin struct {
	Instance *Instance

	// Attribute is the unknown attribute of Instance. It is empty if the change
	// matters as a whole, because it defers the read of a data source.
	Attribute string

	// Via is the data source whose read the change defers, if the value comes from one.
	Via *Instance
}

// Doubt is something that the forecast could not evaluate.
type Doubt struct {
	// Reason gives the reason. It never quotes a value, so it is safe to show.
	Reason string
	At     hcl.Range

	// Kind is zero unless callers treat the doubt in a special way.
	Kind DoubtKind

	// Variable is set if Kind is NoValue.
	Variable *config.Node
}

// DoubtKind identifies the doubts that callers treat in a special way.
type DoubtKind uint8

const (
	// NoValue is a variable that was given no value.
	NoValue DoubtKind = iota + 1

	// PastLimit is an expression that is too large to evaluate. See limits.go.
	PastLimit

	// MayBeKnown is a function that tfsplit does not have, and whose result Terraform may know although its arguments
	// are unknown.
	MayBeKnown
)

// originSet is the internal form of Sources. A nil pointer is the empty set.
//
// A set is an immutable graph whose nodes are shared. A union adds one node and
// copies nothing, so a long chain of values takes linear time and memory. Only
// the sources method walks the graph.
type originSet struct {
	// A leaf has one of these five.
	origin           Origin
	impureFunction   string
	driftingFunction string
	ephemeral        *Instance
	doubt            *Doubt

	// Any other node is the union of left and right.
	left, right *originSet

	// via is the data source whose read the origins under this node defer.
	via *Instance

	// The remaining fields summarize the whole graph under this node.

	// defers is the result of Sources.IsUnknownInPlan.
	defers bool

	// mayFail is set if the value was taken from a collection that may turn out not
	// to have that element. In that case try would go on to its next argument.
	mayFail bool

	// pastLimit is set if there is a doubt of the kind PastLimit.
	pastLimit bool
}

// mayBeAbsent is added to the origins of an element that may turn out not to exist.
var mayBeAbsent = &originSet{mayFail: true}

// fromShape is added to the origins of the length or the keys of an unknown value.
var fromShape = &originSet{}

// partOfPlanTime is the origins of a part of plantimestamp().
var partOfPlanTime = &originSet{}

// originOf returns the set that holds one attribute of one pending change.
func originOf(instance *Instance, attribute string) *originSet {
	return &originSet{
		origin: Origin{Instance: instance, Attribute: attribute},
		defers: true,
	}
}

// isDeferred reports whether a value with these origins is also unknown to Terraform.
func (o *originSet) isDeferred() bool {
	return o != nil && o.defers
}

// isFallible reports whether a value with these origins may yet turn out to be an error.
func (o *originSet) isFallible() bool {
	return o != nil && o.mayFail
}

func (o *originSet) union(other *originSet) *originSet {
	if o == nil {
		return other
	}
	if other == nil || other == o || other == o.left || other == o.right {
		return o
	}

	return &originSet{
		left:      o,
		right:     other,
		defers:    o.defers || other.defers,
		mayFail:   o.mayFail || other.mayFail,
		pastLimit: o.pastLimit || other.pastLimit,
	}
}

// through returns the origins of the result of a data source whose read these
// origins defer.
func (o *originSet) through(dataSource *Instance) *originSet {
	if !o.isDeferred() {
		return o
	}

	return &originSet{
		left:      o,
		via:       dataSource,
		defers:    true,
		mayFail:   o.mayFail,
		pastLimit: o.pastLimit,
	}
}

// sources flattens the graph. It uses its own stack, because the graph can be as
// deep as the longest chain of references.
func (o *originSet) sources() Sources {
	var sources Sources
	if o == nil {
		return sources
	}

	type visit struct {
		node *originSet
		via  *Instance
	}

	seen := map[*originSet]bool{}
	stack := []visit{{node: o}}

	for len(stack) > 0 {
		node, via := stack[len(stack)-1].node, stack[len(stack)-1].via
		stack = stack[:len(stack)-1]

		if node == nil || seen[node] {
			continue
		}
		seen[node] = true

		// In a chain of data sources, the one nearest to the change counts.
		if node.via != nil {
			via = node.via
		}

		sources.addLeaf(node, via)
		stack = append(stack, visit{node: node.right, via: via}, visit{node: node.left, via: via})
	}

	slices.SortStableFunc(sources.Origins, compareOrigins)
	sources.Origins = slices.CompactFunc(sources.Origins, func(a, b Origin) bool {
		return compareOrigins(a, b) == 0
	})

	return sources
}

// addLeaf adds what a node holds itself, without its children.
func (s *Sources) addLeaf(node *originSet, via *Instance) {
	if node.origin.Instance != nil {
		origin := node.origin
		origin.Via = via
		s.Origins = append(s.Origins, origin)
	}
	if node.doubt != nil {
		s.Doubts = append(s.Doubts, *node.doubt)
	}
	if node.ephemeral != nil {
		s.Ephemerals = append(s.Ephemerals, node.ephemeral)
	}
	if node == fromShape {
		s.mayBeKnownByType = true
	}
	if node == partOfPlanTime {
		s.HasPartOfPlanTime = true
	}
	if s.ImpureFunction == "" {
		s.ImpureFunction = node.impureFunction
	}
	if s.PerPlanFunction == "" {
		s.PerPlanFunction = node.driftingFunction
	}
}

// compareOrigins orders origins by address, attribute and data source. It treats
// all instances of one data block as equal.
func compareOrigins(a, b Origin) int {
	viaID := func(origin Origin) int {
		if origin.Via == nil {
			return -1
		}

		return origin.Via.Node.ID
	}

	return cmp.Or(
		a.Instance.Address.Compare(b.Instance.Address),
		cmp.Compare(a.Attribute, b.Attribute),
		cmp.Compare(viaID(a), viaID(b)),
	)
}
