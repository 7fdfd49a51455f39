// Package labtest gives tests the lab: each function fails the test where the
// lab returns an error, and cleans up after it.
package labtest

import (
	"os"
	"testing"

	"tfsplit/test/lab"
)

// Env returns an empty environment with Terraform or OpenTofu on its PATH. With
// TFSPLIT_KEEP set, the directory of a test that fails is left to look at.
func Env(t testing.TB, versions lab.Versions) *lab.Env {
	t.Helper()

	// The path of t.TempDir holds the test's name, and can be too long for a provider's socket.
	root, err := os.MkdirTemp("", "tfsplit-lab")
	Check(t, err)
	t.Cleanup(func() {
		if t.Failed() && os.Getenv("TFSPLIT_KEEP") != "" {
			t.Logf("kept %s", root)
		} else if err := os.RemoveAll(root); err != nil {
			t.Error(err)
		}
	})

	env, err := lab.NewEnv(root, versions)
	Check(t, err)
	t.Cleanup(func() {
		if err := env.Close(); err != nil {
			t.Error(err)
		}
	})

	return env
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must runs a command, and ends the test unless it exits 0.
func Must(t testing.TB, env *lab.Env, name string, args ...string) lab.Result {
	t.Helper()

	result := env.Run(name, args...)
	Check(t, result.Err())

	return result
}
