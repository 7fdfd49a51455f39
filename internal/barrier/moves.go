package barrier

import (
	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/splitter"
)

// findMoves finds the pending moves of instances that the plan skipped. Its
// prior state already shows their new addresses, so only the real state tells.
func (b *builder) findMoves() {
	if b.Evidence.Run == nil {
		return
	}
	b.movedFrom = map[addrs.Instance]addrs.Instance{}
	b.findDataMoves()
	skipped := false
	for instance := range b.allInstances {
		skipped = skipped || instance.Change == nil && instance.Prior != nil && instance.Address.Resource.Mode == addrs.Managed
	}
	if b.State == nil {
		b.warnOfUnseenMoves()
		return
	}
	if !skipped {
		return
	}
	state := b.state()
	inPrior := func(address addrs.Instance) bool {
		instance := b.forecast.Instance(address)
		return instance != nil && instance.Prior != nil
	}
	for stored := range state {
		if inPrior(stored) || stored.Resource.Mode != addrs.Managed {
			continue
		}
		moved := b.destination(stored)
		// Adding or removing count is a move too.
		implied := moved
		if implied.Key = addrs.IntKey(0); !moved.Key.IsZero() {
			implied.Key = addrs.Key{}
		}
		for _, to := range []addrs.Instance{moved, implied} {
			if inPrior(to) && state[to] == nil {
				b.movedFrom[to] = stored
				break
			}
		}
	}
}

func (b *builder) warnOfUnseenMoves() {
	for _, module := range b.Config.Modules() {
		for _, move := range module.Moves {
			to := move.To
			to.Module = module.Path.Unkeyed().Join(to.Module)
			for _, node := range b.Config.Nodes {
				if node.IsManaged() && to.Touches(node.Address()) && !b.forecast.Planned(node) {
					b.warn(splitter.WarnInput, location(node.Range), "", "Could not tell whether the move of %s to %s is still pending: that takes the state, "+
						`which saved output lacks. If it is, the first stage fails until it is made with "%s state mv".`, move.From, move.To, b.Engine)
				}
			}
		}
	}
}

// destination follows the moved blocks from an address in the state.
func (b *builder) destination(address addrs.Instance) addrs.Instance {
	seen := map[addrs.Instance]bool{}
	for !seen[address] {
		seen[address] = true
		for _, module := range b.Config.Modules() {
			for _, move := range module.Moves {
				address = moveOnce(address, module.Path, move)
			}
		}
	}
	return address
}

func moveOnce(address addrs.Instance, declaredIn addrs.Module, move config.Move) addrs.Instance {
	if !declaredIn.Contains(address.Module.Module()) {
		return address
	}
	base := address.Module.Ancestor(declaredIn.Depth())
	from, to := move.From, move.To
	from.Module, to.Module = base.Join(from.Module), base.Join(to.Module)
	// With a key on either side it moves one instance. With none it moves all, each keeping its key.
	switch {
	case !from.Contains(address):
		return address
	case from.IsModule():
		own := address.Module.Ancestor(from.Module.Depth())
		if from.Module.Key().IsZero() && to.Module.Key().IsZero() {
			to.Module = to.Module.Parent().Child(to.Module.Name(), own.Key())
		} else if own != from.Module {
			return address
		}
		address.Module = address.Module.Rebase(own.Depth(), to.Module)
		return address
	case from.Key.IsZero() && to.Key.IsZero():
		to.Key = address.Key
	case from.Key != address.Key:
		return address
	}
	return addrs.Instance(to)
}
