package terraform

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// AssumedUnchanged warns of skipped instances in which the prediction could not have noticed a removed argument.
type AssumedUnchanged struct{}

// Name implements model.Rule.
func (AssumedUnchanged) Name() string { return "assumed-unchanged" }

// Check implements model.Rule.
func (AssumedUnchanged) Check(m *model.Model) []model.Finding {
	assumed := lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
		return instance.Node != nil && !m.Forecast().Planned(instance.Node) && instance.AssumedUnchanged()
	})
	if len(assumed) == 0 {
		return nil
	}

	return []model.Finding{model.Warning{
		Kind: splitter.WarnUnsure,
		At:   model.InstanceLocation(assumed[0]),
		Cause: fmt.Sprintf("The plan skipped instances that tfsplit assumes are unchanged: %d, such as %s. "+
			"Their arguments match the state, but tfsplit cannot tell whether an argument was removed.",
			len(assumed), assumed[0].Address),
	}}
}
