//go:build e2e

package difftest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// outline is what the harness reads from a revision's source, apart from tfsplit.
type outline struct {
	modules []moduleRecord
	// dirs has each module's directory by its key, such as "outer.inner".
	dirs map[string]string
	// triggers has each replace_triggered_by by directory and triggered resource.
	triggers map[string]map[string][]trigger
	// neverSettle has the resources that every plan changes, without their modules.
	neverSettle []string
}

// moduleRecord is an entry of .terraform/modules/modules.json.
type moduleRecord struct{ Key, Source, Dir string }

// trigger names a single resource, and perhaps one of its attributes.
type trigger struct{ source, attribute string }

func readOutline(files Files) (*outline, error) {
	o := &outline{dirs: map[string]string{}, triggers: map[string]map[string][]trigger{}}
	return o, o.read(files, moduleRecord{Dir: "."})
}

func (o *outline) changesInEveryPlan(resource string) bool {
	return slices.Contains(o.neverSettle, resource)
}

// manifest is what init would write for local modules.
func (o *outline) manifest() (string, error) {
	text, err := json.Marshal(struct{ Modules []moduleRecord }{o.modules})
	return string(text), err
}

func (o *outline) read(files Files, m moduleRecord) error {
	o.modules, o.dirs[m.Key] = append(o.modules, m), m.Dir
	o.triggers[m.Dir] = map[string][]trigger{}
	for name, text := range files {
		if path.Dir(name) != m.Dir || path.Ext(name) != ".tf" {
			continue
		}
		file, diags := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
		if diags.HasErrors() {
			return diags
		}
		for _, b := range file.Body.(*hclsyntax.Body).Blocks {
			switch b.Type {
			case "resource":
				address := strings.Join(b.Labels, ".")
				o.triggers[m.Dir][address] = append(o.triggers[m.Dir][address], triggersOf(b)...)
				if strings.Contains(string(b.Range().SliceBytes(file.Bytes)), "uuid()") {
					o.neverSettle = append(o.neverSettle, address)
				}
			case "module":
				source, diags := b.Body.Attributes["source"].Expr.Value(nil)
				if diags.HasErrors() {
					return diags
				}
				key := strings.TrimPrefix(m.Key+"."+b.Labels[0], ".")
				if err := o.read(files, moduleRecord{key, source.AsString(), path.Join(m.Dir, source.AsString())}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func triggersOf(resource *hclsyntax.Block) []trigger {
	var found []trigger
	for _, b := range resource.Body.Blocks {
		attribute, ok := b.Body.Attributes["replace_triggered_by"]
		if !ok {
			continue
		}
		for _, steps := range attribute.Expr.Variables() {
			var names [2]string
			for i, step := range steps[1:min(3, len(steps))] {
				if named, ok := step.(hcl.TraverseAttr); ok {
					names[i] = named.Name
				}
			}
			found = append(found, trigger{steps.RootName() + "." + names[0], names[1]})
		}
	}
	return found
}

func readFiles(dir string) (Files, error) {
	files := Files{}
	return files, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	})
}

func writeFiles(dir string, files Files) error {
	var errs []error
	for name, content := range files {
		file := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
	}
	return errors.Join(errs...)
}
