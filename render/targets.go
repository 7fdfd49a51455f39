package render

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// fittedTargets returns targets for a stage that the engine can be given: its
// own, or where those are too long for a command line, wider ones.
func fittedTargets(plan *splitter.Plan, number int) ([]string, error) {
	targets := plan.Stages[number-1].Targets
	if commandLineBytes(targets) <= cli.MostTargets || hasTargetFile(plan.Run) {
		return targets, nil
	}
	wider := widened(targets, plan.Stages[number:])
	if size := commandLineBytes(wider); size > cli.MostTargets {
		return nil, fmt.Errorf("stage %d has %d targets, which take %d bytes of a command line, and the limit is %d\n"+
			"Use OpenTofu %s or later, which reads targets from a file, or give the instances that must wait a block of their own",
			number, len(targets), size, cli.MostTargets, cli.TargetFile["tofu"])
	}
	return wider, nil
}

// commandLineBytes counts each argument's flag, its end and the pointer to it.
func commandLineBytes(targets []string) (size int) {
	for _, target := range targets {
		size += len("-target=") + len(target) + 1 + 8
	}
	return size
}

// hasTargetFile takes an engine of no known version for a current one.
func hasTargetFile(run splitter.Run) bool {
	first, err := version.NewVersion(cli.TargetFile[run.Engine])
	if err != nil {
		return false
	}
	have, err := version.NewVersion(run.EngineVersion)
	return err != nil || have.Core().GreaterThanOrEqual(first)
}

// widened leaves out the last key of each target where no later stage has a change that it would then
// select. Dependencies are those of a block, so the wider target brings no more along.
func widened(targets []string, later []splitter.Stage) []string {
	entries := splitter.ReviewEntries(later)
	fits := map[addrs.Target]bool{}
	var wider []string
	for _, text := range targets {
		// The plan has been validated.
		target, _ := addrs.ParseTarget(text)
		if target.Key = (addrs.Key{}); target.IsModule() {
			target.Module = target.Module.Parent().Child(target.Module.Name(), addrs.Key{})
		}
		if _, seen := fits[target]; !seen {
			fits[target] = !slices.ContainsFunc(entries, func(e splitter.ReviewEntry) bool { return target.Matches(e.Address) })
			if fits[target] {
				wider = append(wider, target.String())
			}
		}
		if !fits[target] {
			wider = append(wider, text)
		}
	}
	return wider
}
