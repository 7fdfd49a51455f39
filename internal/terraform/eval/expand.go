package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// expansion is the count, for_each or enabled of a block or call in one module instance.
type expansion struct {
	// keys has the one unknown key, or for enabled no key, while it is open.
	keys []addrs.Key
	open bool
	// from is what it is open from.
	from *trail
	// secret is set when the engine refuses the argument, since keys are shown.
	secret bool
	// given is the argument's value, and each gives each.value where that is not the key.
	given *value
	each  func(key string) *value
}

// repetition is count.index or each.key, and each.value.
type repetition struct {
	key, value *value
}

func (e *expansion) of(key addrs.Key) repetition {
	if n, ok := key.Int(); ok {
		return repetition{intValue(n), intValue(n)}
	}
	r := repetition{key: scalarFrom(nil)}
	name, isKnown := key.Text()
	if isKnown {
		r.key = stringValue(name)
	}
	switch {
	case e.each != nil && isKnown && e.each(name) != nil:
		r.value = e.each(name)
	case e.secret:
		r.value = unknownFrom(nil)
	case e.given == nil || e.given.kind != unknown:
		r.value = r.key
	default:
		r.value = pending(nil, e.given.elements(), nil)
	}
	return r
}

func (s *scope) expand(node *config.Node) *expansion {
	if e := s.expansions[node]; e != nil {
		return e
	}
	argument, expr := node.Repetition()
	if expr == nil {
		return single
	}
	e := &expansion{keys: []addrs.Key{addrs.UnknownKey()}, open: true}
	if argument == "enabled" {
		e.keys = single.keys
	}
	if s.expansions == nil {
		s.expansions = map[*config.Node]*expansion{}
	}
	s.expansions[node] = e
	e.given = s.settle(node, nil, func() *value { return frame{scope: s}.eval(expr) })
	if e.secret = s.forecast.isSecretKey(argument, e.given); e.secret {
		return e
	}
	keys, open := e.read(argument, expr.Range())
	if f := s.forecast; open == nil && f.expanded+len(keys) > maxTotalInstances {
		open = tooLarge(expr.Range())
	}
	if open != nil {
		e.from = open.from
		return e
	}
	s.forecast.expanded += len(keys)
	e.keys, e.open = keys, false
	return e
}

// isSecretKey reports whether a count, for_each or enabled would show a secret.
// The values of a map may be secret. A count may be sensitive, and in OpenTofu ephemeral.
func (f *Forecast) isSecretKey(argument string, v *value) bool {
	switch {
	case argument == "count":
		return v.marks&ephemeral != 0 && !f.config.Tofu
	case v.maybeSequence():
		return v.allMarks() != 0
	default:
		return v.marks != 0
	}
}

var single = &expansion{keys: []addrs.Key{{}}}

// read returns the keys, or else an unknown that says why there are none yet.
func (e *expansion) read(argument string, at hcl.Range) ([]addrs.Key, *value) {
	invalid := unsure(at, argument+" is not valid")
	v := e.given
	if argument != "for_each" {
		if !v.isWhole() {
			return nil, unknownFrom(v.deep())
		}
		if is, ok := v.truth(); argument == "enabled" && ok {
			if !is {
				return nil, nil
			}
			return single.keys, nil
		}
		n, ok := v.integer()
		switch {
		case !ok || n < 0:
			return nil, invalid
		case n > maxInstances:
			return nil, tooLarge(at)
		}
		keys := make([]addrs.Key, n)
		for i := range keys {
			keys[i] = addrs.IntKey(i)
		}
		return keys, nil
	}

	// A plan's JSON does not tell a set from a list, so a list counts as a set.
	if v.kind == list && !v.isWhole() {
		return nil, unknownFrom(v.deep())
	}
	var names []string
	switch v = v.enumerable(); v.kind {
	case unknown:
		return nil, unknownFrom(v.shape())
	case object:
		names, e.each = v.keys, v.get
	case list:
		for _, item := range v.items {
			if item.kind != known || item.cty.Type() != cty.String || item.isNull() {
				return nil, invalid
			}
			names = append(names, item.cty.AsString())
		}
		slices.Sort(names)
	default:
		return nil, invalid
	}
	if len(names) > maxInstances {
		return nil, tooLarge(at)
	}
	keys := make([]addrs.Key, len(names))
	for i, name := range names {
		keys[i] = addrs.StringKey(name)
	}
	return slices.Compact(keys), nil
}

// keysOf returns the keys of a block or call in this module instance: the
// engine's where it has given them, and else the forecast's.
func (s *scope) keysOf(node *config.Node) []addrs.Key {
	f := s.forecast
	if node.Kind == config.Resource && f.answered(node) {
		return s.recordedKeys(node)
	}
	e := s.expand(node)
	if !e.open || !f.Planned(node) {
		return e.keys
	}
	if node.Kind == config.Resource {
		return s.recordedKeys(node)
	}
	if keys := f.calls[s.address.Child(node.Name, addrs.Key{})]; len(keys) > 0 {
		return slices.SortedFunc(slices.Values(keys), func(a, b addrs.Key) int {
			return addrs.Instance{Key: a}.Compare(addrs.Instance{Key: b})
		})
	}
	for _, inner := range node.Child.Resources {
		if argument, _ := inner.Repetition(); argument == "" && inner.IsManaged() && f.answered(inner) {
			return nil
		}
	}
	return e.keys
}

// Keys returns the keys of a block or call in each instance of its module.
func (f *Forecast) Keys(node *config.Node) map[addrs.ModuleInstance][]addrs.Key {
	keys := map[addrs.ModuleInstance][]addrs.Key{}
	for _, s := range f.scopesOf(node.Module) {
		keys[s.address] = s.keysOf(node)
	}
	return keys
}

func (s *scope) recordedKeys(node *config.Node) []addrs.Key {
	all := s.forecast.recorded[node.Address()]
	start, _ := slices.BinarySearchFunc(all, s.address, func(i *Instance, m addrs.ModuleInstance) int { return i.Address.Module.Compare(m) })
	var keys []addrs.Key
	for _, instance := range all[start:] {
		if instance.Address.Module != s.address {
			break
		}
		if !leaves(instance.Change) {
			keys = append(keys, instance.Address.Key)
		}
	}
	return keys
}
