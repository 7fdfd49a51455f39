package analysis

import (
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// placeSteps puts each step between two stages. The order that a step declares has left room for it.
func (a *Analysis) placeSteps() (steps []splitter.UserStep) {
	if a.request.Destroy || len(a.request.Hints.Steps) == 0 {
		return nil
	}
	entries := splitter.ReviewEntries(a.Plan.Stages)
	previous := 0
	for _, declared := range a.request.Hints.Steps {
		step := splitter.UserStep{
			Name: declared.Name, Kind: declared.Kind, Text: declared.Text, At: splitter.Location{File: settings.FileName, Line: declared.Line},
			After: addresses(declared.After), Before: addresses(declared.Before),
		}
		earliest, latest := 0, len(a.Plan.Stages)
		// What every plan changes is listed again by later stages, and counts in its first.
		changed := map[addrs.Instance]bool{}
		for _, e := range entries {
			if splitter.AnyMatches(step.After, e.Address) && e.Action != splitter.Move && !changed[e.Address] {
				earliest, changed[e.Address] = max(earliest, e.Stage), true
			}
			if splitter.AnyMatches(step.Before, e.Address) {
				latest = min(latest, e.Stage-1)
			}
		}
		// It follows the steps above it in the file, where it can wait that long.
		step.AfterStage = max(earliest, min(previous, latest))
		step.Due = earliest > 0 || splitter.CreatesAny(a.Plan.Stages, step.Before)
		steps, previous = append(steps, step), max(previous, step.AfterStage)
	}
	return steps
}

func addresses(refs []settings.Ref) (texts []string) {
	for _, ref := range refs {
		texts = append(texts, ref.Target.String())
	}
	return texts
}
