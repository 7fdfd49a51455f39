package barrier

import (
	"fmt"
	"strings"
	"testing"
)

func TestSchemalessValues(t *testing.T) {
	testRule(t, schemalessValues, map[string]ruleCase{
		"a CRD with no schema": {
			source: widgetWithUnknown + chart("operator", strings.Replace(widgetCRD, "properties: {spec: {}}", "type: object", 1)),
			up:     "terraform_data.a < kubernetes_manifest.w (unknown, proven)",
		},
		"a CRD with one":            {source: widgetWithUnknown + chart("operator", widgetCRD)},
		"a CRD that cannot be read": {source: widgetWithUnknown},
	})
}

var widgetWithUnknown = oneCluster + release("operator", "") + `resource "terraform_data" "a" {}
resource "kubernetes_manifest" "w" {
  manifest = { apiVersion = "example.com/v1", kind = "Widget", spec = { id = terraform_data.a.id } }
}
`

func TestAnErrorIsPlacedByTheAttributeThatItNames(t *testing.T) {
	f := ruleCase{source: widgetWithUnknown}.facts(t)
	for text, want := range map[string]string{
		`Provider "registry.terraform.io/hashicorp/kubernetes" planned an invalid value for kubernetes_manifest.w.manifest: planned value`: "[kubernetes_manifest.w]",
		`for kubernetes_manifest.w["a.b"].object.spec.id: planned`:                                                                         `[kubernetes_manifest.w["a.b"]]`,
		`for kubernetes_manifest.absent.manifest: planned`:                                                                                 "[]",
	} {
		if got := fmt.Sprint(f.namedIn(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
