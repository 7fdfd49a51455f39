package checks

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/gohcl"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// HasPreventDestroy reports whether a block has prevent_destroy = true. A value that is not a constant
// does not count, and is left to Terraform.
func HasPreventDestroy(node *config.Node) bool {
	expr := node.Lifecycle("prevent_destroy")
	if expr == nil {
		return false
	}

	var isSet bool
	diagnostics := gohcl.DecodeExpression(expr, nil, &isSet)

	return isSet && !diagnostics.HasErrors()
}

// PreventDestroyRefusal refuses to destroy instances of a block that has prevent_destroy.
func PreventDestroyRefusal(node *config.Node, instances []addrs.Instance) diag.Diagnostic {
	return diag.Diagnostic{
		Summary: nameInstances(instances) + " cannot be destroyed: it has lifecycle.prevent_destroy set, " +
			"and the changes call for its destruction. The failed plan did not get that far.",
		Detail: "Undo the change that replaces or deletes it or, if it is meant to go, remove prevent_destroy.",
		Range:  locate(node.Lifecycle("prevent_destroy").Range()),
	}
}

// checkPreventDestroy checks the existing instances of a block that no plan reached.
func (r *Result) checkPreventDestroy(node *config.Node, forecast *eval.Forecast) {
	if !HasPreventDestroy(node) {
		return
	}

	var destroyed, undecided []addrs.Instance
	for _, instance := range forecast.Instances(node) {
		if instance.Change != nil || !instance.Exists() {
			continue
		}

		action := instance.Action()
		if action == planjson.Delete || action == planjson.Replace {
			destroyed = append(destroyed, instance.Address)
		}
		if action == eval.Undecided {
			undecided = append(undecided, instance.Address)
		}
	}

	if len(destroyed) > 0 {
		r.Refusals = append(r.Refusals, PreventDestroyRefusal(node, destroyed))
	}
	if len(undecided) > 0 {
		message := nameInstances(undecided) + " has prevent_destroy, and no plan can tell yet whether it is kept."
		r.warnOfLateRefusal(node.Range, message)
	}
}

// nameInstances names the first of some instances of one block, as the subject of a sentence.
func nameInstances(instances []addrs.Instance) string {
	if len(instances) == 1 {
		return instances[0].String()
	}

	return fmt.Sprintf("%s (and %d more of its block)", instances[0], len(instances)-1)
}
