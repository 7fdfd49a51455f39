package preview

import (
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// leaveOut takes an instance out of the copy, or with none named, all of a block's that were not planned.
func (p *Plan) leaveOut(node *config.Node, instance *eval.Instance) {
	instances := []*eval.Instance{instance}
	if instance == nil {
		instances = p.Forecast.Instances(node)
	}
	for _, i := range instances {
		if i.Change == nil || !node.IsManaged() {
			p.leaveOutInstance(i)
		}
	}
}

func (p *Plan) leaveOutInstance(i *eval.Instance) {
	if p.leftOut[i] = true; mainAttribute(i.Node) == nil {
		p.removed[i.Node.Declaration] = true
	} else {
		p.pinned[i.Node.Declaration] = true
	}
}

// leaveOutRetyped leaves out what moves from another type of resource: only its provider can convert its state.
func (p *Plan) leaveOutRetyped(node *config.Node) {
	if !node.IsManaged() {
		return
	}
	for _, i := range p.Forecast.Instances(node) {
		if p.storedAs(i).Resource.Type != node.Resource.Type {
			p.leaveOutInstance(i)
		}
	}
}

// storedAs returns an instance's address in the state, before moves.
func (p *Plan) storedAs(i *eval.Instance) addrs.Instance {
	if from, moves := p.MovedFrom[i.Address]; moves {
		return from
	}
	if i.Change != nil && !i.Change.MovedFrom.IsZero() {
		return i.Change.MovedFrom
	}
	return i.Address
}
