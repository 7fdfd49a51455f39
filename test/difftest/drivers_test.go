//go:build e2e

package difftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfsplit/splitter"
	"tfsplit/test/lab"
)

// recorder stands in for Terraform on PATH, and notes the exit code and subcommand of each call.
// Most of a call's cost is its start, so the two questions whose answer never changes are asked only once.
const recorder = `case $* in
'version -json' | 'workspace show' | 'workspace show -no-color') [ -s "%[2]s-$1" ] || '%[1]s' "$@" >"%[2]s-$1"; exec cat "%[2]s-$1" ;;
esac
'%[1]s' "$@"
code=$?
for word; do case $word in -*) ;; *) break ;; esac; done
echo "$code $word" >>'%[2]s'
exit $code
`

func callsFile(env *lab.Env) string { return filepath.Join(env.Root, "calls") }

// engineCall is one run of Terraform by tfsplit or its script.
type engineCall struct{ exit, verb string }

func (c engineCall) isApply() bool { return c.verb == "apply" }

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

var errSecretShown = errors.New("tfsplit shows the secret")

// tfsplit runs a command that must succeed, and returns its calls of Terraform.
func (tr *trial) tfsplit(command string, args ...string) (lab.Result, []engineCall, error) {
	flags := slices.Concat([]string{command, "--scope", string(tr.scope)}, replaceFlags(tr.replace), tr.allowFlags(), args)
	result := tr.run("tfsplit", flags...)

	calls, err := tr.takeCalls()
	if err != nil {
		return result, nil, err
	}

	failure := fmt.Errorf("tfsplit %s exits %d\n%s", command, result.Exit, result)
	switch {
	case strings.Contains(result.Output(), secret):
		err = fmt.Errorf("%w\n%s", errSecretShown, result)
	case result.Exit != 0 && slices.ContainsFunc(calls, engineCall.isApply):
		err = failure
	case result.Exit == 4:
		err = readRefusal(result.Stderr, failure)
	case result.Exit == 3:
		err = outcomeError{outcome: unfixable, error: failure}
	case result.Exit != 0:
		err = failure
	}

	return result, calls, err
}

// runApply counts a stage for each apply, since tfsplit may change its plan on the way.
func (tr *trial) runApply() error {
	result, calls, err := tr.tfsplit("apply", "--auto-approve")
	if tr.events = readEvents(result.Stdout); err == nil {
		applies := filter(calls, engineCall.isApply)
		tr.stages[tr.revision-1] = max(1, len(applies))
	}
	return err
}

// generate writes the script, and reads the stage plan.
func (tr *trial) generate() error {
	if _, _, err := tr.tfsplit("plan", "-o", "apply.sh", "-o", "stages.json"); err != nil {
		return err
	}
	script, scriptErr := tr.env.Read("apply.sh")
	text, err := tr.env.Read("stages.json")
	if tr.note("stages.json", text); strings.Contains(script+text, secret) {
		return fmt.Errorf("%w in a file that it writes", errSecretShown)
	}
	tr.plan = new(splitter.Plan)
	return errors.Join(scriptErr, err, json.Unmarshal([]byte(text), tr.plan))
}

// review returns the stage plan of the revision. tfsplit apply writes none, so it is then made again.
func (tr *trial) review() (*splitter.Plan, error) {
	if tr.plan != nil {
		return tr.plan, nil
	}
	if err := tr.writeRevision(tr.files); err != nil {
		return nil, err
	}
	err := tr.generate()
	return tr.plan, err
}

func (tr *trial) runScript() error {
	return tr.runGenerated([]string{"sh", "apply.sh", "--auto-approve"})
}

func (tr *trial) runSavedPlan() error {
	return tr.runGenerated([]string{"tfsplit", "apply", "--stages", "stages.json", "--auto-approve"})
}

// runGenerated writes the files, and runs a command that applies one of them.
func (tr *trial) runGenerated(command []string) error {
	if err := tr.generate(); err != nil {
		return err
	}
	tr.stages[tr.revision-1] = len(tr.plan.Stages)

	result := tr.run(command[0], command[1:]...)
	tr.events = readEvents(result.Stdout)
	calls, err := tr.takeCalls()
	if err != nil {
		return err
	}
	if result.Exit == 0 {
		return tr.checkSecondRun(command)
	}

	failedApply := slices.ContainsFunc(calls, func(c engineCall) bool { return c.verb == "apply" && c.exit != "0" })
	failedPlan := len(calls) > 0 && calls[len(calls)-1] == engineCall{"1", "plan"}
	_, lockErr := os.Stat(filepath.Join(tr.env.Dir, "."+stateFile+".lock.info"))
	switch {
	case failedApply:
		return fmt.Errorf("an apply fails\n%s", result)
	case lockErr == nil:
		return fmt.Errorf("the script fails and leaves the state locked\n%s", result)
	case strings.Contains(result.Stderr, "not reviewed"):
		return outcomeError{unlisted, fmt.Errorf("a stage holds a change that the review does not list\n%s", result)}
	case failedPlan:
		return fmt.Errorf("a stage's plan fails\n%s", result)
	case !tr.plan.Complete:
		return tr.finishIncomplete(command, result)
	default:
		return fmt.Errorf("the script fails, but not at a plan\n%s", result)
	}
}

var rewriteCommand = regexp.MustCompile(`tfsplit plan .*`)

// finishIncomplete does as the message says where saved stages stop, because no target can name the
// next one: it writes them again, and runs them again.
func (tr *trial) finishIncomplete(command []string, stopped lab.Result) error {
	tr.wasIncomplete = true

	for range len(tr.plan.Stages) {
		rewrite := rewriteCommand.FindString(stopped.Stderr)
		if !strings.Contains(stopped.Stderr, "whose keys were not known") || rewrite == "" {
			break
		}
		if result := tr.run("sh", "-c", rewrite+" "+strings.Join(tr.allowFlags(), " ")); result.Exit != 0 {
			return fmt.Errorf("incomplete stages cannot be written again\n%s", result)
		}

		stopped = tr.run(command[0], command[1:]...)
		tr.events = append(tr.events, readEvents(stopped.Stdout)...)
		if _, err := tr.takeCalls(); err != nil || stopped.Exit == 0 {
			return err
		}
	}

	return fmt.Errorf("incomplete stages do not finish\n%s", stopped)
}

// errSecondRun is a fault even where the single apply fails.
var errSecondRun = errors.New("a second run of the finished stages")

// checkSecondRun demands that the same command now changes only what every plan changes. It saves the time
// where all stages are plain applies, since the empty plan that takePins demands shows as much.
func (tr *trial) checkSecondRun(command []string) error {
	isSpecial := func(stage splitter.Stage) bool { return stage.Kind != splitter.ApplyStage || len(stage.Replace) > 0 }
	if !slices.ContainsFunc(tr.plan.Stages, isSpecial) {
		return nil
	}
	tr.ranTwice = true

	result := tr.run(command[0], command[1:]...)
	if _, err := tr.takeCalls(); err != nil {
		return err
	}
	if result.Exit != 0 && !tr.stopsAtPerpetualChange(result.Stderr) {
		return fmt.Errorf("%w fails\n%s", errSecondRun, result)
	}

	for _, e := range readEvents(result.Stdout) {
		if e.operation == opEnd {
			continue
		}
		if _, resource := splitAddress(e.address); !tr.shape.changesInEveryPlan(resource) {
			return fmt.Errorf("%w has %s\n%s", errSecondRun, e, result)
		}
	}

	return nil
}

var unreviewedChange = regexp.MustCompile(`(?m)^\s*(?:create|update|replace|delete|deposed|forget) (\S+)`)

// stopsAtPerpetualChange reports whether a second run stopped only at a resource that every plan replaces.
// It must if the first run created that resource, because the review lists a create for that stage.
func (tr *trial) stopsAtPerpetualChange(stderr string) bool {
	_, listed, _ := strings.Cut(stderr, "not reviewed")

	before, err := readStored(tr.before[stateFile])
	if err != nil {
		return false
	}

	changes := unreviewedChange.FindAllStringSubmatch(listed, -1)
	for _, change := range changes {
		_, resource := splitAddress(change[1])
		if _, existed := before[change[1]]; existed || !tr.shape.changesInEveryPlan(resource) {
			return false
		}
	}

	return len(changes) > 0
}
