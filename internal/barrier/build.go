// Package barrier builds the graph that splitter schedules: the instances and
// their dependencies, and then each kind of barrier and tie from a file of its own.
package barrier

import (
	"context"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/internal/settings"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Input is what a graph is built from.
type Input struct {
	Config   *config.Config
	Evidence forecast.Evidence
	// State returns the state before moves and refresh. It is nil where there is none to be had.
	State func() ([]planjson.Object, error)
	Hints settings.Hints
	// Engine is "terraform" or "tofu".
	Engine string
}

// Result is a graph with all that was noticed on the way.
type Result struct {
	Graph    *splitter.Graph
	Warnings []splitter.Warning
	// Problems are errors that no staging mends. With any, the graph is not to be run.
	Problems []string

	// Unread names the module calls whose source is not installed.
	Unread []string

	// builder made the graph, and guarded holds the changes that the guards judge.
	builder, guarded *builder
}

// passes add the barriers. To add a kind, write its pass in a file of its own and list it here.
var passes = []func(*builder){
	(*builder).declaredOrder,
	(*builder).unknownValues,
	(*builder).unconfiguredProviders,
	(*builder).missingKinds,
	(*builder).missingNamespaces,
	(*builder).failingReads,
	(*builder).handovers,
	// This one looks at the barriers before it.
	(*builder).lostCreateBeforeDestroy,
}

// tiePasses add what matters only where there is more than one stage.
var tiePasses = []func(*builder){
	(*builder).deleteTies,
	(*builder).loanTies,
	(*builder).triggerTies,
	(*builder).outputTies,
	(*builder).readinessTies,
}

// Build returns the graph of an apply.
func Build(ctx context.Context, in Input) (*Result, error) {
	b, err := newBuilder(ctx, in)
	if err != nil {
		return nil, err
	}
	if run := b.withDroppedReleases(); run != nil {
		in.Evidence.Run = run
		if b, err = b.restart(ctx, in); err != nil {
			return nil, err
		}
	}
	if err := b.checkHints(); err != nil {
		return nil, err
	}
	b.readFailures()
	b.takeInventory()
	for _, pass := range passes {
		pass(b)
	}
	if len(b.barriers) > 0 {
		b.findMoves()
	}
	b.addNodes()
	b.addBarriers()
	if len(b.barriers) > 0 {
		for _, pass := range tiePasses {
			pass(b)
		}
	}
	b.reportFailures()
	return b.result()
}

type builder struct {
	Input
	forecast *forecast.Forecast
	// readChart reads a release's chart, until the build is cancelled.
	readChart func(kube.Release) kube.Contents
	// pullState is asked at most once, and only if needed. err is set if it was, and failed.
	pullState func() (map[addrs.Instance]*planjson.Object, error)
	err       error

	failures   []*failure
	failuresAt map[*config.Node][]*failure
	providers  map[*config.Node]*provider
	downstream map[*config.Node]map[*config.Node]bool
	inventory
	writersByPath map[string][]*forecast.Instance

	barriers  []barrier
	loans     []loan
	supplying map[*forecast.Instance]bool
	movedFrom map[addrs.Instance]addrs.Instance

	graph     *splitter.Graph
	nodes     []splitter.Node
	instances map[*forecast.Instance]splitter.Node

	warnings []splitter.Warning
	doubts   []*doubt
	problems []string
}

func newBuilder(ctx context.Context, in Input) (*builder, error) {
	f, err := forecast.New(in.Config, in.Evidence)
	if err != nil {
		return nil, err
	}
	charts := sync.OnceValue(func() *kube.Charts { return kube.NewCharts(in.Config.Dir) })
	b := &builder{
		Input: in, forecast: f, graph: &splitter.Graph{},
		readChart: func(release kube.Release) kube.Contents { return charts().Read(ctx, release) },
		providers: map[*config.Node]*provider{}, downstream: map[*config.Node]map[*config.Node]bool{},
		instances: map[*forecast.Instance]splitter.Node{}, supplying: map[*forecast.Instance]bool{},
	}
	b.pullState = sync.OnceValues(func() (map[addrs.Instance]*planjson.Object, error) {
		objects, err := in.State()
		state := make(map[addrs.Instance]*planjson.Object, len(objects))
		for i := range objects {
			state[objects[i].Address] = &objects[i]
		}
		return state, err
	})
	return b, nil
}

// restart returns a builder for another plan of the same state.
func (b *builder) restart(ctx context.Context, in Input) (*builder, error) {
	next, err := newBuilder(ctx, in)
	if err == nil {
		next.pullState = b.pullState
	}
	return next, err
}

// state is empty where there is none to be had.
func (b *builder) state() (state map[addrs.Instance]*planjson.Object) {
	if b.State != nil {
		state, b.err = b.pullState()
	}
	return state
}

func (b *builder) result() (*Result, error) {
	result := &Result{Graph: b.graph, Problems: distinct(b.problems), builder: b, guarded: b}
	for _, module := range b.Config.Modules() {
		if module.Missing && b.forecast.IsCalled(module) {
			result.Unread = append(result.Unread, module.Call.String())
			b.warnUnsure("what "+module.Call.String()+" holds", []forecast.Doubt{{Why: notInstalled, At: module.Call.Range}})
		}
	}
	result.Warnings = b.listWarnings()
	return result, b.err
}

// consumer is what a barrier blocks: one instance, or else all of a node.
type consumer struct {
	node     *config.Node
	instance *forecast.Instance
}

func instanceConsumer(instance *forecast.Instance) consumer { return consumer{instance.Node, instance} }

func (c consumer) String() string {
	if c.instance != nil {
		return c.instance.Address.String()
	}
	return c.node.String()
}

type barrier struct {
	supplier *forecast.Instance
	consumer consumer
	reason   splitter.Reason
	// needsValue is as in splitter.Barrier.
	needsValue bool
}

// block records that a consumer must wait for each of the suppliers.
func (b *builder) block(c consumer, suppliers []*forecast.Instance, reason splitter.Reason) {
	for _, supplier := range suppliers {
		b.barriers = append(b.barriers, barrier{supplier: supplier, consumer: c, reason: reason})
		b.supplying[supplier] = true
	}
}

// dependsOn reports whether the engine orders one node after another.
func (b *builder) dependsOn(dependent, dependency *config.Node) bool {
	if dependent == nil || dependency == nil || dependent.ID <= dependency.ID {
		return false
	}
	if b.downstream[dependency] == nil {
		reached := map[*config.Node]bool{}
		config.Downstream(dependency.Dependents, func(n *config.Node) bool {
			reached[n] = true
			return true
		})
		b.downstream[dependency] = reached
	}
	return b.downstream[dependency][dependent]
}

// allInstances yields every instance of every resource block, orphans last.
func (b *builder) allInstances(yield func(*forecast.Instance) bool) {
	groups := make([][]*forecast.Instance, 0, len(b.Config.Nodes))
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Resource {
			groups = append(groups, b.forecast.Instances(node))
		}
	}
	for _, group := range append(groups, b.forecast.Orphans()...) {
		for _, instance := range group {
			if !yield(instance) {
				return
			}
		}
	}
}

func location(r hcl.Range) splitter.Location {
	return splitter.Location{File: r.Filename, Line: r.Start.Line}
}

// locate returns where an instance is declared, if it still is.
func locate(instance *forecast.Instance) splitter.Location {
	if instance.Node == nil {
		return splitter.Location{}
	}
	return location(instance.Node.Range)
}

// describe names an instance with its place, for a message.
func describe(instance *forecast.Instance) string {
	if at := locate(instance); at.File != "" {
		return instance.Address.String() + " (" + at.String() + ")"
	}
	return instance.Address.String()
}

// distinct drops repeats, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	var kept []T
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
