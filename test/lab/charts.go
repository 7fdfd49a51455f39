package lab

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
)

// ServeCharts serves each chart in a directory as a Helm repository until the
// environment is closed. It sets the variable chart_repository to the URL that it returns.
func (e *Env) ServeCharts(charts string) (string, error) {
	chartDirs, err := filepath.Glob(filepath.Join(charts, "*"))
	if err != nil {
		return "", err
	}

	dir := filepath.Join(e.Root, "repository")
	args := append([]string{"package", "--destination", dir}, chartDirs...)
	if err := e.Run("helm", args...).Err(); err != nil {
		return "", err
	}

	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	e.closeLater(server)
	e.Setenv("TF_VAR_chart_repository", server.URL)

	return server.URL, e.Run("helm", "repo", "index", dir, "--url", server.URL).Err()
}
