package model

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// CauseReadsMissingObject is the cause of a barrier on a read of something that a supplier creates.
const CauseReadsMissingObject = "reads something that is not there yet"

// Lookup is a data source, an ephemeral resource or an import: something that Terraform reads from a server during
// the plan.
type Lookup struct {
	*eval.Instance
	// FoundNothing is set if the plan read it without an error, and got nulls or an empty list. Otherwise the read
	// failed, was deferred, or was skipped.
	FoundNothing bool
}

// Lookups returns the lookups that have not found what they look for yet.
func (m *Model) Lookups() []Lookup {
	var lookups []Lookup
	for _, instance := range m.Instances() {
		facts := providers.ForResource(instance.Address.Resource)
		if !instance.IsConfigured() || facts.Offline || facts.FileArgument != "" {
			continue
		}

		wasRead := m.forecast.Planned(instance.Node) && instance.Action() != splitter.Read
		if instance.Node.IsManaged() && !m.awaitsImport(instance, wasRead) {
			continue
		}
		if wasRead && !foundNothing(instance, facts) {
			continue
		}
		lookups = append(lookups, Lookup{Instance: instance, FoundNothing: wasRead})
	}
	return lookups
}

func (m *Model) awaitsImport(instance *eval.Instance, wasPlanned bool) bool {
	if len(instance.Node.Imports) == 0 {
		return false
	}
	return !wasPlanned && !instance.Exists() || m.hasFailedImport(instance)
}

func (m *Model) hasFailedImport(instance *eval.Instance) bool {
	return len(m.ErrorsOf(InstanceConsumer(instance), planjson.FailedImport)) > 0
}

// foundNothing recognizes the data sources that return nulls or an empty list where others fail.
func foundNothing(read *eval.Instance, facts providers.Resource) bool {
	values := read.Before()
	if facts.UIDs != nil {
		_, liveUID := facts.UIDs(values)
		return liveUID == "" && read.Address.Resource.Mode == addrs.Data
	}

	for name, value := range values {
		if len(kubernetes.Items(value)) > 0 && !slices.Contains(read.Node.Arguments(), name) {
			return false
		}
	}
	return values != nil && len(providers.ListedResourceTypes(read.Address.Resource.Type)) > 0
}

// ImportSuppliers finds what may create the object that a lookup imports: the new objects that its known id comes
// from and, once the import has failed, those that its resource names in depends_on.
func (m *Model) ImportSuppliers(lookup Lookup) Suppliers {
	if m.HasUnknownExpansion(lookup.Node) {
		return Suppliers{}
	}

	var sources []*config.Node
	for _, importBlock := range lookup.Node.Imports {
		id := importBlock.Block.Body.Attributes["id"]
		if id != nil {
			sources = append(sources, importBlock.Module.References(id.Expr)...)
		}
	}
	if m.hasFailedImport(lookup.Instance) {
		sources = append(sources, DeclaredDependencies(lookup.Node)...)
	}
	return Inferred(m.NearestNew(sources)...)
}

// HasUnknownExpansion reports whether Terraform cannot plan a node, because its count, for_each, enabled, import id
// or provider key is not known yet.
func (m *Model) HasUnknownExpansion(node *config.Node) bool {
	return slices.ContainsFunc(m.forecast.RequiredArguments(node), eval.RequiredArgument.IsUnknownInPlan)
}

// LookupBarriers is ReadBarriers for suppliers that create the object that a lookup asks for. If the lookup found
// nothing, the barriers also explain the errors in the expressions that use its empty result.
func (m *Model) LookupBarriers(lookup Lookup, suppliers Suppliers) []Finding {
	barrier := Barrier{Suppliers: suppliers, Cause: CauseReadsMissingObject}
	if lookup.Node.IsManaged() {
		barrier.Cause = "imports something that is not there yet"
	}
	if lookup.FoundNothing && !suppliers.IsEmpty() {
		barrier.Explains = m.errorsFromEmptyResult(lookup.Node)
	}
	return m.ReadBarriers(lookup.Instance, barrier)
}

func (m *Model) errorsFromEmptyResult(dataSource *config.Node) []*PlanError {
	usesResult := func(node *config.Node) bool { return m.DependsOn(node, dataSource) }

	return lists.Filter(m.planErrors, func(planError *PlanError) bool {
		isInExpression := planError.Class.Cause == planjson.Mistake && planError.Address.IsZero()
		if !isInExpression && planError.Class.Cause != planjson.Unrecognized {
			return false
		}
		return slices.ContainsFunc(planError.Nodes, usesResult)
	})
}

// ReadBarriers delays a read until its suppliers are applied, as far as Terraform does not do so by itself. The
// caller gives the Suppliers and the Cause in barrier. The result is required if the read failed in the plan, and
// preferred otherwise.
func (m *Model) ReadBarriers(read *eval.Instance, barrier Barrier) []Finding {
	suppliers := barrier.Suppliers.Without(func(supplier *eval.Instance) bool {
		return supplier == read || m.DependsOn(supplier.Node, read.Node)
	})
	suppliers = m.NotAwaitedBy(read, suppliers)
	if suppliers.IsEmpty() {
		return nil
	}

	barrier.Kind = splitter.BarrierRead
	barrier.Consumer = InstanceConsumer(read)
	barrier.Suppliers = suppliers

	readErrors := m.ErrorsOf(barrier.Consumer, planjson.Unrecognized, planjson.FailedImport)
	barrier.Explains = slices.Concat(barrier.Explains, readErrors)
	if len(barrier.Explains) > 0 {
		return []Finding{barrier}
	}

	// One apply performs a deferred read after all of its dependencies. That protection ends if the change that
	// defers the read moves into an early stage.
	deferredBy := read.DeferredBy().Instances()
	isProtected := func(supplier *eval.Instance) bool {
		return len(deferredBy) > 0 && m.DependsOn(read.Node, supplier.Node)
	}
	barrier.Priority = Preferred

	unprotected := barrier
	unprotected.Suppliers = suppliers.Without(isProtected)

	protected := barrier
	protected.Suppliers = suppliers.Without(func(supplier *eval.Instance) bool { return !isProtected(supplier) })
	protected.OnlyIfEarly = deferredBy

	return []Finding{unprotected, protected}
}
