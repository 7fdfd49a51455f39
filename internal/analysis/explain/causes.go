package explain

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// barrier is a reason in a stage plan, with its supplier and its consumer looked up.
type barrier struct {
	*splitter.Reason

	supplier *eval.Instance
	// consumer is nil for a block that has left the configuration.
	consumer *config.Node
}

// cause identifies a root cause: the place in the configuration that a barrier goes back to. Many
// barriers may have one cause. For example, one depends_on on a module may defer ten data sources.
type cause struct {
	kind    splitter.CauseKind
	subject string
	at      splitter.Location
	// supplies tells apart the things that one supplier does, such as creating a namespace and
	// installing a CRD.
	supplies splitter.BarrierKind
}

// finding is one barrier, traced back to its root cause.
type finding struct {
	barrier barrier
	cause   cause

	// names are what the cause's sentence lists for this barrier, such as an attribute or a kind.
	names []string

	// dataSource and deferral are set if the cause is that a data source is read only during apply.
	dataSource *eval.Instance
	deferral   eval.Deferral

	// describe writes the cause's sentence and its remedy, given all findings with that cause. The
	// remedy may be empty.
	describe func([]finding) (detail, remedy string)
}

// tracer traces barriers back to their root causes.
type tracer struct {
	Sources

	// The caches keep a consumer with many suppliers from being evaluated again for each.
	nodeOrigins     map[*config.Node]originsByChange
	instanceOrigins map[*eval.Instance]originsByChange
	deferrals       map[*eval.Instance]deferralsByChange
}

// addCauses fills in plan.Causes, and the Cause of each reason.
func addCauses(plan *splitter.Plan, from Sources) {
	t := &tracer{
		Sources:         from,
		nodeOrigins:     map[*config.Node]originsByChange{},
		instanceOrigins: map[*eval.Instance]originsByChange{},
		deferrals:       map[*eval.Instance]deferralsByChange{},
	}

	var findings []finding
	for _, b := range t.barriersOf(plan) {
		found := t.trace(b, plan.Destroy)
		found.barrier = b
		findings = append(findings, found)
	}
	joinLookupsOfServers(findings)

	for _, group := range lists.GroupBy(findings, func(f finding) cause { return f.cause }) {
		first := group[0]
		detail, remedy := first.describe(group)
		plan.Causes = append(plan.Causes, splitter.Cause{
			Kind:     first.cause.kind,
			Subject:  first.cause.subject,
			At:       first.cause.at,
			WaitsFor: waitsFor(group),
			Detail:   detail,
			Remedy:   remedy,
		})

		for _, found := range group {
			found.barrier.Cause = len(plan.Causes)
		}
	}
}

// barriersOf returns the reasons of a plan whose supplier is a resource instance.
func (t *tracer) barriersOf(plan *splitter.Plan) []barrier {
	if len(plan.Stages) <= 1 {
		return nil
	}

	nodes := map[string]*config.Node{}
	for _, node := range t.Config.Nodes {
		if node.Kind != config.Completion {
			nodes[node.String()] = node
		}
	}

	var barriers []barrier
	for _, stage := range plan.Stages {
		for i, reason := range stage.Reasons {
			supplier := t.instance(reason.Supplier)
			if supplier == nil {
				continue
			}

			consumer := nodes[reason.Consumer]
			if instance := t.instance(reason.Consumer); instance != nil {
				consumer = instance.Node
			}
			barriers = append(barriers, barrier{Reason: &stage.Reasons[i], supplier: supplier, consumer: consumer})
		}
	}

	return barriers
}

func (t *tracer) trace(b barrier, destroy bool) finding {
	if destroy {
		return traceDestroy(b)
	}

	if b.Kind == splitter.BarrierOrder && b.Evidence == splitter.Declared {
		if found, ok := t.traceToSettings(b); ok {
			return found
		}
	}

	if found, ok := t.traceUnknownValue(b); ok {
		return found
	}

	return t.traceToSupplier(b)
}

// joinLookupsOfServers makes one cause of a new cluster or server. Such a resource is often looked up
// by a data source as well as referred to by the provider that connects to it.
func joinLookupsOfServers(findings []finding) {
	servers := map[*eval.Instance]finding{}
	for _, found := range findings {
		if found.cause.kind == splitter.CauseAttribute && found.barrier.Kind == splitter.BarrierProvider {
			servers[found.barrier.supplier] = found
		}
	}

	for i, found := range findings {
		server, isServer := servers[found.barrier.supplier]
		if isServer && found.barrier.Kind == splitter.BarrierRead {
			findings[i].cause = server.cause
			findings[i].describe = server.describe
		}
	}
}

// traceToSettings finds the order or the step in .tfsplit.yaml that names both ends of a barrier.
func (t *tracer) traceToSettings(b barrier) (finding, bool) {
	// A consumer that is no target, such as a local value, matches no order.
	consumer, _ := addrs.ParseTarget(b.Consumer)
	namesSupplier := func(ref settings.Address) bool { return ref.Target.Matches(b.supplier.Address) }
	namesConsumer := func(ref settings.Address) bool {
		return ref.Target == consumer || ref.Target.Matches(addrs.Instance(consumer))
	}

	for _, order := range t.Hints.Order {
		if slices.ContainsFunc(order.First, namesSupplier) && slices.ContainsFunc(order.Then, namesConsumer) {
			return t.orderFinding(order), true
		}
	}

	return finding{}, false
}

func (t *tracer) orderFinding(order settings.Order) finding {
	subject := "an order"
	line := order.First[0].Line
	for _, step := range t.Hints.Steps {
		if step.Name == order.Step {
			subject = "the step " + step.Name
			line = step.Line
			break
		}
	}

	var suppliers []string
	for _, ref := range order.First {
		suppliers = append(suppliers, ref.Target.String())
	}

	return finding{
		cause: cause{
			kind:    splitter.CauseDeclared,
			subject: subject,
			at:      splitter.Location{File: settings.FileName, Line: line},
		},
		describe: func([]finding) (detail, remedy string) {
			return fmt.Sprintf("%s asks that %s be applied first", subject, joinNames(suppliers)), ""
		},
	}
}

// declaredAt returns where a block is declared. For a block in a downloaded module, which the user
// cannot change, it returns where that module is called. node may be nil.
func declaredAt(node *config.Node) splitter.Location {
	if node == nil {
		return splitter.Location{}
	}

	for strings.Contains(node.Range.Filename, ".terraform/modules/") && node.Module.Call != nil {
		node = node.Module.Call
	}

	return model.Location(node.Range)
}

// maxNames is how many names a sentence lists before it counts the rest.
const maxNames = 4

// waitsFor names what the barriers of a cause wait for: what a depends_on names, or else the suppliers'
// blocks. If those are many, it names their top-level modules.
func waitsFor(findings []finding) []string {
	var named, blocks, modules []string
	for _, found := range findings {
		named = append(named, found.deferral.On...)

		block := found.barrier.supplier.Address.Block()
		blocks = append(blocks, block.String())
		if block.Module.IsRoot() {
			modules = append(modules, block.String())
		} else {
			modules = append(modules, block.Module.Ancestor(1).String())
		}
	}

	if len(named) > 0 {
		return lists.SortedSet(named)
	}

	blocks = lists.SortedSet(blocks)
	if len(blocks) <= maxNames {
		return blocks
	}

	return lists.SortedSet(modules)
}

// namesOf returns the names of all findings, sorted and without repeats.
func namesOf(findings []finding) []string {
	var names []string
	for _, found := range findings {
		names = append(names, found.names...)
	}

	return lists.SortedSet(names)
}

// anyBarrier reports whether the barrier of one of the findings matches.
func anyBarrier(findings []finding, matches func(barrier) bool) bool {
	return slices.ContainsFunc(findings, func(found finding) bool { return matches(found.barrier) })
}

// joinNames lists names as a sentence does: "a, b and c". A single name past the limit is still
// named, since "and 1 more" would be no shorter.
func joinNames(names []string) string {
	if len(names) > maxNames+1 {
		return lists.Summarize(names, maxNames)
	}

	return lists.Join(names, "and")
}

// singularOrPlural picks the form that agrees with the number of names.
func singularOrPlural(names []string, singular, plural string) string {
	if len(names) == 1 {
		return singular
	}

	return plural
}
