// Package kubernetes holds the rules for Kubernetes objects and Helm releases.
//
// Each rule has a file of its own, named after it. The files whose names start with "shared_" hold the searches that
// several rules use: what installs a kind, what creates a namespace, and what an object needs to become ready.
// Package model explains how to write a rule, and package rules lists them.
package kubernetes
