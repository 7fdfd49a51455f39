package explain

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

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

func describe(change *splitter.Change, instance *eval.Instance) {
	if instance.Confirmed != nil {
		change.Forecast, change.Confirmed = false, true
	}
	if planned := cmp.Or(instance.Change, instance.Confirmed); planned != nil {
		describePlanned(change, planned, instance.Node)
	} else {
		describeForecast(change, instance)
	}
	switch {
	case change.Action != splitter.Delete:
	case instance.Deposed && instance.Action() == planjson.NoOp:
		change.Because = splitter.Deposed
	case instance.Node == nil:
		change.Because = splitter.BlockRemoved
	default:
		change.Because = cmp.Or(change.Because, splitter.KeyRemoved)
	}
}

func describePlanned(change *splitter.Change, planned *planjson.Change, node *config.Node) {
	change.Because, change.CreatesFirst = actionReasons[planned.Reason], planned.CreatesFirst
	var names []string
	if change.Action == splitter.Update {
		names = changedAttributes(planned, node)
	}
	for _, path := range planned.ReplacePaths {
		names = append(names, nameOf(path, node))
	}
	change.Attributes = splitter.NewAttributes(names...)
}

func describeForecast(change *splitter.Change, instance *eval.Instance) {
	switch {
	case change.Action == splitter.Update, change.Action == splitter.Undecided:
		change.Attributes = splitter.NewAttributes(instance.ChangedArguments()...)
	case change.Action != splitter.Replace:
	case instance.Prior != nil && instance.Prior.Tainted:
		change.Because = splitter.Tainted
	case len(instance.TriggeredBy()) > 0:
		change.Because = splitter.Triggered
	default:
		change.Attributes = splitter.NewAttributes(instance.ReplacingArguments()...)
	}
}

// isBlock reports whether a name is that of a nested block. Only within one are
// the keys sure to be a schema's names, and not a map's keys.
func isBlock(node *config.Node, name string) bool {
	return node != nil && slices.ContainsFunc(node.Body.Blocks, func(b *hclsyntax.Block) bool { return config.BlockName(b) == name })
}

func nameOf(path planjson.Path, node *config.Node) string {
	if len(path) > 2 && isBlock(node, path[0]) {
		if _, err := strconv.Atoi(path[1]); err == nil {
			return path[0] + "." + path[2]
		}
	}
	return path[0]
}

// changedAttributes leaves out what the provider merely computes anew, unless nothing else changes.
func changedAttributes(planned *planjson.Change, node *config.Node) []string {
	var changed, computed []string
	for _, name := range differing(planned.Before, planned.After, planned.AfterUnknown) {
		switch {
		case isBlock(node, name):
			changed = append(changed, changedInBlock(planned, name)...)
		case planjson.Marked(planned.AfterUnknown[name]) && (node == nil || node.Attribute(name) == nil):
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

// changedInBlock names the attributes within a block of which there is only one.
func changedInBlock(planned *planjson.Change, block string) []string {
	single := func(values planjson.Values) planjson.Values {
		if list, _ := values[block].([]any); len(list) == 1 {
			inner, _ := list[0].(planjson.Values)
			return inner
		}
		return nil
	}
	before, after := single(planned.Before), single(planned.After)
	if before == nil || after == nil {
		return []string{block}
	}
	names := differing(before, after, single(planned.AfterUnknown))
	for i, name := range names {
		names[i] = block + "." + name
	}
	return names
}

func differing(before, after, unknown planjson.Values) []string {
	names := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)), maps.Keys(unknown))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !planjson.Marked(unknown[name]) && reflect.DeepEqual(before[name], after[name])
	})
}
