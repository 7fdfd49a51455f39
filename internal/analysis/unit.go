package analysis

import (
	"fmt"
	"strings"

	"tfsplit/splitter"
)

// noteUnit tells the reviewer what Terragrunt stood in for, or will not run.
func (r Request) noteUnit(plan *splitter.Plan) {
	unit := r.Unit
	if plan.Run.Terragrunt = unit != nil; unit == nil {
		return
	}
	for i, gap := range plan.Gaps {
		// The modules go to the cache, where only Terragrunt runs the engine.
		plan.Gaps[i].Message = strings.Replace(gap.Message, plan.Run.Engine+" get", "terragrunt run -- get", 1)
	}
	switch unapplied := Some(unit.Unapplied); {
	case unit.LacksInputs:
		plan.Gaps = append(plan.Gaps, splitter.Gap{Kind: splitter.GapVariable, Message: fmt.Sprintf(
			"Some inputs have no value, because there are no outputs yet of %s. Apply that first, or give the dependency mock_outputs.", unapplied)})
	case unapplied != "":
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnInput, Message: fmt.Sprintf(
			"This unit was planned on mock outputs of %s, which has none yet. With the real ones the stages may differ.", unapplied)})
	}
	if hooks := unit.DestroyHooks(); r.Destroy && len(hooks) > 0 {
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnHarm, Message: fmt.Sprintf(
			`These hooks are for "destroy" alone, and will not run: %s. Each stage is a "plan -destroy" and an "apply". Run them yourself if they matter.`,
			strings.Join(hooks, ", "))})
	}
}
