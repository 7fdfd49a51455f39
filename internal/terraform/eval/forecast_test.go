package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// forecast keeps the configuration at hand, so that a test can look up its blocks.
type forecast struct {
	*eval.Forecast

	config *config.Config
}

// forecastOf loads main.tf, which further files may follow as in a txtar archive.
// A file that ends in .tofu makes it OpenTofu's.
func forecastOf(t testing.TB, main string, evidence eval.Evidence) forecast {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte("-- main.tf --\n"+main)), dir); err != nil {
		t.Fatal(err)
	}
	return forecastIn(t, config.RootModule{Dir: dir, Tofu: strings.Contains(main, ".tofu --")}, evidence)
}

func forecastIn(t testing.TB, directory config.RootModule, evidence eval.Evidence) forecast {
	t.Helper()
	c, err := directory.Load()
	if err != nil {
		t.Fatal(err)
	}
	f, err := eval.New(c, evidence, providers.ResourceType)
	if err != nil {
		t.Fatal(err)
	}

	return forecast{Forecast: f, config: c}
}

func address(t testing.TB, text string) addrs.Instance {
	t.Helper()
	parsed, err := addrs.ParseInstance(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func block(t testing.TB, f forecast, text string) *config.Node {
	t.Helper()
	return f.config.ResourceNode(address(t, text).Block())
}

func instance(t testing.TB, f forecast, text string) *eval.Instance {
	t.Helper()
	all := f.Instances(block(t, f, text))
	at := slices.IndexFunc(all, func(i *eval.Instance) bool { return i.Address.String() == text })
	if at < 0 {
		t.Fatalf("there is no %s among %s", text, addresses(all))
	}
	return all[at]
}

func addresses(instances []*eval.Instance) string {
	var all []string
	for _, i := range instances {
		all = append(all, i.Address.String())
	}
	return strings.Join(all, " ")
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// gate is the first line of a configuration whose plan fails there, and skips what depends on it.
const gate = `resource "terraform_data" "gate" {}` + "\n"

// behindGate returns a resource block that a plan skips if it fails on the gate.
func behindGate(resourceType, name, arguments string) string {
	return fmt.Sprintf("resource %q %q {\ndepends_on = [terraform_data.gate]\n%s\n}\n", resourceType, name, arguments)
}

// failedPlan returns a plan that failed on the gate, with the given state.
func failedPlan(t testing.TB, state map[string]planjson.Values) *planjson.Run {
	t.Helper()

	run := &planjson.Run{
		HasValues:   true,
		Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 1}}},
	}
	for text, values := range state {
		run.Prior = append(run.Prior, planjson.Object{Address: address(t, text), Values: values})
	}
	return run
}

func TestOutputHasItsType(t *testing.T) {
	f := forecastOf(t, `module "m" { source = "./m" }
resource "terraform_data" "each" { for_each = module.m.names }
resource "terraform_data" "counted" { count = module.m.settings.replicas }
-- m/main.tf --
output "names" {
  type  = set(string)
  value = [2, 1, 2]
}
-- m/settings.tf.json --
{"output": {"settings": {"type": "object({replicas = optional(number, 1)})", "value": {}}}}
`, eval.Evidence{})
	want(t, "keys", addresses(f.Instances(block(t, f, "terraform_data.each"))),
		`terraform_data.each["1"] terraform_data.each["2"]`)
	want(t, "count", addresses(f.Instances(block(t, f, "terraform_data.counted"))), "terraform_data.counted[0]")
}

func TestKeysThatTheProviderKnows(t *testing.T) {
	const options = "aws_acm_certificate.web.domain_validation_options"
	for _, test := range []struct{ arguments, forEach, keys, waitsFor string }{
		{`domain_name = "a"`, "o.domain_name", `["a"]`, ""},
		{"domain_name = \"b\"\nsubject_alternative_names = [\"*.b\", \"b\"]", "o.domain_name", `["*.b"] ["b"]`, ""},
		{`domain_name = "a"`, "o.resource_record_name", "[*]", "aws_acm_certificate.web"},
		{"domain_name = terraform_data.name.id", "o.domain_name", "[*]", "terraform_data.name"},
	} {
		f := forecastOf(t, fmt.Sprintf(`resource "terraform_data" "name" {}
resource "aws_acm_certificate" "web" {
  validation_method = "DNS"
  %s
}
resource "terraform_data" "record" { for_each = { for o in %s : %s => o } }
`, test.arguments, options, test.forEach), eval.Evidence{})
		record := block(t, f, "terraform_data.record")

		keys := strings.ReplaceAll(addresses(f.Instances(record)), "terraform_data.record", "")
		want(t, test.arguments, keys, test.keys)
		want(t, test.arguments, addresses(f.RequiredArguments(record)[0].Instances()), test.waitsFor)
	}
}

func TestProviderInstances(t *testing.T) {
	f := forecastOf(t, `-- main.tofu --
resource "terraform_data" "new" {}
provider "kubernetes" {
  alias    = "in"
  for_each = { new = terraform_data.new.id, old = "https://old" }
  host     = each.value
}
resource "kubernetes_namespace" "each" {
  for_each = { a = "new", b = "old" }
  provider = kubernetes.in[each.value]
}
resource "kubernetes_namespace" "literal" { provider = kubernetes.in["old"] }
resource "kubernetes_namespace" "plain" {}
module "m" {
  source    = "./m"
  for_each  = toset(["old"])
  providers = { kubernetes = kubernetes.in[each.key] }
}
-- m/main.tf --
module "inner" { source = "./inner" }
-- m/inner/main.tf --
resource "kubernetes_namespace" "this" {}
`, eval.Evidence{})
	for text, key := range map[string]addrs.Key{
		`kubernetes_namespace.each["a"]`:                         addrs.StringKey("new"),
		`kubernetes_namespace.each["b"]`:                         addrs.StringKey("old"),
		"kubernetes_namespace.literal":                           addrs.StringKey("old"),
		"kubernetes_namespace.plain":                             {},
		`module.m["old"].module.inner.kubernetes_namespace.this`: addrs.StringKey("old"),
	} {
		want(t, text, instance(t, f, text).ProviderKey(), key)
	}
	node := block(t, f, "kubernetes_namespace.each").Provider
	old := f.ProviderAt(node, addrs.StringKey("old"))
	want(t, "the old one", fmt.Sprint(old.Settings["host"], " ", old.IsUnknownInPlan()), "https://old false")
	want(t, "the new one", addresses(f.ProviderAt(node, addrs.StringKey("new")).Instances()), "terraform_data.new")
	want(t, "all at once", addresses(f.Provider(node).Instances()), "terraform_data.new")
}

func TestGaps(t *testing.T) {
	const head = "variable \"v\" {}\nresource \"terraform_data\" \"seed\" {}\n"

	for _, test := range []struct{ body, gaps string }{
		{
			body: `resource "terraform_data" "a" { count = var.v }`,
			gaps: "",
		},
		{
			body: `resource "terraform_data" "a" { count = var.v ? length(terraform_data.seed.id) : 0 }`,
			gaps: "var.v was given no value",
		},
		{
			body: `resource "kubernetes_manifest" "a" { manifest = { apiVersion = "v1", kind = "Pod", spec = var.v } }`,
			gaps: "",
		},
		{
			body: `resource "kubernetes_manifest" "a" { manifest = yamldecode(var.v) }`,
			gaps: "var.v was given no value",
		},
		{
			body: "resource \"kubernetes_manifest\" \"a\" {\nfor_each = var.v\nmanifest = each.value\n}",
			gaps: "var.v was given no value",
		},
		{
			body: `resource "helm_release" "a" { chart = var.v }`,
			gaps: "var.v was given no value",
		},
		{
			body: `resource "terraform_data" "a" { input = format("%9999999999s", "") }`,
			gaps: "",
		},
		{
			body: `resource "terraform_data" "a" { count = length(format("%9999999999s", "")) }`,
			gaps: "it exceeds tfsplit's size limit",
		},
	} {
		f := forecastOf(t, head+test.body, eval.Evidence{})
		f.Failures()
		var reasons []string
		for _, gap := range f.DoubtsAboutStages() {
			reasons = append(reasons, gap.Reason)
		}
		want(t, test.body, strings.Join(reasons, ", "), test.gaps)
	}
}

func TestFailingConditions(t *testing.T) {
	f := forecastOf(t, `resource "terraform_data" "seed" {}
resource "terraform_data" "a" {
  count = 2
  lifecycle {
    precondition { condition = count.index == 0 }
    precondition { condition = terraform_data.seed.id == "" }
    postcondition { condition = false }
  }
}
module "m" {
  source = "./m"
  size   = 0
}
-- m/main.tf --
variable "size" {
  validation { condition = var.size > 0 }
}
output "size" {
  value = var.size
  precondition { condition = var.size == 0 }
}
`, eval.Evidence{})
	want(t, "the first", len(instance(t, f, "terraform_data.a[0]").FailingConditions()), 0)
	want(t, "the second", fmt.Sprint(instance(t, f, "terraform_data.a[1]").FailingConditions()), "[main.tf:5,32-48]")
	if checks := f.FailingChecks(); len(checks) != 1 || checks[0].Node.String() != "module.m.var.size" {
		t.Errorf("the failing checks are %v", checks)
	}
}

func TestChangesOnEveryPlan(t *testing.T) {
	f := forecastOf(t, `resource "terraform_data" "replaced" { triggers_replace = timestamp() }
resource "terraform_data" "updated" { input = core::uuid() }
resource "terraform_data" "through_id" { triggers_replace = terraform_data.replaced.id }
resource "terraform_data" "kept_id" { triggers_replace = terraform_data.updated.id }
resource "terraform_data" "triggered" {
  lifecycle { replace_triggered_by = [terraform_data.updated.input] }
}
resource "terraform_data" "ignored" {
  triggers_replace = timestamp()
  lifecycle { ignore_changes = [triggers_replace] }
}
resource "terraform_data" "after" { depends_on = [terraform_data.replaced] }
`, eval.Evidence{})
	for name, change := range map[string]string{
		"replaced":   "timestamp true",
		"updated":    "uuid false",
		"through_id": "timestamp true",
		"triggered":  "uuid true",
		"kept_id":    " false",
		"ignored":    " false",
		"after":      " false",
	} {
		function, replaces := instance(t, f, "terraform_data."+name).ChangesOnEveryPlan()
		want(t, name, fmt.Sprint(function, " ", replaces), change)
	}
}

// Without the cache, a splat over one block in each instance of another would exceed
// the limit on steps.
func TestInvariantExpressionsAreEvaluatedOnce(t *testing.T) {
	f := forecastOf(t, `locals { names = split(",", join(",", terraform_data.a[*].input)) }
resource "terraform_data" "a" {
  count = 6000
  input = "n${count.index}"
}
resource "terraform_data" "b" {
  count = 6000
  input = [
    element(terraform_data.a[*].input, count.index),
    element(local.names, count.index),
    [for a in terraform_data.a : a.input][count.index],
  ]
}
`, eval.Evidence{})
	f.Failures()

	after := instance(t, f, "terraform_data.b[5999]").After([]string{"input"})
	want(t, "the last instance", fmt.Sprint(after), "map[input:[n5999 n5999 n5999]]")
}

func TestDiscardedInstanceCountsAsFailed(t *testing.T) {
	const source = `resource "terraform_data" "before" {}
resource "terraform_data" "discarded" { input = terraform_data.before.id }
resource "terraform_data" "after" { input = terraform_data.discarded.id }
`
	f := forecastOf(t, source, eval.Evidence{
		Run:       &planjson.Run{HasValues: true},
		Discarded: []addrs.Instance{address(t, "terraform_data.discarded")},
	})

	for name, wanted := range map[string]string{
		"before":    "reached true, planned true",
		"discarded": "reached true, planned false",
		"after":     "reached false, planned false",
	} {
		node := block(t, f, "terraform_data."+name)
		want(t, name, fmt.Sprintf("reached %t, planned %t", f.Reached(node), f.Planned(node)), wanted)
	}
}
