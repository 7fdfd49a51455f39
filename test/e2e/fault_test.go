//go:build e2e && unix

package e2e

import (
	"os"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestFaultProvisionerFails(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newLedgeredSite(t, r, lab.Versions{})
		fix := s.mark("supplier.fail")
		calls, err := s.Watch()
		labtest.Check(t, err)
		launch(t, r.unattended(s.Env)).wantFailure("local-exec provisioner error")
		if applies := calls.Count("apply"); applies != 1 {
			t.Errorf("%d applies: one that failed was tried again", applies)
		}

		s.wantStoppedAfter(2)
		fix()
		s.wantRecovery()
	})
}

// The second run is a real one, which comes while the first is applying.
func TestFaultSecondRunHoldsTheLock(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newLedgeredSite(t, r, lab.Versions{})
		letGo := s.mark("base.hold")
		first := launch(t, r.unattended(s.Env, "--through", "1"))
		first.until("the first resource", s.made("base"))
		launch(t, r.unattended(s.Env)).wantFailure("Error acquiring the state lock")
		if !s.backend.Locked("state") {
			t.Error("the run that was turned away took the other's lock with it")
		}

		letGo()
		first.wantSuccess()
		s.wantStoppedAfter(2)

		// Now the lock is taken between a plan and its apply. After its first stage, a script would wait for it.
		s.Setenv("TFSPLIT_WAIT_SECONDS", "0")
		p := launchAtTerminal(t, r.asking(s.Env))
		p.untilAsked(1)
		unlock := s.backend.Lock("state")
		p.answer(1, "yes")
		p.wantFailure("Error acquiring the state lock")
		unlock()
		s.wantStoppedAfter(2)
		s.wantRecovery()
	})
}

func TestFaultOutputClosedEarly(t *testing.T) {
	// Far more than a pipe holds comes after the reader has gone.
	const noisy = `
resource "terraform_data" "noise" {
  depends_on = [terraform_data.consumer]
  provisioner "local-exec" {
    command = "seq 5000"
  }
}`
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newSite(t, r, lab.Versions{}, ledgered+noisy)
		r.generate(t, s.Env)
		letGo := s.mark("consumer.hold")
		reader, writer, err := os.Pipe()
		labtest.Check(t, err)
		cmd := r.unattended(s.Env)
		cmd.Stdout = writer
		p := launch(t, cmd)
		writer.Close()
		p.until("the last stage", s.made("consumer"))
		reader.Close()
		letGo()
		if code := p.exit(); code < 0 || code > 1 {
			t.Errorf("exit %d: it died of the closed pipe\n%s", code, p)
		}

		s.wantStoppedAfter(4)
		s.wantRecovery()
	})
}

func TestFaultUserSaysNo(t *testing.T) {
	forEachRunner(t, func(t *testing.T, r runner) {
		s := newLedgeredSite(t, r, lab.Versions{Engine: lab.Tofu})
		launch(t, r.asking(s.Env)).wantFailure("no terminal", "--auto-approve")
		s.wantStoppedAfter(0)

		p := launchAtTerminal(t, r.asking(s.Env))
		p.answer(1, "yes")
		p.answer(2, "y")
		p.wantFailure("terraform_data.consumer[0] will be created", "stage 2 was not approved")
		s.wantStoppedAfter(2)
		s.wantRecovery()
	})
}
