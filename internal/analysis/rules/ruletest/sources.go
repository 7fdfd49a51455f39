package ruletest

import (
	"fmt"
	"strings"
)

// OneCluster configures the kubernetes and helm providers for the same existing cluster.
const OneCluster = `provider "kubernetes" { host = "https://a.example.com" }
provider "helm" { kubernetes = { host = "https://a.example.com" } }
`

// WidgetCRD is a document for Chart that defines the kind Widget in example.com/v1, with a schema.
const WidgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: widgets.example.com},
  spec: {names: {kind: Widget}, versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {}}}}}]}}`

// Manifest returns a kubernetes_manifest block. The object has the block's name, and arguments is added to the body.
func Manifest(name, apiVersion, kind, namespace, arguments string) string {
	return fmt.Sprintf(`resource "kubernetes_manifest" %[1]q {
  manifest = { apiVersion = %[2]q, kind = %[3]q, metadata = { name = %[1]q, namespace = %[4]q } }
  %[5]s
}
`, name, apiVersion, kind, namespace, arguments)
}

// Release returns a helm_release block for the chart in the directory of the same name.
func Release(name, arguments string) string {
	return fmt.Sprintf(`resource "helm_release" %[1]q {
  name  = %[1]q
  chart = "./%[1]s"
  %[2]s
}
`, name, arguments)
}

// Chart returns the files of a chart that renders some documents. It goes after all of main.tf in a Source.
func Chart(name string, documents ...string) string {
	return fmt.Sprintf(`-- %[1]s/Chart.yaml --
{apiVersion: v2, name: %[1]s, version: 1.0.0}
-- %[1]s/templates/all.yaml --
%[2]s
`, name, strings.Join(documents, "\n---\n"))
}
