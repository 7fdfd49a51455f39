//go:build e2e && unix

package e2e

import (
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// As in advice_test.go, these tests run what a message recommends. Here that changes which stages there are.

func TestAdviceToWidenAStageWithTooManyTargets(t *testing.T) {
	t.Parallel()

	// The count needs all instances but one, so each is a target of its own.
	const wide = `
resource "terraform_data" "wide" {
  for_each = { for n in range(41) : format("%04000d", n) => n }
}
resource "terraform_data" "counted" {
  count = length(distinct(slice(values(terraform_data.wide)[*].id, 1, 41))) > 0 ? 1 : 0
}`
	// Linux allows arguments a quarter of the stack, and at least 128 kB.
	const apply = "ulimit -s 512; tfsplit apply --auto-approve "

	env := newModule(t, lab.Versions{}, wide)
	failure := env.Run("sh", "-c", apply)
	wantExit(t, failure, 1, "or OpenTofu")
	paste(t, env, apply+advised(t, failure, `--scope eager`))
	labtest.Check(t, env.Converged())

	env = newModule(t, lab.Versions{Engine: lab.Tofu}, wide)
	paste(t, env, apply)
	labtest.Check(t, env.Converged())
}

func TestAdviceToWidenTheStageOfAReleaseThatWaits(t *testing.T) {
	t.Parallel()

	env := newTrial(t, lab.Versions{}, "nodes-nothing-refers-to").Env

	failure := env.Run("tfsplit", "apply", "--auto-approve", "--scope", "minimal")
	wantExit(t, failure, 1, "If it times out, use --scope safe")

	paste(t, env, "tfsplit apply --auto-approve --scope safe")
	labtest.Check(t, env.Converged())
}

const renamed = `
resource "terraform_data" "new" {}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}`

func TestAdviceToMoveWhatSavedStagesLeaveOut(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "old" {}`)
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("chain.tf", chained))
	labtest.Must(t, env, "tfsplit", "plan", "-o", "stages.json")
	labtest.Check(t, env.Write("main.tf", renamed))
	apply := []string{"apply", "--stages", "stages.json", "--auto-approve"}

	paste(t, env, advised(t, env.Run("tfsplit", apply...), `terraform state mv`)+" terraform_data.old terraform_data.new")

	labtest.Must(t, env, "tfsplit", apply...)
	labtest.Check(t, env.Converged())
}

func TestAdviceToMoveWhatSavedOutputCannotShow(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":     `module "app" { source = "./app" }`,
		"app/main.tf": `resource "terraform_data" "old" {}`,
	})
	labtest.Check(t, env.Init())
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("app/main.tf", chained+`
moved {
  from = terraform_data.old
  to   = terraform_data.b[0]
}`))
	env.Run("sh", "-c", "terraform plan -json -out=plan >plan.log; terraform show -json plan >plan.json")

	const from, to = "module.app.terraform_data.old", "module.app.terraform_data.b[0]"
	review := env.Run("tfsplit", "plan", "--from-log", "plan.log", "--from-plan", "plan.json", "-o", "apply.sh")
	wantExit(t, review, 0, "the move of "+from+" to "+to, `"terraform state mv"`)
	labtest.Must(t, env, "terraform", "state", "mv", from, to)

	paste(t, env, "sh apply.sh --auto-approve")
	labtest.Check(t, env.Converged())
}

func TestAdviceToMoveBeforeADestroyStage(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "old" {}`)
	labtest.Check(t, env.Write("network.tf", `
variable "v" { default = 1 }
resource "terraform_data" "subnet" { triggers_replace = var.v }
resource "terraform_data" "mount" {
  for_each         = toset([terraform_data.subnet.id])
  triggers_replace = terraform_data.subnet.id
}`))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	env.Setenv("TF_VAR_v", "2")
	labtest.Check(t, env.Write("main.tf", `
resource "terraform_data" "tag" { count = 1 }
resource "terraform_data" "new" { input = terraform_data.tag[0].id }
moved {
  from = terraform_data.old
  to   = terraform_data.new
}`))

	wantExit(t, env.Run("tfsplit", "plan"), 4, "make the moves with the state mv command")
	paste(t, env, "terraform state mv terraform_data.old terraform_data.new")

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}
