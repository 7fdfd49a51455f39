// Package cloud holds the rules that follow from how cloud providers behave: lookups by name, APIs that must be
// enabled, default tags, and work that must be done outside Terraform.
//
// Each file holds one rule, except identity.go, which the rules about lookups share. Package model explains how to
// write a rule, and package rules lists them.
package cloud
