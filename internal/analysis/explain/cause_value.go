package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// unknownValue follows a value that the consumer needs, and that is unknown from the supplier.
func (t *tracer) unknownValue(b barrier) (finding, bool) {
	if b.consumer == nil {
		return finding{}, false
	}
	switch b.Kind {
	case splitter.BarrierProvider:
		provider := providerOf(b.consumer)
		return t.follow(b.supplier, t.originsOf(provider, func() []eval.Origin { return t.Forecast.Provider(provider).Origins }))
	case splitter.BarrierUnknown:
		return t.follow(b.supplier, t.originsOf(b.consumer, func() []eval.Origin { return t.awaited(b.consumer) }))
	default:
		return finding{}, false
	}
}

// providerOf returns a resource's provider, and any other node as it is.
func providerOf(node *config.Node) *config.Node { return cmp.Or(node.Provider, node) }

// awaited returns what keeps a node from being expanded, or else what its arguments are unknown from.
func (t *tracer) awaited(node *config.Node) []eval.Origin {
	var origins []eval.Origin
	for _, wait := range t.Forecast.Waits(node) {
		origins = append(origins, wait.Origins...)
	}
	if len(origins) == 0 && node.Kind == config.Resource {
		for _, instance := range t.Forecast.Instances(node) {
			origins = append(origins, instance.ArgumentSources().Origins...)
		}
	}
	return origins
}

func (t *tracer) originsOf(owner any, find func() []eval.Origin) map[*eval.Instance][]eval.Origin {
	if t.origins[owner] == nil {
		t.origins[owner] = map[*eval.Instance][]eval.Origin{}
		for _, origin := range find() {
			t.origins[owner][origin.Instance] = append(t.origins[owner][origin.Instance], origin)
		}
	}
	return t.origins[owner]
}

// follow prefers an attribute of the supplier's own: that stays unknown whatever becomes of a data source.
func (t *tracer) follow(supplier *eval.Instance, all map[*eval.Instance][]eval.Origin) (finding, bool) {
	var attributes []string
	origins := all[supplier]
	for _, origin := range origins {
		if origin.Via == nil && origin.Attribute != "" {
			attributes = append(attributes, origin.Attribute)
		}
	}
	if len(attributes) > 0 {
		at := place{kind: splitter.CauseAttribute, subject: supplier.Address.Block().String(), at: declaration(supplier.Node)}
		return finding{place: at, names: attributes, word: wordAttribute}, true
	}
	if i := slices.IndexFunc(origins, func(o eval.Origin) bool { return o.Via != nil }); i >= 0 {
		return t.deferred(supplier, origins[i].Via)
	}
	return finding{}, false
}

func wordAttribute(findings []finding) (detail, remedy string) {
	first, names := findings[0], collect(findings, namesOf)
	done := "applied"
	if action := first.supplier.Action(); action == planjson.Create || action == planjson.Replace {
		done = string(action) + "d"
	}
	detail = fmt.Sprintf("the %s of %s %s not known until it is %s", list(names), first.subject, agreeing(names, "is", "are"), done)
	if slices.ContainsFunc(findings, func(f finding) bool { return f.Kind == splitter.BarrierProvider }) {
		return detail, "move what uses that provider to a root module of its own."
	}
	return detail, "make what must be known from values that the configuration sets, and use " + agreeing(names, "this attribute", "these attributes") + " only in other arguments."
}

func isDependsOn(d eval.Deferral) bool {
	return d.Kind == eval.DeferredByDependsOn || d.Kind == eval.DeferredByModuleDependsOn
}

// deferred finds what leaves a data source to the apply while the supplier is pending.
func (t *tracer) deferred(supplier, data *eval.Instance) (finding, bool) {
	deferrals := t.deferralsOf(data)[supplier]
	if slices.ContainsFunc(deferrals, func(d eval.Deferral) bool { return d.Kind == eval.DeferredByArgument }) {
		// It could not be read in any case, and the cause lies further back.
		if found, ok := t.follow(supplier, t.originsOf(data, func() []eval.Origin { return data.ArgumentSources().Origins })); ok {
			return found, true
		}
	}
	if len(deferrals) == 0 {
		return finding{}, false
	}
	deferral := deferrals[max(0, slices.IndexFunc(deferrals, isDependsOn))]
	found := finding{
		place:    place{kind: splitter.CauseReference, subject: data.Node.String(), at: deferralAt(deferral, data.Node, supplier.Node)},
		deferral: deferral, data: data, word: wordReference,
	}
	if isDependsOn(deferral) {
		found.kind, found.word = splitter.CauseDependsOn, wordDependsOn
	}
	if deferral.Kind == eval.DeferredByModuleDependsOn {
		found.subject = deferral.Name
	}
	for _, other := range deferrals {
		if other.At != deferral.At {
			found.names = append(found.names, deferralAt(other, data.Node, supplier.Node).String())
		}
	}
	return found, true
}

// deferralAt narrows a reference down to the argument that holds it.
func deferralAt(d eval.Deferral, data, supplier *config.Node) splitter.Location {
	for _, name := range data.Arguments() {
		expr := data.Attribute(name)
		if d.Kind == eval.DeferredByReference && expr != nil && slices.Contains(data.Module.References(expr), supplier) {
			return location(expr.Range())
		}
	}
	return location(d.At)
}

func (t *tracer) deferralsOf(data *eval.Instance) map[*eval.Instance][]eval.Deferral {
	if t.deferrals[data] == nil {
		t.deferrals[data] = map[*eval.Instance][]eval.Deferral{}
		for _, deferral := range data.Deferrals() {
			for _, change := range deferral.Changes {
				t.deferrals[data][change] = append(t.deferrals[data][change], deferral)
			}
		}
	}
	return t.deferrals[data]
}

func whileChanging(findings []finding) string {
	names := waitsFor(findings)
	return fmt.Sprintf("while %s %s changes", list(names), agreeing(names, "has", "have"))
}

func wordDependsOn(findings []finding) (detail, remedy string) {
	first, read := findings[0], "its read"
	remedy = "remove that depends_on, or narrow it to what the read cannot do without."
	if first.deferral.Kind == eval.DeferredByModuleDependsOn {
		read = "the read of " + list(collect(findings, func(f finding) []string { return []string{f.data.Node.String()} }))
		other := "read the data source outside the module."
		if !strings.HasPrefix(first.data.Node.String(), first.subject+".") {
			other = "refer to one output of the module, and not to all of it."
		}
		remedy = "replace that depends_on by references to the outputs that the module needs, or " + other
	}
	return fmt.Sprintf("the depends_on of %s defers %s %s", first.subject, read, whileChanging(findings)), readSooner(findings, remedy)
}

func wordReference(findings []finding) (detail, remedy string) {
	first := findings[0]
	what, remedy := "a reference in", "pass the value through a local, so that the engine reads at once when it is known."
	if first.deferral.Kind == eval.DeferredByCondition {
		what, remedy = "a condition of", "move the condition to a check block."
	}
	return fmt.Sprintf("%s %s defers its read %s", what, first.subject, whileChanging(findings)), readSooner(findings, remedy)
}

// readSooner qualifies the advice to read a data source sooner, which may then find nothing.
func readSooner(findings []finding, remedy string) string {
	isNew := func(f finding) bool {
		return f.supplier.Action() == planjson.Create || f.supplier.Action() == planjson.Replace
	}
	if slices.ContainsFunc(findings, func(f finding) bool {
		return isNew(f) && f.supplier.Address.Resource.Type == f.data.Address.Resource.Type
	}) {
		return ""
	}
	if slices.ContainsFunc(findings, isNew) {
		remedy = "if the read needs nothing that is still to be created, " + remedy
	}
	if others := collect(findings, namesOf); len(others) > 0 {
		remedy += " It is also deferred by " + list(others) + "."
	}
	return remedy
}
