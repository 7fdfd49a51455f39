package model

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Suppliers are the pending changes that provide something that a consumer needs.
type Suppliers struct {
	Instances []*eval.Instance
	// Evidence is the confidence. From best to worst it is splitter.Declared (in .tfsplit.yaml), Proven (read from
	// the configuration or a chart), Known (from tfsplit's tables), Inferred (from the dependency graph) or Guessed.
	// Without a plan, a guess is dropped if it would cost a stage.
	Evidence splitter.Evidence
	// AnyOne is set if one of the instances is enough. The most likely one is then first.
	AnyOne bool
}

// Proven returns suppliers that the configuration or a chart shows to provide what is needed.
func Proven(instances ...*eval.Instance) Suppliers {
	return Suppliers{Instances: lists.Distinct(instances), Evidence: splitter.Proven}
}

// Inferred returns suppliers that are likely to provide what is needed, given their place in the dependency graph.
func Inferred(instances ...*eval.Instance) Suppliers {
	return Suppliers{Instances: lists.Distinct(instances), Evidence: splitter.Inferred}
}

// FirstFound runs searches in order, and returns the first result that is not empty.
func FirstFound(searches ...func() Suppliers) Suppliers {
	for _, search := range searches {
		suppliers := search()
		if !suppliers.IsEmpty() {
			return suppliers
		}
	}
	return Suppliers{}
}

// IsEmpty reports whether there are no suppliers.
func (s Suppliers) IsEmpty() bool { return len(s.Instances) == 0 }

// IsCertain reports whether the evidence is better than a place in the dependency graph.
func (s Suppliers) IsCertain() bool {
	return s.Evidence == splitter.Declared || s.Evidence == splitter.Proven || s.Evidence == splitter.Known
}

// Without leaves out the suppliers that need no barrier. If any one supplier is enough, and one of them needs no
// barrier, then none does.
func (s Suppliers) Without(needsNoBarrier func(*eval.Instance) bool) Suppliers {
	if s.AnyOne && slices.ContainsFunc(s.Instances, needsNoBarrier) {
		s.Instances = nil
	}

	s.Instances = lists.Filter(s.Instances, func(supplier *eval.Instance) bool { return !needsNoBarrier(supplier) })
	return s
}

// Racing returns the suppliers that one apply would run concurrently with a consumer, because neither depends on
// the other.
func (m *Model) Racing(consumer *eval.Instance, suppliers Suppliers) Suppliers {
	return suppliers.Without(func(supplier *eval.Instance) bool {
		return m.DependsOn(consumer.Node, supplier.Node) || m.DependsOn(supplier.Node, consumer.Node)
	})
}

// NotAwaitedBy leaves out the suppliers for which Terraform defers a data source anyway. A read that waits for as
// long as its supplier is pending needs no barrier.
func (m *Model) NotAwaitedBy(dataSource *eval.Instance, suppliers Suppliers) Suppliers {
	awaited := dataSource.DeferredBy().Instances()

	return suppliers.Without(func(supplier *eval.Instance) bool {
		return slices.ContainsFunc(awaited, func(change *eval.Instance) bool {
			return change == supplier || m.DependsOn(change.Node, supplier.Node)
		})
	})
}

// DestroyBarriers keeps suppliers until a stage after the one that deletes their user. It is for destroy rules,
// whose model shows every object as if it were about to be created, so that they can find suppliers in the same way
// as apply rules. Each result is a copy of barrier in which a supplier is the consumer, and the user is the supplier.
func (m *Model) DestroyBarriers(user *eval.Instance, suppliers Suppliers, barrier Barrier) []Finding {
	// A block with nothing in the state is predicted too, but has nothing to delete.
	isDeleted := func(instance *eval.Instance) bool { return instance.Change != nil || m.Plan() == nil }
	if !isDeleted(user) {
		return nil
	}

	var findings []Finding
	for _, supplier := range suppliers.Instances {
		if !isDeleted(supplier) || supplier == user || m.DependsOn(supplier.Node, user.Node) {
			continue
		}

		barrier.Consumer = InstanceConsumer(supplier)
		barrier.Suppliers = Suppliers{Instances: []*eval.Instance{user}, Evidence: suppliers.Evidence}
		findings = append(findings, barrier)
	}
	return findings
}
