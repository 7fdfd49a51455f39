//go:build e2e

package render_test

import (
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestScriptDestroysAClusterAndIsSafeToRerun(t *testing.T) {
	plan := planOf([]string{"kubernetes_manifest.pool"}, []string{
		"helm_release.balancer", "kubernetes_namespace_v1.balancer",
	})
	plan.Destroy = true
	plan.Stages[2].Changes = changes(splitter.Delete, "kubernetes_namespace_v1.balancer", "terraform_data.cluster",
		"terraform_data.unrelated")
	m := newModule(t, "", plan)
	scenario, err := lab.LoadScenario("cluster-then-crd")
	labtest.Check(t, err)
	_, err = m.Prepare(scenario)
	labtest.Check(t, err)
	// Half applied: the cluster lacks the kind of the first stage's target.
	labtest.Check(t, m.Apply([]string{"terraform_data.cluster"}))
	labtest.Check(t, m.Apply([]string{"kubernetes_namespace_v1.balancer"}))
	m.succeeds(m.approved())
	m.wantCalls("apply", 2)
	// Half destroyed: the cluster is gone, and the providers' host with it.
	labtest.Check(t, m.Apply([]string{"terraform_data.unrelated"}))
	m.succeeds(m.approved())
	m.wantCalls("apply", 3)
	if state := m.state(); len(state) > 0 {
		t.Errorf("left: %v", state.Addresses())
	}
}
