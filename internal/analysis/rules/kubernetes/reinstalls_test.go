package kubernetes

import (
	"strings"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// planOfExisting returns a plan in which every instance exists, and has the same values before and after.
func planOfExisting(changes ...planjson.Change) *planjson.Run {
	run := &planjson.Run{HasValues: true}
	for _, change := range changes {
		change.After = change.Before
		run.Changes = append(run.Changes, change)
		run.Prior = append(run.Prior, planjson.Object{Address: change.Address, Values: change.Before})
	}
	return run
}

func existing(resourceType, name string, action splitter.Action, values planjson.Values) planjson.Change {
	address := addrs.Instance{Resource: addrs.Resource{Type: resourceType, Name: name}}
	return planjson.Change{Address: address, Action: action, Before: values}
}

func TestReinstalls(t *testing.T) {
	release := func(name string, action splitter.Action) planjson.Change {
		return existing("helm_release", name, action, planjson.Values{"name": name, "chart": "./" + name})
	}
	manifest := func(name, apiVersion, kind, namespace string, action splitter.Action) planjson.Change {
		metadata := planjson.Values{"name": name, "namespace": namespace}
		object := planjson.Values{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
		return existing("kubernetes_manifest", name, action, planjson.Values{"manifest": object})
	}

	widget := manifest("w", "example.com/v1", "Widget", "team", splitter.NoOp)
	blocks := ruletest.OneCluster + ruletest.Release("operator", "") +
		ruletest.Manifest("w", "example.com/v1", "Widget", "team", "depends_on = [helm_release.operator]")
	chart := ruletest.Chart("operator", ruletest.WidgetCRD)
	replaced := planOfExisting(release("operator", splitter.Replace), widget)

	ruletest.Run(t, ruletest.Rules{Apply: Reinstalls{}}, map[string]ruletest.Case{
		"the release that holds the CRD is renamed": {
			Recorded: "crd-release-replaced",
			Apply:    []string{"helm_release.depot < kubernetes_manifest.main (crd, proven)"},
		},
		"the release is upgraded in place": {
			Source: blocks + chart,
			Plan:   planOfExisting(release("operator", splitter.Update), widget),
		},
		"Helm keeps the CRD": {
			Source: blocks + strings.Replace(chart, "metadata: {",
				"metadata: {annotations: {helm.sh/resource-policy: keep}, ", 1),
			Plan: replaced,
		},
		"the CRD is in the crds directory": {
			Source: blocks + strings.Replace(chart, "templates/", "crds/", 1),
			Plan:   replaced,
		},
		"the object is replaced too, after the release": {
			Source: blocks + chart,
			Plan: planOfExisting(release("operator", splitter.Replace),
				manifest("w", "example.com/v1", "Widget", "team", splitter.Replace)),
		},
		"another release has an object of the kind": {
			Source: blocks + ruletest.Release("app", "") + chart +
				ruletest.Chart("app", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"),
			Plan: planOfExisting(release("operator", splitter.Replace), release("app", splitter.NoOp), widget),
			Apply: []string{
				"helm_release.operator < kubernetes_manifest.w (crd, proven)",
				`warning (harm): Some objects of helm_release.app are lost when helm_release.operator deletes their CRD
				or namespace, as they would be in one apply. No plan shows that. To install them again, add
				--replace 'helm_release.app'.`,
			},
		},
		"a namespace is replaced": {
			Source: blocks + ruletest.Manifest("team", "v1", "Namespace", "", "") + chart,
			Plan: planOfExisting(release("operator", splitter.NoOp), widget,
				manifest("team", "v1", "Namespace", "", splitter.Replace)),
			Apply: []string{"kubernetes_manifest.team < kubernetes_manifest.w (namespace, proven)"},
		},
	})
}
