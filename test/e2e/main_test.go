//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if _, err := lab.Binary(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}

	m.Run()
}

// newEnv returns an empty root module, with tfsplit and Terraform on PATH.
func newEnv(t *testing.T, versions lab.Versions) *lab.Env {
	t.Helper()

	env := labtest.Env(t, versions)
	labtest.Check(t, env.LinkTfsplit())

	return env
}

// newModule returns an initialized root module with this main.tf.
func newModule(t *testing.T, versions lab.Versions, mainTF string) *lab.Env {
	t.Helper()

	env := newEnv(t, versions)
	labtest.Check(t, env.Write("main.tf", mainTF))
	labtest.Check(t, env.Init())

	return env
}

// newTrial returns a scenario of fixtures/scenarios, ready for tfsplit.
func newTrial(t *testing.T, versions lab.Versions, name string) *lab.Trial {
	t.Helper()

	scenario, err := lab.LoadScenario(name)
	labtest.Check(t, err)
	trial, err := newEnv(t, versions).Prepare(scenario)
	labtest.Check(t, err)

	return trial
}
