package barrier

import (
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/settings"
	"tfsplit/splitter"
)

// checkHints refuses an address that matches nothing: a hint that is silently
// void would give a wrong stage.
func (b *builder) checkHints() error {
	var refs []settings.Ref
	for _, supply := range b.Hints.Supplies {
		refs = append(refs, supply.By)
	}
	for _, order := range b.Hints.Order {
		refs = slices.Concat(refs, order.First, order.Then)
	}
	var errs []error
	for _, ref := range refs {
		if !b.exists(ref.Target) {
			errs = append(errs, fmt.Errorf("%s:%d: %s matches nothing in the configuration or the state: correct the address, or remove the entry",
				settings.FileName, ref.Line, ref.Target))
		}
	}
	return errors.Join(errs...)
}

// exists accepts a block that has no instances here: one file serves all environments.
func (b *builder) exists(target addrs.Target) bool {
	for _, module := range b.Config.Modules() {
		if module.Missing && module.Path.Contains(target.Module.Module()) {
			return true
		}
	}
	declared := b.Config.Block(addrs.Instance(target).Block()) != nil || target.IsModule() && b.Config.Module(target.Module.Module()) != nil
	return declared && !isKeyed(target) || len(b.matching(target)) > 0
}

func isKeyed(target addrs.Target) bool {
	return !target.Key.IsZero() || target.Module != target.Module.Module().Unkeyed()
}

func (b *builder) matching(target addrs.Target) []*forecast.Instance {
	var instances []*forecast.Instance
	for instance := range b.allInstances {
		if target.Matches(instance.Address) {
			instances = append(instances, instance)
		}
	}
	return instances
}

func (b *builder) pendingIn(refs ...settings.Ref) []*forecast.Instance {
	var instances []*forecast.Instance
	for _, ref := range refs {
		instances = append(instances, b.matching(ref.Target)...)
	}
	return slices.DeleteFunc(distinct(instances), func(i *forecast.Instance) bool { return !i.IsPending() })
}

// consumersIn returns what a declared "then" blocks: whole blocks and module
// calls, or the instances that it names by key.
func (b *builder) consumersIn(target addrs.Target) []consumer {
	if module := b.Config.Module(target.Module.Module()); module != nil && !isKeyed(target) {
		if target.IsModule() {
			return []consumer{{node: module.Call}}
		}
		if node := module.Resources[target.Resource]; node != nil {
			return []consumer{{node: node}}
		}
	}
	var consumers []consumer
	for _, instance := range b.matching(target) {
		consumers = append(consumers, instanceConsumer(instance))
	}
	return consumers
}

// declaredOrder adds the order of .tfsplit.yaml. A declared consumer's errors
// are excused for as long as something that it waits for is still to be applied.
func (b *builder) declaredOrder() {
	for _, order := range b.Hints.Order {
		suppliers := b.pendingIn(order.First...)
		if len(suppliers) == 0 {
			continue
		}
		for _, then := range order.Then {
			excused := slices.DeleteFunc(slices.Clone(b.failures), func(f *failure) bool { return !concerns(then.Target, f) })
			reason := splitter.Reason{
				Kind: splitter.BarrierOrder, Evidence: splitter.Declared, Observed: explain(excused),
				Detail: fmt.Sprintf("is ordered after it by %s:%d", settings.FileName, then.Line),
			}
			for _, c := range b.consumersIn(then.Target) {
				b.block(c, suppliers, reason)
			}
		}
	}
}

// concerns reports whether an error arises only where the target is planned.
func concerns(target addrs.Target, f *failure) bool {
	if !f.Address.IsZero() {
		return target.Matches(f.Address)
	}
	return !isKeyed(target) && slices.ContainsFunc(f.nodes, func(node *config.Node) bool {
		switch node.Kind {
		case config.Resource:
			return target.Touches(node.Address())
		case config.Call:
			return target.IsModule() && target.Module.Module().Contains(node.Child.Path)
		default:
			return target.IsModule() && target.Module.Module().Contains(node.Module.Path)
		}
	})
}
