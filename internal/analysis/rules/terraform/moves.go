package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Moves finds the pending moves that the plan does not show. Terraform refuses a targeted plan that leaves out
// either address of a move.
//
// A plan shows no move for a data source, nor for an instance that it skipped. Its prior state already has the new
// addresses, so only the stored state tells.
type Moves struct{}

// Name implements model.Rule.
func (Moves) Name() string { return "moves" }

// Check implements model.Rule.
func (Moves) Check(m *model.Model) []model.Finding {
	if m.Plan() == nil {
		return nil
	}

	findings := dataSourceMoves(m)
	if !m.HasStoredState() {
		return append(findings, warnOfUnseenMoves(m)...)
	}
	return append(findings, skippedMoves(m)...)
}

func dataSourceMoves(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, stored := range storedDataSources(m) {
		destination := addressAfterMoves(m.Config(), stored)
		if destination != stored {
			findings = append(findings, model.Move{From: stored, To: destination})
		}
	}
	return findings
}

func skippedMoves(m *model.Model) []model.Finding {
	wasSkipped := func(instance *eval.Instance) bool { return instance.Change == nil && isManagedInState(instance) }
	if !slices.ContainsFunc(m.Instances(), wasSkipped) {
		return nil
	}

	isInPriorState := func(address addrs.Instance) bool {
		instance := m.Forecast().Instance(address)
		return instance != nil && instance.Prior != nil
	}

	var findings []model.Finding
	for _, stored := range storedAddresses(m, addrs.Managed) {
		if isInPriorState(stored) {
			continue
		}

		destination := addressAfterMoves(m.Config(), stored)
		if isInPriorState(destination) && m.StoredState()[destination] == nil {
			findings = append(findings, model.Move{From: stored, To: destination})
		}
	}
	return findings
}

func warnOfUnseenMoves(m *model.Model) []model.Finding {
	skippedBlocks := lists.Filter(m.ManagedBlocks(), func(block *config.Node) bool {
		return !m.Forecast().Planned(block)
	})

	var findings []model.Finding
	for _, module := range m.Config().Modules() {
		for _, move := range module.Moves {
			source, destination := move.From, move.To
			source.Module = module.Path.Unkeyed().Join(source.Module)
			destination.Module = module.Path.Unkeyed().Join(destination.Module)

			for _, block := range skippedBlocks {
				if !destination.Touches(block.Address()) {
					continue
				}

				findings = append(findings, model.Warning{
					Kind: splitter.WarnUnsure,
					At:   model.Location(block.Range),
					Cause: fmt.Sprintf("Could not tell whether the move of %s to %s is still pending: that needs "+
						"the state, which saved output lacks.", source, destination),
					Remedy: fmt.Sprintf(`If it is, the first stage fails: make the move first with "%s state mv".`,
						m.Engine()),
				})
			}
		}
	}
	return findings
}

func isManagedInState(instance *eval.Instance) bool {
	return instance.Prior != nil && instance.Address.Resource.Mode == addrs.Managed
}

// storedAddresses returns the addresses of one mode in the stored state, sorted.
func storedAddresses(m *model.Model, mode addrs.Mode) []addrs.Instance {
	var addresses []addrs.Instance
	for address := range m.StoredState() {
		if address.Resource.Mode == mode {
			addresses = append(addresses, address)
		}
	}

	slices.SortFunc(addresses, addrs.Instance.Compare)
	return addresses
}

// storedDataSources returns the data sources in the stored state. It pulls the state only if one of them could move.
func storedDataSources(m *model.Model) []addrs.Instance {
	if !m.HasStoredState() {
		return dataSourcesOfMovedModules(m)
	}
	if !slices.ContainsFunc(m.Instances(), isManagedInState) {
		return nil
	}

	hasMovedBlock := slices.ContainsFunc(m.Config().Modules(), func(module *config.Module) bool {
		return len(module.Moves) > 0
	})
	hasDataBlock := slices.ContainsFunc(m.Nodes(config.Resource), func(block *config.Node) bool {
		return block.Resource.Mode == addrs.Data
	})
	if !hasMovedBlock && !hasDataBlock {
		return nil
	}
	return storedAddresses(m, addrs.Data)
}

// dataSourcesOfMovedModules infers the stored addresses of data sources from saved output, which lacks the state.
// If a resource moves with its module, the data sources of that module are assumed to move too.
func dataSourcesOfMovedModules(m *model.Model) []addrs.Instance {
	oldModules := movedModules(m)

	var stored []addrs.Instance
	for _, instance := range m.Instances() {
		address := instance.Address
		if address.Resource.Mode != addrs.Data || address.HasUnknownKey() {
			continue
		}

		for module := address.Module; !module.IsRoot(); module = module.Parent() {
			oldModule, hasMoved := oldModules[module]
			if !hasMoved {
				continue
			}

			oldAddress := address
			oldAddress.Module = address.Module.Rebase(module.Depth(), oldModule)
			if followMovedBlocks(m.Config(), oldAddress) == address {
				stored = append(stored, oldAddress)
				break
			}
		}
	}
	return stored
}

// movedModules returns the old address of each module instance in which the plan shows a move, by its new address.
func movedModules(m *model.Model) map[addrs.ModuleInstance]addrs.ModuleInstance {
	oldModules := map[addrs.ModuleInstance]addrs.ModuleInstance{}
	for _, instance := range m.Instances() {
		if instance.Change == nil || instance.Change.MovedFrom.IsZero() {
			continue
		}

		from := instance.Change.MovedFrom.Module
		to := instance.Address.Module
		for from != to && !from.IsRoot() && !to.IsRoot() {
			oldModules[to] = from
			from = from.Parent()
			to = to.Parent()
		}
	}
	return oldModules
}

// addressAfterMoves applies the moved blocks to a stored address, and then the move that Terraform implies when a
// block gains or loses its count.
func addressAfterMoves(configuration *config.Config, stored addrs.Instance) addrs.Instance {
	address := followMovedBlocks(configuration, stored)
	block := configuration.ResourceNode(address.Block())
	if block == nil {
		return address
	}

	repetition, _ := block.Repetition()
	switch {
	case repetition == "count" && address.Key.IsZero():
		address.Key = addrs.IntKey(0)
	case (repetition == "" || repetition == "enabled") && address.Key == addrs.IntKey(0):
		address.Key = addrs.Key{}
	}
	return address
}

// followMovedBlocks applies the moved blocks to an address until it no longer changes, or repeats.
func followMovedBlocks(configuration *config.Config, address addrs.Instance) addrs.Instance {
	seen := map[addrs.Instance]bool{}
	for !seen[address] {
		seen[address] = true
		for _, module := range configuration.Modules() {
			for _, move := range module.Moves {
				address = applyMove(address, module.Path, move)
			}
		}
	}
	return address
}

// applyMove applies one moved block to an address. With a key on either side, the block moves one instance. Without
// keys it moves all, and each keeps its key.
func applyMove(address addrs.Instance, declaredIn addrs.Module, move config.Move) addrs.Instance {
	if !declaredIn.Contains(address.Module.Module()) {
		return address
	}

	base := address.Module.Ancestor(declaredIn.Depth())
	from := move.From
	from.Module = base.Join(from.Module)
	to := move.To
	to.Module = base.Join(to.Module)

	switch {
	case !from.Contains(address):
		return address
	case from.IsModule():
		return applyModuleMove(address, from.Module, to.Module)
	case from.Key.IsZero() && to.Key.IsZero():
		to.Key = address.Key
	case from.Key != address.Key:
		return address
	}
	return addrs.Instance(to)
}

func applyModuleMove(address addrs.Instance, from, to addrs.ModuleInstance) addrs.Instance {
	current := address.Module.Ancestor(from.Depth())
	if from.Key().IsZero() && to.Key().IsZero() {
		to = to.Parent().Child(to.Name(), current.Key())
	} else if current != from {
		return address
	}

	address.Module = address.Module.Rebase(current.Depth(), to)
	return address
}
