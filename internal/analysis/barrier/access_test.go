package barrier

import (
	"testing"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

func TestEveryProviderOfClustersIsGuarded(t *testing.T) {
	for resourceType, want := range map[string]bool{
		"kubernetes_manifest": true, "kubectl_manifest": true, "helm_release": true, "kustomization_resource": true, "k8s_manifest": true,
		"local_file": false,
	} {
		in := ruleCase{source: `locals {}`}.input(t)
		address := addrs.Instance{Resource: addrs.Resource{Type: resourceType, Name: "gone"}}
		in.Evidence.Run = &planjson.Run{HasValues: true, Changes: []planjson.Change{{Address: address, Action: planjson.Delete}}}
		accesses, err := PlannedAccesses(in)
		noError(t, err)
		if refusals := checks.Run(checks.Facts{Accesses: accesses}, nil).Refusals; (len(refusals) > 0) != want {
			t.Errorf("a delete of %s with no provider block gives %q", resourceType, refusals)
		}
	}
}
