package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// scope is one instance of a module.
type scope struct {
	forecast *Forecast
	module   *config.Module
	address  addrs.ModuleInstance
	parent   *scope

	values     map[*config.Node]*value
	expansions map[*config.Node]*expansion
	invariants map[hclsyntax.Expression]*value
	children   map[addrs.ModuleInstance]*scope
}

func (s *scope) child(module *config.Module, key addrs.Key) *scope {
	address := s.address.Child(module.Path.Name(), key)
	if s.children[address] == nil {
		if s.children == nil {
			s.children = map[addrs.ModuleInstance]*scope{}
		}
		s.children[address] = &scope{forecast: s.forecast, module: module, address: address, parent: s}
	}
	return s.children[address]
}

// scopeAt returns the scope of an instance of a module.
func (f *Forecast) scopeAt(module *config.Module, address addrs.ModuleInstance) *scope {
	if module.Parent == nil {
		return f.root
	}
	return f.scopeAt(module.Parent, address.Parent()).child(module, address.Key())
}

// scopesOf returns every instance of a module.
func (f *Forecast) scopesOf(module *config.Module) []*scope {
	if module.Parent == nil {
		return []*scope{f.root}
	}
	scopes, ok := f.scopes[module]
	if !ok {
		for _, parent := range f.scopesOf(module.Parent) {
			for _, key := range parent.keysOf(module.Call) {
				scopes = append(scopes, parent.child(module, key))
			}
		}
		f.scopes[module] = scopes
	}
	return scopes
}

// IsCalled reports whether a module has any instance, or may have.
func (f *Forecast) IsCalled(module *config.Module) bool { return len(f.scopesOf(module)) > 0 }

// repetition gives count.index, each.key and each.value to the arguments of the module's call.
func (s *scope) repetition() repetition { return s.parent.expand(s.module.Call).of(s.address.Key()) }

// valueOf returns what a reference to a node gives.
func (s *scope) valueOf(node *config.Node) *value {
	if v, ok := s.values[node]; ok {
		return v
	}
	if s.values == nil {
		s.values = map[*config.Node]*value{}
	}
	s.values[node] = unsure(node.Range, "it refers to itself")
	v := s.settle(node, nil, func() *value {
		switch node.Kind {
		case config.Variable:
			return s.variable(node)
		case config.Resource:
			return s.collect(node, func(key addrs.Key) *value { return s.instance(node, key).object() })
		case config.Call:
			return s.collect(node, func(key addrs.Key) *value { return s.child(node.Child, key).outputs() })
		default:
			if expr := node.Attribute("value"); expr != nil {
				return s.forecast.asDeclared(node, frame{scope: s}.eval(expr))
			}
			return nullValue()
		}
	})
	s.values[node] = v
	return v
}

// collect puts the instances of a block or call together as a reference sees them.
func (s *scope) collect(node *config.Node, instance func(addrs.Key) *value) *value {
	keys := s.keysOf(node)
	switch argument, _ := node.Repetition(); {
	case argument == "enabled" && s.expand(node).open && !s.forecast.Planned(node):
		return pending(nil, []*value{instance(addrs.Key{})}, nil)
	case len(keys) == 1 && keys[0].IsUnknown():
		// What refers to it is planned after it, and by then its keys are known.
		return pending(nil, nil, []*value{instance(keys[0])})
	case argument == "count":
		items := make([]*value, len(keys))
		for i, key := range keys {
			items[i] = instance(key)
		}
		return listValue(items)
	case argument == "for_each":
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i], _ = key.Text()
		}
		slices.Sort(names)
		return lazyObject(names, func(name string) *value { return instance(addrs.StringKey(name)) })
	case len(keys) == 0 && argument == "enabled":
		return nullValue()
	default:
		return instance(addrs.Key{})
	}
}

// outputs returns the module instance as its caller sees it.
func (s *scope) outputs() *value {
	if s.module.Missing {
		return unsure(s.module.Call.Range, s.module.Call.String()+" is not installed")
	}
	return lazyObject(slices.Sorted(maps.Keys(s.module.Outputs)), func(name string) *value { return s.valueOf(s.module.Outputs[name]) })
}

func (s *scope) instance(node *config.Node, key addrs.Key) *Instance {
	f := s.forecast
	address := addrs.Instance{Module: s.address, Resource: node.Resource, Key: key}
	instance := f.instances[address]
	if instance == nil {
		instance = &Instance{Address: address, Node: node, forecast: f}
		f.instances[address] = instance
	}
	if instance.Change == nil && instance.Confirmed == nil {
		instance.Confirmed = f.ifConfigured[address]
	}
	return instance
}
