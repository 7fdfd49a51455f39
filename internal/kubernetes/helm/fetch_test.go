package helm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"tfsplit/internal/kubernetes/helm/download"
)

func TestFetch(t *testing.T) {
	packed := tree{"Chart.yaml": chartYAML("app"), "templates/a.yaml": objectYAML("v1", "Secret", "fetched")}.pack(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); given {
			t.Error("the repository's password went to another server")
		}
		fmt.Fprint(w, packed)
	}))
	defer elsewhere.Close()
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, "{apiVersion: v1, entries: {app: [{apiVersion: v2, name: app, version: 1.0.0, urls: [%q]}]}}",
			elsewhere.URL+"/app-1.0.0.tgz")
	}))
	defer repository.Close()
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_REPOSITORY_CACHE"} {
		t.Setenv(name, t.TempDir())
	}
	chart := func(password string) string {
		return fmt.Sprintf(`"repository": %q, "chart": "app", "repository_username": "u", "repository_password": %q`,
			repository.URL, password)
	}
	fetching := func() *Charts {
		charts := newCharts(t.TempDir())
		charts.Fetch = download.Chart
		return charts
	}
	wantSummary(t, newCharts(t.TempDir()), chart("right"), string(errNotCached))
	wantSummary(t, fetching(), chart("wrong"), string(errFetch))
	wantSummary(t, fetching(), chart("right"), "Secret/fetched")
	wantSummary(t, newCharts(t.TempDir()), chart("right"), "Secret/fetched")
}
