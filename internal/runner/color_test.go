package runner

import "testing"

func TestHighlighted(t *testing.T) {
	const plan = "  # a.b will be destroyed\n  # (because of a reason)\n      - name: x\n  # a.c will be created\n"
	if got := (&rollout{}).highlighted(plan); got != plan {
		t.Errorf("without colour: %q", got)
	}
	const want = "\x1b[1;31m  # a.b will be destroyed\x1b[0m\n  # (because of a reason)\n      - name: x\n\x1b[1m  # a.c will be created\x1b[0m\n"
	if got := (&rollout{Options: Options{Color: true}}).highlighted(plan); got != want {
		t.Errorf("with colour: %q", got)
	}
}
