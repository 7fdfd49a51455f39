package explain

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

var actionReasons = map[tfjson.ActionReason]splitter.ActionReason{
	tfjson.ActionReasonReplaceBecauseTainted:         splitter.Tainted,
	tfjson.ActionReasonReplaceByTriggers:             splitter.Triggered,
	tfjson.ActionReasonDeleteBecauseNoResourceConfig: splitter.BlockRemoved,
	tfjson.ActionReasonDeleteBecauseNoMoveTarget:     splitter.BlockRemoved,
	tfjson.ActionReasonDeleteBecauseWrongRepetition:  splitter.KeyRemoved,
	tfjson.ActionReasonDeleteBecauseCountIndex:       splitter.KeyRemoved,
	tfjson.ActionReasonDeleteBecauseEachKey:          splitter.KeyRemoved,
}

// describeChange fills in why an instance changes, which attributes do, and how certain that is. It
// takes that from the first plan, or else from the preview plan, or else from the forecast.
func describeChange(change *splitter.Change, instance *eval.Instance) {
	// Terraform will plan a create. To the reviewer it is a replacement, because the old object goes.
	if instance.IsLost() && (change.Action == splitter.Create || change.Action == splitter.Undecided) {
		change.Action = splitter.Replace
		change.Because = splitter.Lost
		change.Forecast = true
		for _, cause := range instance.LostWith() {
			change.LostWith = append(change.LostWith, cause.String())
		}
		slices.Sort(change.LostWith)

		return
	}

	if instance.PreviewChange != nil {
		change.Forecast = false
		change.Confirmed = true
	}

	switch {
	case instance.Change != nil:
		describePlanned(change, instance.Change, instance.Node)
	case instance.PreviewChange != nil:
		describePlanned(change, instance.PreviewChange, instance.Node)
	default:
		describeForecast(change, instance)
	}

	change.ForgetsOld = change.Action == splitter.Replace && instance.ForgetsOldObject()

	if change.Action != splitter.Delete {
		return
	}

	switch {
	case instance.HasDeposedObject && instance.Action() == splitter.NoOp:
		change.Because = splitter.Deposed
	case instance.Node == nil:
		change.Because = splitter.BlockRemoved
	case change.Because == "":
		change.Because = splitter.KeyRemoved
	}
}

// describePlanned describes a change that Terraform has planned. node is nil for a block that has left
// the configuration.
func describePlanned(change *splitter.Change, planned *planjson.Change, node *config.Node) {
	change.Because = actionReasons[planned.Reason]
	change.CreatesFirst = planned.CreatesFirst

	var names []string
	if change.Action == splitter.Update {
		names = updatedAttributes(planned, node)
	}
	for _, path := range planned.ReplacePaths {
		names = append(names, attributeName(path, node))
	}
	change.Attributes = lists.SortedSet(names)
}

func describeForecast(change *splitter.Change, instance *eval.Instance) {
	if change.Action == splitter.Update || change.Action == splitter.Undecided {
		change.Attributes = lists.SortedSet(instance.ChangedArguments())
	}
	if change.Action != splitter.Replace {
		return
	}

	switch {
	case instance.Prior != nil && instance.Prior.Tainted:
		change.Because = splitter.Tainted
	case len(instance.TriggeredBy()) > 0:
		change.Because = splitter.Triggered
	default:
		change.Attributes = lists.SortedSet(instance.ReplacingArguments())
	}
}

// isNestedBlock reports whether a node has a nested block of this name.
//
// Only inside a block is a key sure to be a name from the provider's schema. Anywhere else it may be
// the key of a map, which is the user's data and may be secret.
func isNestedBlock(node *config.Node, name string) bool {
	if node == nil {
		return false
	}

	return slices.ContainsFunc(node.Body.Blocks, func(block *hclsyntax.Block) bool {
		return config.BlockName(block) == name
	})
}

// attributeName names the attribute at a path. It returns "metadata.name" for metadata[0].name in a
// nested block, and "tags" for tags["team"].
func attributeName(path planjson.Path, node *config.Node) string {
	if len(path) > 2 && isNestedBlock(node, path[0]) {
		if _, err := strconv.Atoi(path[1]); err == nil {
			return path[0] + "." + path[2]
		}
	}

	return path[0]
}

// updatedAttributes names what an update changes. It leaves out what the provider only computes again,
// unless nothing else changes.
func updatedAttributes(planned *planjson.Change, node *config.Node) []string {
	var changed, computed []string
	for _, name := range differingNames(planned.Before, planned.After, planned.AfterUnknown) {
		isConfigured := node != nil && node.Attribute(name) != nil

		switch {
		case isNestedBlock(node, name):
			changed = append(changed, updatedInBlock(planned, name)...)
		case !isConfigured && planjson.Marked(planned.AfterUnknown[name]):
			computed = append(computed, name)
		default:
			changed = append(changed, name)
		}
	}

	if len(changed) == 0 {
		return computed
	}

	return changed
}

// updatedInBlock names the attributes that change inside a nested block. If the block is repeated,
// added or removed, it names the block.
func updatedInBlock(planned *planjson.Change, block string) []string {
	before := singleBlock(planned.Before, block)
	after := singleBlock(planned.After, block)
	if before == nil || after == nil {
		return []string{block}
	}

	var names []string
	for _, name := range differingNames(before, after, singleBlock(planned.AfterUnknown, block)) {
		names = append(names, block+"."+name)
	}

	return names
}

// singleBlock returns the values of a nested block, and nil unless there is exactly one of that name.
func singleBlock(values planjson.Values, name string) planjson.Values {
	blocks, _ := values[name].([]any)
	if len(blocks) != 1 {
		return nil
	}

	block, _ := blocks[0].(planjson.Values)

	return block
}

// differingNames returns, in order, the attributes whose value changes or becomes unknown.
func differingNames(before, after, afterUnknown planjson.Values) []string {
	var names []string
	for _, values := range []planjson.Values{before, after, afterUnknown} {
		names = slices.AppendSeq(names, maps.Keys(values))
	}

	var differing []string
	for _, name := range lists.SortedSet(names) {
		if planjson.Marked(afterUnknown[name]) || !reflect.DeepEqual(before[name], after[name]) {
			differing = append(differing, name)
		}
	}

	return differing
}
