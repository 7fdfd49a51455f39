// Package difftest generates random root modules, each in two revisions, for the
// differential test: real Terraform applies the stages that tfsplit gives. They
// must converge, and do what a single apply does when its keys are pinned.
// docs/figures.md has the method. The test needs real tools:
//
//	go test -tags e2e -v -timeout 0 ./test/difftest -seeds=1000 -keep=/tmp/failed
//
// A kept directory runs as a fixture once it is copied to testdata.
//
// # What is generated
//
//   - terraform_data, null_resource, random_id, time_offset and local_file;
//     terraform_remote_state data sources; module calls. Each is single or
//     repeated by count or for_each, possibly zero times, with depends_on.
//   - Modules nested up to three deep, and one source called several times.
//   - Typed variables with defaults, optional attributes and terraform.tfvars;
//     locals; outputs, of the root too.
//   - Conditionals, for expressions, splats, templates and common functions.
//   - triggers_replace, replace_triggered_by, create_before_destroy, ignore_changes.
//   - Provisioners, actions, override files, conditions and sensitive arguments.
//   - In the second revision: other values, expressions and keys, replacements,
//     removed arguments, added and deleted blocks, removed blocks, imports, renamed
//     resources and module calls, and single resources that gain a count or a for_each.
//   - In some second revisions: a new dependent with create_before_destroy, a
//     resource that every plan replaces, two resources that share an ephemeral
//     value or one uuid(), and what one apply refuses, which is
//     prevent_destroy, a failing precondition or a sensitive key.
//
// A block refers only to blocks generated before it, in both revisions, so
// applying them in that order is a staging that can be written beforehand.
//
// # What is not
//
//   - What tfsplit refuses: a move in or behind a block whose keys may be unknown,
//     and keys that never settle. One seed in eight may have a replace_triggered_by
//     there, which the check lost-trigger can refuse.
//   - A failing condition on a value that hangs on unknown keys, which no plan can foresee.
//   - A count or for_each that may be unknown inside a module whose own keys may
//     be. The exception is every 333rd seed, which only tfsplit apply can finish.
//   - create_before_destroy on a resource whose dependencies differ between the
//     revisions, where even a plain plan can fail with a cycle.
//   - Clusters and servers, and so every barrier kind but "unknown"; check blocks,
//     import ids that are not known, and JSON syntax.
package difftest
