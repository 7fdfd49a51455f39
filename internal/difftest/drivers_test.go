//go:build e2e

package difftest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/lab"
	"tfsplit/splitter"
)

// recorder stands in for the engine on PATH, and notes the exit code and subcommand of each call.
const recorder = `'%s' "$@"
code=$?
for word; do case $word in -*) ;; *) break ;; esac; done
echo "$code $word" >>'%s'
exit $code
`

func callsFile(env *lab.Env) string { return filepath.Join(env.Root, "calls") }

// engineCall is one run of the engine by tfsplit or its script.
type engineCall struct{ exit, verb string }

// takeCalls returns the calls since it was last asked.
func (tr *trial) takeCalls() ([]engineCall, error) {
	text, err := os.ReadFile(callsFile(tr.env))
	if os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tr.note("log.txt", "engine calls, with their exit codes: "+strings.ReplaceAll(string(text), "\n", "; ")+"\n\n")
	var calls []engineCall
	for line := range strings.Lines(string(text)) {
		exit, verb, _ := strings.Cut(strings.TrimSpace(line), " ")
		calls = append(calls, engineCall{exit, verb})
	}
	return calls, os.Remove(callsFile(tr.env))
}

// tfsplit runs a command that must succeed, and returns its calls of the engine.
func (tr *trial) tfsplit(command string, args ...string) ([]engineCall, error) {
	result := tr.run("tfsplit", append([]string{command, "--scope", string(tr.scope)}, args...)...)
	calls, err := tr.takeCalls()
	if result.Exit == 0 {
		return calls, err
	}
	err = fmt.Errorf("tfsplit %s exits %d\n%s", command, result.Exit, result)
	if result.Exit == 3 || result.Exit == 4 {
		return nil, setback{refused, err}
	}
	return nil, err
}

// runApply counts a stage for each apply, since tfsplit may change its plan on the way.
func (tr *trial) runApply() error {
	calls, err := tr.tfsplit("apply", "--auto-approve")
	if err == nil {
		applies := filter(calls, func(c engineCall) bool { return c.verb == "apply" })
		tr.stages = append(tr.stages, max(1, len(applies)))
	}
	return err
}

func (tr *trial) stagePlan() (*splitter.Plan, string, error) {
	text, err := tr.env.Read("stages.json")
	if err != nil {
		return nil, "", err
	}
	plan := new(splitter.Plan)
	return plan, text, json.Unmarshal([]byte(text), plan)
}

func (tr *trial) runScript() error {
	if _, err := tr.tfsplit("plan", "-o", "apply.sh", "-o", "stages.json"); err != nil {
		return err
	}
	plan, text, err := tr.stagePlan()
	if err != nil {
		return err
	}
	tr.note("stages.json", text)
	tr.stages = append(tr.stages, len(plan.Stages))

	result := tr.run("sh", "apply.sh", "--auto-approve")
	calls, err := tr.takeCalls()
	if result.Exit == 0 || err != nil {
		return err
	}
	failedApply := slices.ContainsFunc(calls, func(c engineCall) bool { return c.verb == "apply" && c.exit != "0" })
	failedPlan := len(calls) > 0 && calls[len(calls)-1] == engineCall{"1", "plan"}
	_, lockErr := os.Stat(filepath.Join(tr.env.Dir, "."+stateFile+".lock.info"))
	switch {
	case failedApply:
		return fmt.Errorf("an apply fails\n%s", result)
	case lockErr == nil:
		return fmt.Errorf("the script fails and leaves the state locked\n%s", result)
	case failedPlan:
		return setback{stopped, fmt.Errorf("a stage's plan fails\n%s", result)}
	case !plan.Complete:
		return setback{stopped, fmt.Errorf("the stage plan is incomplete\n%s", result)}
	default:
		return fmt.Errorf("the script fails, but not at a plan\n%s", result)
	}
}
