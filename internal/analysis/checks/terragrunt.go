package checks

import (
	"fmt"

	"tfsplit/internal/diag"
	"tfsplit/splitter"
)

// Terragrunt is the safety check "terragrunt", for a stage plan that is to be written as a script, a Makefile or a
// pipeline. These call `terragrunt plan` and `terragrunt apply FILE`, which may differ from Terragrunt's own command.
//
// If the user allows the check, the stage plan lists no differences.
func Terragrunt(plan *splitter.Plan) diag.List {
	command := "apply"
	if plan.Destroy {
		command = "destroy"
	}

	var refusals diag.List
	for _, difference := range plan.Run.TerragruntDifferences {
		refusals = append(refusals, diag.Diagnostic{
			Summary: fmt.Sprintf("A generated file would not do what `terragrunt %s` does. %s", command, difference),
			Detail: fmt.Sprintf("Run `tfsplit %s` with the same flags, which lets Terragrunt run its own command, "+
				"or change the unit. "+
				"To write the file anyway, compute the stages with --allow %s.",
				command, splitter.CheckTerragrunt),
		})
	}

	return refusals
}
