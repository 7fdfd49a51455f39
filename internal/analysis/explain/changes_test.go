package explain

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestAttributesAreNamesAndNeverKeys(t *testing.T) {
	const body = "data = {}\nrules = []\nmetadata {}\nport {}\nport {}\n"
	file, diagnostics := hclsyntax.ParseConfig([]byte(body), "main.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	node := &config.Node{Declaration: &config.Declaration{Body: file.Body.(*hclsyntax.Body)}}
	for _, test := range []struct {
		name, change string
		action       splitter.Action
		want         string
	}{
		{
			name:   "a map",
			change: `{"Before": {"data": {"secret": 1}}, "After": {"data": {"other": 1}}}`,
			action: splitter.Update,
			want:   "data",
		},
		{
			name:   "a list of one map",
			change: `{"Before": {"rules": [{"secret": 1}]}, "After": {"rules": [{"secret": 2}]}}`,
			action: splitter.Update,
			want:   "rules",
		},
		{
			name: "a block",
			change: `{"Before": {"metadata": [{"name": "a", "labels": {"k": 1}}]},
				"After": {"metadata": [{"name": "a", "labels": {}}]}}`,
			action: splitter.Update,
			want:   "metadata.labels",
		},
		{
			name:   "several blocks",
			change: `{"Before": {"port": [{"n": 1}, {"n": 2}]}, "After": {"port": [{"n": 1}, {"n": 3}]}}`,
			action: splitter.Update,
			want:   "port",
		},
		{
			name:   "a removed argument",
			change: `{"Before": {"note": "a"}, "After": {"note": null}}`,
			action: splitter.Update,
			want:   "note",
		},
		{
			name:   "computed beside set",
			change: `{"Before": {"data": 1, "etag": "a"}, "AfterUnknown": {"data": true, "etag": true}}`,
			action: splitter.Update,
			want:   "data",
		},
		{
			name:   "computed alone",
			change: `{"Before": {"etag": "a"}, "AfterUnknown": {"etag": true}}`,
			action: splitter.Update,
			want:   "etag",
		},
		{
			name:   "replace paths",
			change: `{"ReplacePaths": [["data", "secret"], ["rules", "0", "secret"], ["metadata", "0", "name"]]}`,
			action: splitter.Replace,
			want:   "data metadata.name rules",
		},
	} {
		var planned planjson.Change
		if err := json.Unmarshal([]byte(test.change), &planned); err != nil {
			t.Fatal(err)
		}
		change := splitter.Change{Action: test.action}
		describePlanned(&change, &planned, node)
		if !slices.Equal(change.Attributes, strings.Fields(test.want)) {
			t.Errorf("%s: got %q, want %q", test.name, change.Attributes, test.want)
		}
	}
}
