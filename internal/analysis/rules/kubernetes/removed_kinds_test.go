package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

func TestRemovedKinds(t *testing.T) {
	source := ruletest.OneCluster +
		ruletest.Manifest("a", "example.com/v1", "Widget", "default", "") +
		ruletest.Manifest("b", "example.com/v1", "Widget", "default", "") +
		ruletest.Manifest("added", "example.com/v1", "Widget", "default", "")

	const remedy = `: The state holds objects of the kind Widget.example.com, which the cluster no longer has. Check
		that the provider connects to the right cluster. If it does, the objects were deleted together with their
		CRD, so remove them from the state: terraform state rm 'kubernetes_manifest.a' 'kubernetes_manifest.b'`

	cases := map[string]ruletest.Case{
		"every manifest of the kind that is in the state": {
			Source: source,
			Plan:   widgetsCannotBeRefreshed("a", "b"),
			Apply:  []string{"final diagnosis of kubernetes_manifest.a" + remedy},
		},
	}
	t.Run("apply", func(t *testing.T) { ruletest.Run(t, ruletest.Rules{Apply: MissingCRDs{}}, cases) })
	t.Run("destroy", func(t *testing.T) { ruletest.Run(t, ruletest.Rules{Apply: RemovedKinds{}}, cases) })

	ruletest.Run(t, ruletest.Rules{Apply: RemovedKinds{}}, map[string]ruletest.Case{
		"a kind of which the state has nothing": {Source: source, Plan: widgetsCannotBeRefreshed()},
	})
}

// widgetsCannotBeRefreshed returns a plan whose state has the named manifests, and that fails on the one called "a".
func widgetsCannotBeRefreshed(stored ...string) *planjson.Run {
	addressOf := func(name string) addrs.Instance {
		return addrs.Instance{Resource: addrs.Resource{Type: "kubernetes_manifest", Name: name}}
	}

	plan := &planjson.Run{HasValues: true}
	for _, name := range stored {
		manifest := map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}
		object := planjson.Object{Address: addressOf(name), Values: planjson.Values{"manifest": manifest}}
		plan.Prior = append(plan.Prior, object)
	}

	plan.Diagnostics = []planjson.Diagnostic{{
		Summary: "Plugin error",
		Address: addressOf("a"),
		Class:   planjson.Class{Cause: planjson.MissingKind, Group: "example.com", Kind: "Widget"},
	}}
	return plan
}
