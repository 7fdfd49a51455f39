package analysis

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// incompleteStageWarnings warns of the first stage that no target can name.
func incompleteStageWarnings(plan *splitter.Plan) []splitter.Warning {
	for i, stage := range plan.Stages {
		if !stage.Incomplete {
			continue
		}

		message := fmt.Sprintf("Stage %d needs module instances whose keys are not known yet, so no target can "+
			`name them. A generated file stops there: run "tfsplit apply", or generate the file again when it stops.`,
			i+1)

		return []splitter.Warning{{Kind: splitter.WarnIncomplete, Message: message}}
	}

	return nil
}

// inputWarnings says what the saved output of a plan lacks.
func inputWarnings(run *planjson.Run) []splitter.Warning {
	var warnings []splitter.Warning
	for _, lack := range run.Omissions {
		warnings = append(warnings, splitter.Warning{Kind: splitter.WarnInput, Message: lack})
	}

	return warnings
}

// environmentWarnings says that a forecast lacks the variables of the declared environments, if none was chosen.
func (r Request) environmentWarnings(plan *splitter.Plan) []splitter.Warning {
	if plan.Basis != splitter.FromConfiguration || r.Environment != "" || len(r.Environments) == 0 {
		return nil
	}

	message := fmt.Sprintf("No environment was chosen, so this forecast has none of their variable files. "+
		"Give one with --environment NAME: %s.", strings.Join(r.Environments, ", "))

	return []splitter.Warning{{Kind: splitter.WarnInput, Message: message}}
}

// addTerragruntNotes tells the reviewer of a Terragrunt unit which inputs were missing or mocked, and
// which hooks will not run.
func (r Request) addTerragruntNotes(plan *splitter.Plan) {
	unit := r.Unit
	if unit == nil {
		return
	}

	// A unit's modules are installed in Terragrunt's cache, where the user cannot run Terraform directly.
	for i, gap := range plan.Gaps {
		plan.Gaps[i].Message = strings.Replace(gap.Message, plan.Run.Engine+" get", "terragrunt run -- get", 1)
	}

	if unit.LacksInputs {
		message := fmt.Sprintf("Some inputs have no value, because these dependencies have no outputs yet: %s. "+
			"Apply them first, or set mock_outputs in their dependency blocks.", summarize(unit.Unapplied))
		plan.Gaps = append(plan.Gaps, splitter.Gap{Kind: splitter.GapVariable, Message: message})
	} else if len(unit.Unapplied) > 0 {
		message := fmt.Sprintf("This unit was planned with the mock outputs of %s. The stages may differ with "+
			"the real outputs, so plan again once those exist.", summarize(unit.Unapplied))
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnUnsure, Message: message})
	}

	r.noteTerragruntDifferences(plan)
}

// noteTerragruntDifferences records how a generated file would differ from Terragrunt's own command. That refuses such
// a file, unless the user allows it.
func (r Request) noteTerragruntDifferences(plan *splitter.Plan) {
	command := "apply"
	if r.Destroy {
		command = "destroy"
	}

	differences := r.Unit.Differences(command, len(plan.Stages))
	if !slices.Contains(r.Allow, splitter.CheckTerragrunt) {
		plan.Run.TerragruntDifferences = differences
		return
	}

	for _, difference := range differences {
		message := fmt.Sprintf("A generated file differs from `terragrunt %s`. %s (Allowed by --allow %s.)",
			command, difference, splitter.CheckTerragrunt)
		plan.Warnings = append(plan.Warnings, splitter.Warning{Kind: splitter.WarnHarm, Message: message})
	}
}

// summarize lists the first few distinct names in order, and counts the rest.
func summarize(names []string) string {
	const maxNamed = 5

	names = lists.Distinct(names)
	slices.Sort(names)

	return lists.Summarize(names, maxNamed)
}
