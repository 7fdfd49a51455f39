package funcs_test

import "testing"

// No release of the provider that the tests can install has this function, so these cases
// follow its documentation.
func TestManifestDecodeMap(t *testing.T) {
	const (
		decode     = "provider::kubernetes::manifest_decode_map"
		namespace  = `"{apiVersion: v1, kind: Namespace, metadata: {name: prod}}"`
		deployment = `"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: prod}}"`
		pods       = `"{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}]}"`
	)

	for source, want := range map[string]string{
		`join(" ", keys(` + decode + `(` + namespace + `, ` + deployment + `)))`: "Deployment.apps/prod/web Namespace/prod",
		`join(" ", keys(` + decode + `("")))`:                                    "",
		decode + `(` + pods + `)["Pod/a"].kind`:                                  "Pod",
	} {
		got, err := evaluate(t, ".", source, nil)
		if err != nil || got.AsString() != want {
			t.Errorf("%s: got %#v, %v; want %q", source, got, err, want)
		}
	}

	for _, arguments := range []string{namespace + ", " + namespace, `"{apiVersion: v1, kind: Pod}"`, `"- a"`} {
		if _, err := evaluate(t, ".", decode+"("+arguments+")", nil); err == nil {
			t.Errorf("%s: got no error", arguments)
		}
	}
}
