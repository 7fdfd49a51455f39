// Package preview asks the engine what a failed plan hides. It writes a copy of
// the root module in which all that cannot be planned yet is unknown or left
// out, and reads from a plan of that copy whatever holds for the original too.
//
// The copy only ever knows less than the original. So what its plan leaves as
// it is stays as it is, and a change is real unless an added unknown causes it.
package preview

import (
	"slices"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// Input is a failed plan, with what has been worked out from it.
type Input struct {
	Config   *config.Config
	Run      *planjson.Run
	Forecast *eval.Forecast
	Blocked  []barrier.Blocked
	// MovedFrom gives the address in the state of each skipped instance that moves.
	MovedFrom map[addrs.Instance]addrs.Instance
}

// Plan is a confirming plan: Write lays its folder out, and Read judges what the engine made of that.
type Plan struct {
	Input
	standIns
	// hidden is what the plan is for, and planned adds all that this depends on.
	hidden  []*config.Node
	planned map[*config.Node]bool

	// Write sets the rest. copied is what the copy's state holds, and originals the files that it rewrote.
	scratch   string
	copied    map[addrs.Instance]bool
	originals map[string][]byte
}

// Prepare returns nil where a second plan could tell nothing more.
func Prepare(in Input) *Plan {
	isManaged := func(o planjson.Object) bool { return o.Address.Resource.Mode == addrs.Managed }
	if len(in.Run.Errors()) == 0 || !slices.ContainsFunc(in.Run.Prior, isManaged) {
		return nil
	}
	p := &Plan{Input: in, planned: map[*config.Node]bool{}}
	for _, node := range in.Config.Nodes {
		if p.isHidden(node) {
			p.hidden = append(p.hidden, node)
		}
	}
	if len(p.hidden) == 0 {
		return nil
	}
	p.chooseStandIns()
	if p.hidden = slices.DeleteFunc(p.hidden, func(node *config.Node) bool { return !p.isWorthPlanning(node) }); len(p.hidden) == 0 {
		return nil
	}
	config.Upstream(p.hidden, func(node *config.Node) bool {
		p.planned[node] = !p.removed[node.Declaration]
		return p.planned[node]
	})
	return p
}

// isHidden reports whether the engine skipped a node that could harm something, or could refuse.
func (p *Plan) isHidden(node *config.Node) bool {
	switch {
	case p.Forecast.Planned(node):
		return false
	case node.Kind == config.Resource:
		return len(p.skipped(node)) > 0
	default:
		return len(conditionsOf(node)) > 0
	}
}

// skipped returns the instances that are in the state, are imported or have conditions, and were not planned.
func (p *Plan) skipped(node *config.Node) []*eval.Instance {
	always := len(node.Conditions()) > 0 || len(node.Imports) > 0
	return slices.DeleteFunc(slices.Clone(p.Forecast.Instances(node)), func(i *eval.Instance) bool {
		return i.Change != nil || !always && (!node.IsManaged() || !i.Exists())
	})
}

// isWorthPlanning is false where nothing that was skipped is in the copy. It is
// false too for objects whose keys are not known, which may be deleted whatever
// a plan says, unless the plan could refuse them.
func (p *Plan) isWorthPlanning(node *config.Node) bool {
	if node.Kind != config.Resource {
		return true
	}
	canRefuse := isProtected(node) || len(node.Conditions()) > 0
	return !p.removed[node.Declaration] && slices.ContainsFunc(p.skipped(node), func(i *eval.Instance) bool {
		return !p.leftOut[i] && isKnown(i.Address) && (canRefuse || i.IsConfigured() || !p.isObserved(node))
	})
}

// isObserved reports whether the failure is on the node itself, and not on something before it.
func (p *Plan) isObserved(node *config.Node) bool {
	return p.Forecast.Reached(node) && !p.Forecast.Planned(node)
}

func isKnown(address addrs.Instance) bool {
	return address.Module.IsKnown() && !address.Key.IsUnknown()
}
