//go:build e2e && unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"tfsplit/test/lab/labtest"
)

var (
	helpExamples = regexp.MustCompile(`(?s)\nExamples:\n(.*?)\n\n`)
	// exampleComment is what may follow an example on its line.
	exampleComment = regexp.MustCompile(`  .*`)
)

// TestTheExamplesInTheHelpRun runs them in order, in a directory that has all that they name.
func TestTheExamplesInTheHelpRun(t *testing.T) {
	t.Parallel()

	env := newEnvWithCluster(t)
	backend := env.StartBackend()
	writeFiles(t, env, map[string]string{
		"main.tf": backend.Block("own") + `
variable "kubeconfig" {}
provider "kubernetes" { config_path = var.kubeconfig }
module "eks" { source = "./eks" }
resource "kubernetes_manifest" "issuer" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "issuer", namespace = "default" } }
}`,
		".tfsplit.yaml": "environments:\n" +
			"  staging: {backend_config: [address=" + backend.Address("staging") + "]}\n" +
			"  prod: {backend_config: [address=" + backend.Address("prod") + "]}\n",
		"eks/main.tf": `resource "terraform_data" "cluster" {}`,

		"infra/main.tf": helmProvider + `
module "app" {
  source   = "./app"
  for_each = toset(["eu"])
}`,
		"infra/app/main.tf": `
resource "helm_release" "this" {
  name  = "app"
  chart = "./chart"
}`,
		"infra/chart/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
		"infra/prod.tfvars":      "",

		"network/main.tf":  backend.Block("network") + chained,
		"platform/main.tf": backend.Block("platform") + chained,
	})
	paste(t, env, `set -e
terraform init
tfsplit check -o bootstrap.sh
tfsplit check network -o network.json
tfsplit check platform -o platform.json
cd infra && terraform init && terraform workspace new review-42 && terraform workspace select default`)

	for _, command := range []string{"plan", "check", "explain", "render", "apply", "destroy", ""} {
		examples := helpExamples.FindStringSubmatch(paste(t, env, "tfsplit "+command+" --help").Stdout)
		if examples == nil {
			t.Fatalf("the help of %q has no examples", command)
		}

		for line := range strings.Lines(examples[1]) {
			example := exampleComment.ReplaceAllString(strings.TrimSpace(line), "")

			p := launchAtTerminal(t, env.Command("sh", "-c", example))
			for n := 1; !p.hasEnded(); n++ {
				p.until("a question, or the end", func() bool { return p.hasEnded() || p.questions() >= n })
				if p.questions() >= n {
					p.answer(n, "yes")
				}
			}
			p.wantSuccess()
		}
	}

	labtest.Check(t, env.Converged())
}
