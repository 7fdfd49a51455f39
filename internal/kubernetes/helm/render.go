package helm

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/client-go/kubernetes/scheme"

	"tfsplit/internal/kubernetes"
)

// These limits on what a release renders to keep the result small enough for
// the parent process to hold and analyze.
const (
	maxRenderedBytes     = 32 << 20
	maxRenderedDocuments = 20_000
)

// kubeVersion is the version of the cluster that templates see. tfsplit checks
// a release against neither the chart's kubeVersion nor its values schema,
// because Terraform reports those errors itself.
var kubeVersion = chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}

// renderRelease renders a release in this process, with no limit on time or
// memory. Before it runs the templates, it gives reportCRDs what is known so far.
func renderRelease(location string, release kubernetes.Release, reportCRDs func(Contents)) (contents Contents) {
	// Helm's code runs on input of any kind here, and may panic.
	defer func() {
		if recover() != nil {
			contents = Contents{}.withError(errLoad)
		}
	}()

	values, err := mergedValues(release)
	if err != nil {
		return Contents{}.withError(err)
	}

	install := installation{location: location, release: release, reportCRDs: reportCRDs, parser: manifestParser{}}

	contents, err = install.run(values)
	if err != nil && kubernetes.HoldsUnknown(values) {
		// A template may fail on a Placeholder where it expects a number or a
		// map. The chart's defaults are the next best guess.
		dropUnknownValues(values)
		contents, err = install.run(values)
	}

	return contents.withError(err)
}

// installation is the first install of a release, done without a cluster.
type installation struct {
	location   string
	release    kubernetes.Release
	reportCRDs func(Contents)
	parser     manifestParser
}

// run loads the chart each time, because Helm changes a chart to fit the values.
func (i installation) run(values map[string]any) (Contents, error) {
	loaded, err := loadChart(i.location)
	if err != nil {
		return Contents{}, err
	}

	// This must come before the disabled subcharts are removed.
	definitions := i.parser.definitionsInText(loaded)

	if err := applyDependencies(loaded, values); err != nil {
		return Contents{}, err
	}

	crds, err := i.parseCRDDirectories(loaded)
	if err != nil {
		return Contents{}, err
	}

	contents := Contents{Name: loaded.Name(), CRDs: crds}
	i.reportCRDs(contents)

	streams, err := renderTemplates(loaded, i.release, values, crds)
	if err != nil {
		return contents, err
	}

	rendered, err := i.parser.parse(streams...)
	if err != nil {
		return contents, err
	}

	contents.Objects = rendered.objects
	contents.RunsCode = slices.ContainsFunc(rendered.objects, kubernetes.RunsCode)
	contents.DisabledCRDs = withheldDefinitions(definitions, slices.Concat(crds, rendered.objects))
	contents.MayInstallMore = rendered.mayCreateCRDs && contents.RunsCode && len(contents.DisabledCRDs) > 0

	return contents, nil
}

func (i installation) parseCRDDirectories(loaded *chart.Chart) ([]kubernetes.Object, error) {
	if i.release.SkipCRDs {
		return nil, nil
	}

	var streams []string
	for _, crd := range loaded.CRDObjects() {
		streams = append(streams, string(crd.File.Data))
	}

	found, err := i.parser.parse(streams...)

	return found.objects, err
}

func loadChart(location string) (*chart.Chart, error) {
	if !mayBeChart(location) {
		return nil, errNoChartAtPath
	}

	loaded, err := loader.Load(location)
	if err != nil {
		return nil, errLoad
	}
	sortSubcharts(loaded)

	return loaded, nil
}

// mayBeChart saves Helm from reading all of a directory that is not a chart, or
// from waiting on a named pipe.
func mayBeChart(location string) bool {
	info, err := os.Stat(location)
	if err == nil && info.IsDir() {
		info, err = os.Stat(filepath.Join(location, "Chart.yaml"))
	}

	return err == nil && info.Mode().IsRegular()
}

// sortSubcharts makes the result repeatable. Helm loads subcharts in no fixed order.
func sortSubcharts(parent *chart.Chart) {
	subcharts := slices.SortedFunc(slices.Values(parent.Dependencies()), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	parent.SetDependencies(subcharts...)

	for _, subchart := range subcharts {
		sortSubcharts(subchart)
	}
}

// applyDependencies applies the conditions, tags, aliases and imports of the chart's dependencies.
func applyDependencies(loaded *chart.Chart, values map[string]any) error {
	for _, dependency := range loaded.Metadata.Dependencies {
		isDependency := func(subchart *chart.Chart) bool { return subchart.Name() == dependency.Name }
		if !slices.ContainsFunc(loaded.Dependencies(), isDependency) {
			return errMissingDependency
		}
	}

	if err := chartutil.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return errTemplates
	}

	return nil
}

// renderTemplates returns a YAML stream for each template, in the order of
// their names. The templates see a cluster that has only the given CRDs.
func renderTemplates(
	loaded *chart.Chart, release kubernetes.Release, values map[string]any, crds []kubernetes.Object,
) ([]string, error) {
	options := chartutil.ReleaseOptions{
		Name:      cmp.Or(release.Name, kubernetes.Placeholder),
		Namespace: cmp.Or(release.Namespace, kubernetes.Placeholder),
		Revision:  1,
		IsInstall: true,
	}

	// Validating a values schema could also download the schemas that it refers to.
	const skipSchema = true

	data, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, values, options, capabilities(crds), skipSchema)
	if err != nil {
		return nil, errTemplates
	}

	// This engine has no client, so lookup finds nothing and getHostByName asks
	// no server. Helm gives templates no function that reads the environment.
	rendered, err := engine.Render(loaded, data)
	if err != nil {
		return nil, errTemplates
	}

	var streams []string
	var size, documents int
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(path.Base(name), "NOTES.txt") {
			continue
		}

		stream := rendered[name]
		streams = append(streams, stream)
		size += len(stream)
		documents += 1 + strings.Count(stream, "\n---")
	}

	if size > maxRenderedBytes || documents > maxRenderedDocuments {
		return nil, errTooMuchOutput
	}

	return streams, nil
}

// capabilities describes a current cluster to which the CRDs have been added.
func capabilities(crds []kubernetes.Object) *chartutil.Capabilities {
	apis := slices.Clone(stableAPIs())
	for _, crd := range crds {
		if crd.Defines == nil {
			continue
		}

		for _, version := range crd.Defines.Versions {
			apiVersion := crd.Defines.Group + "/" + version
			apis = append(apis, apiVersion, apiVersion+"/"+crd.Defines.Kind)
		}
	}

	cluster := chartutil.DefaultCapabilities.Copy()
	cluster.KubeVersion = kubeVersion
	cluster.APIVersions = apis

	return cluster
}

// stableAPIs lists what a current cluster serves, as VERSION and VERSION/KIND.
// Helm's default list has no kinds, and has versions that were removed long ago.
var stableAPIs = sync.OnceValue(func() []string {
	apis := []string{
		"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition",
		"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService",
	}

	for kind := range scheme.Scheme.AllKnownTypes() {
		// A stable version is "v" and a number, with no alpha or beta.
		if strings.Trim(kind.Version, "0123456789") != "v" {
			continue
		}

		apiVersion := kind.GroupVersion().String()
		apis = append(apis, apiVersion, apiVersion+"/"+kind.Kind)
	}
	slices.Sort(apis)

	return slices.Compact(apis)
})
