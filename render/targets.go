package render

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// fittedTargets returns the targets of a stage, counted from 1. If they are too
// long for a command line, it returns wider ones that select the same changes.
func fittedTargets(plan *splitter.Plan, number int) ([]string, error) {
	targets := plan.Stages[number-1].Targets
	if commandLineBytes(targets) <= cli.MostTargets || hasTargetFile(plan.Run) {
		return targets, nil
	}

	wider := widenTargets(targets, plan.Stages[number:])
	size := commandLineBytes(wider)
	if size > cli.MostTargets {
		return nil, fmt.Errorf("stage %d has %d targets, which take %d bytes of a command line, and the limit is %d\n"+
			"Use OpenTofu %s or later, which reads targets from a file, "+
			"or give the instances that must wait a block of their own",
			number, len(targets), size, cli.MostTargets, cli.TargetFile["tofu"])
	}
	return wider, nil
}

// commandLineBytes returns how much of the system's limit on arguments the targets take.
func commandLineBytes(targets []string) int {
	// Besides the address, each argument has its flag, a null byte and a pointer to it.
	const overhead = len("-target=") + 1 + 8

	size := 0
	for _, target := range targets {
		size += len(target) + overhead
	}
	return size
}

// hasTargetFile reports whether the run's program takes -target-file. A version
// that is not known is taken to be a current one.
func hasTargetFile(run splitter.Run) bool {
	first, err := version.NewVersion(cli.TargetFile[run.Engine])
	if err != nil {
		return false
	}

	current, err := version.NewVersion(run.EngineVersion)
	return err != nil || current.Core().GreaterThanOrEqual(first)
}

// widenTargets leaves out the last key of each target, unless the target would
// then select a change of a later stage. Dependencies belong to a block and not
// to an instance, so the wider target pulls in no further ones.
func widenTargets(targets []string, later []splitter.Stage) []string {
	laterChanges := splitter.ReviewEntries(later)
	canWiden := map[addrs.Target]bool{}

	var result []string
	for _, text := range targets {
		wide := withoutLastKey(text)

		if _, seen := canWiden[wide]; !seen {
			canWiden[wide] = !slices.ContainsFunc(laterChanges, func(entry splitter.ReviewEntry) bool {
				return wide.Matches(entry.Address)
			})
			if canWiden[wide] {
				result = append(result, wide.String())
			}
		}

		if !canWiden[wide] {
			result = append(result, text)
		}
	}
	return result
}

func withoutLastKey(address string) addrs.Target {
	target, _ := addrs.ParseTarget(address) // The stage plan has been validated.

	target.Key = addrs.Key{}
	if target.IsModule() {
		target.Module = target.Module.Parent().Child(target.Module.Name(), addrs.Key{})
	}
	return target
}
