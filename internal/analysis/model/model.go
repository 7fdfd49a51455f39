package model

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Input is what a model is built from. Package load prepares it, and rules have no use for it.
type Input struct {
	Config   *config.Config
	Evidence eval.Evidence
	// Discarded lists the instances whose planned result is wrong although Terraform reported no error.
	Discarded []Discarded
	Hints     settings.Hints
	Commands  project.Commands
	Scope     splitter.Scope
	// ProviderVersions holds the versions in the lock file, by provider type.
	ProviderVersions map[string]string
	Reader           Reader
}

// Discarded is an instance that its provider planned without the right cluster to talk to.
type Discarded struct {
	Address addrs.Instance
	// Why is a sentence for the user, without a final period.
	Why string
}

// Reader is the model's only access to files, charts and the state. Rules have no use for it.
type Reader interface {
	// FileExists reports whether there is a file or directory at a path.
	FileExists(path string) bool
	// ResolveConnection looks a provider's cluster up in its kubeconfig, so that connections can be compared.
	ResolveConnection(connection kubernetes.Connection) kubernetes.Connection
	// Chart renders the chart of a release.
	Chart(release kubernetes.Release) helm.Contents
	// PreloadCharts renders several charts concurrently, so that Chart returns at once.
	PreloadCharts(releases []kubernetes.Release)
	// HasState reports whether State can ask a backend.
	HasState() bool
	// State returns the state before moves and refresh. It is empty unless HasState is true.
	State() map[addrs.Instance]*planjson.Object
}

// Model describes one root module and its plan.
type Model struct {
	input    Input
	forecast *eval.Forecast

	planErrors []*PlanError
	// errorsByNode holds the errors that are about no node under nil.
	errorsByNode map[*config.Node][]*PlanError

	clusterResources  []*ClusterResource
	clusterResourceOf map[*eval.Instance]*ClusterResource
	releases          []*ClusterResource

	// The remaining fields remember answers that are computed on first use.
	instances     func() []*eval.Instance
	fileWriters   func() map[string][]*eval.Instance
	provisioners  func() []*eval.Instance
	pendingCRDs   func() map[kubernetes.GroupKind][]PendingCRD
	servedKinds   func() map[kubernetes.GroupKind][]ServedKind
	preloadCharts func()
	providers     map[providerInstance]*Provider
	dependents    map[*config.Node]map[*config.Node]bool

	createsFirstBlocks map[*config.Node]bool
}

// New builds a model. It fails only on variables that cannot be read.
func New(input Input) (*Model, error) {
	evidence := input.Evidence
	for _, discarded := range input.Discarded {
		evidence.Discarded = append(evidence.Discarded, discarded.Address)
	}

	forecast, err := eval.New(input.Config, evidence, providers.ResourceType)
	if err != nil {
		return nil, err
	}

	m := &Model{
		input:      input,
		forecast:   forecast,
		providers:  map[providerInstance]*Provider{},
		dependents: map[*config.Node]map[*config.Node]bool{},
	}
	m.instances = sync.OnceValue(m.listInstances)
	m.fileWriters = sync.OnceValue(m.indexFileWriters)
	m.provisioners = sync.OnceValue(m.listProvisioners)
	m.pendingCRDs = sync.OnceValue(m.indexPendingCRDs)
	m.servedKinds = sync.OnceValue(m.indexServedKinds)
	m.preloadCharts = sync.OnceFunc(func() { input.Reader.PreloadCharts(m.PendingReleases()) })

	// Cluster resources come second, because what their providers wait for depends on the errors.
	m.collectErrors()
	m.collectClusterResources()
	return m, nil
}

// Config returns the configuration. Its Nodes field lists every node after all of that node's dependencies.
func (m *Model) Config() *config.Config { return m.input.Config }

// Forecast returns the evaluator, which predicts what the plan skipped. Rules mostly use:
//
//	Planned(node)          whether Terraform planned the node without an error
//	Reached(node)          whether Terraform got as far as the node
//	Waits(node)            the count, for_each or import id of a node that is not known yet
//	NearestPending(nodes)  the pending changes among nodes or upstream, with no other change in between
//	IsSecret(text)         whether text holds a sensitive value
func (m *Model) Forecast() *eval.Forecast { return m.forecast }

// Plan returns what the untargeted plan said. It is nil for "tfsplit check", which assumes an empty state.
func (m *Model) Plan() *planjson.Run { return m.input.Evidence.Run }

// Hints returns what .tfsplit.yaml declares.
func (m *Model) Hints() settings.Hints { return m.input.Hints }

// Scope returns the value of --scope.
func (m *Model) Scope() splitter.Scope { return m.input.Scope }

// Engine returns "terraform" or "tofu".
func (m *Model) Engine() string { return m.input.Commands.Engine }

// Commands writes the commands on the state that a remedy recommends.
func (m *Model) Commands() project.Commands { return m.input.Commands }

// IsTerraformAtLeast reports whether the plan is known to come from Terraform, and not OpenTofu, in this version or
// a later one.
func (m *Model) IsTerraformAtLeast(version string) bool {
	if m.Engine() == "tofu" || m.Plan() == nil || m.Plan().Version == "" {
		return false
	}
	return m.forecast.EngineIsAtLeast(version, version)
}

// ProviderVersion returns the locked version of a provider type such as "helm", or "" if there is none.
func (m *Model) ProviderVersion(providerType string) string {
	return m.input.ProviderVersions[providerType]
}

// HasStoredState reports whether StoredState is available. It is not with saved output or "tfsplit check".
func (m *Model) HasStoredState() bool { return m.input.Reader.HasState() }

// StoredState returns the state as the backend holds it, before moves and refresh. The first call pulls the state,
// which is slow. For the refreshed state, which the plan includes, use instance.Before.
func (m *Model) StoredState() map[addrs.Instance]*planjson.Object { return m.input.Reader.State() }

// Instances returns every instance of every resource, data and ephemeral block, in dependency order. Orphans come
// last. The instances of one block are adjacent.
func (m *Model) Instances() []*eval.Instance { return m.instances() }

func (m *Model) listInstances() []*eval.Instance {
	var instances []*eval.Instance
	for _, block := range m.Nodes(config.Resource) {
		instances = append(instances, m.InstancesOf(block)...)
	}
	for _, orphans := range m.forecast.Orphans() {
		instances = append(instances, orphans...)
	}
	return instances
}

// InstancesOf returns the instances of a block in all instances of its module, including those being deleted.
func (m *Model) InstancesOf(block *config.Node) []*eval.Instance { return m.forecast.Instances(block) }

// Nodes returns the nodes of one kind, in dependency order.
func (m *Model) Nodes(kind config.Kind) []*config.Node {
	return lists.Filter(m.Config().Nodes, func(node *config.Node) bool { return node.Kind == kind })
}

// ManagedBlocks returns the resource blocks, without data and ephemeral blocks, in dependency order.
func (m *Model) ManagedBlocks() []*config.Node {
	return lists.Filter(m.Config().Nodes, (*config.Node).IsManaged)
}

// DependsOn reports whether Terraform orders one node after another, directly or not. It is false if the two are
// the same, or if either is nil, so the Node of an orphan can be passed without a check.
func (m *Model) DependsOn(dependent, dependency *config.Node) bool {
	if dependent == nil || dependency == nil || dependent.ID <= dependency.ID {
		return false
	}

	if m.dependents[dependency] == nil {
		m.dependents[dependency] = WithDependents(dependency.Dependents...)
	}
	return m.dependents[dependency][dependent]
}

// WithDependents returns the set of some nodes and all that depends on them, directly or not.
func WithDependents(nodes ...*config.Node) map[*config.Node]bool {
	reached := map[*config.Node]bool{}
	config.WalkDependents(nodes, func(node *config.Node) bool {
		reached[node] = true
		return true
	})
	return reached
}

// DeclaredDependencies returns what depends_on names, on a block and on the module calls around it.
func DeclaredDependencies(block *config.Node) []*config.Node {
	declared := block.Module.References(block.Attribute("depends_on"))
	for module := block.Module; module.Parent != nil; module = module.Parent {
		declared = append(declared, module.Parent.References(module.Call.Attribute("depends_on"))...)
	}
	return declared
}

// Location returns the file and first line of a source range, such as node.Range.
func Location(source hcl.Range) splitter.Location {
	return splitter.Location{File: source.Filename, Line: source.Start.Line}
}

// InstanceLocation returns where an instance is declared. It is empty for an orphan.
func InstanceLocation(instance *eval.Instance) splitter.Location {
	if instance.Node == nil {
		return splitter.Location{}
	}
	return Location(instance.Node.Range)
}

// Describe names an instance for a message, as in "helm_release.app (main.tf:12)".
func Describe(instance *eval.Instance) string {
	location := InstanceLocation(instance)
	if location.File == "" {
		return instance.Address.String()
	}
	return instance.Address.String() + " (" + location.String() + ")"
}

// ArgumentText returns a string argument as it will be after the apply, or "" unless all of it is known.
func ArgumentText(instance *eval.Instance, name string) string {
	return kubernetes.Text(instance.After([]string{name}), name)
}
