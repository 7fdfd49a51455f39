package forecast

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Origin is a pending change that a value is unknown from.
type Origin struct {
	Instance *Instance
	// Attribute is the unknown attribute. It is empty where the change as such
	// defers a data source.
	Attribute string
}

// Doubt is something that the forecast could not tell.
type Doubt struct {
	// Why holds no values.
	Why string
	At  hcl.Range
}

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
	// defers caches Sources.Defers.
	defers bool
	// mayFail is set once an element was taken that may turn out not to be there.
	mayFail bool
}

// uncertainElement marks the trail of such an element.
var uncertainElement = &trail{mayFail: true}

func originTrail(instance *Instance, attribute string) *trail {
	return &trail{origin: Origin{instance, attribute}, defers: true}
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
		return &trail{left: t, right: other, defers: t.defers || other.defers, mayFail: t.mayFail || other.mayFail}
	}
}

func (t *trail) sources() Sources {
	var s Sources
	if t == nil {
		return s
	}
	seen := map[*trail]bool{}
	for stack := []*trail{t}; len(stack) > 0; {
		t, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if t == nil || seen[t] {
			continue
		}
		seen[t], stack = true, append(stack, t.right, t.left)
		if t.origin.Instance != nil {
			s.Origins = append(s.Origins, t.origin)
		}
		if t.doubt != nil {
			s.Doubts = append(s.Doubts, *t.doubt)
		}
		s.Impure, s.Drifting = cmp.Or(s.Impure, t.impure), cmp.Or(s.Drifting, t.drifting)
	}
	slices.SortFunc(s.Origins, func(a, b Origin) int {
		return cmp.Or(a.Instance.Address.Compare(b.Instance.Address), cmp.Compare(a.Attribute, b.Attribute))
	})
	s.Origins = slices.Compact(s.Origins)
	return s
}
