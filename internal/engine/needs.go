package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/textfile"
)

// needs is what a configuration asks of init. Finding out from the files costs
// far less than a plan that fails, or an init that does nothing. A wrong answer
// costs only one of those, so whatever cannot be read is passed over.
type needs struct {
	// backend is the type of the root module's backend, if it has one.
	backend string
	// unmet is set when a module or a provider is not installed.
	unmet bool

	dir       string
	tofu      bool
	installed map[string]installedModule
	providers map[string]bool
	outlines  map[string]*outline
}

type installedModule struct{ Key, Source, Version, Dir string }

func scanNeeds(dir string, tofu bool) *needs {
	n := &needs{dir: dir, tofu: tofu, installed: map[string]installedModule{}, providers: installedProviders(dir), outlines: map[string]*outline{}}
	var manifest struct{ Modules []installedModule }
	if content, err := os.ReadFile(filepath.Join(dataDir(dir), "modules", "modules.json")); err == nil && json.Unmarshal(content, &manifest) == nil {
		for _, m := range manifest.Modules {
			n.installed[m.Key] = m
		}
	}
	n.backend = n.outline(dir).backend
	n.unmet = !n.met("", dir)
	return n
}

// met walks the calls below a module. The manifest is finite, so the walk is too.
func (n *needs) met(prefix, dir string) bool {
	module := n.outline(dir)
	for name := range module.providers {
		if source := module.source(name); name != "terraform" && !n.providers[source] {
			return false
		}
	}
	for name, call := range module.calls {
		have, ok := n.installed[prefix+name]
		if !ok || !call.metBy(have) || !exists(inDir(n.dir, have.Dir)) || !n.met(prefix+name+".", inDir(n.dir, have.Dir)) {
			return false
		}
	}
	return true
}

func (n *needs) outline(dir string) *outline {
	if n.outlines[dir] == nil {
		n.outlines[dir] = readOutline(dir, n.tofu)
	}
	return n.outlines[dir]
}

// metBy compares only a local source: init records any other in a longer spelling.
func (c moduleCall) metBy(have installedModule) bool {
	if strings.HasPrefix(c.source, ".") && filepath.Clean(c.source) != filepath.Clean(have.Source) {
		return false
	}
	_, ref, pinned := strings.Cut(c.source, "ref=")
	if pinned && !strings.Contains(have.Source, "ref="+ref) {
		return false
	}
	constraint, err := version.NewConstraint(c.version)
	installed, err2 := version.NewVersion(have.Version)
	return err != nil || err2 != nil || constraint.Check(installed)
}

// installedProviders returns each NAMESPACE/TYPE that is locked, and there in that version.
func installedProviders(dir string) map[string]bool {
	found := map[string]bool{}
	body := parseFile(filepath.Join(dir, ".terraform.lock.hcl"))
	for _, block := range blocks(body, hcl.BlockHeaderSchema{Type: "provider", LabelNames: []string{"source"}}) {
		source := block.Labels[0]
		if exists(filepath.Join(dataDir(dir), "providers", source, literal(block.Body, "version"), runtime.GOOS+"_"+runtime.GOARCH)) {
			found[shortSource(source)] = true
		}
	}
	return found
}

func shortSource(source string) string {
	parts := slices.Insert(strings.Split(strings.ToLower(source), "/"), 0, "hashicorp")
	return strings.Join(parts[len(parts)-2:], "/")
}

const maxFileSize = 64 << 20

// parseFile returns nil for a file that cannot be read.
func parseFile(path string) hcl.Body {
	content, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	if strings.HasSuffix(path, ".json") {
		file, diags = hcljson.Parse(content, path)
	} else {
		file, diags = hclsyntax.ParseConfig(content, path, hcl.InitialPos)
	}
	if diags.HasErrors() {
		return nil
	}
	return file.Body
}

func blocks(body hcl.Body, headers ...hcl.BlockHeaderSchema) hcl.Blocks {
	if body == nil {
		return nil
	}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: headers})
	return content.Blocks
}

func attribute(body hcl.Body, name string) *hcl.Attribute {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	return content.Attributes[name]
}

// literal returns an attribute that is a constant string, or else "".
func literal(body hcl.Body, name string) string {
	if a := attribute(body, name); a != nil {
		return constant(a.Expr)
	}
	return ""
}

func constant(expr hcl.Expression) string {
	if value, diags := expr.Value(nil); !diags.HasErrors() && value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
		return value.AsString()
	}
	return ""
}
