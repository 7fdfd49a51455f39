// Package terraform holds the rules that follow from Terraform's language and its graph, whatever the providers, and
// the rules for the hints in .tfsplit.yaml.
//
// Each file holds one rule, except users.go and fallback.go, which several rules share. Package model explains how to
// write a rule, and package rules lists them.
//
// # What a provider waits for
//
// A provider with an unknown configuration waits for what that comes from. One whose kubeconfig is missing waits for
// what writes the file. One with a fixed address that does not answer waits for what its resources name in
// depends_on. "tfsplit check" cannot tell whether a kubeconfig is missing only on its own machine, so it takes a
// provisioner to write the file only if the command fetches a kubeconfig, or copies to that name.
//
// # Ties
//
// Terraform orders and triggers some changes only within one plan. Suppose that a role is updated, and that a bucket
// which used it has left the configuration. One apply deletes the bucket first, and a stage that targets only the role
// would not. A tie puts both in that stage. If the dependent cannot be planned yet, the role waits for it. If the
// dependent in turn waits for the role, the tie is broken, and package checks decides what follows.
package terraform
