package bench

import (
	"path"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestConfigurationsParse(t *testing.T) {
	for _, files := range []Files{Platform(2_000), Chain(10), Diamonds(3), Wide(10)} {
		for name, text := range files {
			if path.Ext(name) != ".tf" {
				continue
			}
			if _, diags := hclsyntax.ParseConfig([]byte(text.String()), name, hcl.InitialPos); diags.HasErrors() {
				t.Error(diags)
			}
		}
	}
}

// docs/figures.md describes the configuration by these numbers.
func TestPlatformHasItsStatedSize(t *testing.T) {
	var source, charts strings.Builder
	for name, text := range Platform(10_000) {
		if strings.HasPrefix(name, "charts/") {
			charts.WriteString(text.String())
		} else {
			source.WriteString(text.String())
		}
	}

	for text, want := range map[string]int{
		`module "`:                        200,
		"replicas = 5\n":                  200,
		`resource "terraform_data" "part`: 2_000,
		`resource "kubernetes_manifest"`:  300,
	} {
		if got := strings.Count(source.String(), text); got != want {
			t.Errorf("%q occurs %d times, want %d", text, got, want)
		}
	}

	if charts.Len() < 5e6 {
		t.Errorf("the charts hold %d bytes, want 5 MB", charts.Len())
	}
}

func TestDigestFollowsContent(t *testing.T) {
	first, again, other := Diamonds(3).Digest(), Diamonds(3).Digest(), Diamonds(4).Digest()
	if first != again || first == other {
		t.Errorf("digests %s and %s of the same files, and %s of others", first, again, other)
	}
}
