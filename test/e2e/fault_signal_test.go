//go:build e2e && unix

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// stopSignals pairs each signal with an engine, so that both engines are stopped in both places.
var stopSignals = map[syscall.Signal]lab.Versions{syscall.SIGINT: {}, syscall.SIGTERM: {Engine: lab.Tofu}}

// relaysSignals reports whether the runner itself passes a signal on to Terraform, and says so. A script
// leaves Ctrl-C to the terminal, and acts on a signal to itself alone once the current command has ended.
func (r runner) relaysSignals() bool { return r.command[0] == "tfsplit" }

func (p *running) untilWaiting() {
	p.t.Helper()
	p.until("the message that it waits for Terraform", func() bool {
		return strings.Contains(p.String(), "Waiting for")
	})
}

func TestFaultSignalDuringPlan(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		for sig, versions := range stopSignals {
			s := newLedgeredSite(t, r, versions)
			reading := s.stallOn(http.MethodGet)
			p := launch(t, r.unattended(s.Env))
			p.until("the plan to read the state", reading.reached.Load)
			p.signal(sig)
			if r.relaysSignals() {
				p.untilWaiting()
			}

			reading.release()
			p.wantFailure("nterrupted")
			s.wantStoppedAfter(0)
			s.wantRecovery()
		}
	})
}

func TestFaultSignalDuringTfsplitPlan(t *testing.T) {
	t.Parallel()

	s := newLedgeredSite(t, applyRunner, lab.Versions{})
	reading := s.stallOn(http.MethodGet)
	p := launch(t, s.Command("tfsplit", "plan", "-o", "apply.sh"))
	p.until("the plan to hold the lock", reading.reached.Load)
	p.signal(syscall.SIGINT)
	p.untilWaiting()
	reading.release()
	p.wantFailure("interrupted")
	if _, err := s.Read("apply.sh"); err == nil {
		t.Error("an interrupted plan wrote its script")
	}

	s.wantRecovery()
}

// The backend takes longer to save the state than terraform-exec or Terragrunt would wait.
// All runs are stopped before the test turns parallel, so that the minute passes beside other tests.
func TestFaultSignalDuringSlowApply(t *testing.T) {
	type stopping struct {
		*site
		process *running
		saving  *stall
	}

	var all []stopping
	for _, r := range faultRunners {
		for sig, versions := range stopSignals {
			s := newLedgeredSite(t, r, versions)
			letGo := s.mark("supplier.hold")
			p := launch(t, r.unattended(s.Env))
			p.until("the second resource", s.made("supplier"))
			saving := s.stallOn(http.MethodPost)
			p.signal(sig)
			if !r.relaysSignals() && sig == syscall.SIGTERM {
				letGo()
			}

			p.until("Terraform to save its state", saving.reached.Load)

			// The user is impatient. A second interrupt makes Terraform quit at once, so it must not get one.
			// Only a second Ctrl-C reaches it under a script, as it would under no script.
			if r.relaysSignals() {
				p.untilWaiting()
			}
			if r.relaysSignals() || r.inUnit || sig != syscall.SIGINT {
				p.signal(sig)
			}

			letGo()
			all = append(all, stopping{s, p, saving})
		}
	}

	minute := time.After(65 * time.Second)
	t.Parallel()

	<-minute
	for _, s := range all {
		if s.process.hasEnded() {
			t.Fatalf("%s ended while the state was being saved:\n%s", s.runner.name, s.process)
		}

		s.saving.release()
		s.process.wantFailure("nterrupted")
		s.wantStoppedAfter(2)
		s.wantRecovery()
	}

	wantSaid(t, all[0].process.String(), "Still waiting for Terraform")
}

func TestFaultKilledBetweenStages(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newLedgeredSite(t, r, lab.Versions{})
		p := launchAtTerminal(t, r.asking(s.Env))
		p.answer(1, "yes")
		p.untilAsked(2)
		p.signal(syscall.SIGKILL)
		p.exit()
		s.wantStoppedAfter(2)

		// The tfsplit that Terragrunt started is still there. It must stop asking, and clean up.
		if r.inUnit && slices.Equal(r.command, applyRunner.command) {
			for deadline := time.Now().Add(longEnough); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
				if left, _ := filepath.Glob(filepath.Join(s.Getenv("TMPDIR"), "tfsplit*")); len(left) == 0 {
					break
				}
			}
			s.wantRecovery()
			return
		}

		// Nothing can remove the saved plan now, so it must be private.
		plans, err := filepath.Glob(filepath.Join(s.Getenv("TMPDIR"), "tfsplit*", "*.tfplan"))
		if err != nil || len(plans) != 1 {
			t.Fatalf("saved plans: %v, %v; want that of the second stage", plans, err)
		}

		for path, want := range map[string]os.FileMode{plans[0]: 0o600, filepath.Dir(plans[0]): 0o700} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
			}
		}

		labtest.Check(t, os.RemoveAll(filepath.Dir(plans[0])))
		s.wantRecovery()
	})
}

func TestFaultSignalAtTheQuestion(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newLedgeredSite(t, r, lab.Versions{})
		p := launchAtTerminal(t, r.asking(s.Env))
		p.untilAsked(1)
		p.signal(syscall.SIGINT)
		p.wantFailure("nterrupted")
		s.wantStoppedAfter(0)
		s.wantRecovery()
	})
}
