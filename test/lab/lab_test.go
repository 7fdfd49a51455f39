//go:build e2e

package lab_test

import (
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestClusterKeepsItsObjectsOverARestart(t *testing.T) {
	t.Parallel()

	env := labtest.Env(t, lab.Versions{})
	cluster, err := env.StartCluster()
	labtest.Check(t, err)
	labtest.Must(t, env, "kubectl", "--kubeconfig", cluster.Kubeconfig, "create", "namespace", "kept")

	cluster.StopAPIServer()
	if cluster.Has("/readyz") {
		t.Error("a stopped API server answers")
	}

	labtest.Check(t, cluster.StartAPIServer())
	if !cluster.Has("/api/v1/namespaces/kept") {
		t.Error("the namespace is gone")
	}
}

func TestBackendHoldsStateAndLock(t *testing.T) {
	t.Parallel()

	env := labtest.Env(t, lab.Versions{Engine: lab.Tofu})
	backend := env.StartBackend()
	labtest.Check(t, env.Write("main.tf", backend.Block("main")+`resource "random_pet" "a" {}`))
	labtest.Check(t, env.Init())

	unlock := backend.Lock("main")
	if err := env.Apply(nil); err == nil || !strings.Contains(err.Error(), "Error acquiring the state lock") {
		t.Errorf("an apply under another's lock gave %v", err)
	}

	unlock()
	if env.Converged() == nil {
		t.Error("a plan with a change counts as empty")
	}

	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Converged())
	state, err := backend.State("main")
	labtest.Check(t, err)
	if got := state.Changed(nil); len(got) != 1 || got[0] != "random_pet.a" || backend.Locked("main") {
		t.Errorf("the state holds %v, locked: %v", got, backend.Locked("main"))
	}
}
