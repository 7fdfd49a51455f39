package checks

import (
	"fmt"
	"path"

	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// LocalState is the safety check "local-state", for a stage plan that is to be written as a pipeline. Each job starts
// from a fresh checkout, so it has neither the state nor the files that an earlier job wrote.
func LocalState(plan *splitter.Plan) diag.List {
	if plan.Run.Pipeline.AllowLocalState {
		return nil
	}

	var refusals diag.List
	for _, loss := range LostBetweenJobs(plan) {
		refusals = append(refusals, diag.Diagnostic{
			Summary: "The pipeline would not work: " + loss,
			Detail: fmt.Sprintf("If all jobs share one disk, compute the stages with --allow %s.",
				splitter.CheckLocalState),
		})
	}

	return refusals
}

// LostBetweenJobs says what a job of a stage plan's pipeline would need from the disk of an earlier job, and what to do
// about it.
func LostBetweenJobs(plan *splitter.Plan) []string {
	var losses []string

	if plan.Run.Backend == "local" {
		rootModule := path.Clean(plan.Run.Dir)
		if rootModule == "." {
			rootModule = "this root module"
		}

		losses = append(losses, fmt.Sprintf(
			"the state of %s is local, so each job starts without it and what it applies is lost. "+
				"Configure a backend, such as GitLab's own http backend.", rootModule))
	}

	for i, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			if !reason.NeedsFile || plan.Destroy {
				continue
			}

			losses = append(losses, fmt.Sprintf(
				"%s reads a file that %s writes in stage %d, and a later job will not have it. "+
					"Pass the value instead of the file, or run all stages in one job.",
				addrs.BlockOf(reason.Consumer), addrs.BlockOf(reason.Supplier), i+1))
		}
	}

	return lists.Distinct(losses)
}
