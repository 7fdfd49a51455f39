// Package download fetches charts with Helm's own getters.
//
// It is separate from package helm because the getters import about a third of
// the program's code, which the tests of other packages need not link.
package download

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"tfsplit/internal/kubernetes"
)

// timeout limits the download of one chart.
const timeout = 2 * time.Minute

// getters leaves out Helm's plugins, because a plugin is a program to run.
var getters = getter.Providers{
	{Schemes: []string{"http", "https"}, New: getter.NewHTTPGetter},
	{Schemes: []string{registry.OCIScheme}, New: getter.NewOCIGetter},
}

// Chart downloads a chart into the cache, as the provider does while it plans,
// and returns the path of the archive. It uses Helm's own settings, such as its
// repositories and registry logins.
func Chart(release kubernetes.Release, name, version, cache string) (string, error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}

	settings := cli.New()
	client, err := registry.NewClient(
		registry.ClientOptCredentialsFile(settings.RegistryConfig),
		registry.ClientOptWriter(io.Discard),
		registry.ClientOptBasicAuth(release.Username, release.Password),
	)
	if err != nil {
		return "", err
	}

	// The index of an ordinary repository gives the URL of the chart.
	if strings.Contains(release.Repository, "://") && !registry.IsOCI(release.Repository) {
		const certFile, keyFile, caFile = "", "", ""

		name, err = repo.FindChartInAuthRepoURL(
			release.Repository, release.Username, release.Password, name, version, certFile, keyFile, caFile, getters)
		if err != nil {
			return "", err
		}
	}

	options := []getter.Option{getter.WithRegistryClient(client), getter.WithTimeout(timeout)}

	// An index may point at another host, which must not get the repository's password.
	if sameOrigin(name, cmp.Or(release.Repository, name)) {
		options = append(options, getter.WithBasicAuth(release.Username, release.Password))
	}

	charts := downloader.ChartDownloader{
		Out:              io.Discard,
		Getters:          getters,
		Options:          options,
		RegistryClient:   client,
		RepositoryConfig: settings.RepositoryConfig,
		RepositoryCache:  cache,
	}
	archive, _, err := charts.DownloadTo(name, version, cache)

	return archive, err
}

func sameOrigin(a, b string) bool {
	first, err := url.Parse(a)
	if err != nil {
		return false
	}

	second, err := url.Parse(b)
	if err != nil {
		return false
	}

	return first.Scheme == second.Scheme && first.Host == second.Host
}
