package analysis

import (
	"errors"
	"fmt"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// checkSavedPlan refuses saved output that is from another configuration, or from another kind of
// plan than was asked for. Such output would most often read as "one apply is enough".
func checkSavedPlan(cfg *config.Config, run *planjson.Run, destroy bool) error {
	if undeclared := undeclaredBlocks(cfg, run); len(undeclared) > 0 {
		return fmt.Errorf("the saved output is not from this configuration: it plans %s, which %s does not declare\n"+
			"Name the root module that was planned, at the same revision", summarize(undeclared), cfg.Dir)
	}

	if destroy {
		return checkIsDestroyPlan(run)
	}

	return checkIsWholePlan(cfg, run)
}

func checkIsDestroyPlan(run *planjson.Run) error {
	for _, change := range run.Changes {
		if change.Action == splitter.Create || change.Action == splitter.Update || change.Action == splitter.Replace {
			return errors.New("the saved output is not from a destroy plan: it creates or updates resources\n" +
				"Plan with -destroy, or leave --destroy out")
		}
	}

	return nil
}

// checkIsWholePlan refuses output that deletes or leaves out what the configuration is sure to have.
func checkIsWholePlan(cfg *config.Config, run *planjson.Run) error {
	mentioned := map[addrs.Instance]bool{}
	deleted := map[addrs.Instance]bool{}
	for _, change := range run.Changes {
		mentioned[change.Address] = true
		if change.Action == splitter.Delete && !change.Deposed {
			deleted[change.Address] = true
		}
	}

	// A log names an unchanged object only when it is refreshed.
	if !run.HasValues {
		for _, object := range run.Prior {
			mentioned[object.Address] = true
		}
	}

	var missing []string
	for _, address := range unconditionalInstances(cfg) {
		if deleted[address] {
			return fmt.Errorf("the saved output deletes %s, which the configuration declares\n"+
				"If it is from a destroy plan, add --destroy", address)
		}
		if !mentioned[address] {
			missing = append(missing, address.String())
		}
	}

	// A plan that fails skips whatever lies behind the failure.
	if len(missing) == 0 || len(run.Errors()) > 0 {
		return nil
	}

	return fmt.Errorf("the saved output does not mention %s, which the configuration declares\n"+
		"Give all of the output of a plain plan of this revision, without -destroy or -refresh-only. "+
		"If the plan ran with -refresh=false, add --from-plan", summarize(missing))
}

// unconditionalInstances lists the instances that exist whatever the variables are.
func unconditionalInstances(cfg *config.Config) []addrs.Instance {
	var instances []addrs.Instance
	for _, node := range cfg.Nodes {
		if node.IsManaged() && !isRepeated(node) {
			instances = append(instances, addrs.Instance{Module: node.Module.Path.Unkeyed(), Resource: node.Resource})
		}
	}

	return instances
}

// isRepeated reports whether a block, or a module call around it, has count, for_each or enabled.
func isRepeated(node *config.Node) bool {
	if argument, _ := node.Repetition(); argument != "" {
		return true
	}

	return node.Module.Parent != nil && isRepeated(node.Module.Call)
}

// undeclaredBlocks lists the blocks that a plan keeps or creates, and that the configuration lacks.
func undeclaredBlocks(cfg *config.Config, run *planjson.Run) []string {
	var blocks []string
	for _, change := range run.Changes {
		block := change.Address.Block()
		if !needsDeclaration(change) || cfg.ResourceNode(block) != nil {
			continue
		}

		// A module that is not installed may hold anything.
		nearest := block.Module
		for cfg.Module(nearest) == nil {
			nearest = nearest.Parent()
		}
		if !cfg.Module(nearest).Missing {
			blocks = append(blocks, block.String())
		}
	}

	return blocks
}

// needsDeclaration reports whether Terraform plans such a change only for a block that is declared.
func needsDeclaration(change planjson.Change) bool {
	if change.Address.Resource.Mode != addrs.Managed || change.Deposed || !change.MovedFrom.IsZero() {
		return false
	}

	// An object that has left the configuration, and is already gone, is listed with nothing to do.
	isGone := change.Action == splitter.NoOp && change.After == nil

	return !isGone && change.Action != splitter.Delete && change.Action != splitter.Forget
}
