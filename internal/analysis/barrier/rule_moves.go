package barrier

import (
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// pendingMoves finds the moves of instances that the plan skipped. Its
// prior state already shows their new addresses, so only the real state tells.
var pendingMoves = rule{ties: findMoves}

func findMoves(f *facts, out *findings) {
	if f.Evidence.Run == nil {
		return
	}
	out.movedFrom = map[addrs.Instance]addrs.Instance{}
	// No plan shows that a data source moves, yet a targeted one demands both addresses.
	for _, stored := range f.storedData() {
		if to := f.movedTo(stored); to != stored {
			out.movedFrom[to] = stored
		}
	}
	skipped := false
	for instance := range f.allInstances {
		skipped = skipped || instance.Change == nil && instance.Prior != nil && instance.Address.Resource.Mode == addrs.Managed
	}
	if f.State == nil {
		warnOfUnseenMoves(f, out)
	}
	if !skipped {
		return
	}
	state := f.state()
	inPrior := func(address addrs.Instance) bool {
		instance := f.forecast.Instance(address)
		return instance != nil && instance.Prior != nil
	}
	for stored := range state {
		if to := f.movedTo(stored); stored.Resource.Mode == addrs.Managed && !inPrior(stored) && inPrior(to) && state[to] == nil {
			out.movedFrom[to] = stored
		}
	}
}

func warnOfUnseenMoves(f *facts, out *findings) {
	for _, module := range f.Config.Modules() {
		for _, move := range module.Moves {
			to := move.To
			to.Module = module.Path.Unkeyed().Join(to.Module)
			for _, node := range f.Config.Nodes {
				if node.IsManaged() && to.Touches(node.Address()) && !f.forecast.Planned(node) {
					out.warn(splitter.WarnInput, location(node.Range), "", "Could not tell whether the move of %s to %s is still pending: that takes the state, "+
						`which saved output lacks. If it is, the first stage fails until it is made with "%s state mv".`, move.From, move.To, f.Engine)
				}
			}
		}
	}
}
