package eval

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
)

// Origin is a pending change that a value is unknown from.
type Origin struct {
	Instance *Instance
	// Attribute is the unknown attribute. It is empty where the change as such
	// defers a data source.
	Attribute string
	// Via is the data source that the change defers, if the value comes from one.
	Via *Instance
}

// Doubt is something that the forecast could not tell.
type Doubt struct {
	// Why holds no values.
	Why  string
	At   hcl.Range
	Kind DoubtKind
	// Variable is set for NoValue.
	Variable *config.Node
}

// DoubtKind tells apart the doubts that a caller treats in their own way.
type DoubtKind uint8

const (
	// NoValue is a variable that was given no value.
	NoValue DoubtKind = iota + 1
	// PastLimit is an expression that is larger than the forecast evaluates.
	PastLimit
)

// Sources says why a value is not known. With none set, the engine will know
// the value when it plans, although the forecast does not.
type Sources struct {
	Origins []Origin
	// Impure names a function, such as timestamp, that no plan knows the result of.
	Impure string
	// Drifting names a function whose result is known but differs in every plan.
	Drifting string
	Doubts   []Doubt
}

// Defers reports whether the value is unknown to the engine too.
func (s Sources) Defers() bool { return len(s.Origins) > 0 || s.Impure != "" }

// Instances returns the instances of the origins, each once.
func (s Sources) Instances() []*Instance {
	instances := make([]*Instance, len(s.Origins))
	for i, origin := range s.Origins {
		instances[i] = origin.Instance
	}
	return slices.Compact(instances)
}

// trail is Sources as a shared graph, so that a union costs nothing and a long
// chain of values stays linear. nil is the empty trail.
type trail struct {
	origin           Origin
	impure, drifting string
	doubt            *Doubt
	left, right      *trail
	// via is the data source that left defers.
	via *Instance
	// defers caches Sources.Defers.
	defers bool
	// mayFail is set once an element was taken that may turn out not to be there.
	mayFail bool
	// limited is set when a doubt of the kind PastLimit is part of it.
	limited bool
}

// uncertainElement marks the trail of such an element.
var uncertainElement = &trail{mayFail: true}

func originTrail(instance *Instance, attribute string) *trail {
	return &trail{origin: Origin{Instance: instance, Attribute: attribute}, defers: true}
}

func (t *trail) isDeferred() bool { return t != nil && t.defers }

func (t *trail) isFallible() bool { return t != nil && t.mayFail }

func (t *trail) and(other *trail) *trail {
	switch {
	case t == nil:
		return other
	case other == nil, other == t, other == t.left, other == t.right:
		return t
	default:
		return &trail{left: t, right: other, defers: t.defers || other.defers, mayFail: t.mayFail || other.mayFail, limited: t.limited || other.limited}
	}
}

// through returns the trail of a data source that t defers.
func (t *trail) through(data *Instance) *trail {
	if !t.isDeferred() {
		return t
	}
	return &trail{left: t, via: data, defers: true, mayFail: t.mayFail, limited: t.limited}
}

func (t *trail) sources() Sources {
	var s Sources
	if t == nil {
		return s
	}
	type step struct {
		*trail
		data *Instance
	}
	seen := map[*trail]bool{}
	for stack := []step{{t, nil}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; at.trail == nil || seen[at.trail] {
			continue
		}
		data := cmp.Or(at.via, at.data)
		seen[at.trail], stack = true, append(stack, step{at.right, data}, step{at.left, data})
		if origin := at.origin; origin.Instance != nil {
			origin.Via = data
			s.Origins = append(s.Origins, origin)
		}
		if at.doubt != nil {
			s.Doubts = append(s.Doubts, *at.doubt)
		}
		s.Impure, s.Drifting = cmp.Or(s.Impure, at.impure), cmp.Or(s.Drifting, at.drifting)
	}
	slices.SortStableFunc(s.Origins, compareOrigins)
	s.Origins = slices.CompactFunc(s.Origins, func(a, b Origin) bool { return compareOrigins(a, b) == 0 })
	return s
}

// compareOrigins does not tell the instances of one data source apart.
func compareOrigins(a, b Origin) int {
	via := func(o Origin) int {
		if o.Via == nil {
			return -1
		}
		return o.Via.Node.ID
	}
	return cmp.Or(a.Instance.Address.Compare(b.Instance.Address), cmp.Compare(a.Attribute, b.Attribute), cmp.Compare(via(a), via(b)))
}
