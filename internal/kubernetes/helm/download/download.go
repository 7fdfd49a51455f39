// Package download fetches charts with Helm's own getters. It stands apart since they bring a third of the program's code.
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

// timeout bounds the download of a chart.
const timeout = 2 * time.Minute

// Chart downloads a chart into the cache, as the provider does while it plans.
// Helm's own settings, such as its repositories and registry logins, count.
func Chart(r kubernetes.Release, name, version, cache string) error {
	helm := cli.New()
	client, err := registry.NewClient(registry.ClientOptCredentialsFile(helm.RegistryConfig), registry.ClientOptWriter(io.Discard),
		registry.ClientOptBasicAuth(r.Username, r.Password))
	if err = cmp.Or(err, os.MkdirAll(cache, 0o755)); err != nil {
		return err
	}
	// Only the built-in getters: a plugin would be a program to run.
	getters := getter.Providers{
		{Schemes: []string{"http", "https"}, New: getter.NewHTTPGetter},
		{Schemes: []string{registry.OCIScheme}, New: getter.NewOCIGetter},
	}
	options := []getter.Option{getter.WithRegistryClient(client), getter.WithTimeout(timeout)}
	if strings.Contains(r.Repository, "://") && !registry.IsOCI(r.Repository) {
		if name, err = repo.FindChartInAuthRepoURL(r.Repository, r.Username, r.Password, name, version, "", "", "", getters); err != nil {
			return err
		}
	}
	if sameOrigin(name, cmp.Or(r.Repository, name)) {
		options = append(options, getter.WithBasicAuth(r.Username, r.Password))
	}
	download := downloader.ChartDownloader{
		Out: io.Discard, Getters: getters, Options: options, RegistryClient: client,
		RepositoryConfig: helm.RepositoryConfig, RepositoryCache: cache,
	}
	_, _, err = download.DownloadTo(name, version, cache)
	return err
}

// sameOrigin keeps a repository's password from another host that its index points at.
func sameOrigin(a, b string) bool {
	first, errFirst := url.Parse(a)
	second, errSecond := url.Parse(b)
	return errFirst == nil && errSecond == nil && first.Scheme == second.Scheme && first.Host == second.Host
}
