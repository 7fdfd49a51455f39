package helm

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
)

func TestReleaseOf(t *testing.T) {
	for attributes, want := range map[string]kubernetes.Release{
		`"namespace": null, "wait": null`: {
			Name:      "app",
			Chart:     ".",
			Namespace: "default",
			Wait:      true,
		},
		`"name": "a-?", "namespace": "?", "chart": "?", "version": "?"`: {Wait: true, MayDiffer: true},
		`"namespace": "n", "repository": "r", "version": 1.10, "wait": false,
		 "create_namespace": "true", "skip_crds": true`: {
			Name:  "app",
			Chart: ".", Namespace: "n", Repository: "r", Version: "1.10", CreateNamespace: true, SkipCRDs: true,
		},
	} {
		if diff := cmp.Diff(want, testRelease(t, attributes)); diff != "" {
			t.Errorf("{%s}: %s", attributes, diff)
		}
	}
	if providers.ForResource(addrs.Resource{Mode: addrs.Data, Type: "helm_template"}).Release != nil {
		t.Error("helm_template installs nothing")
	}
}

func TestMergedValues(t *testing.T) {
	for _, test := range []struct{ attributes, want string }{
		{
			`"values": ["a: {b: 1, c: [1]}\nd: 1", "", null, "a: {c: [2]}\nd: null"]`,
			`{"a":{"b":1,"c":[2]},"d":null}`,
		},
		{
			`"set": [{"name": "a", "value": "true"}, {"name": "b", "value": 1, "type": "string"}]`,
			`{"a":true,"b":"1"}`,
		},
		{
			`"set": [{"name": "a\\.b.c[0]", "value": "x\\,y", "type": "auto"}, {"name": "d"}]`,
			`{"a.b":{"c":["x,y"]},"d":""}`,
		},
		{
			`"set": [{"name": "a.b", "value": "{c: 1, d: 2}", "type": "literal"}]`,
			`{"a.b":{"c":1,"d":2}}`,
		},
		{
			`"set_list": [{"name": "a", "value": ["x", null, 2]}], "set": [{"name": "a"}]`,
			`{"a":["x",2]}`,
		},
		{
			`"set_sensitive": [{"name": "a", "value": "2"}], "values": ["a: 1"]`,
			`{"a":2}`,
		},
		{
			`"set_wo": [{"name": "a", "value": "3"}], "set_sensitive": [{"name": "a", "value": "2"}]`,
			`{"a":3}`,
		},
	} {
		values, err := mergedValues(testRelease(t, test.attributes))
		noError(t, err)
		got, err := json.Marshal(values)
		noError(t, err)
		if string(got) != test.want {
			t.Errorf("{%s}\n got %s\nwant %s", test.attributes, got, test.want)
		}
	}
}
