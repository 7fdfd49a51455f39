package explain

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// originsByChange has the origins of an unknown value, by the pending change that each waits for.
type originsByChange map[*eval.Instance][]eval.Origin

// deferralsByChange has what defers a data source, by the pending change that each waits for.
type deferralsByChange map[*eval.Instance][]eval.Deferral

// traceUnknownValue follows a value that the consumer needs, and that is unknown until the supplier is
// applied. It reports false if the barrier has no such value.
func (t *tracer) traceUnknownValue(b barrier) (finding, bool) {
	if b.consumer == nil {
		return finding{}, false
	}

	switch b.Kind {
	case splitter.BarrierProvider:
		return t.traceOrigins(b.supplier, t.originsOfNode(providerOf(b.consumer), t.providerOrigins))
	case splitter.BarrierUnknown:
		return t.traceOrigins(b.supplier, t.originsOfNode(b.consumer, t.blockingOrigins))
	default:
		return finding{}, false
	}
}

// providerOf returns the provider of a resource, and any other node as it is.
func providerOf(node *config.Node) *config.Node {
	if node.Provider != nil {
		return node.Provider
	}

	return node
}

func (t *tracer) providerOrigins(provider *config.Node) []eval.Origin {
	return t.Forecast.Provider(provider).Origins
}

// blockingOrigins returns what keeps a node's keys unknown or, if those are known, its arguments.
func (t *tracer) blockingOrigins(node *config.Node) []eval.Origin {
	var origins []eval.Origin
	for _, wait := range t.Forecast.RequiredArguments(node) {
		origins = append(origins, wait.Origins...)
	}
	if len(origins) > 0 || node.Kind != config.Resource {
		return origins
	}

	for _, instance := range t.Forecast.Instances(node) {
		origins = append(origins, instance.ArgumentSources().Origins...)
	}

	return origins
}

func (t *tracer) originsOfNode(node *config.Node, find func(*config.Node) []eval.Origin) originsByChange {
	if t.nodeOrigins[node] == nil {
		t.nodeOrigins[node] = groupOrigins(find(node))
	}

	return t.nodeOrigins[node]
}

func (t *tracer) originsOfArguments(instance *eval.Instance) originsByChange {
	if t.instanceOrigins[instance] == nil {
		t.instanceOrigins[instance] = groupOrigins(instance.ArgumentSources().Origins)
	}

	return t.instanceOrigins[instance]
}

func groupOrigins(origins []eval.Origin) originsByChange {
	grouped := originsByChange{}
	for _, origin := range origins {
		grouped[origin.Instance] = append(grouped[origin.Instance], origin)
	}

	return grouped
}

// traceOrigins finds how the supplier makes a value unknown: by an attribute of its own, or by
// deferring a data source. The attribute comes first, because it stays unknown whatever becomes of the
// data source.
func (t *tracer) traceOrigins(supplier *eval.Instance, origins originsByChange) (finding, bool) {
	var attributes []string
	for _, origin := range origins[supplier] {
		if origin.Via == nil && origin.Attribute != "" {
			attributes = append(attributes, origin.Attribute)
		}
	}

	if len(attributes) > 0 {
		return finding{
			cause: cause{
				kind:    splitter.CauseAttribute,
				subject: supplier.Address.Block().String(),
				at:      declaredAt(supplier.Node),
			},
			names:    attributes,
			describe: t.describeUnknownAttribute,
		}, true
	}

	for _, origin := range origins[supplier] {
		if origin.Via != nil {
			return t.traceDeferredRead(supplier, origin.Via)
		}
	}

	return finding{}, false
}

func (t *tracer) describeUnknownAttribute(findings []finding) (detail, remedy string) {
	first := findings[0]
	attributes := namesOf(findings)

	done := "applied"
	if model.IsNew(first.barrier.supplier) {
		done = string(first.barrier.supplier.Action()) + "d"
	}
	detail = fmt.Sprintf("the %s of %s %s not known until it is %s",
		joinNames(attributes), first.cause.subject, singularOrPlural(attributes, "is", "are"), done)

	if anyBarrier(findings, func(b barrier) bool { return b.Kind == splitter.BarrierProvider }) {
		return detail, providerRemedy(findings)
	}

	return detail, t.unknownValueRemedy(first.barrier)
}

// unknownValueRemedy says how a consumer could do without a value that is not known during the plan.
func (t *tracer) unknownValueRemedy(b barrier) string {
	if b.consumer == nil {
		return ""
	}

	for _, required := range t.Forecast.RequiredArguments(b.consumer) {
		if len(required.Origins) == 0 {
			continue
		}

		switch required.Argument {
		case "for_each":
			return "use fixed for_each keys, and put what is not known yet in the values."
		case "count":
			return "compute count from variables or fixed values, and not from another resource's attributes."
		}
	}

	return "use a variable or a fixed value in place of the attribute."
}

// traceDeferredRead finds what makes Terraform read a data source only during apply, while the supplier
// has a pending change.
func (t *tracer) traceDeferredRead(supplier, dataSource *eval.Instance) (finding, bool) {
	deferrals := t.deferralsOf(dataSource)[supplier]
	if len(deferrals) == 0 {
		return finding{}, false
	}

	// With an unknown argument it could not be read in any case, and the root cause lies further back.
	if slices.ContainsFunc(deferrals, func(d eval.Deferral) bool { return d.Kind == eval.DeferredByArgument }) {
		if found, ok := t.traceOrigins(supplier, t.originsOfArguments(dataSource)); ok {
			return found, true
		}
	}

	chosen := deferrals[0]
	if i := slices.IndexFunc(deferrals, isDependsOn); i >= 0 {
		chosen = deferrals[i]
	}

	found := finding{
		cause: cause{
			kind:    splitter.CauseReference,
			subject: dataSource.Node.String(),
			at:      deferredAt(chosen, dataSource.Node, supplier.Node),
		},
		dataSource: dataSource,
		deferral:   chosen,
		describe:   describeReference,
	}
	if isDependsOn(chosen) {
		found.cause.kind = splitter.CauseDependsOn
		found.describe = describeDependsOn
	}
	if chosen.Kind == eval.DeferredByModuleDependsOn {
		found.cause.subject = chosen.Name
	}

	// The remedy lists the other places, because removing only this one would not be enough.
	for _, other := range deferrals {
		if other.At != chosen.At {
			found.names = append(found.names, deferredAt(other, dataSource.Node, supplier.Node).String())
		}
	}

	return found, true
}

func isDependsOn(deferral eval.Deferral) bool {
	return deferral.Kind == eval.DeferredByDependsOn || deferral.Kind == eval.DeferredByModuleDependsOn
}

// deferredAt returns the location of a deferral. For a reference, that is the argument that holds it.
func deferredAt(deferral eval.Deferral, dataSource, supplier *config.Node) splitter.Location {
	if deferral.Kind != eval.DeferredByReference {
		return model.Location(deferral.At)
	}

	for _, name := range dataSource.Arguments() {
		expr := dataSource.Attribute(name)
		if expr != nil && slices.Contains(dataSource.Module.References(expr), supplier) {
			return model.Location(expr.Range())
		}
	}

	return model.Location(deferral.At)
}

func (t *tracer) deferralsOf(dataSource *eval.Instance) deferralsByChange {
	if cached := t.deferrals[dataSource]; cached != nil {
		return cached
	}

	grouped := deferralsByChange{}
	for _, deferral := range dataSource.Deferrals() {
		for _, change := range deferral.Changes {
			grouped[change] = append(grouped[change], deferral)
		}
	}
	t.deferrals[dataSource] = grouped

	return grouped
}

func describeDependsOn(findings []finding) (detail, remedy string) {
	first := findings[0]
	read := "its read"
	remedy = "remove the depends_on, or list in it only what the data source really needs."

	if first.deferral.Kind == eval.DeferredByModuleDependsOn {
		var dataSources []string
		for _, found := range findings {
			dataSources = append(dataSources, found.dataSource.Node.String())
		}
		read = "the read of " + joinNames(lists.SortedSet(dataSources))

		alternative := "refer to one output of the module, and not to all of it."
		if strings.HasPrefix(first.dataSource.Node.String(), first.cause.subject+".") {
			alternative = "read the data source outside the module."
		}
		remedy = "replace the depends_on with references to the outputs that the module needs, or " + alternative
	}

	detail = fmt.Sprintf("the depends_on of %s delays %s %s", first.cause.subject, read, whileChanging(findings))

	return detail, qualifyEarlyRead(findings, remedy)
}

func describeReference(findings []finding) (detail, remedy string) {
	first := findings[0]
	what := "a reference in"
	remedy = "pass the value through a local, " +
		"so that the data source is read during the plan whenever the value is known."

	if first.deferral.Kind == eval.DeferredByCondition {
		what = "a condition of"
		remedy = "move the condition to a check block."
	}

	detail = fmt.Sprintf("%s %s delays its read %s", what, first.cause.subject, whileChanging(findings))

	return detail, qualifyEarlyRead(findings, remedy)
}

func whileChanging(findings []finding) string {
	names := waitsFor(findings)

	return fmt.Sprintf("until apply, because %s %s changes", joinNames(names), singularOrPlural(names, "has", "have"))
}

// qualifyEarlyRead qualifies a remedy that makes Terraform read a data source during the plan, when the
// read may find nothing yet. It returns "" if the data source looks up the very type of resource that
// is still to be created.
func qualifyEarlyRead(findings []finding, remedy string) string {
	waitsForNewObject := false
	for _, found := range findings {
		supplier := found.barrier.supplier
		if !model.IsNew(supplier) {
			continue
		}
		if supplier.Address.Resource.Type == found.dataSource.Address.Resource.Type {
			return ""
		}
		waitsForNewObject = true
	}

	if waitsForNewObject {
		remedy = "if the data source does not need the new resources, " + remedy
	}
	if others := namesOf(findings); len(others) > 0 {
		remedy += " The read is also delayed at " + joinNames(others) + "."
	}

	return remedy
}
