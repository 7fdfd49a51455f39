//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// The tests in this file provoke a message, run the command that it recommends, and check that the problem is gone.

// advised returns the first text in tfsplit's output that matches a pattern.
func advised(t *testing.T, result lab.Result, pattern string) string {
	t.Helper()

	command := regexp.MustCompile(pattern).FindString(result.Output())
	if command == "" {
		t.Fatalf("no advice matches %s\n%s", pattern, result)
	}

	return command
}

// paste runs a command as a user would who pastes it into a shell.
func paste(t *testing.T, env *lab.Env, command string) lab.Result {
	t.Helper()
	return labtest.Must(t, env, "sh", "-c", command)
}

func TestAdviceToMoveInTheState(t *testing.T) {
	t.Parallel()

	env := newTrial(t, lab.Versions{}, "move-into-blocked").Env

	paste(t, env, advised(t, env.Run("tfsplit", "plan"), `terraform state mv '.*`))

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantInState(t, env, "terraform_data.a", "terraform_data.new[0]")
}

func TestAdviceToImportInAServedVersion(t *testing.T) {
	t.Parallel()

	env := newTrial(t, lab.Versions{}, "version-dropped-under-state").Env

	refusal := env.Run("tfsplit", "plan")
	paste(t, env, advised(t, refusal, `terraform state rm '.*`))
	paste(t, env, advised(t, refusal, `terraform import '.*`))

	wantExit(t, env.Run("tfsplit", "plan"), 0, "One apply is enough")
}

func TestAdviceToInstallModules(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":       `module "inner" { source = "` + filepath.Join(env.Dir, "inner") + `" }`,
		"inner/main.tf": chained,
	})

	paste(t, env, advised(t, env.Run("tfsplit", "check"), `terraform get`))

	wantExit(t, env.Run("tfsplit", "check"), 0, "3 stages are needed")
}

func TestAdviceToFetchCharts(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.CopyModule(lab.Path("fixtures", "scenarios", "remote-chart")))
	_, err := env.ServeCharts(lab.Path("fixtures", "scenarios", "charts"))
	labtest.Check(t, err)

	result := paste(t, env, advised(t, env.Run("tfsplit", "check"), `tfsplit check --fetch`))

	wantSaid(t, result.Stdout, "2 stages are needed", "Targets: helm_release.second + ")
	if strings.Contains(result.Output(), "Could not read") {
		t.Errorf("a chart is still missing\n%s", result)
	}
}

func TestAdviceToMigrateTheState(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("backend.tf", env.StartBackend().Block("new")))

	wantExit(t, env.Run("tfsplit", "plan"), 1, "run `terraform init` yourself", "-migrate-state")
	paste(t, env, "echo yes | terraform init -migrate-state")

	wantExit(t, env.Run("tfsplit", "plan"), 0, "no resource changes")
}

func TestAdviceToUpgradeAProvider(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":             `resource "random_pet" "name" {}`,
		".terraform.lock.hcl": "provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"0.0.1\"\n}\n",
	})

	wantExit(t, env.Run("tfsplit", "plan"), 1, "run `terraform init` yourself", "-upgrade")
	paste(t, env, "terraform init -upgrade")

	wantExit(t, env.Run("tfsplit", "plan"), 0, "One apply is enough")
}

func TestAdviceToReconfigureTheBackend(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":       localBackend + chained,
		".tfsplit.yaml": "environments:\n  staging:\n    workspace: default\n",
	})
	labtest.Check(t, env.Init("-backend-config=path=old.state"))

	refusal := env.Run("tfsplit", "plan", "--environment", "staging")
	paste(t, env, advised(t, refusal, `terraform init -reconfigure`))

	wantExit(t, env.Run("tfsplit", "plan", "--environment", "staging"), 0, "3 stages are needed")
}

func TestAdviceToReleaseALock(t *testing.T) {
	t.Parallel()

	for _, engine := range []string{lab.Terraform, lab.Tofu} {
		env := newModuleWithLockedState(t, engine)

		failure := env.Run("tfsplit", "plan")
		command := advised(t, failure, engine+` force-unlock`)
		id := advised(t, failure, `held-by-the-lab`)
		paste(t, env, "echo yes | "+command+" "+id)

		wantExit(t, env.Run("tfsplit", "plan"), 0, "3 stages are needed")
	}
}

func newModuleWithLockedState(t *testing.T, engine string) *lab.Env {
	t.Helper()

	env := newEnv(t, lab.Versions{Engine: engine})
	backend := env.StartBackend()
	labtest.Check(t, env.Write("main.tf", backend.Block("state")+chained))
	labtest.Check(t, env.Init())
	backend.Lock("state")

	return env
}

func TestAdviceToWriteTheStagePlanAgain(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Must(t, env, "tfsplit", "plan", "-o", "my stages.json")
	labtest.Check(t, env.Write("more.tf", `resource "terraform_data" "more" {}`))
	apply := []string{"apply", "--stages", "my stages.json", "--auto-approve"}

	paste(t, env, advised(t, env.Run("tfsplit", apply...), `tfsplit plan .*`))

	labtest.Must(t, env, "tfsplit", apply...)
	wantInState(t, env, "terraform_data.a", "terraform_data.more")
}

func TestAdviceToSkipAPause(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	labtest.Check(t, env.Write(".tfsplit.yaml", `
steps:
  - name: the registrar's part
    after: terraform_data.a
    before: terraform_data.b
    pause: Call the registrar.
`))

	flag := advised(t, env.Run("tfsplit", "apply", "--auto-approve"), `--done .*`)

	paste(t, env, "tfsplit apply --auto-approve "+flag)
	wantInState(t, env, "terraform_data.a", "terraform_data.b[0]", "terraform_data.c[0]")
}

func TestAdviceToRemoveAFailedRelease(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	_, err := env.StartCluster()
	labtest.Check(t, err)

	// The API server refuses the name of this object, so the install fails.
	writeFiles(t, env, map[string]string{
		"chart/Chart.yaml":          "{apiVersion: v2, name: app, version: 1.0.0}",
		"chart/templates/typo.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_Valid}\n",
		"main.tf": `
variable "kubeconfig" {}
provider "helm" {
  kubernetes = { config_path = var.kubeconfig }
}
resource "helm_release" "app" {
  name      = "failing-app"
  namespace = "kube-public"
  chart     = "./chart"
}`,
	})

	failure := env.Run("tfsplit", "apply", "--auto-approve")
	wantSaid(t, paste(t, env, advised(t, failure, `helm list [a-z -]*`)).Stdout, "failing-app")
	uninstall := advised(t, failure, `helm uninstall NAME --namespace NAMESPACE`)
	paste(t, env, strings.NewReplacer("NAMESPACE", "kube-public", "NAME", "failing-app").Replace(uninstall))

	labtest.Check(t, os.Remove(filepath.Join(env.Dir, "chart", "templates", "typo.yaml")))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantInState(t, env, "helm_release.app")
}

func TestAdviceToReplaceWhatATriggerWould(t *testing.T) {
	t.Parallel()

	trial := newTrial(t, lab.Versions{}, "trigger-into-blocked")

	flag := advised(t, trial.Run("tfsplit", "apply", "--auto-approve"), `--replace '.*`)
	paste(t, trial.Env, "tfsplit apply --auto-approve "+flag)

	const dependent = "terraform_data.follower[0]"
	state, err := trial.LocalState()
	labtest.Check(t, err)
	if id := state[dependent].ID; id == "" || id == trial.Start[dependent].ID {
		t.Errorf("%s was not replaced: its id is %s", dependent, id)
	}
}

func TestAdviceToInstallTheModulesOfAUnit(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"terragrunt.hcl": "",
		"main.tf":        `module "inner" { source = "` + filepath.Join(env.Root, "inner") + `" }`,
	})
	labtest.Check(t, env.Write("../inner/main.tf", chained))

	paste(t, env, advised(t, env.Run("tfsplit", "check"), `terragrunt run -- get`))

	wantExit(t, env.Run("tfsplit", "check"), 0, "3 stages are needed")
}

// Both messages are about the same CRD, so that one cluster serves them.
func TestAdviceAboutACRDThatHelmDoesNotManage(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	_, err := env.StartCluster()
	labtest.Check(t, err)

	writeFiles(t, env, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
		"main.tf": `
variable "kubeconfig" {}
provider "kubernetes" { config_path = var.kubeconfig }
provider "helm" {
  kubernetes = { config_path = var.kubeconfig }
}
resource "helm_release" "app" {
  name    = "app"
  chart   = "./chart"
  version = yamldecode(file("chart/Chart.yaml")).version
}`,
	})
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	// The next version of the chart has a CRD in crds, which an upgrade skips.
	crd, err := os.ReadFile(lab.Path("fixtures", "scenarios", "charts", "balancer", "crds", "pool.yaml"))
	labtest.Check(t, err)
	writeFiles(t, env, map[string]string{
		"chart/Chart.yaml":     "{apiVersion: v2, name: app, version: 2.0.0}",
		"chart/crds/pool.yaml": string(crd),
		"pool.tf": `
resource "kubernetes_manifest" "pool" {
  manifest = {
    apiVersion = "balancer.example.com/v1"
    kind       = "Pool"
    metadata   = { name = "pool", namespace = "default" }
    spec       = { value = "x" }
  }
}`,
	})

	command := advised(t, env.Run("tfsplit", "plan"), `kubectl apply --server-side .*`)
	paste(t, env, strings.Replace(command, "CHART", "chart", 1))
	paste(t, env, "kubectl wait --for=condition=Established -f chart/crds")

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantInState(t, env, "helm_release.app", "kubernetes_manifest.pool")

	// Deleting the CRD deletes its objects, which the state still holds.
	paste(t, env, "kubectl delete -f chart/crds")

	paste(t, env, advised(t, env.Run("tfsplit", "destroy", "--auto-approve"), `terraform state rm '.*`))

	labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve")
	wantInState(t, env)
}

func TestAdviceToWriteAPipedStagePlanAgain(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Must(t, env, "tfsplit", "plan", "-o", "old.json")
	labtest.Check(t, env.Write("more.tf", `resource "terraform_data" "more" {}`))

	refusal := env.Run("sh", "-c", "tfsplit apply --stages - --auto-approve <old.json")
	paste(t, env, advised(t, refusal, `tfsplit plan .*`))

	labtest.Must(t, env, "tfsplit", "apply", "--stages", "stages.json", "--auto-approve")
	wantInState(t, env, "terraform_data.a", "terraform_data.more")
}
