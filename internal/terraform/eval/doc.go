// Package eval evaluates a configuration as far as that is possible before an
// apply. The result is called the forecast.
//
// # Why it exists
//
// A plan silently skips everything downstream of an error:
//
//	resource "terraform_data" "seed" {}
//	resource "terraform_data" "first" { for_each = toset([terraform_data.seed.id]) }
//	resource "terraform_data" "second" { for_each = toset(values(terraform_data.first)[*].id) }
//
// The plan fails on first and never mentions second. This package evaluates the
// skipped part from the plan's variables, planned values and state, and finds
// that the keys of second are unknown until first is applied. In general, a
// [Forecast] says which instances there will be, what will happen to them, and
// which pending changes each unknown value comes from. Without any plan, it
// describes an empty environment.
//
// "Terraform" in these comments includes OpenTofu, unless the two are compared.
//
// # How it works
//
// Wherever a plan has an answer, that answer is used. Everything else is
// evaluated on first use and then cached, so creating a forecast is cheap.
//
// The package has its own interpreter over HCL's syntax tree, and calls go-cty
// only on values that are wholly known. There are two reasons: cty's marks lose
// the origin of an unknown value in many operations, and a cty object needs the
// provider's schema, which is not available without a plan. The interpreter's
// values also record what an unknown value may turn out to be, so the keys of a
// collection can be known before its elements are.
//
// Evaluation never returns an error. Each value is one of these, and [Sources]
// tells the last three apart:
//
//   - Known, like a variable.
//   - Unknown until certain changes are applied, like the id of a new resource.
//     Each such change is an [Origin].
//   - Known to Terraform but not here, like the result of a skipped data source.
//   - Impossible to tell, like a variable with no value or an expression past a
//     limit. The reason is a [Doubt].
//
// The package knows the language and the built-in terraform_data, but no
// provider. The caller describes resource types through [ResourceType].
//
// # What is unknown
//
//   - An attribute that a skipped resource does not set is unknown from that
//     resource, unless its provider is known to compute it during the plan.
//   - Only what feeds the keys of a for_each counts, not what feeds its values.
//   - A block that cannot be expanded yet has an instance with the key [*]. It may
//     turn out to have none, so where try picks one, its fallback counts too.
//   - Its instances in the state are undecided, unless they are sure to keep their keys
//     and have no change (unchanged.go).
//   - coalesce waits for its arguments up to the first that cannot be empty.
//   - A data source is read during the apply, and so is unknown, if an argument is
//     unknown, if it refers directly to a resource that changes, or if its own or
//     its module's depends_on names a pending change. From Terraform 1.8 on, a
//     reference to a whole module with such a depends_on counts too. A known value
//     that comes through a local, a variable or an output delays nothing.
//   - OpenTofu delays an ephemeral resource in the same way. Terraform does so only
//     for an unknown argument.
//
// # Changes to what exists
//
// For a skipped instance that no preview plan has confirmed, the arguments are
// compared with the state. A difference is an update or a replacement if its
// [ResourceType] says which, and is undecided otherwise. So is a replacement that
// rests on an unknown value, a default, or a trigger that only may fire.
//
// A key that was removed from a map is a difference, and so is a list in another
// order, unless it may be a set. What ignore_changes names is none. A removed
// argument is noticed only if the type is known to have it, or if it is tags,
// labels, triggers or keepers, because the state also holds what the provider
// filled in. Drift, and a new version of a local chart, cannot be seen.
//
// A removed block with no lifecycle destroys in Terraform, and forgets in OpenTofu.
// Both ignore replace_triggered_by in an override file.
//
// # Sensitive values
//
// A value is secret if it comes from a sensitive or ephemeral variable, output or
// resource, from the function sensitive, from an attribute that the plan or the
// state marks, or from one that its type is known to mark. It stays so through
// functions, templates and modules, until nonsensitive. Terraform rejects secret
// for_each keys and an ephemeral count. OpenTofu rejects secret keys, import ids,
// enabled arguments and provider keys. The forecast reports these at once, because
// behind a barrier they would fail only after earlier stages were applied.
//
// # Where to start reading
//
// Start with value.go, unknown.go and origins.go, which define the data that
// everything else passes around. Then follow one question, [Forecast.RequiredArguments]:
//
//   - waits.go and expand.go evaluate count and for_each.
//   - expression.go is the interpreter. It is helped by collections.go, call.go,
//     functions.go and template.go.
//   - scope.go resolves a reference within a module instance, and variables.go
//     gives input variables their values.
//   - attributes.go builds the value that a reference to a resource yields. That
//     depends on what will happen to the instance, which action.go decides with
//     compare.go, triggers.go and deferral.go.
//   - plan.go indexes what the plan has already answered.
//   - guess.go makes a second forecast, with likely values in place of unknown ones. sample.go
//     makes one that finds the mistakes behind unknown keys.
//
// The tests compare the interpreter with real plans: testdata/oracle for what is
// known, testdata/marks for what is sensitive, and testdata/hidden for actions.
package eval
