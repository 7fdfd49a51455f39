package barrier

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// facts are all that rules may know. They are built once, and nothing changes
// them: what is costly is only worked out when it is first asked for.
type facts struct {
	Input
	forecast *eval.Forecast
	// readChart reads a release's chart, until the build is cancelled.
	readChart func(kubernetes.Release) helm.Contents
	stored    *storedState

	failures   []*failure
	failuresAt map[*config.Node][]*failure
	inventory

	providers  map[providerInstance]*provider
	creations  map[string]*creations
	downstream map[*config.Node]map[*config.Node]bool
	// writers returns the local files that are to be written, by path.
	writers func() map[string][]*eval.Instance
	// provisioners returns the instances whose provisioners are to run.
	provisioners func() []*eval.Instance
}

// storedState is the state as the backend holds it. It is pulled at most once, and only if needed.
type storedState struct {
	objects map[addrs.Instance]*planjson.Object
	err     error
}

// gather returns the facts of an apply, with what a plan is known to leave unsaid made good.
func gather(ctx context.Context, in Input) (*facts, error) {
	f, err := newFacts(ctx, in, &storedState{})
	if err == nil {
		f, err = f.withErrorsPlaced(ctx)
	}
	if err != nil {
		return nil, err
	}
	return f.reconsidered(ctx)
}

func newFacts(ctx context.Context, in Input, stored *storedState) (*facts, error) {
	seen, err := eval.New(in.Config, in.Evidence, providers.ResourceType)
	if err != nil {
		return nil, err
	}
	f := &facts{
		Input: in, forecast: seen, stored: stored,
		readChart: func(release kubernetes.Release) helm.Contents { return in.Charts.Read(ctx, release) },
		providers: map[providerInstance]*provider{}, creations: map[string]*creations{}, downstream: map[*config.Node]map[*config.Node]bool{},
	}
	f.writers, f.provisioners = sync.OnceValue(f.findWriters), sync.OnceValue(f.findProvisioners)
	f.readFailures()
	f.takeInventory()
	return f, nil
}

// state is empty where there is none to be had.
func (f *facts) state() map[addrs.Instance]*planjson.Object {
	if f.State != nil && f.stored.objects == nil {
		objects, err := f.State()
		*f.stored = storedState{make(map[addrs.Instance]*planjson.Object, len(objects)), err}
		for i := range objects {
			f.stored.objects[objects[i].Address] = &objects[i]
		}
	}
	return f.stored.objects
}

// dependsOn reports whether the engine orders one node after another.
func (f *facts) dependsOn(dependent, dependency *config.Node) bool {
	if dependent == nil || dependency == nil || dependent.ID <= dependency.ID {
		return false
	}
	if f.downstream[dependency] == nil {
		reached := map[*config.Node]bool{}
		config.Downstream(dependency.Dependents, func(n *config.Node) bool {
			reached[n] = true
			return true
		})
		f.downstream[dependency] = reached
	}
	return f.downstream[dependency][dependent]
}

// allInstances yields every instance of every resource block, orphans last.
func (f *facts) allInstances(yield func(*eval.Instance) bool) {
	groups := make([][]*eval.Instance, 0, len(f.Config.Nodes))
	for _, node := range f.Config.Nodes {
		if node.Kind == config.Resource {
			groups = append(groups, f.forecast.Instances(node))
		}
	}
	for _, group := range append(groups, f.forecast.Orphans()...) {
		for _, instance := range group {
			if !yield(instance) {
				return
			}
		}
	}
}

// isTerraformSince reports whether the engine is known to be Terraform, of this release or a later one.
func (f *facts) isTerraformSince(release string) bool {
	run := f.Evidence.Run
	return f.Engine != "tofu" && run != nil && run.Version != "" && f.forecast.EngineIsAtLeast(release, release)
}

func location(r hcl.Range) splitter.Location {
	return splitter.Location{File: r.Filename, Line: r.Start.Line}
}

// locate returns where an instance is declared, if it still is.
func locate(instance *eval.Instance) splitter.Location {
	if instance.Node == nil {
		return splitter.Location{}
	}
	return location(instance.Node.Range)
}

// describe names an instance with its place, for a message.
func describe(instance *eval.Instance) string {
	if at := locate(instance); at.File != "" {
		return instance.Address.String() + " (" + at.String() + ")"
	}
	return instance.Address.String()
}

// argumentText returns an argument as it will be, or "" unless it is known text.
func argumentText(instance *eval.Instance, name string) string {
	return kubernetes.Text(instance.After([]string{name}), name)
}

// neverSettles says why a value is unknown in every plan, or returns "".
func neverSettles(sources eval.Sources) string {
	if sources.Impure != "" {
		return fmt.Sprintf("it comes from %s(), whose result no plan knows. Keep the value in a resource, such as time_static or random_uuid.", sources.Impure)
	}
	for _, origin := range sources.Origins {
		function, caller := origin.NeverSettles()
		if function == "" {
			continue
		}
		who := "it"
		if caller != origin.Instance {
			who = describe(caller)
		}
		return fmt.Sprintf("it waits on %s, which every plan changes because %s calls %s(). Trigger that change by something stable, or remove the dependency on it.",
			describe(origin.Instance), who, function)
	}
	return ""
}

// isNew reports whether applying an instance makes a new object.
func isNew(instance *eval.Instance) bool {
	return instance.Action() == planjson.Create || instance.Action() == planjson.Replace
}

// changingDependents returns the existing instances with a change that depend on a block in the configuration.
func (f *facts) changingDependents(node *config.Node) []*eval.Instance {
	var dependents []*eval.Instance
	config.Downstream(node.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() {
			for _, instance := range f.forecast.Instances(dependent) {
				if instance.MayExist() && instance.IsPending() {
					dependents = append(dependents, instance)
				}
			}
		}
		return true
	})
	return dependents
}

// createFirstDependents returns the dependents from which a replacement among the instances
// of a block inherits create_before_destroy. A plan without any of them forgets it.
func (f *facts) createFirstDependents(node *config.Node, instances []*eval.Instance) []*config.Node {
	if node.CreatesFirst() || !slices.ContainsFunc(instances, mayReplace) {
		return nil
	}
	return lendersOfCreateFirst(node)
}

// lendersOfCreateFirst returns the dependents of a block that have create_before_destroy.
func lendersOfCreateFirst(node *config.Node) []*config.Node {
	var dependents []*config.Node
	config.Downstream(node.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() && dependent.CreatesFirst() {
			dependents = append(dependents, dependent)
		}
		return true
	})
	return dependents
}

func mayReplace(instance *eval.Instance) bool {
	return instance.Action() == planjson.Replace || instance.Action() == eval.Undecided
}

func instancesOf(members []*member) []*eval.Instance {
	instances := make([]*eval.Instance, len(members))
	for i, m := range members {
		instances[i] = m.Instance
	}
	return instances
}
