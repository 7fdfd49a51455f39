// Package terraform holds the rules that follow from Terraform's language and its graph, whatever the providers, and
// the rules for the hints in .tfsplit.yaml.
//
// Each file holds one rule, except users.go and fallback.go, which several rules share. Package model explains how to
// write a rule, and package rules lists them.
package terraform
