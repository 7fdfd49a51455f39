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
//
// The tests compare the interpreter with real plans: testdata/oracle for what is
// known, testdata/marks for what is sensitive, and testdata/hidden for actions.
package eval
