package providers

// This file has what the cloud providers share: managed clusters, and resources
// that need work outside Terraform.

import (
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/splitter"
)

// Cluster describes a type of resource that is a Kubernetes cluster.
type Cluster struct {
	// Groups are the API groups that only this vendor's clusters have.
	Groups []string

	// GroupsByArgument lists other API groups that the cluster comes with, by the argument
	// that turns them on. Those under "" are always on.
	GroupsByArgument map[string][]string
}

// Serves reports whether a cluster that sets these arguments has an API group from the start.
func (c *Cluster) Serves(group string, arguments []string) bool {
	if slices.Contains(c.Groups, group) || slices.Contains(c.GroupsByArgument[""], group) {
		return true
	}

	for _, argument := range arguments {
		if slices.Contains(c.GroupsByArgument[argument], group) {
			return true
		}
	}

	return false
}

// IsVendorGroup reports whether an API group comes with some vendor's clusters, and from nowhere else.
func IsVendorGroup(group string) bool {
	for _, provider := range knownProviders {
		for _, resource := range provider.resources {
			if resource.Cluster != nil && slices.Contains(resource.Cluster.Groups, group) {
				return true
			}
		}
	}

	return false
}

// Many providers have clusters, nodes or add-ons, and need no file of their own.
var (
	clusterTypePattern = regexp.MustCompile(
		`(^|_)(kubernetes|k8s|k3d|k3s|kind|lke|minikube|rke|sks|containerengine|rancher2|container_vpc)_cluster(_v2)?$`)

	nodesTypeSuffixes = []string{"_nodepool", "_node_pool", "_node_group", "_k8s_pool", "_worker_pool"}

	addOnTypes = []string{
		"alicloud_cs_kubernetes_addon",
		"argocd_application",
		"argocd_application_set",
		"carvel_kapp",
		"flux_bootstrap_git",
		"helmfile_release",
		"helmfile_release_set",
		"ibm_container_addons",
		"oci_containerengine_addon",
		"rancher2_app",
		"rancher2_app_v2",
	}
)

// guessFromTypeName describes a type of managed resource that no provider's file lists.
func guessFromTypeName(resourceType string) Resource {
	// For is called very often, so a cheap test comes before the pattern.
	if strings.Contains(resourceType, "_cluster") && clusterTypePattern.MatchString(resourceType) {
		return Resource{Cluster: &Cluster{}}
	}

	for _, suffix := range nodesTypeSuffixes {
		if strings.HasSuffix(resourceType, suffix) {
			return Resource{IsNodes: true}
		}
	}

	return Resource{IsAddOn: slices.Contains(addOnTypes, resourceType)}
}

// ManualStep is something that a new resource is useless without, and that is
// usually done outside Terraform. For example, a new registry holds no image
// until someone pushes one.
type ManualStep struct {
	// Lack completes the sentence "The resource is new and ...".
	Lack string

	// Step, Kind and Text are the step that tfsplit suggests for .tfsplit.yaml.
	Step string
	Kind splitter.StepKind
	Text string
}

var (
	pushedImage = &ManualStep{
		Lack: "holds no image",
		Step: "push",
		Kind: splitter.StepRun,
		Text: "./push.sh",
	}
	zoneDelegation = &ManualStep{
		Lack: "is not delegated",
		Step: "delegate",
		Kind: splitter.StepPause,
		Text: "Give the zone's name servers to the registrar.",
	}
	secretValue = &ManualStep{
		Lack: "has no version",
		Step: "fill-in",
		Kind: splitter.StepPause,
		Text: "Give the secret its value.",
	}
)

// ManualSteps says how a type of resource relates to work outside Terraform. For
// example, a registry Lacks an image, a service that refers to the registry
// Needs that image, and a docker_registry_image Fills it.
type ManualSteps struct {
	// Lacks is what a new resource is without, unless its arguments satisfy Unless.
	Lacks  *ManualStep
	Unless func(kubernetes.Attributes) bool

	// WrittenAs says how another resource may name this one without a reference.
	WrittenAs WrittenName

	// Needs is what the resource fails without, in the resources that it refers to.
	Needs []*ManualStep

	// Passes is set if the resource only passes a reference along. A task
	// definition names an image, but it is the service that needs the image.
	Passes bool

	// Fills is what the resource provides for the resources that it refers to.
	// If FillsFrom is set, it does so only if it reads that attribute of them.
	Fills     *ManualStep
	FillsFrom string
}

// WrittenName describes the text that names a resource, such as the address of an image in a registry.
type WrittenName struct {
	// Argument holds the resource's own name.
	Argument string

	// before and after are regular expressions for the text around that name.
	before, after string
}

// Pattern matches a text that holds the written name of the resource whose Argument has this value.
func (w WrittenName) Pattern(name string) *regexp.Regexp {
	name = strings.ToValidUTF8(strings.TrimSuffix(name, "."), "")

	return regexp.MustCompile(`(?i)` + w.before + regexp.QuoteMeta(name) + w.after)
}

// endOfName matches where the name of a registry or a secret ends.
const endOfName = `($|[^\w./-])`

func imageRegistry(name WrittenName) Resource {
	return Resource{ManualSteps: ManualSteps{Lacks: pushedImage, WrittenAs: name}}
}

func secret(name WrittenName) Resource {
	return Resource{ManualSteps: ManualSteps{Lacks: secretValue, WrittenAs: name}}
}

// hostsInZone matches a host name in the zone whose domain is in an argument.
func hostsInZone(argument string) WrittenName {
	return WrittenName{Argument: argument, before: `(^|\.)`, after: `\.?$`}
}

// hasBlock returns a test for whether a resource has a nested block.
func hasBlock(name string) func(kubernetes.Attributes) bool {
	return func(attributes kubernetes.Attributes) bool {
		items, isList := attributes[name].([]any)

		return attributes[name] != nil && (!isList || len(items) > 0)
	}
}

// Every cloud has resources of these sorts.
var (
	containerService = Resource{ManualSteps: ManualSteps{Needs: []*ManualStep{pushedImage, secretValue}}}
	secretVersion    = Resource{ManualSteps: ManualSteps{Fills: secretValue}}
	secretReader     = Resource{ManualSteps: ManualSteps{Needs: []*ManualStep{secretValue}}}

	// A record delegates a zone if it lists the zone's name servers.
	dnsRecord = Resource{ManualSteps: ManualSteps{Passes: true, Fills: zoneDelegation, FillsFrom: "name_servers"}}
	// domainProof is a certificate or a custom domain, for which the cloud looks a record up in public DNS.
	domainProof      = Resource{ManualSteps: ManualSteps{Needs: []*ManualStep{zoneDelegation}}}
	registeredDomain = Resource{ManualSteps: ManualSteps{Fills: zoneDelegation}}
)
