package checks

import (
	"testing"

	"tfsplit/splitter"
)

func TestTerragruntRefusesOnlyAUnitThatDiffers(t *testing.T) {
	plan := &splitter.Plan{Run: splitter.Run{Terragrunt: true}}
	if refusals := Terragrunt(plan); len(refusals) > 0 {
		t.Errorf("a unit with no differences is refused: %v", refusals)
	}

	const difference = `The before_hook "backup" would not run.`
	plan.Run.TerragruntDifferences = []string{difference}
	wantOneRefusal(t, Terragrunt(plan), "`terragrunt apply`", difference, "`tfsplit apply`", "--allow terragrunt")

	plan.Destroy = true
	wantOneRefusal(t, Terragrunt(plan), "`terragrunt destroy`", "`tfsplit destroy`")
}
