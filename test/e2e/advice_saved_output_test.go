//go:build e2e && unix

package e2e

import (
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// As in advice_test.go, these tests run what a message recommends. Here that is about --from-log and --from-plan.

// splitSaved plans with Terraform's flags, and gives the log to tfsplit with its own.
func splitSaved(env *lab.Env, terraformFlags, tfsplitFlags string) lab.Result {
	return env.Run("sh", "-c", "terraform plan -json -out=plan "+terraformFlags+" >plan.log; "+
		"terraform show -json plan >plan.json; tfsplit plan --from-log plan.log "+tfsplitFlags)
}

func TestAdviceToMatchTheSavedOutput(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Check(t, env.Apply(nil))

	wantExit(t, splitSaved(env, "-destroy", ""), 1, "add --destroy")
	wantExit(t, splitSaved(env, "-destroy", "--destroy"), 0, "1 to destroy")

	wantExit(t, splitSaved(env, "-refresh=false", ""), 1, "add --from-plan")
	wantExit(t, splitSaved(env, "-refresh=false", "--from-plan plan.json"), 0, "no resource changes")

	const replace = "--from-plan plan.json --replace terraform_data.a"
	flag := advised(t, splitSaved(env, "", replace), `-replace='.*'`)
	wantExit(t, splitSaved(env, flag, replace), 0, "1 to destroy")

	wantExit(t, splitSaved(env, flag, "--destroy"), 1, "Plan with -destroy, or leave --destroy out")
	wantExit(t, splitSaved(env, flag, ""), 0, "1 to destroy")
}

func TestAdviceToPlanLiveForAPreview(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "v" { default = 1 }
resource "terraform_data" "network" { triggers_replace = var.v }
resource "terraform_data" "routes" { count = terraform_data.network.id == "" ? 1 : 0 }
resource "terraform_data" "database" {
  input      = "x"
  depends_on = [terraform_data.routes]
  lifecycle { prevent_destroy = true }
}`)
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	env.Setenv("TF_VAR_v", "2")

	wantExit(t, splitSaved(env, "", ""), 4, "run it without --from-log and --from-plan")

	wantExit(t, env.Run("tfsplit", "plan"), 0, "2 stages are needed")
}
