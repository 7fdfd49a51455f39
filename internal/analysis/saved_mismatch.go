package analysis

import (
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// mismatch refuses saved output that is not the kind of plan asked for, or not
// one of this configuration. It would most often read as "one apply is enough".
func mismatch(c *config.Config, run *planjson.Run, destroy bool) error {
	if strangers := undeclared(c, run); len(strangers) > 0 {
		return fmt.Errorf("the saved output is not from this configuration: it plans %s, which %s does not declare\n"+
			"Name the root module that was planned, at the same revision", Some(strangers), c.Dir)
	}
	if destroy {
		if slices.ContainsFunc(run.Changes, func(c planjson.Change) bool {
			return c.Action == planjson.Create || c.Action == planjson.Update || c.Action == planjson.Replace
		}) {
			return errors.New("the saved output is not that of a destroy plan: it creates or updates\nPlan with -destroy, or leave --destroy out")
		}
		return nil
	}
	mentioned, deleted := map[addrs.Instance]bool{}, map[addrs.Instance]bool{}
	for _, change := range run.Changes {
		mentioned[change.Address] = true
		deleted[change.Address] = deleted[change.Address] || change.Action == planjson.Delete && !change.Deposed
	}
	for _, object := range run.Prior {
		// A log names what it keeps only by its refresh.
		mentioned[object.Address] = mentioned[object.Address] || !run.HasValues
	}
	var absent []string
	for _, address := range unconditional(c) {
		if deleted[address] {
			return fmt.Errorf("the saved output deletes %s, which the configuration declares\nIf it is that of a destroy plan, add --destroy", address)
		}
		if !mentioned[address] {
			absent = append(absent, address.String())
		}
	}
	if len(absent) > 0 && len(run.Errors()) == 0 {
		return fmt.Errorf("the saved output says nothing of %s, which the configuration declares\n"+
			"Give all of the output of a plain plan of this revision, without -destroy or -refresh-only. After -refresh=false, add --from-plan", Some(absent))
	}
	return nil
}

// unconditional lists the instances that exist whatever the variables are.
func unconditional(c *config.Config) []addrs.Instance {
	var instances []addrs.Instance
	for _, node := range c.Nodes {
		if !node.IsManaged() {
			continue
		}
		repeated, _ := node.Repetition()
		for m := node.Module; repeated == "" && m.Parent != nil; m = m.Parent {
			repeated, _ = m.Call.Repetition()
		}
		if repeated == "" {
			instances = append(instances, addrs.Instance{Module: node.Module.Path.Unkeyed(), Resource: node.Resource})
		}
	}
	return instances
}

// undeclared lists the blocks that a plan keeps or makes and the configuration
// lacks. A module that is not installed may hold anything.
func undeclared(c *config.Config, run *planjson.Run) []string {
	var blocks []string
	for _, change := range run.Changes {
		block := change.Address.Block()
		if change.Action == planjson.Delete || change.Action == planjson.Forget || block.Resource.Mode != addrs.Managed ||
			change.Deposed || !change.MovedFrom.IsZero() || c.Block(block) != nil {
			continue
		}
		// An orphan that is already gone is listed with nothing to do.
		if change.Action == planjson.NoOp && change.After == nil {
			continue
		}
		nearest := block.Module
		for c.Module(nearest) == nil {
			nearest = nearest.Parent()
		}
		if !c.Module(nearest).Missing {
			blocks = append(blocks, block.String())
		}
	}
	return blocks
}
