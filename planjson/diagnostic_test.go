package planjson

import (
	"strings"
	"testing"
)

func TestOnlyTheConfigurationIsQuoted(t *testing.T) {
	for file, quoted := range map[string]bool{
		"main.tf": true, "modules/a/main.tf.json": true, "main.tofu": true, "main.tofu.json": true,
		"terraform.tfvars": false, "a.auto.tfvars.json": false, "prod.vars": false, "backend.hcl": false,
		"<value for var.password>": false,
	} {
		found := ReadDiagnostics("\nError: Unterminated template string\n\n  on " + file +
			" line 1:\n   1: password = \"planted\n\nNo closing marker was found for the string.\n")
		if len(found) != 1 {
			t.Fatalf("%s: got %v", file, found)
		}
		text := found[0].String()
		if strings.Contains(text, "planted") != quoted || !strings.Contains(text, "on "+file+" line 1") {
			t.Errorf("%s gives:\n%s", file, text)
		}
	}
}

func TestErrorIncludesTheWarningsThatExplainIt(t *testing.T) {
	pool, _, _ := cutAddress("kubernetes_manifest.pool")
	other, _, _ := cutAddress("kubernetes_manifest.other")
	mismatch := Class{Cause: SchemaMismatch}

	run := Run{Diagnostics: []Diagnostic{
		{Warning: true, Summary: "Attribute not found", Detail: "spec.adresses", Address: pool, Class: mismatch},
		{Warning: true, Summary: "Another resource", Address: other, Class: mismatch},
		{Warning: true, Summary: "Another cause", Address: pool, Class: Class{Cause: MissingKind}},
		{Warning: true, Summary: "Deprecated", Address: other},
		{Summary: "Incompatible manifest", Detail: "See the warning.", Address: pool, Class: mismatch},
		{Summary: "Unrecognized", Detail: "Its own detail.", Address: other},
	}}

	var details []string
	for _, d := range run.Errors() {
		details = append(details, d.Detail)
	}
	same(t, "details", []string{"See the warning.\n\nAttribute not found: spec.adresses", "Its own detail."}, details)
	same(t, "the stored detail", "See the warning.", run.Diagnostics[4].Detail)
}
