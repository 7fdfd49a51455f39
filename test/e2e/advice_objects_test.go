//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// As in advice_test.go, these tests run what a message recommends. Here that deletes, replaces or imports an object.

const helmProvider = `
variable "kubeconfig" {}
provider "helm" {
  kubernetes = { config_path = var.kubeconfig }
}
`

func newEnvWithCluster(t *testing.T) *lab.Env {
	t.Helper()

	env := newEnv(t, lab.Versions{})
	_, err := env.StartCluster()
	labtest.Check(t, err)

	return env
}

func TestAdviceToDeleteSwappedObjectsFirst(t *testing.T) {
	t.Parallel()

	const files = `
resource "local_file" "a" {
  count    = 2
  filename = %s[count.index]
  content  = "text"
}`
	env := newModule(t, lab.Versions{}, fmt.Sprintf(files, `["one", "two"]`))
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("main.tf", fmt.Sprintf(files, `["two", "one"]`)))

	command := advised(t, env.Run("tfsplit", "plan"), `terraform destroy -target=ADDRESS`)
	paste(t, env, "echo yes | "+strings.Replace(command, "ADDRESS", "local_file.a", 1))

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}

func TestAdviceToReplaceARenamedManifest(t *testing.T) {
	t.Parallel()

	const manifest = `
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
variable "kubeconfig" {}
provider "kubectl" { config_path = var.kubeconfig }
resource "terraform_data" "name" { input = %q }
resource "kubectl_manifest" "renamed" {
  yaml_body = yamlencode({
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = terraform_data.name.output, namespace = "default" }
  })
}`
	env := newEnvWithCluster(t)
	labtest.Check(t, env.Write("main.tf", fmt.Sprintf(manifest, "before")))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Write("main.tf", fmt.Sprintf(manifest, "after")))

	flag := advised(t, env.Run("tfsplit", "apply", "--auto-approve"), `--replace ADDRESS`)
	paste(t, env, "tfsplit apply --auto-approve "+strings.Replace(flag, "ADDRESS", "kubectl_manifest.renamed", 1))

	names := paste(t, env, "kubectl get configmaps -o name").Stdout
	if !strings.Contains(names, "after") || strings.Contains(names, "before") {
		t.Errorf("the cluster has these:\n%s", names)
	}
}

func TestAdviceToImportAFailedRelease(t *testing.T) {
	t.Parallel()

	// The API server refuses the name of this object, so the install fails.
	env := newEnvWithCluster(t)
	writeFiles(t, env, map[string]string{
		"chart/Chart.yaml":          "{apiVersion: v2, name: app, version: 1.0.0}",
		"chart/templates/typo.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_Valid}\n",
		"main.tf": helmProvider + `
resource "helm_release" "app" {
  name  = "failing-app"
  chart = "./chart"
}`,
	})

	wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 1, "import it as NAMESPACE/NAME")
	paste(t, env, "terraform import helm_release.app default/failing-app")

	labtest.Check(t, os.Remove(filepath.Join(env.Dir, "chart", "templates", "typo.yaml")))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantSaid(t, paste(t, env, "helm list --deployed").Stdout, "failing-app")
}

func TestAdviceToReplaceAReleaseThatLosesObjects(t *testing.T) {
	t.Parallel()

	const releases = helmProvider + `
resource "helm_release" "operator" {
  name  = %q
  chart = "./operator"
}
resource "helm_release" "app" {
  name       = "app"
  chart      = "./app"
  depends_on = [helm_release.operator]
}`
	env := newEnvWithCluster(t)
	charts := os.DirFS(lab.Path("fixtures", "scenarios", "charts", "depot-1"))
	labtest.Check(t, os.CopyFS(filepath.Join(env.Dir, "operator"), charts))
	writeFiles(t, env, map[string]string{
		"app/Chart.yaml":           "{apiVersion: v2, name: app, version: 1.0.0}",
		"app/templates/depot.yaml": "{apiVersion: depot.example.com/v1beta1, kind: Depot, metadata: {name: main}}",
		"main.tf":                  fmt.Sprintf(releases, "first"),
	})
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Write("main.tf", fmt.Sprintf(releases, "second")))

	flag := advised(t, env.Run("tfsplit", "plan"), `--replace '[^']*'`)
	paste(t, env, "tfsplit apply --auto-approve "+flag)

	paste(t, env, "kubectl get depot main")
}

func TestAdviceToPutACRDBack(t *testing.T) {
	t.Parallel()

	env := newTrial(t, lab.Versions{}, "helm-crd").Env
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	crds := lab.Path("fixtures", "scenarios", "charts", "balancer", "crds")
	paste(t, env, "terraform state rm kubernetes_manifest.pool && kubectl delete -f "+crds)

	command := advised(t, env.Run("tfsplit", "plan"), `kubectl apply`)
	paste(t, env, command+" -f "+crds+" && kubectl wait --for=condition=Established -f "+crds)

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}

func TestAdviceToServeTheVersionOfAReleaseAgain(t *testing.T) {
	t.Parallel()

	env := newEnvWithCluster(t)
	writeFiles(t, env, map[string]string{
		"crd/Chart.yaml":           "{apiVersion: v2, name: crd, version: 1.0.0}",
		"crd/templates/crd.yaml":   depotDefinition,
		"app/Chart.yaml":           "{apiVersion: v2, name: app, version: 1.0.0}",
		"app/templates/depot.yaml": "apiVersion: depot.example.com/{{ .Values.api }}\nkind: Depot\nmetadata: {name: main}\n",
		"main.tf": helmProvider + `
variable "api" { default = "v1beta1" }
resource "helm_release" "app" {
  name  = "app"
  chart = "./app"
  set   = [{ name = "api", value = var.api }]
}`,
	})

	// serve waits until the API server offers the first version, and also the second if both is set.
	serve := func(version string, both bool) {
		edit := "cat"
		if both {
			edit = "sed 's/served: false/served: true/'"
		}
		paste(t, env, fmt.Sprintf(`helm template crd --set api=%s | %s | kubectl apply -f - &&
			until kubectl get --raw /apis/depot.example.com/%[1]s/depots; do sleep 1; done`, version, edit))
	}
	serve("v1beta1", false)
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	serve("v1", false)
	env.Setenv("TF_VAR_api", "v1")
	wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 1, "serve it again until the chart is upgraded")

	serve("v1beta1", true)
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}
