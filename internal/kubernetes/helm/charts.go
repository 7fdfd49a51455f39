// Package helm finds out what a Helm release would install, without a cluster.
//
// Start at [Charts.Read]. It finds the chart where the helm provider would
// (locate.go), merges the release's values (values.go), has Helm's own loader
// and engine render the chart (render.go), and reads the objects from the
// result (manifests.go).
//
// A chart is someone else's program, and may loop forever or fill the memory.
// The tfsplit command therefore renders each release in a child process, which
// it can stop: see [InChildProcess].
package helm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"

	"tfsplit/internal/kubernetes"
)

// Contents is what a release would install. Callers share its slices, and must
// not change them.
type Contents struct {
	// Readable is set if the other fields show all that the release installs. Otherwise
	// they may still show a part of it.
	Readable bool

	// UnreadableReason says why the chart is not readable. It never holds a value.
	UnreadableReason string

	// Fetchable is set if the chart is not readable only because it has not been downloaded.
	Fetchable bool

	// LacksDependency is set if Chart.yaml names a chart that is not in the charts directory.
	LacksDependency bool

	// Name is the chart's own name.
	Name string

	// Objects are rendered from the templates. They include hooks, but not
	// tests. An object's namespace is empty if its template does not give one.
	Objects []kubernetes.Object

	// CRDs come from the crds directories of the chart and its enabled
	// subcharts, unless the release skips them. Helm creates these on install
	// only, never on upgrade. They are given even if the templates then fail.
	CRDs []kubernetes.Object

	// DisabledCRDs are the CRDs whose text is somewhere in the chart, but which this
	// release does not install. Usually a value such as crds.enabled is off.
	DisabledCRDs []kubernetes.Definition

	// MayInstallMore is set if the release may install withheld CRDs after all. Values
	// may not be known yet, a post-renderer may change the objects, or the
	// release may run a Job or an operator that is allowed to create CRDs.
	MayInstallMore bool

	// RunsCode is set if Objects holds a workload or a Job.
	RunsCode bool
}

// chartError says why a chart cannot be read. Only these fixed sentences leave
// the package, because Helm's own errors can quote secret values.
type chartError string

func (e chartError) Error() string {
	return string(e)
}

const (
	errChartUnknown  chartError = "the chart's name is not known yet"
	errNoChartAtPath chartError = "there is no chart at that path"
	errNotCached     chartError = "the chart is not in Helm's repository cache"
	errOriginUnknown chartError = "the release pins no version, and the chart of that name in Helm's cache " +
		"may be from another repository"
	errFetch             chartError = "the chart could not be downloaded: check its repository, name, version and login"
	errLoad              chartError = "Helm cannot load the chart"
	errMissingDependency chartError = "a dependency of the chart is missing from its charts directory"
	errValues            chartError = "the release's values cannot be parsed"
	errTemplates         chartError = "the chart's templates fail with these values and no cluster"
	errManifest          chartError = "the chart renders a manifest that is not valid YAML, or is too large"
	errTooMuchOutput     chartError = "the chart renders more manifests than tfsplit's limit"
	errTimeLimit         chartError = "rendering the chart takes longer than tfsplit's limit"
	errMemoryLimit       chartError = "rendering the chart takes more memory than tfsplit's limit"
	errChildProcess      chartError = "the process that renders the chart could not be run"
	errInterrupted       chartError = "reading the chart was interrupted"
)

// withError returns the contents with the fields that describe err, which may be nil.
func (c Contents) withError(err error) Contents {
	c.Readable = err == nil
	if err == nil {
		return c
	}

	reason, ok := errors.AsType[chartError](err)
	if !ok {
		reason = errTemplates
	}

	c.UnreadableReason = string(reason)
	c.Fetchable = reason == errNotCached || reason == errOriginUnknown
	c.LacksDependency = reason == errMissingDependency

	return c
}

// Fetcher downloads the chart of a release into a cache, and returns the path of the archive.
type Fetcher func(release kubernetes.Release, name, version, cache string) (string, error)

// Renderer returns what a release of the chart in a directory or an archive
// would install.
type Renderer func(location string, release kubernetes.Release) Contents

// Charts reads the charts of one root module, and remembers the results. It is
// safe for concurrent use.
type Charts struct {
	// Fetch downloads a remote chart. If it is nil, the network is never used.
	Fetch Fetcher

	// Render should come from InChildProcess. If it is nil, charts are rendered
	// in this process with no limits, which suits only charts that are trusted,
	// such as those of tests.
	Render Renderer

	dir   string
	cache string

	downloads memo[downloadKey, string]
	releases  memo[[sha256.Size]byte, Contents]
}

// New returns a reader for which relative paths start at dir, and remote charts are in cache.
//
// It silences the standard logger. Helm writes warnings there that quote values
// and the content of a repository's index, and offers no way to replace it.
func New(dir, cache string) *Charts {
	log.SetOutput(io.Discard)

	return &Charts{dir: dir, cache: cache}
}

// Read returns what the release would install.
func (c *Charts) Read(ctx context.Context, release kubernetes.Release) Contents {
	contents := c.readUnlessCanceled(ctx, release)
	contents.MayInstallMore = contents.MayInstallMore || release.MayDiffer

	return contents
}

func (c *Charts) readUnlessCanceled(ctx context.Context, release kubernetes.Release) Contents {
	if ctx.Err() != nil {
		return Contents{}.withError(errInterrupted)
	}

	// Other callers may be waiting for the same release, so canceling does not
	// stop the work. It ends by itself, within its limits.
	done := make(chan Contents, 1)
	go func() { done <- c.read(release) }()

	select {
	case contents := <-done:
		return contents
	case <-ctx.Done():
		return Contents{}.withError(errInterrupted)
	}
}

func (c *Charts) read(release kubernetes.Release) Contents {
	found, err := c.locate(release)
	if err != nil {
		return Contents{}.withError(err)
	}

	// Charts are read from the configuration while Terraform plans, and again
	// from the plan, in which the provider has filled in the version. Both must
	// have the same key, and the location already implies the version.
	release.Version = ""
	key := sha256.Sum256(fmt.Appendf(nil, "%q %d %#v", found.path, found.size, release))

	contents := c.releases.get(key, func() Contents {
		if c.Render == nil {
			return renderRelease(found.path, release, func(Contents) {})
		}

		return c.Render(found.path, release)
	})

	// If such a chart holds a CRD that the configuration needs, it is surely the right
	// one. That it lacks a CRD proves nothing.
	if found.isOriginUnknown {
		return contents.withError(errOriginUnknown)
	}

	return contents
}

// memo computes the value of each key once, however many goroutines ask for it.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() V{}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValue(compute)
	}
	value := m.values[key]
	m.mu.Unlock()

	return value()
}
