//go:build e2e && unix

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// offersOfRefusal runs an apply that a safety check must refuse, after the review and with nothing applied. It
// returns the lines of the refusal that are indented for the user to paste, and that start with one of the given words.
func offersOfRefusal(t *testing.T, env *lab.Env, check string, firstWords ...string) []string {
	t.Helper()

	before, err := env.LocalState()
	labtest.Check(t, err)

	result := env.Run("tfsplit", "apply", "--auto-approve")
	wantExit(t, result, 4, "--allow "+check, "Stage 2")

	after, err := env.LocalState()
	labtest.Check(t, err)
	if changed := after.Changed(before); len(changed) > 0 {
		t.Fatalf("the refused run changed %v", changed)
	}

	wantExit(t, env.Run("tfsplit", "plan", "--allow", check), 0, "Allowed by --allow "+check)

	offer := regexp.MustCompile(`(?m)^ +(` + strings.Join(firstWords, "|") + `) .*$`)
	offers := offer.FindAllString(result.Stderr, -1)
	if len(offers) == 0 {
		t.Fatalf("the refusal offers nothing to paste:\n%s", result)
	}

	return offers
}

func TestTheReplaceFlagsOfARefusalWork(t *testing.T) {
	t.Parallel()

	for check, test := range map[string]struct {
		blocks   string
		replaced string
	}{
		"in-use": {
			blocks: `
resource "terraform_data" "subnet" { triggers_replace = var.v }
resource "terraform_data" "mount" {
  for_each = toset([var.v == 1 || terraform_data.subnet.id != "" ? "it's" : "other"])
  input    = terraform_data.subnet.id
}`,
			replaced: `terraform_data.mount["it's"]`,
		},
		"lost-trigger": {
			blocks: `
resource "terraform_data" "settings" { input = var.v }
resource "terraform_data" "rules" { count = var.v == 1 ? 0 : terraform_data.settings.output }
resource "terraform_data" "server" {
  depends_on = [terraform_data.rules]
  lifecycle { replace_triggered_by = [terraform_data.settings] }
}`,
			replaced: "terraform_data.server",
		},
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()

			env := newModule(t, lab.Versions{}, "variable \"v\" {\n  type    = number\n  default = 1\n}"+test.blocks)
			labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
			before, err := env.LocalState()
			labtest.Check(t, err)

			env.Setenv("TF_VAR_v", "2")
			flags := offersOfRefusal(t, env, check, "--replace")
			labtest.Must(t, env, "sh", "-c", "tfsplit apply --auto-approve"+strings.Join(flags, ""))

			after, err := env.LocalState()
			labtest.Check(t, err)
			if changed := after.Changed(before); !slices.Contains(changed, test.replaced) {
				t.Errorf("%v changed, and not %s", changed, test.replaced)
			}
			labtest.Check(t, env.Converged())
		})
	}
}

const depotOnCluster = `
variable "kubeconfig" {}
variable "api" { default = "v1beta1" }

provider "kubernetes" { config_path = var.kubeconfig }
provider "helm" { kubernetes = { config_path = var.kubeconfig } }

resource "helm_release" "depot" {
  name  = "depot"
  chart = "./chart"
  set   = [{ name = "api", value = var.api }]
}

resource "kubernetes_manifest" "main" {
  depends_on = [helm_release.depot]
  manifest = {
    apiVersion = "depot.example.com/${var.api}"
    kind       = "Depot"
    metadata   = { name = "main", namespace = "default" }
    spec       = { value = "x" }
  }
}
`

// depotDefinition serves only the version in the chart's values.
const depotDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: depots.depot.example.com}
spec:
  group: depot.example.com
  scope: Namespaced
  names: {kind: Depot, plural: depots}
  versions:
  {{- range list "v1beta1" "v1" }}
    - name: {{ . }}
      served: {{ eq . $.Values.api }}
      storage: {{ eq . $.Values.api }}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {value: {type: string}}}
  {{- end }}
`

func TestTheCommandsForADroppedVersionWork(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, depotOnCluster)
	cluster, err := env.StartCluster()
	labtest.Check(t, err)
	writeFiles(t, env, map[string]string{
		"chart/Chart.yaml":         "{apiVersion: v2, name: depot, version: 1.0.0}",
		"chart/templates/crd.yaml": depotDefinition,
	})
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	env.Setenv("TF_VAR_api", "v1")
	for _, command := range offersOfRefusal(t, env, "dropped-version", env.Engine, "tfsplit") {
		// Nobody is there to answer the question of tfsplit apply.
		labtest.Must(t, env, "sh", "-c", strings.Replace(command, "tfsplit apply", "tfsplit apply --auto-approve", 1))
	}
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	labtest.Check(t, env.Converged())
	if !cluster.Has("/apis/depot.example.com/v1/namespaces/default/depots/main") {
		t.Error("the object is gone")
	}
}

func TestARefusalShowsAnErrorThatNoRuleExplains(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "names" { default = ["a"] }
resource "terraform_data" "tenant" { for_each = toset(var.names) }
resource "terraform_data" "database" { for_each = toset(values(terraform_data.tenant)[*].id) }`)
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	wantExit(t, env.Run("tfsplit", "plan", "--var", "names=text"), 4, "Error: Invalid function argument")
}

func TestAMissingFileBehindABarrierIsRefused(t *testing.T) {
	t.Parallel()

	const reader = chained + `
variable "licence" { default = "licence.txt" }
resource "terraform_data" "reader" {
  count = terraform_data.c[0].id == "x" ? 0 : 1
  input = file(var.licence)
}`
	env := newModule(t, lab.Versions{}, reader)

	wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 4, "reads a file that is not there", "--allow unconfirmed")
	wantInState(t, env)
	wantExit(t, env.Run("tfsplit", "check"), 0, "reads a file that is not there")
	wantExit(t, env.Run("tfsplit", "plan", "--target", "terraform_data.c"), 0, "3 stages are needed")

	writeFiles(t, env, map[string]string{".tfsplit.yaml": `
steps:
  - name: fetch the licence
    after: terraform_data.a
    before: terraform_data.reader
    run: echo text >licence.txt
`})
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}

func TestASharedValueCanBeSeparatedOnPurpose(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
locals { token = uuid() }
resource "terraform_data" "early" {
  input = local.token
  lifecycle { ignore_changes = [input] }
}
resource "terraform_data" "late" {
  count = terraform_data.early.id == "" ? 0 : 1
  input = local.token
  lifecycle { ignore_changes = [input] }
}`)

	flag := advised(t, env.Run("tfsplit", "apply", "--auto-approve"), `--allow shared-value`)
	paste(t, env, "tfsplit apply --auto-approve "+flag)

	wantInState(t, env, "terraform_data.early", "terraform_data.late[0]")
}

func TestAMistakeBehindABarrierIsFoundBeforeTheFirstApply(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		// The preview plan is sure of the first. In the second it also has a placeholder, which may be the reason.
		for arguments, exit := range map[string]int{
			"input = var.zones[3]":                           3,
			"input = [var.zones[3], terraform_data.c[0].id]": 4,
		} {
			env := newModule(t, versions, chained+`
variable "zones" { default = ["a"] }
resource "terraform_data" "user" {
  depends_on = [terraform_data.c]
  `+arguments+"\n}")

			wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), exit, "Invalid index")
			wantInState(t, env)
		}
	})
}
