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

// moduleSource is the parsed content of one directory. Every call of the module shares it.
type moduleSource struct {
	fileCount int
	tofu      bool

	blocks             []*hclsyntax.Block
	declarations       []declarationWithKind
	declarationsByName map[declarationName]*Declaration

	// providerTypes maps the local names in required_providers to types.
	providerTypes map[string]string

	backend string
	moves   []Move
	forgets []addrs.Target
	imports []*hclsyntax.Block

	unknownBlocks []*hclsyntax.Block
}

type declarationName struct {
	kind Kind
	name string
}

type declarationWithKind struct {
	kind        Kind
	declaration *Declaration
}

// resourceModes is keyed by the type of a block, which is also the prefix of a reference to it.
var resourceModes = map[string]addrs.Mode{
	"resource":  addrs.Managed,
	"data":      addrs.Data,
	"ephemeral": addrs.Ephemeral,
}

func newModuleSource() *moduleSource {
	return &moduleSource{
		declarationsByName: map[declarationName]*Declaration{},
		providerTypes:      map[string]string{},
	}
}

// parseSource parses the files of a directory, which is absolute or relative to the root module.
func (l *loader) parseSource(dir string) (*moduleSource, error) {
	primary, overrides, err := listConfigFiles(ResolvePath(l.config.Dir, dir), l.config.Tofu)
	if err != nil {
		return nil, err
	}

	source := newModuleSource()
	source.tofu = l.config.Tofu

	for i, name := range slices.Concat(primary, overrides) {
		file := path.Join(dir, name)

		body, err := parseConfigFile(l.config.Dir, file)
		if err != nil {
			return nil, err
		}
		if err := l.countExpressions(file, body); err != nil {
			return nil, err
		}

		source.fileCount++
		source.blocks = append(source.blocks, body.Blocks...)

		isOverride := i >= len(primary)
		for _, block := range body.Blocks {
			if err := source.addBlock(block, isOverride); err != nil {
				return nil, err
			}
		}
	}

	return source, nil
}

func (l *loader) countExpressions(file string, body *hclsyntax.Body) error {
	_ = hclsyntax.VisitAll(body, func(hclsyntax.Node) hcl.Diagnostics {
		l.expressionCount++
		return nil
	})

	if l.expressionCount > maxExpressions {
		return fmt.Errorf("%s: with this file the configuration has more than %d expressions, "+
			"which is past tfsplit's limit: split the root module", file, maxExpressions)
	}

	return nil
}

// addBlock takes in a top-level block.
func (s *moduleSource) addBlock(block *hclsyntax.Block, isOverride bool) error {
	switch block.Type {
	case "variable":
		return s.addNamedBlock(Variable, block, isOverride)
	case "output":
		return s.addNamedBlock(Output, block, isOverride)
	case "module":
		return s.addNamedBlock(Call, block, isOverride)
	case "provider":
		return s.addNamedBlock(Provider, block, isOverride)
	case "resource", "data", "ephemeral":
		return s.addTypedBlock(Resource, block, isOverride)
	case "action":
		return s.addTypedBlock(Action, block, isOverride)
	case "locals":
		return s.addLocals(block, isOverride)
	case "terraform":
		s.addTerraformBlock(block)
	case "import":
		s.imports = append(s.imports, block)
	case "moved":
		s.addMovedBlock(block)
	case "removed":
		s.addRemovedBlock(block)
	case "check", "language":
		// Neither has a part in the graph.
	default:
		s.unknownBlocks = append(s.unknownBlocks, block)
	}

	return nil
}

// addNamedBlock declares a block whose one label is its name.
func (s *moduleSource) addNamedBlock(kind Kind, block *hclsyntax.Block, isOverride bool) error {
	if len(block.Labels) != 1 {
		return newSyntaxError(block.Range(), "Invalid "+block.Type+" block", "It needs one label, its name.")
	}

	declaration := &Declaration{Name: block.Labels[0], Range: block.Range(), Body: block.Body}
	if kind == Provider {
		alias := literalString(declaration.Attribute("alias"))
		declaration.Name = providerName{local: declaration.Name, alias: alias}.String()
	}

	return s.declare(kind, declaration, isOverride)
}

// addTypedBlock declares a block whose labels are its type and its name.
func (s *moduleSource) addTypedBlock(kind Kind, block *hclsyntax.Block, isOverride bool) error {
	if len(block.Labels) != 2 {
		return newSyntaxError(block.Range(), "Invalid "+block.Type+" block",
			"It needs two labels, its type and its name.")
	}

	resource := addrs.Resource{Mode: resourceModes[block.Type], Type: block.Labels[0], Name: block.Labels[1]}
	declaration := &Declaration{Name: resource.String(), Resource: resource, Range: block.Range(), Body: block.Body}

	return s.declare(kind, declaration, isOverride)
}

func (s *moduleSource) addLocals(block *hclsyntax.Block, isOverride bool) error {
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		attr := block.Body.Attributes[name]
		local := &Declaration{
			Name:  name,
			Range: attr.SrcRange,
			Body:  &hclsyntax.Body{Attributes: hclsyntax.Attributes{"value": attr}},
		}

		if err := s.declare(Local, local, isOverride); err != nil {
			return err
		}
	}

	return nil
}

func (s *moduleSource) declare(kind Kind, declaration *Declaration, isOverride bool) error {
	name := declarationName{kind: kind, name: declaration.Name}

	existing := s.declarationsByName[name]
	if existing == nil {
		s.declarationsByName[name] = declaration
		s.declarations = append(s.declarations, declarationWithKind{kind: kind, declaration: declaration})

		return nil
	}

	if !isOverride {
		detail := fmt.Sprintf("%q is already declared at %s:%d.",
			declaration.Name, existing.Range.Filename, existing.Range.Start.Line)

		return newSyntaxError(declaration.Range, "Duplicate declaration", detail)
	}

	existing.applyOverride(declaration)

	return nil
}

func (s *moduleSource) addTerraformBlock(terraform *hclsyntax.Block) {
	for _, block := range terraform.Body.Blocks {
		switch {
		case block.Type == "backend" && len(block.Labels) == 1:
			s.backend = block.Labels[0]
		case block.Type == "cloud":
			s.backend = "cloud"
		case block.Type == "required_providers":
			s.addRequiredProviders(block)
		}
	}
}

func (s *moduleSource) addRequiredProviders(block *hclsyntax.Block) {
	for localName, attr := range block.Body.Attributes {
		address, err := tfaddr.ParseProviderSource(literalString(objectItems(attr.Expr)["source"]))
		if err != nil {
			// With no source, the local name is the type. Terraform reports an invalid one.
			continue
		}

		s.providerTypes[localName] = address.Type
	}
}

func (s *moduleSource) addMovedBlock(block *hclsyntax.Block) {
	from, hasFrom := targetInExpr(attributeExpr(block.Body, "from"))
	to, hasTo := targetInExpr(attributeExpr(block.Body, "to"))

	if hasFrom && hasTo {
		s.moves = append(s.moves, Move{From: from, To: to})
	}
}

func (s *moduleSource) addRemovedBlock(block *hclsyntax.Block) {
	removed := &Declaration{Body: block.Body}

	from, ok := targetInExpr(removed.Attribute("from"))
	if !ok {
		return
	}

	// Unless the block says which, Terraform destroys the objects and OpenTofu forgets them.
	destroy := literalValue(removed.Lifecycle("destroy"))
	if destroy.RawEquals(cty.False) || (destroy.IsNull() && s.tofu) {
		s.forgets = append(s.forgets, from)
	}
}

// UnknownBlocks returns the top-level blocks of a type that tfsplit does not know. A newer Terraform may.
func (m *Module) UnknownBlocks() []*hclsyntax.Block {
	return m.source.unknownBlocks
}
