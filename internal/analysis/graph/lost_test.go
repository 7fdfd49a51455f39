package graph

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestCustomResourcesThatAreGoneWithTheirCRDsAreCreatedAgain(t *testing.T) {
	manifests := []struct {
		name, apiVersion, kind string
		isGone                 bool
	}{
		{name: "failed", apiVersion: "example.com/v1", kind: "Widget", isGone: true},
		{name: "sibling", apiVersion: "example.com/v1", kind: "Gadget", isGone: true},
		{name: "stranger", apiVersion: "other.com/v1", kind: "Thing"},
	}
	addressOf := func(name string) addrs.Instance {
		return addrs.Instance{Resource: addrs.Resource{Type: "kubernetes_manifest", Name: name}}
	}

	source := ruletest.OneCluster
	run := &planjson.Run{HasValues: true, Diagnostics: []planjson.Diagnostic{{
		Summary: "Plugin error",
		Address: addressOf("failed"),
		Class:   planjson.Class{Cause: planjson.MissingKind, Group: "example.com", Kind: "Widget"},
	}}}
	for _, manifest := range manifests {
		dependency := "depends_on = [kubernetes_manifest.failed]"
		if manifest.name == "failed" {
			dependency = ""
		}
		source += ruletest.Manifest(manifest.name, manifest.apiVersion, manifest.kind, "default", dependency)

		stored := planjson.Values{"manifest": map[string]any{"apiVersion": manifest.apiVersion, "kind": manifest.kind}}
		run.Prior = append(run.Prior, planjson.Object{Address: addressOf(manifest.name), Values: stored})
	}

	result, err := Build(t.Context(), ruletest.Case{Source: source, Plan: run}.Input(t))
	if err != nil {
		t.Fatal(err)
	}

	for _, manifest := range manifests {
		instance := result.Forecast().Instance(addressOf(manifest.name))
		if isCreated := instance.Action() == splitter.Create; isCreated != manifest.isGone || instance.IsLost() {
			t.Errorf("%s: the action is %s, and lost is %t", manifest.name, instance.Action(), instance.IsLost())
		}
	}
}

func TestWhatIsOnAReplacedServerIsLost(t *testing.T) {
	instance := func(resourceType string) addrs.Instance {
		return addrs.Instance{Resource: addrs.Resource{Type: resourceType, Name: "main"}}
	}
	const blocks = `resource "aws_db_instance" "main" { identifier = "db" }
resource "example_server" "main" {}
resource "random_password" "main" {}
resource "postgresql_role" "main" {}
`

	for name, test := range map[string]struct {
		replaced, setting string
		isLost            bool
	}{
		"its address comes from the replacement": {
			replaced: "example_server", setting: "host = example_server.main.id", isLost: true,
		},
		"its address is known, and names a database": {
			replaced: "aws_db_instance", setting: `host = "${aws_db_instance.main.identifier}.internal"`, isLost: true,
		},
		"only its password is replaced": {replaced: "random_password", setting: "password = random_password.main.id"},
		"another server is replaced":    {replaced: "aws_db_instance", setting: "host = example_server.main.id"},
	} {
		t.Run(name, func(t *testing.T) {
			run := &planjson.Run{HasValues: true}
			for _, resourceType := range []string{"aws_db_instance", "example_server", "random_password", "postgresql_role"} {
				values := planjson.Values{"id": "1", "identifier": "db"}
				change := planjson.Change{
					Address: instance(resourceType),
					Action:  splitter.NoOp,
					Before:  values,
					After:   values,
				}
				if resourceType == test.replaced {
					change.Action = splitter.Replace
					change.After = planjson.Values{"identifier": "db"}
					change.AfterUnknown = planjson.Values{"id": true}
				}

				run.Changes = append(run.Changes, change)
				run.Prior = append(run.Prior, planjson.Object{Address: change.Address, Values: values})
			}

			source := blocks + `provider "postgresql" { ` + test.setting + " }"
			result, err := Build(t.Context(), ruletest.Case{Source: source, Plan: run}.Input(t))
			if err != nil {
				t.Fatal(err)
			}

			role := result.Forecast().Instance(instance("postgresql_role"))
			if role.IsLost() != test.isLost {
				t.Errorf("lost: got %t, want %t", role.IsLost(), test.isLost)
			}
			if test.isLost && (role.Action() != splitter.Create || len(result.Blocked()) == 0) {
				t.Errorf("the role is not created in a later stage: %s, behind %v", role.Action(), result.Blocked())
			}
		})
	}
}
