//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tfsplit/test/lab/labtest"
)

// unitWithAStep gives two variables by extra_arguments, over which the user's must win.
var unitWithAStep = map[string]string{
	"module/main.tf": `
terraform {
  backend "http" {}
}
variable "text" {}
variable "list" { type = list(string) }
resource "terraform_data" "first" {}
resource "terraform_data" "second" {
  provisioner "local-exec" {
    command     = "printenv SEEN >~/seen"
    environment = { SEEN = "${var.text} ${var.list[1]}" }
  }
}`,
	"unit/.tfsplit.yaml": `steps: {name: list, after: terraform_data.first, before: terraform_data.second, run: '"$TERRAFORM" state list >~/listed'}`,
}

const unitSettings = `
terraform {
  source = "../module"
  extra_arguments "variables" {
    commands  = ["plan", "apply"]
    arguments = ["-var=text=extra", "-var=list=[1,2]"]
  }
}
remote_state {
  backend = "http"
  config  = { address = %q }
}`

func TestGitLabCallsTerragrunt(t *testing.T) {
	p := newGitLabProject(t)
	writeFiles(t, p.Env, unitWithAStep)
	p.write("unit/terragrunt.hcl", fmt.Sprintf(unitSettings, p.backend.Address("main")))
	const text = "it's \"${a}\" %{b} $${c} \\n\r\n$HOME é"
	p.Setenv("TF_VAR_text", text)
	p.Setenv("TF_VAR_list", `["a", "b"]`)
	labtest.Must(t, p.Env, "tfsplit", "check", "unit", "--var", "text=", "--var", "list=[]", "--auto-approve", "-o", "child.gitlab-ci.yml")
	labtest.Check(t, os.RemoveAll(filepath.Join(p.Dir, "unit", ".terragrunt-cache")))

	result := p.child()
	p.wantObjects(result, "main", 2)
	seen, _ := p.Read("../home/seen")
	listed, _ := p.Read("../home/listed")
	if seen != text+" b\n" || listed != "terraform_data.first\n" {
		t.Errorf("Terraform saw %q, and the step %q:\n%s", seen, listed, result)
	}
}
