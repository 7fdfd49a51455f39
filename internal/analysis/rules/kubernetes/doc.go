// Package kubernetes holds the rules for Kubernetes objects and Helm releases.
//
// Each rule has a file of its own, named after it. The files whose names start with "shared_" hold the searches that
// several rules use: what installs a kind, what creates a namespace, and what an object needs to become ready.
// The file misspelled_kinds.go is part of the rule in missing_crds.go.
// Package model explains how to write a rule, and package rules lists them.
//
// # What installs a kind
//
// The search takes the best splitter.Evidence that has a candidate. It rules out a chart that holds the CRD but does
// not render it, serves another version, or has it only in crds/ during an upgrade. It also rules out an object of
// the same API group, and all that waits for an object of the kind. These are reported as near misses. A remote chart
// is read from Helm's cache, which the plan has just filled.
//
// Only the consumer's own cluster counts. Providers are compared by host, then by kubeconfig and context, and then by
// what they are configured from. In doubt they are the same. The kustomization provider waits for CRDs and namespaces
// by itself, so its objects need no stage for them.
//
// # Upgrades
//
// The provider plans a kubernetes_manifest by the schema that the cluster has. If the same apply changes that schema,
// an edit that sets a new field fails the plan, and any other edit fails the apply. So the upgrade goes first.
// Descriptions do not count as a change.
//
// # What a release needs to become ready
//
// A release that waits needs what its objects name: a storage class, service account, secret, config map, claim,
// priority class, runtime class or ingress class. It needs what serves them, such as the controller of an Ingress or
// the CSI driver of a class, and its cluster's nodes and add-ons. Nodes that cannot be created with their cluster get
// a stage before an early release, because they take longer to start than a release waits.
package kubernetes
