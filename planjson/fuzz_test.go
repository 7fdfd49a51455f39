package planjson

import (
	"bytes"
	"testing"

	"tfsplit/internal/terraform/addrs"
)

func seed(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		for _, path := range recordings(f, pattern) {
			f.Add(readFile(f, path))
		}
	}
}

func checkAddresses(t *testing.T, changes []Change, objects []Object) {
	var all []Address
	for _, c := range changes {
		all = append(all, c.Address)
	}
	for _, o := range objects {
		all = append(all, o.Address)
	}
	for _, address := range all {
		if again, err := addrs.ParseInstance(address.String()); err != nil || again != address {
			t.Fatalf("%s reads back as %s, %v", address, again, err)
		}
	}
}

func FuzzLog(f *testing.F) {
	seed(f, "changes/tofu-1.11.5.*", "variable/*", "forget/terraform-1.15.5.*", "providers/terraform-1.15.5.*")
	for _, transform := range logForms {
		f.Add([]byte(transform(recorded(f, "ordinary/terraform-1.15.5.txt"))))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		for _, d := range ReadDiagnostics(string(log)) {
			_ = d.String()
		}
		run, err := ReadSaved(bytes.NewReader(log), nil)
		if err != nil {
			return
		}
		checkAddresses(t, run.Changes, run.Prior)
		text, _ := readText(bytes.NewReader(log))
		if len(run.Errors()) == 0 && readLog(text).summary == nil {
			t.Fatal("a log with neither a summary nor an error was accepted")
		}
	})
}

func FuzzPlan(f *testing.F) {
	seed(f, "forget/*.json", "changes/tofu-1.11.5.plan.json")
	f.Fuzz(func(t *testing.T, plan []byte) {
		if run, err := ReadSaved(nil, bytes.NewReader(plan)); err == nil {
			checkAddresses(t, run.Changes, run.Prior)
		}
	})
}

func FuzzState(f *testing.F) {
	seed(f, "forget/*.state.json", "changes/tofu-1.11.5.state.json")
	f.Fuzz(func(t *testing.T, state []byte) {
		if objects, err := ReadState(bytes.NewReader(state)); err == nil {
			checkAddresses(t, nil, objects)
		}
	})
}
