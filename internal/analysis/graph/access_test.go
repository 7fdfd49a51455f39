package graph

import (
	"testing"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestEveryProviderOfClustersIsChecked(t *testing.T) {
	isRefused := map[string]bool{
		"kubernetes_manifest":    true,
		"kubectl_manifest":       true,
		"helm_release":           true,
		"kustomization_resource": true,
		"k8s_manifest":           true,
		"local_file":             false,
	}

	for resourceType, want := range isRefused {
		address := addrs.Instance{Resource: addrs.Resource{Type: resourceType, Name: "gone"}}
		plan := &planjson.Run{HasValues: true, Changes: []planjson.Change{{Address: address, Action: splitter.Delete}}}

		accesses, err := PlannedAccesses(ruletest.Case{Source: `locals {}`, Plan: plan}.Input(t))
		if err != nil {
			t.Fatal(err)
		}

		refusals := checks.Run(checks.Facts{Accesses: accesses}, nil).Refusals
		if (len(refusals) > 0) != want {
			t.Errorf("a delete of %s with no provider block gives %q", resourceType, refusals)
		}
	}
}
