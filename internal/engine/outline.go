package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// outline is the little of a module that matters to init.
type outline struct {
	backend string
	// providers maps each local name in use to its source, where one is declared.
	providers map[string]string
	calls     map[string]moduleCall
}

type moduleCall struct{ source, version string }

func (o *outline) source(name string) string { return shortSource(cmp.Or(o.providers[name], name)) }

func readOutline(dir string, tofu bool) *outline {
	o := &outline{providers: map[string]string{}, calls: map[string]moduleCall{}}
	names, _ := configFiles(dir)
	var overrides []string
	for _, name := range names {
		stem, isTofu := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
		stem = strings.TrimSuffix(stem, ".tf")
		hidden := tofu && !isTofu && slices.Contains(names, stem+".tofu"+strings.TrimPrefix(name, stem+".tf"))
		switch {
		case hidden, isTofu && !tofu:
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, name)
		default:
			o.add(parseFile(filepath.Join(dir, name)))
		}
	}
	for _, name := range overrides {
		o.add(parseFile(filepath.Join(dir, name)))
	}
	return o
}

func (o *outline) add(file hcl.Body) {
	one, two := []string{"name"}, []string{"type", "name"}
	for _, block := range blocks(file,
		hcl.BlockHeaderSchema{Type: "terraform"},
		hcl.BlockHeaderSchema{Type: "provider", LabelNames: one}, hcl.BlockHeaderSchema{Type: "module", LabelNames: one},
		hcl.BlockHeaderSchema{Type: "resource", LabelNames: two}, hcl.BlockHeaderSchema{Type: "data", LabelNames: two},
		hcl.BlockHeaderSchema{Type: "ephemeral", LabelNames: two},
	) {
		switch block.Type {
		case "terraform":
			o.addSettings(block.Body)
		case "provider":
			o.use(block.Labels[0], "")
		case "module":
			old := o.calls[block.Labels[0]]
			o.calls[block.Labels[0]] = moduleCall{
				source:  cmp.Or(literal(block.Body, "source"), old.source),
				version: cmp.Or(literal(block.Body, "version"), old.version),
			}
		default:
			// A provider that a resource names is declared elsewhere.
			if attribute(block.Body, "provider") == nil {
				implied, _, _ := strings.Cut(block.Labels[0], "_")
				o.use(implied, "")
			}
		}
	}
}

func (o *outline) addSettings(body hcl.Body) {
	for _, block := range blocks(body,
		hcl.BlockHeaderSchema{Type: "backend", LabelNames: []string{"type"}},
		hcl.BlockHeaderSchema{Type: "cloud"}, hcl.BlockHeaderSchema{Type: "required_providers"},
	) {
		switch block.Type {
		case "backend":
			o.backend = block.Labels[0]
		case "cloud":
			o.backend = block.Type
		default:
			requirements, _ := block.Body.JustAttributes()
			for name, requirement := range requirements {
				o.use(name, sourceIn(requirement.Expr))
			}
		}
	}
}

func (o *outline) use(name, source string) { o.providers[name] = cmp.Or(source, o.providers[name]) }

func sourceIn(requirement hcl.Expression) string {
	pairs, _ := hcl.ExprMap(requirement)
	for _, pair := range pairs {
		if constant(pair.Key) == "source" {
			return constant(pair.Value)
		}
	}
	return ""
}
