//go:build e2e

package difftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"tfsplit/internal/lab/labtest"
)

// runGreedy applies a revision without tfsplit, to show that it is valid: it
// targets all that a failing plan got to, until a plan succeeds. The only error
// that it accepts on the way is a count or for_each that is not known yet.
func (tr *trial) runGreedy() error {
	const limit = 12
	for stage := 1; stage <= limit; stage++ {
		plan := tr.engine("plan", "-json")
		var targets []string
		if plan.Exit != 0 {
			var err error
			if targets, err = plannedDespiteUnknownKeys(plan.Stdout); err != nil {
				return err
			}
		}
		if apply := tr.engine("apply", append(targetFlags(targets), "-auto-approve")...); apply.Exit != 0 {
			return fmt.Errorf("stage %d fails\n%s", stage, apply)
		}
		if plan.Exit == 0 {
			tr.stages = append(tr.stages, stage)
			return nil
		}
	}
	return fmt.Errorf("no plan succeeds after %d stages", limit)
}

// plannedDespiteUnknownKeys leaves deletes for later where it can: beside a
// replacement, one that inherited create_before_destroy makes a cycle.
func plannedDespiteUnknownKeys(stream string) ([]string, error) {
	var targets, deletes []string
	for decoder := json.NewDecoder(strings.NewReader(stream)); ; {
		var message struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
				Previous struct{ Addr string } `json:"previous_resource"`
			}
			Diagnostic struct {
				Severity, Summary, Detail string
				Snippet                   struct{ Context, Code string }
			}
		}
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) {
			if len(targets) == 0 {
				return deletes, nil
			}
			return targets, nil
		} else if err != nil {
			return nil, err
		}
		if d := message.Diagnostic; d.Severity == "error" && !strings.Contains(d.Detail, "cannot be determined until apply") {
			return nil, fmt.Errorf("the configuration is invalid\nError: %s\n%s\n%s\n%s", d.Summary, d.Snippet.Context, d.Snippet.Code, d.Detail)
		}
		switch change := message.Change; {
		case message.Type != "planned_change":
		case change.Previous.Addr != "":
			targets = append(targets, change.Resource.Addr, change.Previous.Addr)
		case change.Action == "delete":
			deletes = append(deletes, change.Resource.Addr)
		default:
			targets = append(targets, change.Resource.Addr)
		}
	}
}

// The harness must be able to fail: here the greedy staging leaves a blocked
// follower behind, which converges and yet loses its replacement.
func TestLostReplacementIsNoticed(t *testing.T) {
	const config = `
resource "terraform_data" "source" { input = %q }
resource "terraform_data" "follower" {
  count = terraform_data.source.output == "" ? 0 : 1
  lifecycle { replace_triggered_by = [terraform_data.source] }
}`
	s := subject{revisions: []Files{{"main.tf": fmt.Sprintf(config, "a")}, {"main.tf": fmt.Sprintf(config, "b")}}}
	tr := runTrial(newEnv(t, false), s, byGreed)
	if tr.outcome != broken || !strings.Contains(tr.err.Error(), "terraform_data.follower[0] was not replaced") {
		t.Errorf("got %s: %v", tr.outcome, tr.err)
	}
}

func TestDroppableTargetIsNoticed(t *testing.T) {
	tr := &trial{env: newEnv(t, false), evidence: Files{}, revision: 1, mode: byScript, subject: subject{scope: "minimal"}}
	labtest.Check(t, writeFiles(tr.env.Dir, Files{
		"main.tf": `
resource "terraform_data" "needed" {}
resource "terraform_data" "spare" {}
resource "terraform_data" "tied" {}
resource "terraform_data" "item" { for_each = toset([terraform_data.needed.id]) }`,
		"stages.json": `{"stages": [
  {"targets": ["terraform_data.needed", "terraform_data.spare", "terraform_data.tied"],
   "additions": [{"kind": "trigger", "address": "terraform_data.tied"}]},
  {"targets": []}]}`,
	}))
	labtest.Check(t, tr.countDroppable())
	if got := strings.Join(tr.droppable, "; "); tr.tried != 2 || got != "terraform_data.spare in stage 1 of revision 1" {
		t.Errorf("tried %d targets, and could drop %q", tr.tried, got)
	}
}
