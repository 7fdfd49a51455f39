//go:build e2e && unix

package bench

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var chartsFlag = flag.String("charts", "",
	"a `directory` of charts, packaged or not, by its absolute path; without one, three are generated")

// BenchmarkCharts compares tfsplit plan with Terraform on a root module that is little more than its charts.
func BenchmarkCharts(b *testing.B) {
	env := newEnvWithTfsplit(b)
	dir := *chartsFlag
	if dir == "" {
		dir = filepath.Join(env.Root, "charts")
		labtest.Check(b, Charts().Write(dir))
	}

	entries, err := os.ReadDir(dir)
	labtest.Check(b, err)
	var charts []string
	var kinds []Kind
	for _, entry := range entries {
		chart := filepath.Join(dir, entry.Name())
		if entry.IsDir() || strings.HasSuffix(chart, ".tgz") {
			charts = append(charts, chart)
			kinds = append(kinds, firstKind(b, env, chart)...)
		}
	}

	if len(kinds) == 0 {
		b.Fatalf("no chart in %s has a CRD, so there is nothing to stage", dir)
	}

	setUpPlatform(b, env, Releases(charts, kinds))
	sideBySide(b, env, rounds(60), 2)
}

// firstKind asks Helm itself for the first CRD of a chart, if it has any.
func firstKind(b *testing.B, env *lab.Env, chart string) []Kind {
	b.Helper()

	rendered := labtest.Must(b, env, "helm", "template", "--include-crds", "--set", "crds.enabled=true", chart)
	documents := yaml.NewDecoder(strings.NewReader(rendered.Stdout))

	for {
		var object struct {
			Kind string
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct{ Name string }
			}
		}
		err := documents.Decode(&object)
		if errors.Is(err, io.EOF) {
			return nil
		}

		labtest.Check(b, err)
		if object.Kind == "CustomResourceDefinition" {
			return []Kind{{object.Spec.Group + "/" + object.Spec.Versions[0].Name, object.Spec.Names.Kind}}
		}
	}
}
