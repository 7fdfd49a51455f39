package explain

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestAttributesAreNamesAndNeverKeys(t *testing.T) {
	file, diagnostics := hclsyntax.ParseConfig([]byte("data = {}\nrules = []\nmetadata {}\nport {}\nport {}\n"), "main.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	node := &config.Node{Declaration: &config.Declaration{Body: file.Body.(*hclsyntax.Body)}}
	for _, test := range []struct {
		name, change string
		action       splitter.Action
		want         splitter.Attributes
	}{
		{"a map", `{"Before": {"data": {"secret": 1}}, "After": {"data": {"other": 1}}}`, splitter.Update, "data"},
		{"a list of one map", `{"Before": {"rules": [{"secret": 1}]}, "After": {"rules": [{"secret": 2}]}}`, splitter.Update, "rules"},
		{"a block", `{"Before": {"metadata": [{"name": "a", "labels": {"k": 1}}]}, "After": {"metadata": [{"name": "a", "labels": {}}]}}`, splitter.Update, "metadata.labels"},
		{"several blocks", `{"Before": {"port": [{"n": 1}, {"n": 2}]}, "After": {"port": [{"n": 1}, {"n": 3}]}}`, splitter.Update, "port"},
		{"a removed argument", `{"Before": {"note": "a"}, "After": {"note": null}}`, splitter.Update, "note"},
		{"computed beside set", `{"Before": {"data": 1, "etag": "a"}, "AfterUnknown": {"data": true, "etag": true}}`, splitter.Update, "data"},
		{"computed alone", `{"Before": {"etag": "a"}, "AfterUnknown": {"etag": true}}`, splitter.Update, "etag"},
		{"replace paths", `{"ReplacePaths": [["data", "secret"], ["rules", "0", "secret"], ["metadata", "0", "name"]]}`, splitter.Replace, "data metadata.name rules"},
	} {
		var planned planjson.Change
		if err := json.Unmarshal([]byte(test.change), &planned); err != nil {
			t.Fatal(err)
		}
		change := splitter.Change{Action: test.action}
		if describePlanned(&change, &planned, node); change.Attributes != test.want {
			t.Errorf("%s: got %q, want %q", test.name, change.Attributes, test.want)
		}
	}
}
