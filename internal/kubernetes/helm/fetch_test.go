package helm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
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

	// Another repository's chart of the same name, in a higher version.
	other := tree{"Chart.yaml": chartYAML("app"), "templates/a.yaml": objectYAML("v1", "Secret", "other")}.pack(t)
	if err := os.WriteFile(filepath.Join(RepositoryCache(), "app-6.0.0.tgz"), []byte(other), 0o600); err != nil {
		t.Fatal(err)
	}
	wantSummary(t, newCharts(t.TempDir()), chart("right"), "Secret/other "+string(errOriginUnknown))
	wantSummary(t, fetching(), chart("wrong"), string(errFetch))
	wantSummary(t, fetching(), chart("right"), "Secret/fetched")

	const pinned = `, "version": "1.0.0"`
	wantSummary(t, newCharts(t.TempDir()), chart("right")+pinned, "Secret/fetched")
	wantSummary(t, fetching(), chart("wrong")+pinned, "Secret/fetched")
}
