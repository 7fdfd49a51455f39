// Package providers holds all that tfsplit knows about particular providers,
// with one file for each. No other package names a resource type.
//
// Rules ask [ForProvider] about a provider, and [ForResource] about a resource type. Both return
// the zero value for anything that is not listed, so a provider needs an entry
// only for what tfsplit cannot learn from the configuration and the plan.
//
// # Adding a provider
//
// First, create a file named after the provider, with one [Provider] in it. Set
// only the fields that apply. The fields of [Provider] and of [Resource] say
// what each one means.
//
//	var mysql = Provider{
//		Type:      "mysql",
//		HasServer: true,
//		resources: map[string]Resource{
//			"mysql_database": {ForcesNew: []string{"name"}},
//		},
//	}
//
// Second, add the variable to the list knownProviders in providers.go.
//
// Third, add a case to the test of the rule that should now apply. These providers
// are examples, and the tests are below internal/analysis/rules:
//
//	vault.go    a server    terraform/unconfigured_providers_test.go
//	k8s.go      manifests   kubernetes/missing_crds_test.go
//	azurerm.go  a cloud     cloud/lookups_test.go
//
// A new type of a provider that is already listed is one more entry in that
// provider's resources or dataSources.
package providers

import (
	"slices"

	"github.com/hashicorp/go-version"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// knownProviders lists every provider that has a file in this package.
var knownProviders = []*Provider{
	&archive,
	&aws,
	&azurerm,
	&docker,
	&google,
	&helm,
	&k8s,
	&keycloak,
	&kubectl,
	&hashicorpKubernetes,
	&kustomization,
	&local,
	&null,
	&postgresql,
	&random,
	&terraform,
	&time,
	&tls,
	&vault,
}

// Provider is what tfsplit knows about one provider. The zero value knows nothing.
type Provider struct {
	// Type is the last part of the provider's source address. It is also the
	// first word of its resource types.
	Type string

	// OtherTypes are the types under which the same provider is also published, such as google-beta.
	OtherTypes []string

	// IsStateOnly is set if the provider's resources exist nowhere but in the state and in local files.
	IsStateOnly bool

	// IsCloud is set if the provider connects to a public service, which no configuration starts.
	IsCloud bool

	// HasServer is set if the provider connects to one server, which the same configuration may start.
	HasServer bool

	// Connection reads the provider's settings to tell which cluster it uses.
	// Set it for a provider that connects to Kubernetes, and that falls back to
	// the cluster that the environment names.
	Connection func(settings kubernetes.Attributes) kubernetes.Connection

	// ClusterSettings names the block or attribute that holds the connection's
	// settings, if they are not at the top level.
	ClusterSettings string

	// ChecksKubeconfig is set if configuring the provider fails when its
	// kubeconfig does not exist.
	ChecksKubeconfig bool

	// ConnectsOnConfigure selects the releases of the provider that need their server as soon as they are
	// configured, even if they only plan new resources. ConnectsLate reports whether a setting turns that off.
	ConnectsOnConfigure VersionRange
	ConnectsLate        func(settings kubernetes.Attributes) bool

	// PlannedSettings names the settings that become part of planned resources, such
	// as default_tags. They must not change between plan and apply.
	PlannedSettings []string

	// NeedsAPI reports whether a resource type calls a cloud service that must
	// be enabled first. See Resource.ServiceArgument.
	NeedsAPI func(resourceType, service string) bool

	// DropsUnreadable is set if the provider assumes that an object it cannot
	// read is gone, and plans to create it again.
	DropsUnreadable bool

	// Effect is what changing an argument usually does to the provider's
	// resources. Leave it empty if there is no general rule.
	Effect splitter.Action

	// Defaults is set, even if it is empty, if the optional arguments of the
	// provider's resources are known.
	Defaults Defaults

	// resources and dataSources are keyed by type. Ephemeral resources count as data sources.
	resources   map[string]Resource
	dataSources map[string]Resource

	// unlisted describes a type that is in neither table.
	unlisted func(resourceType string) Resource
}

// Resource is what tfsplit knows about one type of resource or data source. The
// zero value knows nothing.
type Resource struct {
	// Object returns the Kubernetes object that a resource makes, or that a data
	// source looks up.
	Object func(kubernetes.Attributes) kubernetes.Object

	// Release returns the Helm release that a resource installs. settings are
	// those of its provider.
	Release func(attributes, settings kubernetes.Attributes) kubernetes.Release

	// ReadAttributes lists the top-level attributes that Object and Release look at. They
	// may be given no others.
	ReadAttributes []string

	// ManifestArgument names the argument whose kind and namespace the provider checks
	// against the cluster while it plans.
	ManifestArgument string

	// DryRuns reports whether a provider with these settings sends the release
	// to the cluster while it plans.
	DryRuns func(settings kubernetes.Attributes) bool

	// ConnectsWhilePlanning reports whether planning a new resource with these attributes
	// contacts the cluster.
	ConnectsWhilePlanning func(kubernetes.Attributes) bool

	// NeedsKnown lists the arguments that must be known while the resource is
	// planned. NeedsKnownIn selects the provider's releases for which that is so.
	NeedsKnown   []string
	NeedsKnownIn VersionRange

	// WaitsByItself is set if applying the resource waits for its CRD and its namespace.
	WaitsByItself bool

	// RetriesBriefly is set if creating the resource waits for its CRD and its namespace
	// for about a minute. That is enough only if they are created at the same moment.
	RetriesBriefly bool

	// Successor is set if another type does the same job, and asks nothing of the
	// cluster while it plans a new object.
	Successor *Successor

	// ImportID returns the ID with which to import an object. Set it if the
	// provider refreshes objects with the API version that is in the state, so
	// that dropping that version makes an import necessary.
	ImportID func(kubernetes.Object) string

	// UIDs returns the UID that the object had when it was applied, if the state
	// keeps that separately, and the UID that the last refresh found.
	UIDs func(kubernetes.Attributes) (stored, live string)

	// FileArgument names the argument that holds the path of a local file which the
	// block writes or reads.
	FileArgument string

	// IsAddOn is set if the resource installs objects in a cluster that tfsplit
	// cannot see beforehand. AddOnName names the argument with the add-on's name.
	IsAddOn   bool
	AddOnName string

	// Cluster is set if the resource is a Kubernetes cluster.
	Cluster *Cluster

	// IsNodes is set if the resource runs a cluster's pods. IsServerless is also
	// set if it runs only selected pods, as a Fargate profile does.
	IsNodes      bool
	IsServerless bool

	// IsServer is set if the resource starts something that a provider may
	// connect to, such as a database.
	IsServer bool

	// Scope returns what else tells two resources of the same name apart. It is
	// given the arguments of the resource, or those of a data source that looks
	// it up. The result is added to Identity.Within.
	Scope func(kubernetes.Attributes) map[string]string

	// ServiceArgument names the argument with the cloud service that the resource enables.
	ServiceArgument string

	// Parent is set if the provider's other resources name this one, and fail while it does not exist.
	Parent *Parent

	// ManualSteps describes what must be done for the resource outside Terraform.
	ManualSteps

	// ForcesNew lists the arguments whose change replaces the resource.
	ForcesNew []string

	// InPlace, if it is set, lists the only arguments for which Provider.Effect holds.
	InPlace []string

	// ReplacedIf names an argument that, while it is true, may turn any update
	// into a replacement.
	ReplacedIf string

	// Defaults adds to Provider.Defaults, and takes precedence over it.
	Defaults Defaults

	// Sensitive lists the computed attributes that the provider marks as sensitive.
	Sensitive []string

	// KnownKeys is set if the provider knows part of a computed set while it plans.
	KnownKeys *eval.KnownKeys

	// Offline is set on a data source that contacts no server.
	Offline bool
}

// Successor is a type of resource to which a moved block can take another.
type Successor struct {
	Type string

	// Since names the first release that has the type, for a message.
	Since string
}

// Parent says how a resource is named by those that need it, as a Vault mount is by its secrets.
type Parent struct {
	// Argument holds the parent's own name.
	Argument string
	// NamedIn lists the arguments of other resources that hold that name.
	NamedIn []string
}

// VersionRange selects releases of a provider. The zero value selects none.
type VersionRange struct {
	// constraint is a version constraint, such as ">= 2.3".
	constraint string

	// includesUnknown is the answer if no lock file says which release is in use.
	includesUnknown bool
}

var allReleases = VersionRange{constraint: ">= 0", includesUnknown: true}

// Include reports whether a release is selected. The release is "" if it is not known.
func (r VersionRange) Include(release string) bool {
	constraint, err := version.NewConstraint(r.constraint)
	if err != nil {
		return r.includesUnknown
	}

	locked, err := version.NewVersion(release)
	if err != nil {
		return r.includesUnknown
	}

	return constraint.Check(locked.Core())
}

// ForProvider returns what is known about a type of provider. It never returns nil.
func ForProvider(providerType string) *Provider {
	for _, provider := range knownProviders {
		if provider.Type == providerType || slices.Contains(provider.OtherTypes, providerType) {
			return provider
		}
	}

	return &Provider{}
}

// NeedsServerToConfigure reports whether a release of the provider, with these settings, fails to configure itself
// while its server is missing. The release is "" if it is not known.
func (p *Provider) NeedsServerToConfigure(release string, settings kubernetes.Attributes) bool {
	if p.ConnectsLate != nil && p.ConnectsLate(settings) {
		return false
	}

	return p.ConnectsOnConfigure.Include(release)
}

// ImpliedProvider returns the type of provider that a resource type belongs to, going by its name.
func ImpliedProvider(resourceType string) string {
	return addrs.Resource{Type: resourceType}.ImpliedProvider()
}

// ForResource returns what is known about the type of a resource or data source.
func ForResource(address addrs.Resource) Resource {
	provider := ForProvider(address.ImpliedProvider())

	table := provider.dataSources
	if address.Mode == addrs.Managed {
		table = provider.resources
	}

	resource, isListed := table[address.Type]
	switch {
	case isListed:
		return resource
	case provider.unlisted != nil:
		return provider.unlisted(address.Type)
	case address.Mode == addrs.Managed:
		return guessFromTypeName(address.Type)
	default:
		return Resource{}
	}
}

// TalksToCluster reports whether a block needs a cluster, which the environment may name.
func TalksToCluster(address addrs.Resource) bool {
	return ForProvider(address.ImpliedProvider()).Connection != nil && !ForResource(address).Offline
}

// ClusterProviderTypes returns the types of provider that connect to a cluster.
func ClusterProviderTypes() []string {
	var types []string
	for _, provider := range knownProviders {
		if provider.Connection != nil {
			types = append(types, provider.Type)
		}
	}

	return types
}
