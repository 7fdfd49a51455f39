package config

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/addrs"
)

// source is the parsed content of one folder, however often it is called.
type source struct {
	files        int
	tofu         bool
	blocks       []*hclsyntax.Block
	declarations []declared
	byName       map[declaredName]*Declaration
	// providerTypes maps the local names of required_providers to types.
	providerTypes map[string]string
	backend       string
	moves         []Move
	forgets       []addrs.Target
	imports       []*hclsyntax.Block
}

type declaredName struct {
	kind Kind
	name string
}

type declared struct {
	kind Kind
	*Declaration
}

var (
	namedKinds    = map[string]Kind{"variable": Variable, "output": Output, "module": Call, "provider": Provider}
	resourceModes = map[string]addrs.Mode{"resource": addrs.Managed, "data": addrs.Data, "ephemeral": addrs.Ephemeral}
)

func newSource() *source {
	return &source{byName: map[declaredName]*Declaration{}, providerTypes: map[string]string{}}
}

func (l *loader) loadSource(dir string) (*source, error) {
	primary, overrides, err := configFiles(Resolve(l.Dir, dir), l.Tofu)
	if err != nil {
		return nil, err
	}
	s := newSource()
	s.tofu = l.Tofu
	for i, name := range slices.Concat(primary, overrides) {
		body, err := parseFile(l.Dir, path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		_ = hclsyntax.VisitAll(body, func(hclsyntax.Node) hcl.Diagnostics {
			l.expressions++
			return nil
		})
		if l.expressions > maxExpressions {
			return nil, fmt.Errorf("%s: with this file the configuration has more than %d expressions, which is past tfsplit's limit: split the root module", path.Join(dir, name), maxExpressions)
		}
		s.files, s.blocks = s.files+1, append(s.blocks, body.Blocks...)
		for _, block := range body.Blocks {
			if err := s.add(block, i >= len(primary)); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *source) add(block *hclsyntax.Block, override bool) error {
	d := &Declaration{Range: block.Range(), Body: block.Body}
	if kind, ok := namedKinds[block.Type]; ok {
		if len(block.Labels) != 1 {
			return syntaxError(d.Range, "Invalid "+block.Type+" block", "It needs one label, its name.")
		}
		d.Name = block.Labels[0]
		if alias := literalString(d.Attribute("alias")); kind == Provider && alias != "" {
			d.Name += "." + alias
		}
		return s.declare(kind, d, override)
	}
	if mode, ok := resourceModes[block.Type]; ok || block.Type == "action" {
		if len(block.Labels) != 2 {
			return syntaxError(d.Range, "Invalid "+block.Type+" block", "It needs two labels, its type and its name.")
		}
		d.Resource = addrs.Resource{Mode: mode, Type: block.Labels[0], Name: block.Labels[1]}
		d.Name = d.Resource.String()
		if !ok {
			return s.declare(Action, d, override)
		}
		return s.declare(Resource, d, override)
	}
	switch block.Type {
	case "locals":
		for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
			attr := block.Body.Attributes[name]
			local := &Declaration{Name: name, Range: attr.SrcRange, Body: &hclsyntax.Body{Attributes: hclsyntax.Attributes{"value": attr}}}
			if err := s.declare(Local, local, override); err != nil {
				return err
			}
		}
	case "terraform":
		s.addSettings(block.Body)
	case "import":
		s.imports = append(s.imports, block)
	case "moved":
		from, fromOK := targetOf(d.Attribute("from"))
		if to, toOK := targetOf(d.Attribute("to")); fromOK && toOK {
			s.moves = append(s.moves, Move{from, to})
		}
	case "removed":
		// Unless the block says which, Terraform destroys and OpenTofu forgets.
		destroy := literal(d.Lifecycle("destroy"))
		if from, ok := targetOf(d.Attribute("from")); ok && (destroy.RawEquals(cty.False) || destroy.IsNull() && s.tofu) {
			s.forgets = append(s.forgets, from)
		}
	}
	return nil
}

func (s *source) declare(kind Kind, d *Declaration, override bool) error {
	name := declaredName{kind, d.Name}
	switch old := s.byName[name]; {
	case old == nil:
		s.byName[name] = d
		s.declarations = append(s.declarations, declared{kind, d})
	case override:
		old.override(d)
	default:
		return syntaxError(d.Range, "Duplicate declaration",
			fmt.Sprintf("%q is already declared at %s:%d.", d.Name, old.Range.Filename, old.Range.Start.Line))
	}
	return nil
}

func (s *source) addSettings(body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		switch {
		case block.Type == "backend" && len(block.Labels) == 1:
			s.backend = block.Labels[0]
		case block.Type == "cloud":
			s.backend = "cloud"
		case block.Type == "required_providers":
			for name, attr := range block.Body.Attributes {
				for key, value := range pairs(attr.Expr) {
					if address, err := tfaddr.ParseProviderSource(literalString(value)); key == "source" && err == nil {
						s.providerTypes[name] = address.Type
					}
				}
			}
		}
	}
}
