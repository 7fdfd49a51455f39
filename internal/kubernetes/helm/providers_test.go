//go:build e2e

package helm

import (
	"encoding/json"
	"maps"
	"os"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/kubernetes"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// The provider is given the chart server as its cluster, so that it has no
// default to fall back on. Planning a new release does not call it.
const releasesModule = `terraform {
  required_providers {
    helm       = { source = "hashicorp/helm" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
variable "chart_repository" {}
provider "helm" {
  kubernetes = { host = var.chart_repository }
}
resource "helm_release" "exact" {
  name       = "exact"
  repository = var.chart_repository
  chart      = "exact"
  version    = "1.0.0"
  values     = ["name: from-values"]
}
resource "helm_release" "latest" {
  name       = "latest"
  repository = var.chart_repository
  chart      = "latest"
  set        = [{ name = "name", value = "from-set" }]
}
resource "helm_release" "url" {
  name          = "url"
  chart         = "${var.chart_repository}/url-1.0.0.tgz"
  set_sensitive = [{ name = "name", value = "from-sensitive" }]
}
`

func TestWithRealProviders(t *testing.T) {
	want := map[string]string{
		"exact":  "Secret/from-values",
		"latest": "Secret/from-set",
		"url":    "Secret/from-sensitive",
	}
	charts := tree{}
	for name := range want {
		charts[name+"/Chart.yaml"] = chartYAML(name)
		charts[name+"/templates/a.yaml"] = objectYAML("v1", "Secret", "{{ .Values.name }}")
	}
	env := labtest.Env(t, lab.Versions{})
	_, err := env.ServeCharts(charts.write(t))
	noError(t, err)
	noError(t, os.CopyFS(env.Dir, os.DirFS(tree{"main.tf": releasesModule}.write(t))))
	noError(t, env.Init())

	t.Run("a plan leaves the charts where they are looked for", func(t *testing.T) {
		for _, name := range []string{"HOME", "XDG_CACHE_HOME", "HELM_CACHE_HOME", "HELM_REPOSITORY_CACHE"} {
			t.Setenv(name, env.Getenv(name))
		}
		labtest.Must(t, env, env.Engine, "plan", "-out=plan")
		var plan tfjson.Plan
		noError(t, json.Unmarshal([]byte(labtest.Must(t, env, env.Engine, "show", "-json", "plan").Stdout), &plan))
		got := map[string]string{}
		for _, change := range plan.ResourceChanges {
			release := readRelease(change.Change.After.(kubernetes.Attributes), nil)
			got[change.Name] = summary(New(env.Dir, RepositoryCache()).Read(t.Context(), release))
		}
		if !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})

}
