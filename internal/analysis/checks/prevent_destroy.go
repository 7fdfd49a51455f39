package checks

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/gohcl"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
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
			"and the changes would delete or replace it. Terraform's plan failed before it could report this.",
		Detail: "Undo the change that replaces or deletes it or, if it is meant to go, remove prevent_destroy.",
		Range:  model.Location(node.Lifecycle("prevent_destroy").Range()),
	}
}

// checkPreventDestroy checks the existing instances of a block that no plan reached. Terraform does not
// protect an object that is lost with its cluster or server, because it never plans to delete that.
func (r *Protections) checkPreventDestroy(node *config.Node, skipped Skipped) {
	if !HasPreventDestroy(node) {
		return
	}

	var destroyed, undecided []addrs.Instance
	for _, instance := range skipped.Forecast.Instances(node) {
		if instance.Change != nil || !instance.MayExist() || instance.IsLost() {
			continue
		}

		// A log alone does not say whether a skipped instance exists.
		action := instance.Action()
		if !instance.Exists() {
			action = splitter.Undecided
		}

		if action == splitter.Delete || action == splitter.Replace {
			destroyed = append(destroyed, instance.Address)
		}
		if action == splitter.Undecided && !skipped.isKept(instance) {
			undecided = append(undecided, instance.Address)
		}
	}

	if len(destroyed) > 0 {
		r.Refusals = append(r.Refusals, PreventDestroyRefusal(node, destroyed))
	}
	if len(undecided) == 0 {
		return
	}

	doubt := preventDestroyDoubt(node, undecided)
	if likely := likelyDestroyed(node, undecided, skipped.Forecast.Guess()); len(likely) > 0 {
		doubt.IsLikely = true
		doubt.Reason = nameInstances(likely) + " has prevent_destroy, and is likely to be deleted or replaced. " +
			"No plan can tell yet."
	}
	r.Doubts = append(r.Doubts, doubt)
}

// likelyDestroyed returns those of a block's undecided instances that a guess deletes or replaces.
func likelyDestroyed(node *config.Node, undecided []addrs.Instance, guess *eval.Forecast) []addrs.Instance {
	isDestroyed := map[addrs.Instance]bool{}
	for _, instance := range guess.Instances(node) {
		isDestroyed[instance.Address] = instance.Exists() && instance.MustGo()
	}

	return lists.Filter(undecided, func(address addrs.Instance) bool { return isDestroyed[address] })
}

// UncheckedProtections returns a doubt for each protected object that only the forecast takes to be
// unchanged, because no preview plan has asked its provider.
func UncheckedProtections(skipped Skipped) []Doubt {
	var doubts []Doubt
	for _, node := range skipped.Config.Nodes {
		if !node.IsManaged() || !skipped.includes(node) || !HasPreventDestroy(node) {
			continue
		}

		var unchecked []addrs.Instance
		for _, instance := range skipped.Forecast.Instances(node) {
			if instance.AssumedUnchanged() && !skipped.isKept(instance) {
				unchecked = append(unchecked, instance.Address)
			}
		}
		if len(unchecked) > 0 {
			doubts = append(doubts, preventDestroyDoubt(node, unchecked))
		}
	}

	return doubts
}

func preventDestroyDoubt(node *config.Node, instances []addrs.Instance) Doubt {
	doubt := Doubt{
		At:     model.Location(node.Range),
		Reason: nameInstances(instances) + " has prevent_destroy, and no plan can tell yet whether it is kept.",
		Remedy: "If it must stay, take its keys and its arguments from values that are known before the apply. " +
			"If it may go, remove prevent_destroy.",
	}
	for _, instance := range instances {
		doubt.Instances = append(doubt.Instances, instance.String())
	}

	return doubt
}

// nameInstances names the first of some instances of one block, as the subject of a sentence.
func nameInstances(instances []addrs.Instance) string {
	if len(instances) == 1 {
		return instances[0].String()
	}

	return fmt.Sprintf("%s (and %d more of its instances)", instances[0], len(instances)-1)
}
