//go:build e2e && unix

package e2e

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var byApplyAlone = stageRunner{"apply", []string{"tfsplit", "apply", "--auto-approve"}, 4}

// handedOn must reach Terraform as it is.
const handedOn = "planted $(touch INJECTED) `touch INJECTED` 'a' \"b\" \\n = #"

// pushedService cannot start without an image, nor without the token that the push exports.
var pushedService = map[string]string{
	"main.tf": `
variable "revision" { default = 1 }
resource "terraform_data" "registry" { input = var.revision }
resource "terraform_data" "service" {
  input = terraform_data.registry.output
  provisioner "local-exec" {
    command = "printenv TOKEN | cmp -s - token && test ! -f ~/service-fails"
  }
}`,
	"token": handedOn + "\n",
	".tfsplit.yaml": `
steps:
  - name: "push: it's $(touch INJECTED) #1"
    after: terraform_data.registry
    before: terraform_data.service
    run: |
      "$TERRAFORM" state list | grep -q registry || exit 1
      printf 'x' >>~/pushes # A comment, and a backslash: \
      test ! -f ~/push-fails || exit 7
      printf 'TOKEN=%s\r\n' "$(cat token)" >>"$TFSPLIT_ENV"
`,
}

func wantPushes(t *testing.T, env *lab.Env, result lab.Result, succeeds bool, want int) {
	t.Helper()

	pushes, _ := env.Read("../home/pushes") // Absent before the first.
	if (result.Exit == 0) != succeeds || len(pushes) != want {
		t.Fatalf("%d pushes, want %d and success to be %t:\n%s", len(pushes), want, succeeds, result)
	}

	labtest.WantNoSecret(t, "the output", result.Output(), []string{"planted"})
	if _, err := env.Read("INJECTED"); err == nil {
		t.Error("a name or a value ran as a command")
	}
}

func TestStepRunsWhileItIsDue(t *testing.T) {
	t.Parallel()
	for _, r := range []stageRunner{byScript, bySaved, byApplyAlone} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			failing := func(what string) { labtest.Must(t, env, "sh", "-c", "rm -f ~/*-fails; touch ~/"+what+"-fails") }
			writeFiles(t, env, pushedService)
			writeStages(t, env)

			failing("service")
			wantPushes(t, env, r.run(env), false, 1)
			// The service is tainted, and so still to be created.
			failing("nothing")
			wantPushes(t, env, r.run(env), true, 2)
			wantPushes(t, env, r.run(env), true, 2)

			// Nothing is to be created now, and the step that failed is still due.
			env.Setenv("TF_VAR_revision", "2")
			writeStages(t, env)
			failing("push")
			result := r.run(env)
			wantPushes(t, env, result, false, 3)
			wantSaid(t, result.Stderr, "the step push: it's $(touch INJECTED) #1 failed")
			failing("nothing")
			wantPushes(t, env, r.run(env), true, 4)
			labtest.Check(t, env.Converged())
		})
	}
}

func TestEachJobRunsItsOwnStageAndGetsTheValue(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, pushedService)
	writeFiles(t, env, map[string]string{"third.tf": `
resource "terraform_data" "third" {
  for_each = toset([terraform_data.service.id])
  provisioner "local-exec" { command = "printenv TOKEN | cmp -s - token" }
}`})

	writeStages(t, env)
	for pushes, stage := range []string{"1", "2", "3"} {
		result := bySaved.run(env, "--from", stage, "--through", stage)
		wantPushes(t, env, result, true, pushes)
		if strings.Count(result.Stdout, "==> Stage") != 1 {
			t.Errorf("another stage than %s ran:\n%s", stage, result)
		}
	}

	wantPushes(t, env, bySaved.run(env), true, 2)
	labtest.Check(t, env.Converged())
}

func TestStepPrecedesItsBeforeWhenEveryPlanChangesItsAfter(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf": `
resource "terraform_data" "build" { triggers_replace = timestamp() }
resource "terraform_data" "service" {
  depends_on = [terraform_data.build]
  provisioner "local-exec" { command = "test -f pushed" }
}`,
		".tfsplit.yaml": "steps: [{name: push, after: terraform_data.build, before: terraform_data.service, run: touch pushed}]",
	})

	writeStages(t, env)
	labtest.Check(t, bySaved.run(env).Err())
}

func TestMakeHandsValuesOn(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, pushedService)
	writeStages(t, env)
	wantPushes(t, env, env.Run("make", "-j8", "-f", "stages.mk", "AUTO_APPROVE=1", "stage-2", "stage-1"), true, 1)
	labtest.Check(t, env.Converged())
}

const pauseThenWait = `
steps:
  - {name: delegate, after: terraform_data.zone, before: terraform_data.certificate, pause: Call the registrar.}
  - {name: propagate, after: terraform_data.zone, before: terraform_data.certificate, until: 'printf x >>~/tries; grep -q xxx ~/tries'}
`

const zoneAndCertificate = `
resource "terraform_data" "zone" {}
resource "terraform_data" "certificate" {}
`

func TestStepsPauseAndWait(t *testing.T) {
	t.Parallel()
	for _, r := range []stageRunner{byScript, byApplyAlone} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			writeFiles(t, env, map[string]string{
				"main.tf":       zoneAndCertificate,
				".tfsplit.yaml": pauseThenWait + "defaults: {wait_timeout: 0s}",
			})
			writeStages(t, env)
			for _, try := range []struct {
				flags []string
				says  string
			}{
				{[]string{"--done", "typo"}, "step"},
				{nil, "Call the registrar."},
				{[]string{"--done", "delegate"}, "the step propagate failed"},
			} {
				result := r.run(env, try.flags...)
				if wantSaid(t, result.Output(), try.says); result.Exit != 1 {
					t.Fatal(result)
				}
			}

			wantInState(t, env, "terraform_data.zone")
			writeFiles(t, env, map[string]string{".tfsplit.yaml": pauseThenWait})
			env.Setenv("TFSPLIT_WAIT_SECONDS", "60")
			labtest.Check(t, r.run(env, "--done", "delegate").Err())
			labtest.Check(t, env.Converged())
		})
	}
}

func TestSavedStagesRunOnlyTheirOwnCommands(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	step := "steps: {name: s, after: terraform_data.zone, before: terraform_data.certificate, run: touch %s}"
	writeFiles(t, env, map[string]string{"main.tf": zoneAndCertificate, ".tfsplit.yaml": fmt.Sprintf(step, "reviewed")})
	writeStages(t, env)
	if _, err := env.Read("reviewed"); err == nil {
		t.Fatal("plan ran a step")
	}

	writeFiles(t, env, map[string]string{".tfsplit.yaml": fmt.Sprintf(step, "later")})
	labtest.Check(t, bySaved.run(env).Err())
	labtest.Must(t, env, "sh", "-c", "test -f reviewed && test ! -f later")
}

func TestGitLabRunsSteps(t *testing.T) {
	for name, test := range map[string]struct {
		planFlags, manual []string
		pushes            int
	}{
		"in each job that needs its values": {
			nil, []string{"--manual", "apply-1", "--manual", "step-1-delegate", "--manual", "apply-2"}, 2,
		},
		"once where there is no gate": {[]string{"--auto-approve"}, []string{"--manual", "step-1-delegate"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := newGitLabProject(t)
			writeFiles(t, p.Env, pushedService)
			p.write("backend.tf", p.backend.Block("main"))
			p.write(".tfsplit.yaml", strings.Replace(pushedService[".tfsplit.yaml"], "steps:",
				"steps:\n  - {name: delegate, after: terraform_data.registry, before: terraform_data.service, pause: Call.}", 1))
			labtest.Must(t, p.Env, "tfsplit",
				append([]string{"check", "-o", "child.gitlab-ci.yml"}, test.planFlags...)...)
			result := p.child(test.manual...)
			wantPushes(t, p.Env, result, true, test.pushes)
			p.wantObjects(result, "main", 2)
			artifacts := labtest.Must(t, p.Env, "find", ".gitlab-ci-local/artifacts", "-path", "*plan-2*",
				"-name", "*.tfplan")
			leaks := p.Run("grep", "-rl", "planted", ".gitlab-ci-local/artifacts")
			if leaks.Stdout+artifacts.Stdout != "" {
				t.Errorf("artifacts may hold the value: %s%s", leaks.Stdout, artifacts.Stdout)
			}
		})
	}
}

const vaultModule = `
provider "vault" {
  address = "http://%[1]s"
}
resource "terraform_data" "server" {
  provisioner "local-exec" {
    command = "timeout 300 vault server -config=vault.hcl >vault.log 2>&1 & echo $! >vault.pid"
  }
}
data "vault_auth_backends" "all" {}
resource "vault_policy" "app" {
  name   = "app"
  policy = "path \"${data.vault_auth_backends.all.paths[0]}/*\" { capabilities = [\"read\"] }"
}
`

const vaultSteps = `
steps:
  - name: listening
    after: terraform_data.server
    before: &users [vault_policy.app, data.vault_auth_backends.all]
    until: vault status; test $? -ne 1
  - name: unseal
    after: terraform_data.server
    before: *users
    run: |
      vault operator init -key-shares=1 -key-threshold=1 >keys
      vault operator unseal "$(sed -n 's/^Unseal Key 1: //p' keys)"
      sed -n 's/^Initial Root Token: /VAULT_TOKEN=/p' keys >>"$TFSPLIT_ENV"
`

func TestStepUnsealsVault(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	labtest.Check(t, err)
	address := listener.Addr().String()
	labtest.Check(t, listener.Close())
	env.Setenv("VAULT_ADDR", "http://"+address)
	writeFiles(t, env, map[string]string{
		"main.tf": fmt.Sprintf(vaultModule, address), ".tfsplit.yaml": vaultSteps,
		"vault.hcl": fmt.Sprintf("disable_mlock = true\ndisable_clustering = true\nstorage \"inmem\" {}\nlistener \"tcp\" {\n address = %q\n tls_disable = true\n}\n", address),
	})

	t.Cleanup(func() {
		text, _ := env.Read("vault.pid") // Absent if the server never started.
		if pid, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			labtest.Check(t, syscall.Kill(pid, syscall.SIGTERM))
		}
	})

	result := byApplyAlone.run(env)
	labtest.Check(t, result.Err())
	token := strings.TrimSpace(labtest.Must(t, env, "sed", "-n", "s/^Initial Root Token: //p", "keys").Stdout)
	labtest.WantNoSecret(t, "the output", result.Output(), []string{token})
	env.Setenv("VAULT_TOKEN", token)
	wantSaid(t, labtest.Must(t, env, "vault", "policy", "read", "app").Stdout, `path "token/*"`)
}

func TestSignalStopsAStep(t *testing.T) {
	t.Parallel()
	for _, r := range []stageRunner{byScript, bySaved} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			writeFiles(t, env, map[string]string{"main.tf": zoneAndCertificate, ".tfsplit.yaml": `
steps:
  - name: slow
    after: terraform_data.zone
    before: terraform_data.certificate
    run: trap 'touch cleaned-up; exit 1' INT TERM; kill -TERM $PPID; for second in $(seq 60); do sleep 1; done`})
			writeStages(t, env)
			result := r.run(env)
			if _, err := env.Read("cleaned-up"); err != nil || result.Exit == 0 {
				t.Errorf("the step was not told to stop, or not waited for:\n%s", result)
			}

			wantInState(t, env, "terraform_data.zone")
		})
	}
}

// Until the step has run, neither a plan of everything nor one of its "before" works.
func TestStepIsDueWhereThePlanFailsWithoutIt(t *testing.T) {
	t.Parallel()
	for _, r := range []stageRunner{byScript, bySaved, byApplyAlone} {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			writeFiles(t, env, map[string]string{
				"main.tf": source("") + `module "user" { source = "./user" }`,
				"user/main.tf": `
data "terraform_remote_state" "account" {
  backend = "local"
  config  = { path = "account.tfstate" }
}
resource "terraform_data" "app" { input = data.terraform_remote_state.account.backend }`,
				".tfsplit.yaml": `
steps:
  - name: register
    after: terraform_data.source
    before: module.user
    run: |
      echo '{"version": 4}' >account.tfstate`,
			})
			writeStages(t, env)
			labtest.Check(t, env.Apply([]string{"terraform_data.source"}))
			labtest.Check(t, r.run(env).Err())
			labtest.Check(t, env.Converged())
		})
	}
}
