//go:build e2e

package difftest

import (
	"encoding/json"
	"fmt"
	"strings"

	"tfsplit/splitter"
)

// runGreedy applies a revision without tfsplit, to show that it is valid: it
// targets all that a failing plan got to, until a plan succeeds. The only error
// that it accepts on the way is a count or for_each that is not known yet.
func (tr *trial) runGreedy() error {
	stages, err := tr.applyGreedily()
	if err == nil {
		tr.stages[tr.revision-1] = stages
	}
	return err
}

// runGreedyCompared has a review that warns of nothing.
func (tr *trial) runGreedyCompared() error {
	tr.plan = &splitter.Plan{}
	return tr.runGreedy()
}

// setUp applies a revision in the fewest calls of Terraform, and checks nothing.
// The stages of tfsplit check save the failing plans, and a wrong one costs only a call.
func (tr *trial) setUp() (err error) {
	var plan splitter.Plan
	check := tr.run("tfsplit", "check", "--format", "json")
	if json.Unmarshal([]byte(check.Stdout), &plan) == nil {
		for _, stage := range plan.Stages[:len(plan.Stages)-1] {
			tr.engine("apply", append(targetFlags(stage.Targets), "-auto-approve")...)
		}
	}
	if _, err := tr.applyGreedily(); err != nil && !tr.finishesAnyhow() {
		err = fmt.Errorf("the first revision cannot be set up: %w", err)
		if check.Exit == 4 {
			return readRefusal(check.Stderr, err)
		}
		return err
	}
	tr.before, err = tr.environment()
	return err
}

func (tr *trial) applyGreedily() (stages int, err error) {
	const limit = 12
	for stage := 1; stage <= limit; stage++ {
		all := tr.engine("apply", "-auto-approve", "-json")
		if tr.events = append(tr.events, readEvents(all.Stdout)...); all.Exit == 0 {
			return stage, nil
		}
		targets, err := plannedDespiteUnknownKeys(all.Stdout)
		if err != nil {
			return 0, err
		}
		part := tr.engine("apply", append(targetFlags(targets), "-auto-approve")...)
		if tr.events = append(tr.events, readEvents(part.Stdout)...); part.Exit != 0 {
			return 0, fmt.Errorf("stage %d fails\n%s", stage, part)
		}
	}
	return 0, fmt.Errorf("no plan succeeds after %d stages", limit)
}

// finishesAnyhow lets tfsplit apply what greedy targeting could not, with no safety check. It serves only to
// reach the state of a revision, and nothing that it does is compared.
func (tr *trial) finishesAnyhow() bool {
	args := []string{"apply", "--auto-approve"}
	for _, check := range splitter.CheckNames() {
		args = append(args, "--allow", string(check))
	}

	return tr.run("tfsplit", args...).Exit == 0
}

// plannedDespiteUnknownKeys leaves deletes for later where it can: beside a
// replacement, one that inherited create_before_destroy makes a cycle.
func plannedDespiteUnknownKeys(stream string) ([]string, error) {
	for _, m := range errorsOf(stream) {
		if d := m.Diagnostic; !strings.Contains(d.Detail, "cannot be determined until apply") {
			return nil, fmt.Errorf("the configuration is invalid\nError: %s\n%s\n%s\n%s", d.Summary, d.Snippet.Context, d.Snippet.Code, d.Detail)
		}
	}
	var targets, deleted []string
	for _, m := range messagesOf(stream, "planned_change") {
		switch change := m.Change; {
		case change.Previous.Addr != "":
			targets = append(targets, change.Resource.Addr, change.Previous.Addr)
		case change.Action == "delete":
			deleted = append(deleted, change.Resource.Addr)
		default:
			targets = append(targets, change.Resource.Addr)
		}
	}
	if len(targets) == 0 {
		return deleted, nil
	}
	return targets, nil
}
