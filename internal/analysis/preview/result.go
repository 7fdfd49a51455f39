package preview

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// reader turns the plan of the copy into a [Result].
type reader struct {
	*preview
	result Result

	// copyRun is the plan of the copy, and changes has its changes by block.
	copyRun *planjson.Run
	changes map[*config.Node][]planjson.Change

	// distorted holds the values that are known in the copy, and differ from the original's.
	distorted nodeSet
	// mayTriggerFalsely holds the blocks with a change that only the copy may make, and that may fire a
	// replace_triggered_by there.
	mayTriggerFalsely nodeSet
}

// read takes from the plan of the copy all that holds for the original.
//
// Before the plan, all that is made from a placeholder may be unknown in the copy alone. The plan shows
// where that ends: at an object that stays unchanged, or that is replaced in any case. So the nodes are
// read in order of their dependencies, and maybeUnknown shrinks on the way.
func (p *preview) read(run *planjson.Run) Result {
	r := &reader{
		preview:           p,
		copyRun:           run,
		changes:           map[*config.Node][]planjson.Change{},
		mayTriggerFalsely: nodeSet{},
	}
	r.result.Confirmed.Kept = map[addrs.Instance]bool{}
	r.result.Confirmed.NoKnownChange = map[addrs.Instance]bool{}
	for _, change := range run.Changes {
		node := p.Config.ResourceNode(change.Address.Block())
		r.changes[node] = append(r.changes[node], change)
	}
	r.distorted = r.findDistorted()

	for _, node := range p.Config.Nodes {
		if p.maybeUnknown[node] && !r.mayStillBeUnknown(node) {
			p.maybeUnknown[node] = false
		}
		if node.IsManaged() && p.planned[node] && !r.distorted[node] {
			r.readChanges(node)
		}
		r.noteOutcome(node)
	}

	r.readDataSources()
	r.withholdGatedProviders()
	r.readErrors()
	r.result.Doubts = append(r.result.Doubts, p.doubtWithheld()...)

	return r.result
}

// findDistorted finds the values that differ because the copy is in another directory, and all that is
// made from them. Such a value holds the path of the copy, or both plans got to it and disagree.
func (r *reader) findDistorted() nodeSet {
	origins := nodeSet{}

	for node, changes := range r.changes {
		for _, change := range changes {
			if r.holdsScratchPath(change.After) || r.contradictsFirstPlan(node, change) {
				origins[node] = true
			}
		}
	}

	for _, object := range r.copyRun.Prior {
		node := r.Config.ResourceNode(object.Address.Block())
		if node == nil || node.IsManaged() {
			continue
		}
		if r.holdsScratchPath(object.Values) || r.wasReadDifferently(node, object) {
			origins[node] = true
		}
	}

	return valuesMadeFrom(r.Config, func(node *config.Node) bool { return origins[node] })
}

func (r *reader) holdsScratchPath(values planjson.Values) bool {
	return slices.ContainsFunc(eval.StringsIn(values), func(text string) bool {
		return strings.Contains(text, r.scratch)
	})
}

// contradictsFirstPlan reports whether a change differs from the first plan's where no placeholder
// accounts for that.
func (r *reader) contradictsFirstPlan(node *config.Node, change planjson.Change) bool {
	first := r.Forecast.Instance(change.Address)
	if first == nil || change.Deposed || change.Address.Resource.Mode != addrs.Managed {
		return false
	}

	// The copy creates an object that exists, if its state lacks the object.
	if first.Exists() && !r.inCopiedState[change.Address] {
		return true
	}

	if first.Change == nil || r.maybeUnknown[node] || r.hasAssumedKeys(node) {
		return false
	}

	return first.Change.Action != change.Action || !reflect.DeepEqual(first.Change.After, change.After)
}

// wasReadDifferently reports whether both plans read a data source, and got different values.
func (r *reader) wasReadDifferently(node *config.Node, object planjson.Object) bool {
	first := r.Forecast.Instance(object.Address)
	if !r.Forecast.Planned(node) || first == nil || first.Prior == nil {
		return false
	}

	return !reflect.DeepEqual(first.Prior.Values, object.Values)
}

// mayStillBeUnknown decides again whether a node may be unknown in the copy alone, now that its inputs
// have been read.
func (r *reader) mayStillBeUnknown(node *config.Node) bool {
	return r.addsUnknowns(node) ||
		r.maybeUnknown.containsAny(implicitInputsOf(node)) ||
		r.mayBeUnknown(node, valueSyntax(node)...)
}

// noteOutcome records what the changes of a block mean for the values that are made from it.
func (r *reader) noteOutcome(node *config.Node) {
	if node.Kind != config.Resource || !r.planned[node] {
		return
	}
	if r.pinned[node.Declaration] || r.isOrIsInIncomplete(node) || r.mayTriggerFalsely[node] {
		return
	}

	// A block with no changes is a data source that was read, or a managed resource that failed. Nothing
	// was planned from the second.
	changes := r.changes[node]
	wasPlanned := len(changes) > 0 || !node.IsManaged()
	if wasPlanned && hasOnlyActions(changes, splitter.NoOp, splitter.Delete) {
		r.maybeUnknown[node] = false
	}

	r.recreated[node] = hasOnlyActions(changes, splitter.NoOp, splitter.Delete, splitter.Create, splitter.Replace)
}

func hasOnlyActions(changes []planjson.Change, actions ...splitter.Action) bool {
	for _, change := range changes {
		if !slices.Contains(actions, change.Action) {
			return false
		}
	}

	return true
}

// readChanges confirms the changes of a block that the original makes too, and that the first plan
// did not show. It refuses those that prevent_destroy forbids.
func (r *reader) readChanges(node *config.Node) {
	confirmed := &r.result.Confirmed

	var destroyed []addrs.Instance
	for _, change := range r.changes[node] {
		keepsObject := change.Action == splitter.NoOp || change.Action == splitter.Update
		if keepsObject && !r.understated[node.Declaration] {
			confirmed.Kept[change.Address] = true
		}

		if r.leavesKnownValues(node, change) {
			confirmed.NoKnownChange[change.Address] = true
		}

		change, isReal := r.realChange(node, change)
		if !isReal {
			r.mayTriggerFalsely[node] = true
			continue
		}

		if first := r.Forecast.Instance(change.Address); first != nil && first.Change != nil {
			continue
		}

		// Whether an assumed key stays is not known. A deposed object is deleted in either case.
		isKeyAssumed := r.hasAssumedKeys(node) && !change.Deposed
		switch {
		case isKeyAssumed && change.Action == splitter.Delete:
			continue
		case isKeyAssumed:
			confirmed.IfConfigured = append(confirmed.IfConfigured, change)
		default:
			confirmed.Changes = append(confirmed.Changes, change)
		}

		// A replacement under an assumed key counts too: the object is either replaced or deleted.
		if !change.Deposed && (change.Action == splitter.Delete || change.Action == splitter.Replace) {
			destroyed = append(destroyed, change.Address)
		}
	}

	if len(destroyed) > 0 && checks.HasPreventDestroy(node) {
		r.result.Refusals = append(r.result.Refusals, checks.PreventDestroyRefusal(node, destroyed))
	}
}

// leavesKnownValues reports whether an object under an assumed key changes only in what the copy does not know.
func (r *reader) leavesKnownValues(node *config.Node, change planjson.Change) bool {
	isComparable := change.Before != nil && change.After != nil && !change.Importing

	return isComparable && r.hasAssumedKeys(node) && !r.understated[node.Declaration] && !hasKnownChange(change)
}

// readDataSources confirms the values of the data sources that only the copy's plan got to.
func (r *reader) readDataSources() {
	for _, object := range r.copyRun.Prior {
		if object.Address.Resource.Mode != addrs.Data {
			continue
		}

		node := r.Config.ResourceNode(object.Address.Block())
		if r.planned[node] && !r.Forecast.Planned(node) && !r.distorted[node] {
			r.result.Confirmed.Read = append(r.result.Confirmed.Read, object)
		}
	}
}

// realChange reports whether the original makes a change that the copy makes. It returns the change
// without the reasons for a replacement that hold in the copy alone.
func (r *reader) realChange(node *config.Node, change planjson.Change) (planjson.Change, bool) {
	isTainted := change.Reason == tfjson.ActionReasonReplaceBecauseTainted
	if !r.maybeUnknown[node] || change.Action == splitter.Delete || isTainted {
		return change, true
	}

	switch {
	case change.Action == splitter.Replace:
		return r.realReplacement(node, change)
	case r.understated[node.Declaration]:
		return change, false
	case change.Action == splitter.Update:
		return change, r.isRealUpdate(node, change)
	default:
		return change, true
	}
}

func (r *reader) realReplacement(node *config.Node, change planjson.Change) (planjson.Change, bool) {
	var realPaths []planjson.Path
	for _, path := range change.ReplacePaths {
		if !r.isUnknownByPlaceholder(node, change, path) {
			realPaths = append(realPaths, path)
		}
	}
	change.ReplacePaths = realPaths

	isTriggered := change.Reason == tfjson.ActionReasonReplaceByTriggers &&
		!r.mayTriggerFalsely.containsAny(triggersOf(node))

	return change, isTriggered || len(realPaths) > 0
}

// isRealUpdate reports whether an attribute changes for another reason than a placeholder. It also
// notes an attribute that changes only for that reason, because a trigger may name just that one.
func (r *reader) isRealUpdate(node *config.Node, change planjson.Change) bool {
	isReal := false
	for name, before := range change.Before {
		if r.isUnknownByPlaceholder(node, change, planjson.Path{name}) {
			r.mayTriggerFalsely[node] = true
			continue
		}

		if isUnknownAt(change.AfterUnknown[name], nil) || !reflect.DeepEqual(before, change.After[name]) {
			isReal = true
		}
	}

	return isReal
}

// isUnknownByPlaceholder reports whether the value at a path is unknown, and may be so in the copy alone.
func (r *reader) isUnknownByPlaceholder(node *config.Node, change planjson.Change, path planjson.Path) bool {
	if len(path) == 0 {
		return true
	}
	if !isUnknownAt(change.AfterUnknown, path) {
		return false
	}

	// An attribute that the block does not set is computed by the provider, perhaps from any argument.
	syntax := argumentSyntax(node, path[0])

	return len(syntax) == 0 || r.mayBeUnknown(node, syntax...)
}

// isUnknownAt reports whether a plan's after_unknown marks the value at a path, a part of that value,
// or something that contains it. marks is decoded JSON.
func isUnknownAt(marks any, path planjson.Path) bool {
	switch marks := marks.(type) {
	case bool:
		return marks

	case planjson.Values:
		if len(path) > 0 {
			return isUnknownAt(marks[path[0]], path[1:])
		}

	case []any:
		if len(path) > 0 {
			index, err := strconv.Atoi(path[0])
			if err == nil && 0 <= index && index < len(marks) {
				return isUnknownAt(marks[index], path[1:])
			}
		}
	}

	return planjson.Marked(marks)
}
