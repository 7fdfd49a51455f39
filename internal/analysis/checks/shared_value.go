package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// findSeparatedValues finds the resources that one apply would give the same value, and the stages
// would not.
//
// Terraform opens an ephemeral resource, and calls uuid() or timestamp(), again in each apply. Two
// secrets that share an ephemeral password get two passwords in two stages, and no later plan shows it.
func findSeparatedValues(facts Facts) []finding {
	var findings []finding
	for _, ties := range groupByStage(facts.BrokenTies, hasKind(splitter.TieShared)) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d would apply %s without %s, which cannot be planned until later. They share "+
				"an ephemeral value, or the result of a function such as uuid() or timestamp(), and each stage "+
				"would get a different one.", ties[0].Stage, listSources(ties), listDependents(ties)),
			remedy: "Keep the value in a resource, such as random_password, random_uuid or time_static.",
		})
	}

	return findings
}
