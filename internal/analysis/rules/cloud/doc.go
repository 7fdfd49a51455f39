// Package cloud holds the rules that follow from how cloud providers behave: lookups by name, APIs that must be
// enabled, default tags, and work that must be done outside Terraform.
//
// Each file holds one rule, except identity.go, which the rules about lookups share. Package model explains how to
// write a rule, and package rules lists them.
//
// A lookup waits for a new resource of the same type and provider with its name or its tags. A lookup of a part, such
// as a secret's version, waits for the whole and its parts. A list within something new waits for the new resources of
// the listed type within it.
package cloud
