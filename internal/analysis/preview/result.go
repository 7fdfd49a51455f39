package preview

import (
	"reflect"
	"slices"
	"strings"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Result is what a confirming plan says of the original.
type Result struct {
	Confirmed eval.Confirmed
	// Refusals are what one apply would refuse.
	Refusals diag.List
	Warnings []splitter.Warning
}

// reading is a plan of the copy, on its way to a Result.
type reading struct {
	*Plan
	Result
	run     *planjson.Run
	changes map[*config.Node][]planjson.Change
	// distorted values are known in the copy, and are not the original's.
	distorted flow
	// unsure blocks may fire a trigger in the copy alone.
	unsure flow
}

// Read takes from a plan of the copy all that holds for the original.
func (p *Plan) Read(run *planjson.Run) Result {
	r := &reading{Plan: p, run: run, changes: map[*config.Node][]planjson.Change{}, unsure: flow{}}
	for _, change := range run.Changes {
		node := p.Config.Block(change.Address.Block())
		r.changes[node] = append(r.changes[node], change)
	}
	r.findDistorted()
	for _, node := range p.Config.Nodes {
		p.doubtful[node] = p.doubtful[node] && r.isStillDoubtful(node)
		if node.IsManaged() && p.planned[node] {
			r.readChanges(node)
		}
		r.settleDoubt(node)
	}
	for _, object := range run.Prior {
		node := p.Config.Block(object.Address.Block())
		if object.Address.Resource.Mode == addrs.Data && p.planned[node] && !p.Forecast.Planned(node) && !r.distorted[node] {
			r.Confirmed.Read = append(r.Confirmed.Read, object)
		}
	}
	r.readErrors()
	return r.Result
}

// findDistorted finds where the scratch folder shows: in a value that holds its
// path, or in what both plans got through and disagree on, such as an archive of the module.
func (r *reading) findDistorted() {
	found := map[*config.Node]bool{}
	showsScratch := func(values planjson.Values) bool {
		return slices.ContainsFunc(eval.Strings(values), func(text string) bool { return strings.Contains(text, r.scratch) })
	}
	for node, changes := range r.changes {
		for _, change := range changes {
			switch first := r.Forecast.Instance(change.Address); {
			case showsScratch(change.After):
				found[node] = true
			case first == nil || change.Deposed || change.Address.Resource.Mode != addrs.Managed:
			case first.Exists() && !r.copied[change.Address]:
				found[node] = true
			case first.Change != nil && !r.doubtful[node] && !r.hasAssumedKeys(node):
				found[node] = found[node] || first.Change.Action != change.Action || !reflect.DeepEqual(first.Change.After, change.After)
			}
		}
	}
	for _, object := range r.run.Prior {
		node, first := r.Config.Block(object.Address.Block()), r.Forecast.Instance(object.Address)
		if node != nil && !node.IsManaged() {
			differs := r.Forecast.Planned(node) && first != nil && first.Prior != nil && !reflect.DeepEqual(first.Prior.Values, object.Values)
			found[node] = found[node] || differs || showsScratch(object.Values)
		}
	}
	r.distorted = flowFrom(r.Config, func(node *config.Node) bool { return found[node] })
}

func (r *reading) readChanges(node *config.Node) {
	if r.distorted[node] {
		return
	}
	assumed := r.hasAssumedKeys(node)
	var protected []addrs.Instance
	for _, change := range r.changes[node] {
		change, holds := r.judge(node, change)
		first := r.Forecast.Instance(change.Address)
		switch {
		case !holds:
			r.unsure[node] = true
			continue
		case first != nil && first.Change != nil, assumed && change.Action == planjson.Delete && !change.Deposed:
			continue
		case assumed && !change.Deposed:
			r.Confirmed.IfConfigured = append(r.Confirmed.IfConfigured, change)
		default:
			r.Confirmed.Changes = append(r.Confirmed.Changes, change)
		}
		// Where the key was assumed, the object is either replaced or deleted.
		if (change.Action == planjson.Delete || change.Action == planjson.Replace) && !change.Deposed && checks.HasPreventDestroy(node) {
			protected = append(protected, change.Address)
		}
	}
	if len(protected) > 0 {
		r.Refusals = append(r.Refusals, checks.PreventDestroyRefusal(node, protected))
	}
}
