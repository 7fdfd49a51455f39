package bench

import "fmt"

// chartShape is the size of a public chart: its templates, and its CRDs of about 60 kB each.
type chartShape struct {
	name                    string
	templates, templateRows int
	kinds                   int
	// crdDir is where the chart keeps its CRDs.
	crdDir string
}

// The shapes follow cert-manager 1.15.0, ingress-nginx 4.10.1 and kube-prometheus-stack 60.1.0.
var chartShapes = []chartShape{
	{"certificates", 42, 20, 10, "templates"},
	{"ingress", 49, 20, 0, ""},
	{"monitoring", 261, 70, 48, "crds"},
}

// Charts are three charts, each in a directory, of the size of three that many clusters have.
func Charts() Files {
	f := Files{}
	for n, shape := range chartShapes {
		f.printf(shape.name+"/Chart.yaml", "apiVersion: v2\nname: %s\nversion: 1.0.0\n", shape.name)
		f.printf(shape.name+"/templates/_helpers.tpl", chartHelpers)
		for t := range shape.templates {
			path := fmt.Sprintf("%s/templates/part%d.yaml", shape.name, t)
			f.printf(shape.name+"/values.yaml", chartValues, t)
			f.printf(path, chartTemplate, t)
			for row := range shape.templateRows {
				f.printf(path, chartTemplateRow, t, row)
			}

			f.printf(path, "{{- end }}\n")
		}

		for k := range shape.kinds {
			path := fmt.Sprintf("%s/%s/kind%d.yaml", shape.name, shape.crdDir, k)
			f.printf(path, chartDefinition, n, k)
			for field := range fieldsPerKind {
				f.printf(path, chartField, field)
			}
		}
	}

	return f
}

// Kind is a custom resource's apiVersion and kind.
type Kind struct{ APIVersion, Kind string }

// Releases is a root module that installs charts, and a custom resource of each
// of these kinds. It needs an empty cluster, whose kubeconfig is the variable of that name.
func Releases(charts []string, kinds []Kind) Files {
	f := Files{}
	f.printf("providers.tf", platformProviders)
	for n, chart := range charts {
		f.printf("main.tf", release, n, chart)
	}

	for n, kind := range kinds {
		f.printf("main.tf", customResource, n, kind.APIVersion, kind.Kind)
	}

	return f
}

const chartValues = `part%d:
  enabled: true
  labels: {tier: platform}
  threshold: %[1]d
`

const chartHelpers = `{{- define "labels" -}}
app.kubernetes.io/name: {{ .Chart.Name | trunc 63 }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
`

const chartTemplate = `{{- if .Values.part%[1]d.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-part%[1]d
  labels:
    {{- include "labels" . | nindent 4 }}
    {{- toYaml .Values.part%[1]d.labels | nindent 4 }}
data:
`

const chartTemplateRow = `  rule%[2]d: "rate(requests_total[5m]) > {{ .Values.part%[1]d.threshold | default 1 }}"
`

const release = `
resource "helm_release" "chart%[1]d" {
  name   = "chart%[1]d"
  chart  = %[2]q
  values = [yamlencode({ crds = { enabled = true } })]
}
`

const customResource = `
resource "kubernetes_manifest" "custom%[1]d" {
  manifest = {
    apiVersion = %[2]q
    kind       = %[3]q
    metadata   = { name = "custom%[1]d", namespace = "default" }
  }
}
`
