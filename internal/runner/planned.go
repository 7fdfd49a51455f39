package runner

import (
	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// plannedChanges returns what a plan does to managed instances.
func plannedChanges(run *planjson.Run) (changes []splitter.PlannedChange) {
	for _, c := range run.Changes {
		effect := splitter.Effect(c.Action)
		switch {
		case c.Address.Resource.Mode != addrs.Managed, c.Action == planjson.NoOp, c.Action == planjson.Read:
			continue
		case c.Deposed:
			effect = splitter.EffectDeposed
		case c.Reason == tfjson.ActionReasonReplaceBecauseTainted:
			effect = splitter.EffectTainted
		}
		changes = append(changes, splitter.PlannedChange{Effect: effect, Address: c.Address})
	}
	return changes
}
