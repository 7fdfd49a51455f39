// Package difftest generates random root modules of terraform_data, each in two
// revisions, for the differential test: real Terraform applies the stages that
// tfsplit gives, and must converge. The test needs real tools:
//
//	go test -tags e2e -v -timeout 0 ./internal/difftest -seeds=1000 -keep=/tmp/failed
//
// A kept folder runs as a fixture once it is copied to testdata.
//
// # What is generated
//
//   - Resources, terraform_remote_state data sources and module calls, single or
//     repeated by count or for_each, possibly zero times, with depends_on.
//   - Modules nested up to three deep, and one source called several times.
//   - Typed variables with defaults, optional attributes and terraform.tfvars;
//     locals; outputs, of the root too.
//   - Conditionals, for expressions, splats, templates and common functions.
//   - triggers_replace, replace_triggered_by, create_before_destroy, ignore_changes.
//   - In the second revision: other values, expressions and keys, replacements,
//     added and removed blocks, renamed resources and module calls, and single
//     resources that gain a count or a for_each.
//
// A block refers only to blocks generated before it, in both revisions, so
// applying them in that order is a staging that can be written beforehand.
//
// # What is not
//
//   - What tfsplit refuses: a move or a replace_triggered_by in or behind a block
//     whose keys may be unknown, and functions such as timestamp that never settle.
//   - A count or for_each that may be unknown inside a module whose own keys may
//     be. The exception is every 333rd seed, which only tfsplit apply can finish.
//   - create_before_destroy on a resource whose dependencies differ between the
//     revisions, where even a plain plan can fail with a cycle.
//   - Providers, and so every barrier kind but "unknown"; provisioners, import,
//     removed and check blocks, conditions, sensitive values and JSON syntax.
package difftest
