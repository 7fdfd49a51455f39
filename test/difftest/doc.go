// Package difftest generates random root modules, each in two revisions, for the
// differential test: real Terraform applies the stages that tfsplit gives. They
// must converge, and do what a single apply does when its keys are pinned.
// docs/figures.md has the results. The test needs real tools:
//
//	go test -tags e2e -v -timeout 0 ./test/difftest -seeds=1000 -keep=/tmp/failed
//
// -first and -seeds choose the seeds. -scope and -engine override a seed's own
// scope and Terraform. -mode is one of:
//
//   - script, apply or both: applies both revisions that way, and compares the
//     second with a single apply.
//   - saved: the same with tfsplit apply --stages.
//   - compare: checks only the second revision, by script.
//   - unnecessary: leaves out each target of --scope minimal in turn. A target that
//     a tie added is not tried, nor one of a destroy or refresh-only stage, because
//     leaving it out does harm without an error.
//   - greedy: checks the generator without tfsplit, by targeting what a failing
//     plan reached until a plan succeeds.
//
// A kept directory has the revisions 1 and 2, and the states, stage plan and log in
// evidence. It runs as a fixture once it is copied to testdata without those, or
// where it is, with -run Fixtures -fixtures=DIR.
//
// # Method
//
// Half of the seeds use --scope minimal, four in ten safe and one in ten eager.
//
//  1. The stages are applied. A plain plan afterwards must hold only what every
//     plan changes, no replace_triggered_by may be lost, and no output may hold the
//     secret. A refused seed runs again with the --replace flags that it is offered.
//     Saved stages with a destroy stage, a refresh-only stage or --replace then run a
//     second time, which must change nothing. Where they stop at a stage that no
//     target can name, they are written and run again, as their message says.
//  2. The value of each count and for_each is read from that environment.
//  3. The single apply starts from the earlier state, with those keys pinned. Each
//     expression stays in place, with its dependencies.
//  4. The two are compared. Each instance must have the same actions and
//     provisioners, as often, except that the stages may do less where the single
//     apply planned for an unknown value. A delete must keep each order that the
//     single apply's graph holds. A replacement must create first in both or in
//     neither. What the single apply's plan refuses, the stages must refuse too.
//
// Only two differences are allowed, and only if the review notes them: a change
// that runs in each stage, and an update before the delete of what used it.
//
// The test also fails if over a fifth of the seeds are not compared, if over a third
// are refused, or if any script stops at a change that its review did not list.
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
//     be. The exception is every 333rd seed, whose first stage plan is incomplete.
//   - create_before_destroy on a resource whose dependencies differ between the
//     revisions, where even a plain plan can fail with a cycle.
//   - Clusters and servers, and so every barrier kind but "unknown"; check blocks,
//     import ids that are not known, and JSON syntax.
package difftest
