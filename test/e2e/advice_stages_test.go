//go:build e2e && unix

package e2e

import (
	"strings"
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

	// No refresh-only stage can record this move, because it would fail on the postcondition of the new instance.
	labtest.Check(t, env.Write("main.tf", `
resource "terraform_data" "old" {
  count = 2
  lifecycle {
    postcondition {
      condition     = self.id != ""
      error_message = "There is no id."
    }
  }
}
moved {
  from = terraform_data.old
  to   = terraform_data.old[0]
}`))

	command := advised(t, env.Run("tfsplit", "plan"), `terraform state mv FROM TO`)
	paste(t, env, strings.Replace(command, "FROM TO", "terraform_data.old 'terraform_data.old[0]'", 1))

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	labtest.Check(t, env.Converged())
}

func TestAdviceToWriteAGeneratedFileAgain(t *testing.T) {
	t.Parallel()

	for file, command := range map[string]string{
		"apply.sh":  "sh apply.sh --auto-approve",
		"stages.mk": "make -f stages.mk AUTO_APPROVE=1",
	} {
		env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
		labtest.Must(t, env, "tfsplit", "plan", "-o", file)
		labtest.Check(t, env.Write("more.tf", `resource "terraform_data" "more" {}`))

		paste(t, env, advised(t, env.Run("sh", "-c", command), `tfsplit plan .*`))

		paste(t, env, command)
		wantInState(t, env, "terraform_data.a", "terraform_data.more")
	}
}

// No forecast can name a target within module instances whose keys are not known.
func TestAdviceToFinishIncompleteStages(t *testing.T) {
	t.Parallel()

	for _, test := range []struct{ write, run, advice, then string }{
		{"plan -o apply.sh", "sh apply.sh --auto-approve", `tfsplit plan .*`, " && sh apply.sh --auto-approve"},
		{"check -o apply.sh", "sh apply.sh --auto-approve", `tfsplit apply`, " --auto-approve"},
		{
			"check -o stages.json", "tfsplit apply --stages stages.json --auto-approve",
			`tfsplit plan .*`, " && tfsplit apply --stages stages.json --auto-approve",
		},
	} {
		env := newEnv(t, lab.Versions{})
		writeFiles(t, env, map[string]string{
			"main.tf": `
resource "terraform_data" "tenant" {}
module "app" {
  source   = "./app"
  for_each = toset([terraform_data.tenant.id])
}`,
			"app/main.tf": `
resource "terraform_data" "a" {}
resource "terraform_data" "b" { for_each = toset([terraform_data.a.id]) }`,
		})
		paste(t, env, "terraform init && tfsplit "+test.write)

		paste(t, env, advised(t, env.Run("sh", "-c", test.run), test.advice)+test.then)

		labtest.Check(t, env.Converged())
	}
}

func TestAdviceToRemoveAnImpossibleHint(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	labtest.Check(t, env.Write(".tfsplit.yaml", "together: [[terraform_data.a, terraform_data.b]]"))

	command := advised(t, env.Run("tfsplit", "plan"), `tfsplit explain ADDRESS`)
	explained := paste(t, env, "rm .tfsplit.yaml && "+strings.Replace(command, "ADDRESS", "terraform_data.b", 1))

	wantSaid(t, explained.Stdout, "terraform_data.a")
}

// sharedToken has two users of one ephemeral value. The second fails for as long as the file "broken" exists.
const sharedToken = `
ephemeral "random_password" "token" { length = 20 }
resource "terraform_data" "first" {
  provisioner "local-exec" {
    command     = "echo $TOKEN >first"
    environment = { TOKEN = ephemeral.random_password.token.result }
  }
}
resource "terraform_data" "second" {
  depends_on = [terraform_data.first]
  provisioner "local-exec" {
    command     = "test ! -e broken && echo $TOKEN >second"
    environment = { TOKEN = ephemeral.random_password.token.result }
  }
}`

func TestAdviceToGiveAllUsersOneValue(t *testing.T) {
	t.Parallel()

	for command, advice := range map[string]string{
		"tfsplit apply --auto-approve $FLAGS":                           "with --replace 'terraform_data.first'",
		"tfsplit plan -o apply.sh $FLAGS && sh apply.sh --auto-approve": "with --replace for each that was created",
	} {
		env := newModule(t, lab.Versions{}, chained+sharedToken)

		wantExit(t, env.Run("sh", "-c", "touch broken; "+command), 1, advice)

		paste(t, env, "rm broken; FLAGS='--replace terraform_data.first'; "+command+" && cmp first second")
	}
}
