package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

func TestDeferrals(t *testing.T) {
	f := forecastOf(t, `resource "terraform_data" "a" { input = "known" }
module "parts" { source = "./parts" }
module "empty" { source = "./reader" }
module "reader" {
  source     = "./reader"
  depends_on = [terraform_data.a]
}
locals {
  known   = terraform_data.a.input
  unknown = terraform_data.a.id
}
data "x" "waits" { depends_on = [module.parts, module.empty, terraform_data.a] }
data "x" "direct" { name = terraform_data.a.input }
data "x" "known" { name = local.known }
data "x" "unknown" { name = local.unknown }
data "x" "second" { name = data.x.waits.id }
resource "terraform_data" "user" { count = length(data.x.second.id) }
-- parts/main.tf --
resource "terraform_data" "part" {}
-- reader/main.tf --
data "x" "inner" {}
`, eval.Evidence{})
	const both = "terraform_data.a module.parts.terraform_data.part"
	kinds := []string{
		eval.DeferredByDependsOn:       "depends_on",
		eval.DeferredByModuleDependsOn: "module",
		eval.DeferredByReference:       "reference",
		eval.DeferredByArgument:        "argument",
	}

	for text, deferrals := range map[string]string{
		"data.x.waits":               "depends_on  at 12 on [module.parts terraform_data.a]: " + both,
		"data.x.direct":              "reference  at 13 on [terraform_data.a]: terraform_data.a",
		"data.x.known":               "",
		"data.x.unknown":             "argument name at 15 on []: terraform_data.a",
		"module.reader.data.x.inner": "module module.reader at 6 on [terraform_data.a]: terraform_data.a",
	} {
		var got []string
		for _, d := range instance(t, f, text).Deferrals() {
			place := fmt.Sprintf("%s %s at %d", kinds[d.Kind], d.Name, d.At.Start.Line)
			got = append(got, fmt.Sprintf("%s on %s: %s", place, d.On, addresses(d.Changes)))
		}
		want(t, text, strings.Join(got, "\n"), deferrals)
	}

	wait := f.RequiredArguments(block(t, f, "terraform_data.user"))[0]
	want(t, "origins", addresses(wait.Instances()), both)
	for _, origin := range wait.Origins {
		want(t, "the first deferred read", origin.Via, instance(t, f, "data.x.waits"))
	}
}

func TestWhenAnEphemeralResourceIsOpened(t *testing.T) {
	const source = `resource "terraform_data" "a" { input = 8 }
locals { known = terraform_data.a.input }
ephemeral "x" "waits" { depends_on = [terraform_data.a] }
ephemeral "x" "direct" { length = terraform_data.a.input }
ephemeral "x" "known" { length = local.known }
ephemeral "x" "unknown" { length = terraform_data.a.output }
`
	for file, deferred := range map[string]string{"": "unknown", "-- main.tofu --\n": "waits direct unknown"} {
		f := forecastOf(t, file+source, eval.Evidence{})
		var got []string
		for _, name := range []string{"waits", "direct", "known", "unknown"} {
			if instance(t, f, "ephemeral.x."+name).Action() == splitter.Read {
				got = append(got, name)
			}
		}
		want(t, file, strings.Join(got, " "), deferred)
	}
}

func TestWholeModuleReferenceInheritsItsDependsOn(t *testing.T) {
	const source = `resource "terraform_data" "a" {}
module "waits" {
  source     = "./part"
  count      = 1
  depends_on = [terraform_data.a]
}
module "free" { source = "./part" }
data "x" "splat" { names = module.waits[*].name }
data "x" "instance" { all = module.waits[0] }
data "x" "output" { name = module.waits[0].name }
data "x" "free" { all = module.free }
module "middle" {
  source = "./part"
  count  = length(module.waits)
}
data "x" "further" { names = module.middle[*].name }
-- part/main.tf --
data "x" "inside" {}
resource "terraform_data" "inner" {}
output "name" { value = "known" }
`
	dataSources := []string{
		"data.x.splat", "data.x.instance", "data.x.output", "data.x.free", "data.x.further",
		"module.middle[0].data.x.inside",
	}

	for file, deferred := range map[string]string{
		"":                  "data.x.splat data.x.instance data.x.further module.middle[0].data.x.inside",
		"-- main.tofu --\n": "",
	} {
		f := forecastOf(t, file+source, eval.Evidence{})
		var got []string
		for _, name := range dataSources {
			if by := instance(t, f, name).DeferredBy(); by.IsUnknownInPlan() {
				got = append(got, name)
				want(t, name, addresses(by.Instances()), "terraform_data.a")
			}
		}
		want(t, file, strings.Join(got, " "), deferred)
	}
}
