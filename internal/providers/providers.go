// Package providers holds all that tfsplit knows of providers, a file for each.
// No other package spells a resource type.
package providers

import (
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

var all = []*Provider{
	&archive, &aws, &azurerm, &docker, &google, &helm, &k8s, &keycloak, &kubectl, &hashicorpKubernetes, &kustomization,
	&local, &null, &postgresql, &random, &terraform, &time, &tls, &vault,
}

// Provider is what is known of one provider. The zero value knows nothing.
type Provider struct {
	// Type is the last part of its source address, and the start of its resource types.
	Type string
	// Connection reads its settings. It is set where the provider connects to a
	// cluster, and falls back to one that the environment names.
	Connection func(settings kubernetes.Attributes) kubernetes.Connection
	// ClusterSettings names the group that holds those settings, if they are in one.
	ClusterSettings string
	// ChecksKubeconfig is set if configuring it fails on a kubeconfig that is not there.
	ChecksKubeconfig bool
	// LogsIn are the releases that need their server as soon as they are configured.
	LogsIn Releases
	// PlansWith names the settings that go into what it plans, and so must not change between plan and apply.
	PlansWith []string
	// NeedsAPI reports whether a type calls a service, which something must have enabled.
	NeedsAPI func(resourceType, service string) bool
	// DropsUnreadable is set if it takes what it cannot read to be gone, and plans to create it.
	DropsUnreadable bool
	// Effect is what a changed argument does to its resources, where that is common knowledge.
	Effect planjson.Action
	// Defaults is set where the optional arguments of its resources are known.
	Defaults Defaults

	resources, dataSources map[string]Resource
	// byName knows the types that neither table lists.
	byName func(resourceType string) Resource
}

// Resource is what is known of one type of resource or data source.
type Resource struct {
	// Object returns what it makes or looks up on a cluster, and Release what it
	// installs there. Reads are the top-level attributes that they look at.
	Object  func(kubernetes.Attributes) kubernetes.Object
	Release func(attributes, settings kubernetes.Attributes) kubernetes.Release
	Reads   []string
	// Manifest names the argument whose kind and namespace are checked on the cluster while it is planned.
	Manifest string
	// DryRuns reports whether a provider with these settings sends a release to the cluster while it plans.
	DryRuns func(settings kubernetes.Attributes) bool
	// Connects reports whether a new one with these attributes asks the cluster while it is planned.
	Connects func(kubernetes.Attributes) bool
	// NeedsKnown are arguments that must be known while it is planned, by the releases in NeedsKnownIn.
	NeedsKnown   []string
	NeedsKnownIn Releases
	// WaitsByItself is set if its apply waits for its CRD and its namespace.
	WaitsByItself bool
	// ImportID is set where an object is refreshed by the API version in the state. It spells the id to import one by.
	ImportID func(kubernetes.Object) string
	// UIDs returns the UID that the state keeps apart from the live one.
	UIDs func(kubernetes.Attributes) (stored, live string)
	// File names the argument with the path of the local file that it writes or reads.
	File string
	// IsAddOn is set if it installs into a cluster what cannot be read beforehand. AddOnName is the argument that names that.
	IsAddOn   bool
	AddOnName string
	// Cluster is set if it is one. IsNodes is set if it runs a cluster's pods, and IsServerless if only chosen ones.
	Cluster               *Cluster
	IsNodes, IsServerless bool
	// IsServer is set if it starts something that a provider may connect to.
	IsServer bool
	// Scope reads what else tells two of one name apart, from its own arguments or those of a lookup of it.
	Scope func(kubernetes.Attributes) map[string]string
	// Enables names the argument with the cloud service that it enables.
	Enables string
	Outsides
	// ForcesNew are arguments whose change replaces it.
	ForcesNew []string
	// InPlace, if set, are the only arguments that the provider's Effect holds for.
	InPlace []string
	// ReplacedIf names an argument that, while it is true, may turn any update into a replacement.
	ReplacedIf string
	// Defaults adds to those of the provider.
	Defaults Defaults
	// Sensitive are the computed attributes that the provider marks as sensitive.
	Sensitive []string
	// KnownKeys is set where the provider knows a part of a computed set while it plans.
	KnownKeys *KnownKeys
	// Offline is set on a data source that asks no server.
	Offline bool
}

// Of returns what is known of a type of provider.
func Of(providerType string) *Provider {
	if i := slices.IndexFunc(all, func(p *Provider) bool { return p.Type == providerType }); i >= 0 {
		return all[i]
	}
	return &Provider{}
}

// Implied returns the type of provider that a resource type belongs to by its name.
func Implied(resourceType string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	return name
}

// For returns what is known of the type of a block.
func For(r addrs.Resource) Resource {
	p := Of(Implied(r.Type))
	types := p.dataSources
	if r.Mode == addrs.Managed {
		types = p.resources
	}
	found, listed := types[r.Type]
	switch {
	case listed:
		return found
	case p.byName != nil:
		return p.byName(r.Type)
	case r.Mode == addrs.Managed:
		return byName(r.Type)
	}
	return Resource{}
}

// TalksToCluster reports whether a block needs a cluster that the environment may name.
func TalksToCluster(r addrs.Resource) bool {
	return Of(Implied(r.Type)).Connection != nil && !For(r).Offline
}

// ClusterTypes returns the types of provider that connect to a cluster.
func ClusterTypes() (types []string) {
	for _, p := range all {
		if p.Connection != nil {
			types = append(types, p.Type)
		}
	}
	return types
}
