package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
)

// tree maps the names of files to their content.
type tree map[string]string

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write puts the files in a new directory, and returns it.
func (files tree) write(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range files {
		location := filepath.Join(dir, name)
		noError(t, os.MkdirAll(filepath.Dir(location), 0o700))
		noError(t, os.WriteFile(location, []byte(content), 0o600))
	}
	return dir
}

// pack returns the files as a chart archive.
func (files tree) pack(t testing.TB) string {
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	noError(t, err)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		noError(t, archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(content)), Mode: 0o600}))
		_, err := archive.Write([]byte(content))
		noError(t, err)
	}
	noError(t, errors.Join(archive.Close(), zipped.Close()))
	return packed.String()
}

func chartYAML(name string) string { return "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n" }

func crdYAML(kind string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %ss.example.com
spec:
  group: example.com
  names:
    kind: %s
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            type: object
`, strings.ToLower(kind), kind)
}

func objectYAML(apiVersion, kind, name string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", apiVersion, kind, name)
}

// attributesOf reads JSON in which a question mark stands for Placeholder.
func attributesOf(t testing.TB, source string) kubernetes.Attributes {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(source, "?", kubernetes.Placeholder)))
	decoder.UseNumber()
	var a kubernetes.Attributes
	noError(t, decoder.Decode(&a))
	return a
}

// testRelease returns a release of the chart in the root module's own directory,
// with these attributes on top.
func testRelease(t testing.TB, attributes string) kubernetes.Release {
	t.Helper()
	a := attributesOf(t, strings.TrimSuffix(`{"name": "app", "chart": ".",`+attributes, ",")+"}")
	return readRelease(a, nil)
}

var readRelease = providers.ForResource(addrs.Resource{Type: "helm_release"}).Release

// newCharts returns a reader that renders in a child process, as the tfsplit command's does.
func newCharts(dir string) *Charts {
	charts := New(dir, RepositoryCache())
	charts.Render = InChildProcess(renderArgument)

	return charts
}

// summary gives the contents as words, such as "crds:Widget Deployment/app runs".
func summary(c Contents) string {
	var words []string
	for _, o := range c.CRDs {
		words = append(words, "crds:"+o.Defines.Kind)
	}
	for _, o := range c.Objects {
		if o.Defines != nil {
			words = append(words, "defines:"+o.Defines.Kind)
		} else {
			words = append(words, o.Kind+"/"+o.Name)
		}
	}
	for _, d := range c.DisabledCRDs {
		words = append(words, "withheld:"+d.Kind)
	}
	if c.RunsCode {
		words = append(words, "runs")
	}
	if c.MayInstallMore {
		words = append(words, "unsure")
	}
	if !c.Readable {
		words = append(words, c.UnreadableReason)
	}
	return strings.Join(words, " ")
}

func wantSummary(t testing.TB, charts *Charts, attributes, want string) {
	t.Helper()
	if got := summary(charts.Read(t.Context(), testRelease(t, attributes))); got != want {
		t.Errorf("with {%s}\n got %s\nwant %s", attributes, got, want)
	}
}
