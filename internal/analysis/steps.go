package analysis

import (
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// placeSteps puts each step of .tfsplit.yaml between two stages. There is always such a place, because
// a step's after and before have become a barrier.
func placeSteps(declared []settings.Step, stages []splitter.Stage) []splitter.Step {
	if len(declared) == 0 {
		return nil
	}

	var steps []splitter.Step
	entries := splitter.ReviewEntries(stages)
	previous := 0

	for _, declaration := range declared {
		step := splitter.Step{
			Name:   declaration.Name,
			Kind:   declaration.Kind,
			Text:   declaration.Text,
			At:     splitter.Location{File: settings.FileName, Line: declaration.Line},
			After:  addressesOf(declaration.After),
			Before: addressesOf(declaration.Before),
		}

		// earliest and latest bound the stage after which the step runs.
		earliest := 0
		latest := len(stages)
		seen := map[addrs.Instance]bool{}
		for _, entry := range entries {
			// A step goes with the create that follows a destroy stage, and not with the delete.
			if stages[entry.Stage-1].Kind != splitter.ApplyStage {
				continue
			}

			// A change that every plan has is listed again by later stages. It counts in its first.
			isFirstChange := entry.Action != splitter.Move && !seen[entry.Address]
			if isFirstChange && splitter.AnyMatches(step.After, entry.Address) {
				earliest = max(earliest, entry.Stage)
				seen[entry.Address] = true
			}
			if splitter.AnyMatches(step.Before, entry.Address) {
				latest = min(latest, entry.Stage-1)
			}
		}

		// A step follows the steps above it in the file, if it can wait that long.
		step.AfterStage = max(earliest, min(previous, latest))
		step.Due = earliest > 0 || splitter.CreatesAny(stages, step.Before)

		steps = append(steps, step)
		previous = max(previous, step.AfterStage)
	}

	return steps
}

func addressesOf(refs []settings.Address) []string {
	var addresses []string
	for _, ref := range refs {
		addresses = append(addresses, ref.Target.String())
	}

	return addresses
}
