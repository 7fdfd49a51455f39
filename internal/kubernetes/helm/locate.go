package helm

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/helmpath"

	"tfsplit/internal/kubernetes"
)

// RepositoryCache returns the directory to which Helm downloads charts, given
// the environment of this process.
func RepositoryCache() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository"))
}

// downloadKey identifies a chart that Charts.Fetch is asked for.
type downloadKey struct {
	repository, name, version, cache string
}

// chartLocation is the directory or the archive of a chart.
type chartLocation struct {
	path string

	// size tells an archive from the one that the provider has since downloaded over it.
	size int64

	// isOriginUnknown is set if only its name says that a cached archive is the
	// release's chart. The cache does not record repositories, and many of them
	// have a chart called "metrics-server" or "redis".
	isOriginUnknown bool
}

// locate finds a release's chart. A remote chart is in Helm's repository cache,
// where the provider puts it while it plans.
func (c *Charts) locate(release kubernetes.Release) (chartLocation, error) {
	if release.Chart == "" {
		return chartLocation{}, errChartUnknown
	}
	name := chartReference(release)

	// Helm prefers a local path of that name, even to a repository's URL.
	local := c.resolve(name)
	if _, err := os.Stat(local); err == nil {
		return chartLocation{path: local}, nil
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return chartLocation{}, errNoChartAtPath
	}

	cache := c.resolve(cmp.Or(release.CacheDir, c.cache))
	version := versionConstraint(release)
	if c.Fetch == nil {
		return findInCache(cache, name, version)
	}

	// Only the repository knows which chart and version the release gets, so it is asked first.
	key := downloadKey{repository: release.Repository, name: name, version: version, cache: cache}
	archive := c.downloads.get(key, func() string {
		archive, err := c.Fetch(release, name, version, cache)
		if err != nil {
			// Helm's own error may quote a login.
			return ""
		}

		return archive
	})
	if archive != "" {
		return archiveAt(archive)
	}

	cached, err := findInCache(cache, name, version)
	if err != nil || cached.isOriginUnknown {
		return chartLocation{}, errFetch
	}

	return cached, nil
}

// chartReference returns the name that the provider passes to Helm. An OCI
// registry, the name of a repository or a directory becomes a prefix of it. The
// URL of an ordinary repository does not.
func chartReference(release kubernetes.Release) string {
	name := strings.TrimSpace(release.Chart)
	repository := release.Repository

	isOCI := strings.HasPrefix(repository, "oci://")
	isNameOrPath := repository != "" && !strings.Contains(repository, "://")
	if isOCI || (isNameOrPath && !strings.Contains(name, "/")) {
		return strings.TrimSuffix(repository, "/") + "/" + name
	}

	return name
}

// versionConstraint returns "" for the latest stable version.
func versionConstraint(release kubernetes.Release) string {
	version := strings.TrimSpace(release.Version)
	if version == "" && release.Prereleases {
		return ">0.0.0-0"
	}

	return version
}

func (c *Charts) resolve(location string) string {
	if filepath.IsAbs(location) {
		return filepath.Clean(location)
	}

	return filepath.Join(c.dir, location)
}

func findInCache(cache, name, version string) (chartLocation, error) {
	// Helm saves a chart that is given as a URL under the URL's own file name.
	if address, err := url.Parse(name); err == nil && address.Host != "" && address.Scheme != "oci" {
		return archiveAt(filepath.Join(cache, path.Base(address.Path)))
	}

	// An OCI reference may end in a tag, which is the version.
	name, tag, _ := strings.Cut(path.Base(name), ":")
	wanted := cmp.Or(tag, version)

	archive, err := bestArchive(cache, name, wanted)
	if err != nil {
		return chartLocation{}, err
	}

	found, err := archiveAt(archive)
	found.isOriginUnknown = !isExactVersion(wanted)

	return found, err
}

func archiveAt(archive string) (chartLocation, error) {
	info, err := os.Stat(archive)
	if err != nil || info.IsDir() {
		return chartLocation{}, errNotCached
	}

	return chartLocation{path: archive, size: info.Size()}, nil
}

func isExactVersion(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))

	return err == nil
}

// bestArchive chooses among the files NAME-VERSION.tgz as Helm chooses in a
// repository's index. It takes the exact version, or else the highest version
// that satisfies wanted as a constraint.
func bestArchive(cache, name, wanted string) (string, error) {
	archives := archivesByVersion(cache, name)
	if archive, ok := archives[wanted]; ok {
		return archive, nil
	}

	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", errNotCached
	}

	var highest *semver.Version
	var best string
	for _, text := range slices.Sorted(maps.Keys(archives)) {
		version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
		if err != nil || !constraint.Check(version) {
			continue
		}

		if highest == nil || version.GreaterThan(highest) {
			highest = version
			best = archives[text]
		}
	}

	if highest == nil {
		return "", errNotCached
	}

	return best, nil
}

func archivesByVersion(cache, name string) map[string]string {
	// A cache that does not exist yet holds no charts.
	entries, _ := os.ReadDir(cache)

	archives := map[string]string{}
	for _, entry := range entries {
		rest, hasName := strings.CutPrefix(entry.Name(), name+"-")
		version, isArchive := strings.CutSuffix(rest, ".tgz")
		if !hasName || !isArchive {
			continue
		}

		// An OCI tag has an underscore where the version has a plus.
		archives[strings.ReplaceAll(version, "_", "+")] = filepath.Join(cache, entry.Name())
	}

	return archives
}
