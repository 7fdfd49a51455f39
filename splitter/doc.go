// Package splitter computes the fewest stages, and the shortest -target lists,
// that apply a graph of changes. It does no I/O and knows nothing of HCL or
// Kubernetes. It also defines the stage plan, [Plan], which is its result.
//
// # The graph
//
// A [Graph] holds resource blocks, their instances with the pending change of
// each, and values such as locals and providers. It has three kinds of edge:
//
//   - A dependency is a reference, which Terraform orders by itself. Both ends
//     can be in one stage. Targeting the dependent plans every instance of the
//     dependency.
//   - A [Barrier] says that a supplier must be applied in an earlier stage than
//     the first one that plans a consumer.
//   - A [Tie] says that a stage that applies one instance must also apply some
//     others, such as the dependents of a resource that is being replaced.
//
// # An example
//
// Suppose that helm_release.operator depends on kubernetes_namespace.operator,
// and installs the CRD that kubernetes_manifest.pool needs at plan time. That is
// one dependency and one barrier. helm_release.web has nothing to do with them.
// [Split] takes four steps.
//
// First, it computes the earliest stage of each node (earliest.go). A node comes
// no earlier than its dependencies, and strictly later than its suppliers. The
// manifest gets 2 and everything else gets 1. The highest number is the number
// of stages, and no staging has fewer. A cycle through a barrier is an error,
// unless dropping a tie opens it. Such a tie is reported as a [BrokenTie].
//
// Second, it assigns each supplier to a stage (assign.go). That is the earliest
// stage, unless a later one applies the supplier anyway and still in time. The
// operator's release gets stage 1. Only suppliers are assigned: whatever nothing
// pulls forward, such as helm_release.web, is left to the last stage, which has
// no targets.
//
// Third, it computes what each targeted stage plans (selection.go). It starts
// from the stage's suppliers and adds their dependencies, what is tied to them,
// what root outputs need (ties.go) and what the [Scope] asks for (scope.go),
// until nothing more is added. Stage 1 plans the release and the namespace.
//
// Fourth, it chooses the targets. An instance needs none if Terraform is sure to
// apply it because of another target (implied.go). Targets are then merged into
// a whole resource or module where that selects the same changes (targets.go).
// The namespace is implied by the release, so the result is:
//
//	stage 1: -target=helm_release.operator
//	stage 2: no targets
//
// # Where a tie cannot hold
//
// Three more means give the result of a single apply: keeping an old object
// deposed until the last stage (deposed.go), a destroy stage (destroy_stage.go),
// and a refresh-only stage for moves (moves.go). Only a tie that none of them
// keeps is a [BrokenTie]. Where these are needed, Split tries a few ways to use
// them, and takes the best (choose.go).
//
// # The result
//
// [Schedule.Plan] turns the result into the stage plan (result.go), and
// [Schedule.WhyNotEarlier] and [Schedule.WhyNotLater] explain it (explain.go).
// Start reading at [Split]. The tests check the number of stages, and that no
// target is unnecessary, against a brute-force search on random graphs.
package splitter
