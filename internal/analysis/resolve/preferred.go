package resolve

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// resolvePreferred adds the preferred barriers one by one, each without the suppliers that would close a cycle.
func (f *Findings) resolvePreferred(preferred []model.Barrier) {
	if len(preferred) == 0 {
		return
	}

	order := planOrder{model: f.model, direction: f.direction, consumersOf: map[*eval.Instance][]model.Consumer{}}
	for _, barrier := range f.Barriers {
		order.add(barrier)
	}

	// The conditional barriers come last, because any other barrier can move an instance into an early stage.
	unconditional := lists.Filter(preferred, func(barrier model.Barrier) bool { return len(barrier.OnlyIfEarly) == 0 })
	conditional := lists.Filter(preferred, func(barrier model.Barrier) bool { return len(barrier.OnlyIfEarly) > 0 })

	for _, barrier := range slices.Concat(unconditional, conditional) {
		if len(barrier.OnlyIfEarly) > 0 && !slices.ContainsFunc(barrier.OnlyIfEarly, order.isEarly) {
			continue
		}

		later := order.notBefore(barrier.Consumer)
		barrier.Suppliers = barrier.Suppliers.Without(func(supplier *eval.Instance) bool {
			return later[model.InstanceConsumer(supplier)]
		})
		if barrier.Suppliers.IsEmpty() {
			continue
		}

		f.Barriers = append(f.Barriers, barrier)
		order.add(barrier)
	}
}

// planOrder is the order that dependencies and barriers impose together.
type planOrder struct {
	model     *model.Model
	direction Direction
	// consumersOf holds the consumers of the barriers by supplier.
	consumersOf map[*eval.Instance][]model.Consumer
}

func (o planOrder) add(barrier model.Barrier) {
	for _, supplier := range barrier.Suppliers.Instances {
		o.consumersOf[supplier] = append(o.consumersOf[supplier], barrier.Consumer)
	}
}

// notBefore returns start, and everything that cannot be planned before it.
func (o planOrder) notBefore(start model.Consumer) map[model.Consumer]bool {
	reached := map[model.Consumer]bool{}
	for queue := []model.Consumer{start}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		if !reached[current] {
			reached[current] = true
			queue = o.appendSuccessors(queue, current)
		}
	}
	return reached
}

func (o planOrder) appendSuccessors(queue []model.Consumer, current model.Consumer) []model.Consumer {
	queue = append(queue, o.consumersOf[current.Instance]...)
	if current.Node == nil {
		// Terraform counts an orphan as part of its module, so what depends on the whole module comes after it.
		module := o.model.Config().Module(current.Instance.Address.Module.Module())
		if o.direction == Apply && module != nil && module.Call != nil {
			queue = append(queue, model.NodeConsumer(module.Completion))
		}
		return queue
	}

	if current.Instance == nil && current.Node.Kind == config.Resource {
		for _, instance := range o.model.InstancesOf(current.Node) {
			queue = append(queue, model.InstanceConsumer(instance))
		}
	}

	next := current.Node.Dependents
	if o.direction == Destroy {
		next = current.Node.Dependencies
	}
	for _, node := range next {
		queue = append(queue, model.NodeConsumer(node))
	}
	return queue
}

// isEarly reports whether an instance is a supplier, or something that a supplier depends on.
func (o planOrder) isEarly(instance *eval.Instance) bool {
	for later := range o.notBefore(model.InstanceConsumer(instance)) {
		if len(o.consumersOf[later.Instance]) > 0 {
			return true
		}
	}
	return false
}
