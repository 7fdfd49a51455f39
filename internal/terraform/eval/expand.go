package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// Keys returns the instance keys of a block or module call, for each instance of
// the module that contains it.
func (f *Forecast) Keys(node *config.Node) map[addrs.ModuleInstance][]addrs.Key {
	keys := map[addrs.ModuleInstance][]addrs.Key{}
	for _, s := range f.scopesOf(node.Module) {
		keys[s.address] = s.keysOf(node)
	}

	return keys
}

// hasUnknownKeys reports whether a block or module call has the unknown key, in any instance of its module.
func (f *Forecast) hasUnknownKeys(node *config.Node) bool {
	return !f.Planned(node) && slices.ContainsFunc(f.scopesOf(node.Module), func(s *scope) bool {
		return s.expand(node).keysUnknown
	})
}

// keysOf returns the instance keys of a block or module call in this module
// instance. It takes them from the plan where it can, and evaluates them otherwise.
func (s *scope) keysOf(node *config.Node) []addrs.Key {
	f := s.forecast
	if node.Kind == config.Resource && f.plannedWithValues(node) {
		return s.plannedKeys(node)
	}

	expanded := s.expand(node)
	if !expanded.keysUnknown || !f.Planned(node) {
		return expanded.keys
	}

	// Terraform knew the keys although the forecast does not, so look for them among
	// the addresses in the plan.
	if node.Kind == config.Resource {
		return s.plannedKeys(node)
	}
	if keys := f.plan.moduleKeys[s.address.Child(node.Name, addrs.Key{})]; len(keys) > 0 {
		return slices.SortedFunc(slices.Values(keys), compareKeys)
	}

	// If the module had any instance, the plan would list each of its resources that
	// has no count or for_each.
	for _, resource := range node.Child.Resources {
		argument, _ := resource.Repetition()
		if argument == "" && resource.IsManaged() && f.plannedWithValues(resource) {
			return nil
		}
	}

	return expanded.keys
}

func compareKeys(a, b addrs.Key) int {
	return addrs.Instance{Key: a}.Compare(addrs.Instance{Key: b})
}

// plannedKeys returns the keys that the plan shows for a resource block in this
// module instance, except those that it removes.
func (s *scope) plannedKeys(node *config.Node) []addrs.Key {
	instances := s.forecast.plan.instances[node.Address()]

	start, _ := slices.BinarySearchFunc(instances, s.address, func(i *Instance, module addrs.ModuleInstance) int {
		return i.Address.Module.Compare(module)
	})

	var keys []addrs.Key
	for _, instance := range instances[start:] {
		if instance.Address.Module != s.address {
			break
		}
		if !removesFromState(instance.Change) {
			keys = append(keys, instance.Address.Key)
		}
	}

	return keys
}

// expansion is the evaluated count, for_each or enabled argument of a block or
// module call, in one module instance.
type expansion struct {
	// keys holds the instance keys. If keysUnknown is set, it ends with a placeholder:
	// the unknown key, or for enabled the zero key.
	keys        []addrs.Key
	keysUnknown bool

	// sureKeys holds the keys before the placeholder, with their count.index or each.value.
	// There are none unless the outlook is withSureKeys.
	sureKeys map[addrs.Key]repetitionData

	// origins says why the keys are unknown.
	origins *originSet

	// isSecret is set if Terraform rejects the argument, because the keys would show
	// a secret in every address.
	isSecret bool

	// argument is the value of the argument.
	argument *value

	// forEachMap is that value as an object, if it is the map of a for_each.
	forEachMap *value
}

// singleInstance is the expansion of a block without count, for_each or enabled.
var singleInstance = &expansion{keys: []addrs.Key{{}}}

// expand evaluates the count, for_each or enabled argument of a node.
func (s *scope) expand(node *config.Node) *expansion {
	if cached := s.expansions[node]; cached != nil {
		return cached
	}

	name, expr := node.Repetition()
	if expr == nil {
		return singleInstance
	}

	// The expansion is cached while its keys are still unknown, so that a cycle of
	// references ends here.
	e := &expansion{keys: []addrs.Key{addrs.UnknownKey()}, keysUnknown: true}
	if name == "enabled" {
		e.keys = singleInstance.keys
	}
	if s.expansions == nil {
		s.expansions = map[*config.Node]*expansion{}
	}
	s.expansions[node] = e

	f := s.forecast
	e.argument = s.evalTopLevel(node, nil, func() *value { return evaluator{scope: s}.eval(expr) })

	e.isSecret = f.revealsSecret(name, e.argument)
	if e.isSecret {
		return e
	}

	var keys []addrs.Key
	var unknown *value
	if name == "for_each" {
		keys, unknown = e.forEachKeys(expr.Range())
	} else {
		keys, unknown = e.countKeys(name, expr.Range())
	}

	if unknown == nil && f.budget.instances+len(keys) > maxTotalInstances {
		unknown = tooLarge(expr.Range())
	}
	if unknown != nil {
		e.origins = unknown.origins
		if f.outlook == withSureKeys {
			s.addSureKeys(node, e)
		}

		return e
	}

	f.budget.instances += len(keys)
	e.keys = keys
	e.keysUnknown = false

	return e
}

// revealsSecret reports whether Terraform rejects the value of a count, for_each or
// enabled argument because of its marks.
func (f *Forecast) revealsSecret(argument string, v *value) bool {
	// A count may be sensitive, and in OpenTofu it may also be ephemeral.
	if argument == "count" {
		return v.marks&markEphemeral != 0 && !f.config.Tofu
	}

	// The elements of a set become keys, while the values of a map may be secret.
	if v.maybeSequence() {
		return v.allMarks() != 0
	}

	return v.marks != 0
}

// countKeys returns the keys of a count or enabled argument, or else an unknown
// value that says why there are none yet.
func (e *expansion) countKeys(name string, at hcl.Range) (keys []addrs.Key, unknown *value) {
	if !e.argument.isWhollyKnown() {
		return nil, unknownValue(e.argument.allOrigins())
	}

	if isEnabled, ok := e.argument.asBool(); ok && name == "enabled" {
		if !isEnabled {
			return nil, nil
		}

		return singleInstance.keys, nil
	}

	count, ok := e.argument.asInt()
	if !ok || count < 0 {
		return nil, cannotTell(at, name+" is not valid")
	}
	if count > maxInstances {
		return nil, tooLarge(at)
	}

	keys = make([]addrs.Key, count)
	for n := range keys {
		keys[n] = addrs.IntKey(n)
	}

	return keys, nil
}

// forEachKeys returns the keys of a for_each argument, or else an unknown value
// that says why there are none yet. For a map, it also sets forEachMap.
func (e *expansion) forEachKeys(at hcl.Range) (keys []addrs.Key, unknown *value) {
	const invalid = "for_each is not valid"

	// A plan's JSON does not distinguish a set from a list, so a list counts as a set.
	if e.argument.kind == kindList && !e.argument.isWhollyKnown() {
		return nil, unknownValue(e.argument.allOrigins())
	}

	var names []string

	switch collection := e.argument.enumerable(); collection.kind {
	case kindUnknown:
		return nil, unknownValue(collection.shapeOrigins())

	case kindObject:
		names = collection.keys
		e.forEachMap = collection

	case kindList:
		for _, item := range collection.items {
			if !item.isKnownString() || item.isNull() {
				return nil, cannotTell(at, invalid)
			}
			names = append(names, item.cty.AsString())
		}
		slices.Sort(names)

	default:
		return nil, cannotTell(at, invalid)
	}

	if len(names) > maxInstances {
		return nil, tooLarge(at)
	}

	keys = make([]addrs.Key, len(names))
	for n, name := range names {
		keys[n] = addrs.StringKey(name)
	}

	return slices.Compact(keys), nil
}

// repetitionData holds what count and each mean within one instance.
type repetitionData struct {
	// key is count.index or each.key.
	key *value

	// value is each.value.
	value *value
}

// repetitionFor returns the repetition data of the instance with the given key,
// which may be the unknown key.
func (e *expansion) repetitionFor(key addrs.Key) repetitionData {
	if n, ok := key.Int(); ok {
		return repetitionData{key: intValue(n), value: intValue(n)}
	}

	if data, isSure := e.sureKeys[key]; isSure {
		return data
	}

	data := repetitionData{key: unknownScalar(nil)}
	if name, isKnown := key.Text(); isKnown {
		data.key = stringValue(name)
		if e.forEachMap != nil {
			data.value = e.forEachMap.attribute(name)
		}
	}

	switch {
	case data.value != nil:
		// The map has this key.
	case e.isSecret:
		data.value = unknownValue(nil)
	case !key.IsUnknown() && e.origins.isDeferred():
		// Terraform has this key only once it knows the for_each, and may then know the value too.
		data.value = unknownValue(nil)
	case e.argument != nil && e.argument.kind == kindUnknown:
		data.value = e.argument.anyElement(nil)
	default:
		// In a set, each.value is the same as each.key.
		data.value = data.key
	}

	return data
}
