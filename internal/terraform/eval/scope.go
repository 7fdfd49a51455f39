package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// scope is one instance of a module. It resolves the references in that module and
// caches their values.
type scope struct {
	forecast *Forecast
	module   *config.Module
	address  addrs.ModuleInstance

	// parent is nil for the root module.
	parent *scope

	// There can be very many scopes, so each of these maps is created on first use.
	children        map[addrs.ModuleInstance]*scope
	values          map[*config.Node]*value
	expansions      map[*config.Node]*expansion
	invariantValues map[hclsyntax.Expression]*value
}

// IsCalled reports whether a module has any instance, or may have one.
func (f *Forecast) IsCalled(module *config.Module) bool {
	return len(f.scopesOf(module)) > 0
}

// scopesOf returns every instance of a module. A call whose keys are unknown has
// an instance with the unknown key.
func (f *Forecast) scopesOf(module *config.Module) []*scope {
	if module.Parent == nil {
		return []*scope{f.root}
	}
	if cached, ok := f.cache.scopes[module]; ok {
		return cached
	}

	var scopes []*scope
	for _, parent := range f.scopesOf(module.Parent) {
		for _, key := range parent.keysOf(module.Call) {
			scopes = append(scopes, parent.child(module, key))
		}
	}
	f.cache.scopes[module] = scopes

	return scopes
}

// scopeAt returns the instance of a module at an address. It does not check that
// the configuration has that instance.
func (f *Forecast) scopeAt(module *config.Module, address addrs.ModuleInstance) *scope {
	if module.Parent == nil {
		return f.root
	}

	return f.scopeAt(module.Parent, address.Parent()).child(module, address.Key())
}

// child returns an instance of a module that this one calls.
func (s *scope) child(module *config.Module, key addrs.Key) *scope {
	address := s.address.Child(module.Path.Name(), key)
	if child := s.children[address]; child != nil {
		return child
	}

	child := &scope{forecast: s.forecast, module: module, address: address, parent: s}
	if s.children == nil {
		s.children = map[addrs.ModuleInstance]*scope{}
	}
	s.children[address] = child

	return child
}

// callEvaluator returns the evaluator for the arguments of the module block that
// created this instance. It must not be called on the root module.
func (s *scope) callEvaluator() evaluator {
	return evaluator{
		scope: s.parent,
		repetition: func() repetitionData {
			return s.parent.expand(s.module.Call).repetitionFor(s.address.Key())
		},
	}
}

// instance returns the instance of a resource block with the given key. The caller
// must have found that the configuration has that key.
func (s *scope) instance(node *config.Node, key addrs.Key) *Instance {
	f := s.forecast
	address := addrs.Instance{Module: s.address, Resource: node.Resource, Key: key}

	instance := f.instances[address]
	if instance == nil {
		instance = &Instance{Address: address, Node: node, forecast: f}
		f.instances[address] = instance
	}

	if instance.plannedChange() == nil {
		instance.PreviewChange = f.plan.previewIfConfigured[address]
	}

	return instance
}

// valueOf returns the value of a reference to a node in this module instance.
func (s *scope) valueOf(node *config.Node) *value {
	if cached, ok := s.values[node]; ok {
		return cached
	}

	if s.values == nil {
		s.values = map[*config.Node]*value{}
	}

	// A cycle of references finds this value instead of recursing forever.
	s.values[node] = cannotTell(node.Range, "it refers to itself")

	v := s.evalTopLevel(node, nil, func() *value { return s.computeValue(node) })
	s.values[node] = v

	return v
}

func (s *scope) computeValue(node *config.Node) *value {
	switch node.Kind {
	case config.Variable:
		return s.evalVariable(node)

	case config.Resource:
		return s.collectInstances(node, func(key addrs.Key) *value {
			return s.instance(node, key).object()
		})

	case config.Call:
		return s.collectInstances(node, func(key addrs.Key) *value {
			return s.child(node.Child, key).outputs()
		})

	default:
		// The node is a local value or an output.
		expr := node.Attribute("value")
		if expr == nil {
			return nullValue()
		}
		return s.forecast.applyDeclaration(node, evaluator{scope: s}.eval(expr))
	}
}

// collectInstances returns the value of a reference to a whole resource or module
// call: a list for count, an object for for_each, and otherwise its one instance.
func (s *scope) collectInstances(node *config.Node, instanceValue func(addrs.Key) *value) *value {
	keys := s.keysOf(node)
	argument, _ := node.Repetition()

	if argument == "enabled" && s.expand(node).keysUnknown && !s.forecast.Planned(node) {
		return unknownChoice(nil, instanceValue(addrs.Key{}))
	}

	last := len(keys) - 1
	if last < 0 || !keys[last].IsUnknown() {
		return instancesWithKeys(argument, keys, instanceValue)
	}

	// The keys have no origins here. Whatever refers to the block is planned after
	// it, and by then they are known.
	instances := unknownCollection(nil, instanceValue(keys[last])).withSurePart(func() *value {
		return instancesWithKeys(argument, keys[:last], instanceValue)
	})
	instances.isInstances = true
	if s.forecast.outlook == sampling {
		instances.sample = instanceValue(keys[last])
	}

	return instances
}

// instancesWithKeys is collectInstances for known keys. argument is "count", "for_each", "enabled" or empty.
func instancesWithKeys(argument string, keys []addrs.Key, instanceValue func(addrs.Key) *value) *value {
	switch {
	case argument == "count":
		items := make([]*value, len(keys))
		for n, key := range keys {
			items[n] = instanceValue(key)
		}
		return listValue(items)

	case argument == "for_each":
		names := make([]string, len(keys))
		for n, key := range keys {
			names[n], _ = key.Text()
		}
		slices.Sort(names)

		return lazyObject(names, func(name string) *value {
			return instanceValue(addrs.StringKey(name))
		})

	case argument == "enabled" && len(keys) == 0:
		return nullValue()

	default:
		return instanceValue(addrs.Key{})
	}
}

// outputs returns the module instance as its caller sees it.
func (s *scope) outputs() *value {
	if s.module.Missing {
		return cannotTell(s.module.Call.Range, s.module.Call.String()+" is not installed")
	}

	return lazyObject(slices.Sorted(maps.Keys(s.module.Outputs)), func(name string) *value {
		return s.valueOf(s.module.Outputs[name])
	})
}
