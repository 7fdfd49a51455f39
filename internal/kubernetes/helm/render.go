package helm

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"tfsplit/internal/kubernetes"
)

// kubeVersion is the cluster that templates are told of. No chart's kubeVersion
// or values schema is held against a release: Terraform reports those itself.
var kubeVersion = chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}

// enabledCharts returns a copy of the chart with its dependencies' conditions,
// tags, aliases and imports applied.
func enabledCharts(source *chart.Chart, values map[string]any) (*chart.Chart, error) {
	for _, dependency := range source.Metadata.Dependencies {
		if !slices.ContainsFunc(source.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dependency.Name }) {
			return nil, errDependencies
		}
	}
	enabled := cloneChart(source)
	if err := chartutil.ProcessDependenciesWithMerge(enabled, values); err != nil {
		return nil, errRender
	}
	return enabled, nil
}

// cloneChart copies the parts that Helm changes, and shares the files.
func cloneChart(source *chart.Chart) *chart.Chart {
	clone := *source
	clone.Values = runtime.DeepCopyJSON(source.Values)
	clone.Metadata = new(*source.Metadata)
	clone.Metadata.Dependencies = slices.Clone(source.Metadata.Dependencies)
	for i, dependency := range clone.Metadata.Dependencies {
		clone.Metadata.Dependencies[i] = new(*dependency)
	}
	var subcharts []*chart.Chart
	for _, sub := range source.Dependencies() {
		subcharts = append(subcharts, cloneChart(sub))
	}
	// Helm loads subcharts in no fixed order.
	slices.SortFunc(subcharts, func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	clone.SetDependencies(subcharts...)
	return &clone
}

// render runs Helm's engine as for a first install, after crds have gone in.
func render(enabled *chart.Chart, r kubernetes.Release, values map[string]any, crds []kubernetes.Object) (map[string]string, error) {
	options := chartutil.ReleaseOptions{
		Name: cmp.Or(r.Name, kubernetes.Placeholder), Namespace: cmp.Or(r.Namespace, kubernetes.Placeholder), Revision: 1, IsInstall: true,
	}
	const skipSchema = true
	top, err := chartutil.ToRenderValuesWithSchemaValidation(enabled, values, options, capabilities(crds), skipSchema)
	if err != nil {
		return nil, errRender
	}

	m := &meter{deadline: time.Now().Add(MaxRenderTime)}
	var rendered map[string]string
	done := make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- errRender
			}
		}()
		var err error
		rendered, err = engine.RenderWithClientProvider(enabled, top, emptyCluster{m})
		done <- err
	}()
	select {
	case <-time.After(MaxRenderTime):
		// The engine is inside one slow function, and stops at the next step.
		return nil, errRenderLimit
	case err := <-done:
		if m.exhausted {
			return nil, errRenderLimit
		} else if err != nil {
			return nil, errRender
		}
		return rendered, checkRendered(rendered)
	}
}

// checkRendered bounds the work of parsing what the templates wrote.
func checkRendered(rendered map[string]string) error {
	var size, count int
	for _, stream := range rendered {
		size += len(stream)
		count += 1 + strings.Count(stream, "\n---")
	}
	if size > MaxValueBytes || count > MaxDocuments {
		return errRenderLimit
	}
	return nil
}

func capabilities(crds []kubernetes.Object) *chartutil.Capabilities {
	caps := chartutil.DefaultCapabilities.Copy()
	caps.KubeVersion = kubeVersion
	caps.APIVersions = slices.Clone(stableAPIs())
	for _, crd := range crds {
		if d := crd.Defines; d != nil {
			for _, version := range d.Versions {
				caps.APIVersions = append(caps.APIVersions, d.Group+"/"+version, d.Group+"/"+version+"/"+d.Kind)
			}
		}
	}
	return caps
}

// stableAPIs lists what a current cluster serves, as VERSION and VERSION/KIND.
// Helm's default has no kinds, and has versions that were removed long ago.
var stableAPIs = sync.OnceValue(func() []string {
	apis := []string{
		"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition",
		"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService",
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		if strings.Trim(kind.Version, "0123456789") == "v" {
			apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
})
