package helm

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/helmpath"

	"tfsplit/internal/kubernetes"
)

// locate returns the folder or archive of a release's chart. A remote chart is
// where the provider leaves it while planning, in Helm's repository cache.
func (c *Charts) locate(r kubernetes.Release) (string, error) {
	if r.Chart == "" {
		return "", errChartUnknown
	}
	name, remote := strings.TrimSpace(r.Chart), strings.Contains(r.Repository, "://")
	if strings.HasPrefix(r.Repository, "oci://") || !remote && r.Repository != "" && !strings.Contains(name, "/") {
		name = strings.TrimSuffix(r.Repository, "/") + "/" + name
	}
	// Helm prefers a local path of that name even to a repository's URL.
	if _, err := os.Stat(c.resolve(name)); err == nil {
		return c.resolve(name), nil
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return "", errNoFolder
	}

	cache := c.resolve(cmp.Or(r.CacheDir, c.cache))
	archive, err := findInCache(r, name, cache)
	if err != nil && c.Fetch != nil {
		source := fmt.Sprintf("%q %q %q %q", r.Repository, name, r.Version, cache)
		return c.fetched.get(source, func() (string, error) {
			if c.Fetch(r, name, wantedVersion(r), cache) != nil {
				// Helm's own error may quote a login.
				return "", errFetch
			}
			return findInCache(r, name, cache)
		})
	}
	return archive, err
}

func findInCache(r kubernetes.Release, name, cache string) (string, error) {
	if u, err := url.Parse(name); err == nil && u.Host != "" && u.Scheme != "oci" {
		archive := filepath.Join(cache, path.Base(u.Path))
		if info, err := os.Stat(archive); err != nil || info.IsDir() {
			return "", errNotCached
		}
		return archive, nil
	}
	name, tag, _ := strings.Cut(path.Base(name), ":")
	return cachedArchive(cache, name, cmp.Or(tag, wantedVersion(r)))
}

func wantedVersion(r kubernetes.Release) string {
	if version := strings.TrimSpace(r.Version); version != "" || !r.Prereleases {
		return version
	}
	return ">0.0.0-0"
}

// RepositoryCache returns the cache that the process's environment gives Helm.
func RepositoryCache() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository"))
}

func (c *Charts) resolve(location string) string {
	if filepath.IsAbs(location) {
		return filepath.Clean(location)
	}
	return filepath.Join(c.dir, location)
}

// cachedArchive picks among the files NAME-VERSION.tgz as Helm picks in an
// index: the very version, or else the highest that meets it as a constraint.
func cachedArchive(cache, name, wanted string) (string, error) {
	constraint, constraintErr := semver.NewConstraint(cmp.Or(wanted, "*"))
	entries, err := os.ReadDir(cache)
	if err != nil {
		return "", errNotCached
	}
	var best *semver.Version
	var archive string
	for _, entry := range entries {
		rest, named := strings.CutPrefix(entry.Name(), name+"-")
		spelled, packed := strings.CutSuffix(rest, ".tgz")
		if !named || !packed {
			continue
		}
		// An OCI tag has an underscore where the version has a plus.
		spelled = strings.ReplaceAll(spelled, "_", "+")
		if spelled == wanted {
			return filepath.Join(cache, entry.Name()), nil
		}
		version, err := semver.StrictNewVersion(strings.TrimPrefix(spelled, "v"))
		if err == nil && constraintErr == nil && constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best, archive = version, filepath.Join(cache, entry.Name())
		}
	}
	if best == nil {
		return "", errNotCached
	}
	return archive, nil
}
