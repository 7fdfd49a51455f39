// Package helm finds, loads and renders Helm charts, within limits and with no cluster.
package helm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"tfsplit/internal/kubernetes"
)

// Contents is what a release would install. Its slices are shared between
// callers, who must not change them.
type Contents struct {
	Readable bool
	// Why says why the chart is not readable. It never holds a value.
	Why string
	// Fetchable is set if only a download is lacking.
	Fetchable bool
	// LacksDependency is set if Chart.yaml names a chart that the charts folder does not hold.
	LacksDependency bool
	// Name is the chart's own.
	Name string
	// Objects are rendered from the templates: hooks too, but not tests. A
	// namespace that the template does not give is empty.
	Objects []kubernetes.Object
	// CRDs come from the crds folders of the chart and its enabled subcharts,
	// unless the release skips them. Helm installs these on install only, never
	// on upgrade. They are given even where the templates then fail.
	CRDs []kubernetes.Object
	// Withheld are the CRDs whose text the chart holds somewhere, but which this
	// release does not install.
	Withheld []kubernetes.Definition
	// Unsure is set where what is withheld may be installed after all: values
	// are not known yet, a post-renderer has the last word, or the release runs
	// code with the right to create CRDs, as a Job that applies them does.
	Unsure bool
	// RunsCode is set where Objects holds a workload or a Job.
	RunsCode bool
}

// Charts reads the charts of one root module, without a cluster.
// It is safe for concurrent use.
type Charts struct {
	// Fetch, if set, downloads a chart that the cache lacks. Else the network is never used.
	Fetch Fetcher

	fetched    memo[string, string]
	dir, cache string
	loaded     memo[string, *loadedChart]
	releases   memo[digest, Contents]
	parsed     memo[digest, manifests]
}

// Fetcher downloads the chart of a release into a cache.
type Fetcher func(r kubernetes.Release, name, version, cache string) error

type digest = [sha256.Size]byte

// A loadedChart is the work on a chart that does not depend on the release.
type loadedChart struct {
	// chart has its templates metered.
	chart *chart.Chart
	held  []kubernetes.Definition
}

// New returns a reader for which relative paths start at dir, and remote charts lie in cache.
//
// It silences the standard logger, to which Helm writes warnings that quote
// values, and which Helm offers no way to replace.
func New(dir, cache string) *Charts {
	log.SetOutput(io.Discard)
	return &Charts{dir: dir, cache: cache}
}

// Read returns what the release would install.
func (c *Charts) Read(ctx context.Context, r kubernetes.Release) Contents {
	contents, err := c.read(ctx, r)
	contents.Readable, contents.Unsure = err == nil, contents.Unsure || r.Unsure
	if err != nil {
		why := errRender
		errors.As(err, &why)
		contents.Why, contents.Fetchable, contents.LacksDependency = string(why), why == errNotCached, why == errDependencies
	}
	return contents
}

func (c *Charts) read(ctx context.Context, r kubernetes.Release) (Contents, error) {
	if ctx.Err() != nil {
		return Contents{}, errInterrupted
	}
	type result struct {
		contents Contents
		err      error
	}
	// The work is shared and bounded, so a caller who gives up leaves it to end by itself.
	done := make(chan result, 1)
	go func() {
		location, err := c.locate(r)
		if err != nil {
			done <- result{err: err}
			return
		}
		// A plan fills the version in, and must still find what was read while it ran. The location stands for it.
		r.Version = ""
		key := sha256.Sum256(fmt.Appendf(nil, "%q %#v", location, r))
		contents, err := c.releases.get(key, func() (Contents, error) { return c.install(location, r) })
		done <- result{contents, err}
	}()
	select {
	case result := <-done:
		return result.contents, result.err
	case <-ctx.Done():
		return Contents{}, errInterrupted
	}
}

func (c *Charts) install(location string, r kubernetes.Release) (Contents, error) {
	loaded, err := c.loaded.get(location, func() (*loadedChart, error) {
		source, err := loadChart(location)
		if err != nil {
			return nil, err
		}
		held := c.heldDefinitions(source)
		meterChart(source)
		return &loadedChart{source, held}, nil
	})
	if err != nil {
		return Contents{}, err
	}
	values, err := mergedValues(r)
	if err != nil {
		return Contents{}, err
	}
	contents, err := c.contents(loaded, r, values)
	if err != nil && !errors.Is(err, errRenderLimit) && kubernetes.HoldsUnknown(values) {
		// A template may choke on a Placeholder where it wants a number or a map.
		dropUnknown(values)
		return c.contents(loaded, r, values)
	}
	return contents, err
}

func (c *Charts) contents(loaded *loadedChart, r kubernetes.Release, values map[string]any) (Contents, error) {
	enabled, err := enabledCharts(loaded.chart, values)
	if err != nil {
		return Contents{}, err
	}
	contents := Contents{Name: enabled.Name()}
	if !r.SkipCRDs {
		for _, file := range enabled.CRDObjects() {
			found, err := c.parse(string(file.File.Data))
			if err != nil {
				return Contents{}, err
			}
			contents.CRDs = append(contents.CRDs, found.objects...)
		}
	}
	rendered, err := render(enabled, r, values, contents.CRDs)
	if err != nil {
		return contents, err
	}
	createsCRDs := false
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(path.Base(name), "NOTES.txt") {
			continue
		}
		found, err := c.parse(rendered[name])
		if err != nil {
			return Contents{CRDs: contents.CRDs}, err
		}
		contents.Objects = append(contents.Objects, found.objects...)
		createsCRDs = createsCRDs || found.createsCRDs
	}
	contents.RunsCode = slices.ContainsFunc(contents.Objects, kubernetes.RunsCode)
	contents.Withheld = withheld(loaded.held, slices.Concat(contents.CRDs, contents.Objects))
	contents.Unsure = createsCRDs && contents.RunsCode && len(contents.Withheld) > 0
	return contents, nil
}

// A memo computes each value once, however many goroutines ask for it.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

// get turns a panic into a refusal: Helm's code runs on input of any kind.
func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	result, ok := m.results[key]
	if !ok {
		if m.results == nil {
			m.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(func() (v V, err error) {
			defer func() {
				if recover() != nil {
					err = errNotChart
				}
			}()
			return compute()
		})
		m.results[key] = result
	}
	m.mu.Unlock()
	return result()
}
