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
		if text := found[0].String(); strings.Contains(text, "planted") != quoted || !strings.Contains(text, "on "+file+" line 1") {
			t.Errorf("%s gives:\n%s", file, text)
		}
	}
}
