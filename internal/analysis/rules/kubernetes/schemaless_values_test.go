package kubernetes

import (
	"strings"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestSchemalessValues(t *testing.T) {
	rules := ruletest.Rules{Apply: SchemalessValues{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a CRD with no schema": {
			Source: widgetWithUnknown +
				ruletest.Chart("operator",
					strings.Replace(ruletest.WidgetCRD, "properties: {spec: {}}", "type: object", 1)),
			Apply: []string{"terraform_data.a < kubernetes_manifest.w (unknown, proven)"},
		},
		"a CRD with one": {
			Source: widgetWithUnknown +
				ruletest.Chart("operator", ruletest.WidgetCRD),
		},
		"a CRD that cannot be read": {
			Source: widgetWithUnknown,
		},
	})
}

var widgetWithUnknown = ruletest.OneCluster + ruletest.Release("operator", "") + `resource "terraform_data" "a" {}
resource "kubernetes_manifest" "w" {
  manifest = { apiVersion = "example.com/v1", kind = "Widget", spec = { id = terraform_data.a.id } }
}
`
