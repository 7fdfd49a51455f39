package helm

import (
	"path/filepath"
	"testing"
)

func TestLocate(t *testing.T) {
	files := tree{"charts/local/Chart.yaml": ""}
	for _, name := range []string{
		"app-1.2.0", "app-v1.10.0", "app-2.0.0-rc.1", "app-crds-9.0.0", "app-0.1.0_b7", "download",
	} {
		files["cache/"+name+".tgz"] = ""
	}
	dir := files.write(t)
	t.Setenv("HELM_REPOSITORY_CACHE", filepath.Join(dir, "cache"))
	const repository = `"repository": "https://charts.example.com", "chart": "app"`
	for attributes, want := range map[string]string{
		repository:                             "cache/app-v1.10.0.tgz",
		repository + `, "version": "1.2.0"`:    "cache/app-1.2.0.tgz",
		repository + `, "version": "v1.2.0"`:   "cache/app-1.2.0.tgz",
		repository + `, "version": "1.10.0"`:   "cache/app-v1.10.0.tgz",
		repository + `, "version": "~1.2"`:     "cache/app-1.2.0.tgz",
		repository + `, "version": "0.1.0+b7"`: "cache/app-0.1.0_b7.tgz",
		repository + `, "devel": true`:         "cache/app-2.0.0-rc.1.tgz",
		repository + `, "version": "1.3.0"`:    "",
		repository + `, "version": "nonsense"`: "",

		`"chart": "stable/app", "version": "1.2.0"`:                  "cache/app-1.2.0.tgz",
		`"repository": "stable", "chart": "app-crds"`:                "cache/app-crds-9.0.0.tgz",
		`"repository": "oci://example.com:5000/a", "chart": "app"`:   "cache/app-v1.10.0.tgz",
		`"chart": "oci://example.com/a/app:1.2.0"`:                   "cache/app-1.2.0.tgz",
		`"chart": "https://example.com/a/download.tgz#fragment"`:     "cache/download.tgz",
		`"chart": "https://example.com/a/absent.tgz"`:                "",
		`"chart": "charts/local"`:                                    "charts/local",
		`"repository": "./charts", "chart": "local"`:                 "charts/local",
		`"repository": "oci://example.com", "chart": "charts/local"`: "",
	} {
		got, err := newCharts(dir).locate(testRelease(t, attributes))
		if want == "" && err == nil || want != "" && got.path != filepath.Join(dir, want) {
			t.Errorf("{%s}: got %q, %v; want %q", attributes, got.path, err, want)
		}
	}
}

func TestCachePrecedence(t *testing.T) {
	files := tree{}
	for name, directory := range map[string]string{
		"xdg":      "xdg/helm/repository",
		"home":     "home/repository",
		"env":      "env",
		"provider": "provider",
	} {
		files[directory+"/app-1.0.0.tgz"] = tree{
			"Chart.yaml":       chartYAML("app"),
			"templates/a.yaml": objectYAML("v1", "Secret", name),
		}.pack(t)
	}
	dir := files.write(t)
	t.Setenv("HELM_CACHE_HOME", "")
	t.Setenv("HELM_REPOSITORY_CACHE", "")
	const chart = `"chart": "stable/app", "version": "1.0.0"`
	for _, step := range [][2]string{
		{"XDG_CACHE_HOME", "xdg"},
		{"HELM_CACHE_HOME", "home"},
		{"HELM_REPOSITORY_CACHE", "env"},
	} {
		t.Setenv(step[0], filepath.Join(dir, step[1]))
		wantSummary(t, newCharts(dir), chart, "Secret/"+step[1])
	}
	release := testRelease(t, chart)
	release.CacheDir = "provider"
	if got := summary(New(dir, RepositoryCache()).Read(t.Context(), release)); got != "Secret/provider" {
		t.Errorf("with the provider's own cache, got %s", got)
	}
}
