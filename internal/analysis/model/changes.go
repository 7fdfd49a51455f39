package model

import (
	"fmt"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// IsNew reports whether applying an instance makes a new object, by a create or a replacement.
func IsNew(instance *eval.Instance) bool {
	return instance.Action() == splitter.Create || instance.Action() == splitter.Replace
}

// MayReplace reports whether an instance is replaced, or may be because its action cannot be predicted.
func MayReplace(instance *eval.Instance) bool {
	return instance.Action() == splitter.Replace || instance.Action() == splitter.Undecided
}

// MayDestroy reports whether applying an instance may delete an object.
func MayDestroy(instance *eval.Instance) bool {
	if !instance.IsPending() {
		return false
	}
	mayDestroyOld := MayReplace(instance) && !instance.ForgetsOldObject()
	return instance.Action() == splitter.Delete || mayDestroyOld || instance.HasDeposedObject
}

// WillDestroy reports whether applying an instance is certain to delete its current object.
func WillDestroy(instance *eval.Instance) bool {
	return instance.Action() == splitter.Delete || instance.Action() == splitter.Replace && !instance.ForgetsOldObject()
}

// NearestNew returns the new objects among some nodes or upstream of them, with no other change in between.
func (m *Model) NearestNew(nodes []*config.Node) []*eval.Instance {
	return lists.Filter(m.forecast.NearestPending(nodes), IsNew)
}

// DependentInstances returns the instances of all resource blocks that depend on a node, directly or not.
func (m *Model) DependentInstances(node *config.Node) []*eval.Instance {
	var instances []*eval.Instance
	config.WalkDependents(node.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() {
			instances = append(instances, m.InstancesOf(dependent)...)
		}
		return true
	})
	return instances
}

// CreateBeforeDestroyDependents returns the dependents of a block that set create_before_destroy. A replacement in
// the block inherits the setting from them, but only in a plan that includes one of them.
func CreateBeforeDestroyDependents(block *config.Node) []*config.Node {
	var dependents []*config.Node
	config.WalkDependents(block.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() && dependent.CreateBeforeDestroy() {
			dependents = append(dependents, dependent)
		}
		return true
	})
	return dependents
}

// DeleteOrder says whether one apply deletes an object before its dependents are created and updated, or after.
type DeleteOrder uint8

// The orders.
const (
	DeletedFirst DeleteOrder = iota
	// DeletedLast is the order under create_before_destroy.
	DeletedLast
	// DeletedFirstOrLast is for an instance that may be replaced or deleted, where the two differ.
	DeletedFirstOrLast
)

// DeleteOrder returns the order for an instance that MayDestroy. It may pull the state.
//
// A replacement follows the configuration, including what it inherits from dependents. A plain delete follows the
// setting that the state recorded when the object was last applied.
func (m *Model) DeleteOrder(instance *eval.Instance) DeleteOrder {
	replacedLast := instance.Node != nil && m.createsFirst(instance.Node)
	if instance.Change != nil && instance.Change.CreatesFirst {
		replacedLast = true
	}

	isLast := replacedLast
	switch {
	case instance.Action() == splitter.Delete:
		isLast = m.wasStoredAsCreatesFirst(instance, replacedLast)
	case !MayReplace(instance):
		// Only a deposed object is deleted.
		isLast = true
	case instance.IsKeyUndecided() && m.wasStoredAsCreatesFirst(instance, replacedLast) != replacedLast:
		return DeletedFirstOrLast
	}

	if isLast {
		return DeletedLast
	}
	return DeletedFirst
}

// createsFirst reports whether a block sets create_before_destroy, or inherits it.
func (m *Model) createsFirst(block *config.Node) bool {
	if m.createsFirstBlocks == nil {
		m.createsFirstBlocks = map[*config.Node]bool{}
		createFirst := lists.Filter(m.ManagedBlocks(), (*config.Node).CreateBeforeDestroy)
		config.WalkDependencies(createFirst, func(node *config.Node) bool {
			m.createsFirstBlocks[node] = true
			return true
		})
	}
	return m.createsFirstBlocks[block]
}

// wasStoredAsCreatesFirst returns the create_before_destroy in the state, or assumed if that is not available.
func (m *Model) wasStoredAsCreatesFirst(instance *eval.Instance, assumed bool) bool {
	address := instance.Address
	if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
		address = instance.Change.MovedFrom
	}

	stored := m.StoredState()[address]
	if stored == nil {
		return assumed
	}
	return stored.CreatesFirst
}

// Trigger is the replace_triggered_by of one instance.
type Trigger struct {
	Dependent *eval.Instance
	// Sources are the pending changes that the argument names.
	Sources []*eval.Instance
	// Fires is set if the changes may replace the dependent now. Otherwise they leave the named attributes alone,
	// although a later change of the same instances might not.
	Fires bool
}

// Triggers returns every replace_triggered_by that names a pending change.
func (m *Model) Triggers() []Trigger {
	var triggers []Trigger
	for _, block := range m.ManagedBlocks() {
		if block.Lifecycle("replace_triggered_by") == nil {
			continue
		}

		for _, dependent := range m.InstancesOf(block) {
			trigger := triggerOf(dependent)
			if len(trigger.Sources) > 0 {
				triggers = append(triggers, trigger)
			}
		}
	}
	return triggers
}

func triggerOf(dependent *eval.Instance) Trigger {
	if !dependent.Exists() || MayReplace(dependent) {
		firing := dependent.TriggeredBy()
		if len(firing) > 0 {
			return Trigger{Dependent: dependent, Sources: firing, Fires: true}
		}
	}
	if !dependent.IsConfigured() {
		return Trigger{}
	}

	changing := lists.Filter(dependent.TriggerSources(), func(source *eval.Instance) bool {
		return source.Action() == splitter.Update || MayReplace(source)
	})
	return Trigger{Dependent: dependent, Sources: changing}
}

// Unknowable says why a value is unknown in every plan, so that no stage can make it known.
type Unknowable struct {
	// Cause is a clause with a final period, such as "it comes from uuid(), whose result no plan knows."
	Cause  string
	Remedy string
}

// NeverKnown returns why a value with these sources stays unknown, or nil if applying the sources makes it known.
func NeverKnown(sources eval.Sources) *Unknowable {
	if sources.ImpureFunction != "" {
		return &Unknowable{
			Cause:  fmt.Sprintf("it comes from %s(), whose result is unknown in every plan.", sources.ImpureFunction),
			Remedy: "Keep the value in a resource, such as time_static or random_uuid.",
		}
	}

	for _, origin := range sources.Origins {
		function, caller := origin.UnknownOnEveryPlan()
		if function == "" {
			continue
		}

		callerName := "it"
		if caller != origin.Instance {
			callerName = Describe(caller)
		}
		return &Unknowable{
			Cause: fmt.Sprintf("it waits on %s, which every plan changes because %s calls %s().",
				Describe(origin.Instance), callerName, function),
			Remedy: "Trigger that change by something stable, or remove the dependency on it.",
		}
	}
	return nil
}

// KnownAfterApply reports whether a value with these sources is unknown now, and known once they are applied.
func KnownAfterApply(sources eval.Sources) bool {
	return len(sources.Origins) > 0 && NeverKnown(sources) == nil
}
