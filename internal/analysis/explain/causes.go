package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// barrier is a reason, with its ends as the forecast and the configuration have them.
type barrier struct {
	*splitter.Reason
	supplier *eval.Instance
	// consumer is nil for a block that has left the configuration.
	consumer *config.Node
}

// A finding is where one barrier leads. All that are found at one place are one cause.
type finding struct {
	barrier
	place
	// names are what the cause's sentence lists of this barrier, such as an attribute or a kind.
	names []string
	// deferral is set where a data source is deferred, and data is that.
	deferral eval.Deferral
	data     *eval.Instance
	// word gives the sentence and the remedy for all findings of the place.
	word func([]finding) (detail, remedy string)
}

type place struct {
	kind    splitter.CauseKind
	subject string
	at      splitter.Location
	// supplies tells apart what one supplier does, such as make a namespace and install a CRD.
	supplies splitter.BarrierKind
}

type tracer struct {
	Sources
	nodes map[string]*config.Node
	// origins caches, for a consumer or a deferred data source, what it is unknown from, by pending change.
	origins map[any]map[*eval.Instance][]eval.Origin
	// deferrals caches what defers a data source, by pending change.
	deferrals map[*eval.Instance]map[*eval.Instance][]eval.Deferral
}

func newTracer(from Sources) *tracer {
	return &tracer{
		Sources: from, nodes: map[string]*config.Node{},
		origins: map[any]map[*eval.Instance][]eval.Origin{}, deferrals: map[*eval.Instance]map[*eval.Instance][]eval.Deferral{},
	}
}

func (t *tracer) trace(plan *splitter.Plan) {
	for _, node := range t.Config.Nodes {
		if node.Kind != config.Done && len(plan.Stages) > 1 {
			t.nodes[node.String()] = node
		}
	}
	var all []finding
	for _, stage := range plan.Stages {
		for i, reason := range stage.Reasons {
			b := barrier{&stage.Reasons[i], t.instance(reason.Supplier), t.nodes[reason.Consumer]}
			if instance := t.instance(reason.Consumer); instance != nil {
				b.consumer = instance.Node
			}
			if b.supplier != nil {
				found := t.find(plan, b)
				found.barrier = b
				all = append(all, found)
			}
		}
	}
	joinReadsOfServers(all)
	var causes [][]finding
	numbers := map[place]int{}
	for _, found := range all {
		if numbers[found.place] == 0 {
			causes = append(causes, nil)
			numbers[found.place] = len(causes)
		}
		found.Cause = numbers[found.place]
		causes[found.Cause-1] = append(causes[found.Cause-1], found)
	}
	for _, findings := range causes {
		first := findings[0]
		cause := splitter.Cause{Kind: first.kind, Subject: first.subject, At: first.at, WaitsFor: waitsFor(findings)}
		cause.Detail, cause.Remedy = first.word(findings)
		plan.Causes = append(plan.Causes, cause)
	}
}

// joinReadsOfServers makes one cause of a new cluster or server, which is often
// looked up as well as referred to by the provider that connects to it.
func joinReadsOfServers(all []finding) {
	servers := map[*eval.Instance]finding{}
	for _, found := range all {
		if found.kind == splitter.CauseAttribute && found.Kind == splitter.BarrierProvider {
			servers[found.supplier] = found
		}
	}
	for i, found := range all {
		if server, ok := servers[found.supplier]; ok && found.Kind == splitter.BarrierRead {
			all[i].place, all[i].word = server.place, server.word
		}
	}
}

func (t *tracer) find(plan *splitter.Plan, b barrier) finding {
	if plan.Destroy {
		return outlived(b)
	}
	if b.Kind == splitter.BarrierOrder && b.Evidence == splitter.Declared {
		if found, ok := t.declared(b); ok {
			return found
		}
	}
	if found, ok := t.unknownValue(b); ok {
		return found
	}
	return t.supplied(b)
}

// declared finds the order or the step that names both ends.
func (t *tracer) declared(b barrier) (finding, bool) {
	consumer, _ := addrs.ParseTarget(b.Consumer)
	namesSupplier := func(ref settings.Ref) bool { return ref.Target.Matches(b.supplier.Address) }
	namesConsumer := func(ref settings.Ref) bool {
		return ref.Target == consumer || ref.Target.Matches(addrs.Instance(consumer))
	}
	for _, order := range t.Hints.Order {
		if !slices.ContainsFunc(order.First, namesSupplier) || !slices.ContainsFunc(order.Then, namesConsumer) {
			continue
		}
		var first []string
		for _, ref := range order.First {
			first = append(first, ref.Target.String())
		}
		found := finding{place: place{kind: splitter.CauseDeclared, subject: "an order", at: splitter.Location{File: settings.FileName, Line: order.First[0].Line}}}
		if i := slices.IndexFunc(t.Hints.Steps, func(s settings.Step) bool { return s.Name == order.Step }); i >= 0 {
			found.subject, found.at.Line = "the step "+order.Step, t.Hints.Steps[i].Line
		}
		found.word = func([]finding) (string, string) {
			return fmt.Sprintf("%s asks that %s be applied first", found.subject, list(first)), ""
		}
		return found, true
	}
	return finding{}, false
}

func location(r hcl.Range) splitter.Location {
	return splitter.Location{File: r.Filename, Line: r.Start.Line}
}

// declaration returns where a block stands or, in a module that was downloaded
// and so is not for its user to change, where that is called.
func declaration(node *config.Node) splitter.Location {
	if node == nil {
		return splitter.Location{}
	}
	for strings.Contains(node.Range.Filename, ".terraform/modules/") && node.Module.Call != nil {
		node = node.Module.Call
	}
	return location(node.Range)
}
