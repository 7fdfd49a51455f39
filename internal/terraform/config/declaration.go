package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/addrs"
)

// Declaration is a block, or one local value, with its overrides merged in.
// JSON syntax has been translated to native syntax.
type Declaration struct {
	// Name is "NAME.ALIAS" for a provider with an alias.
	Name     string
	Resource addrs.Resource
	Range    hcl.Range
	// Body is empty for a provider that has no block. A local's has the one attribute "value".
	Body *hclsyntax.Body

	overrides []hcl.Range
	refs      []reference
	hasRefs   bool
}

var (
	metaArguments = []string{"count", "for_each", "depends_on", "provider"}
	metaBlocks    = []string{"lifecycle", "provisioner", "connection"}
)

// Attribute returns the expression of a top-level attribute, or nil.
func (d *Declaration) Attribute(name string) hclsyntax.Expression { return attribute(d.Body, name) }

func attribute(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

// Lifecycle returns the expression of an attribute of the lifecycle block, or nil.
func (d *Declaration) Lifecycle(name string) hclsyntax.Expression {
	for _, block := range blocksOf(d.Body, "lifecycle") {
		if expr := attribute(block.Body, name); expr != nil {
			return expr
		}
	}
	return nil
}

// Repetition returns the name and expression of count, for_each or OpenTofu's
// enabled, or "" and nil.
func (d *Declaration) Repetition() (string, hclsyntax.Expression) {
	for _, name := range []string{"count", "for_each"} {
		if expr := d.Attribute(name); expr != nil {
			return name, expr
		}
	}
	if expr := d.Lifecycle("enabled"); expr != nil {
		return "enabled", expr
	}
	return "", nil
}

// Arguments returns the names, sorted, of the attributes and nested blocks that go to the provider.
func (d *Declaration) Arguments() []string {
	return slices.DeleteFunc(Names(d.Body), func(name string) bool {
		return slices.Contains(metaArguments, name) || slices.Contains(metaBlocks, name)
	})
}

// ArgumentRange returns where an attribute, or the first nested block of that name, is written.
func (d *Declaration) ArgumentRange(name string) hcl.Range {
	if attr := d.Body.Attributes[name]; attr != nil {
		return attr.SrcRange
	}
	for _, block := range d.Body.Blocks {
		if BlockName(block) == name {
			return block.Range()
		}
	}
	return d.Range
}

// Names returns the names, sorted, of the attributes and nested blocks of a body.
func Names(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, BlockName(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// BlockName returns the type of a nested block, or of those that a dynamic block makes.
func BlockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// Iterator returns the name by which a dynamic block's content refers to each element.
func Iterator(dynamic *hclsyntax.Block) string {
	if expr := attribute(dynamic.Body, "iterator"); expr != nil {
		return hcl.ExprAsKeyword(expr)
	}
	return BlockName(dynamic)
}

// Provisions reports whether a provisioner runs when the resource is created.
func (d *Declaration) Provisions() bool {
	return slices.ContainsFunc(blocksOf(d.Body, "provisioner"), func(block *hclsyntax.Block) bool {
		when := attribute(block.Body, "when")
		return when == nil || hcl.ExprAsKeyword(when) != "destroy"
	})
}

// CreatesFirst reports whether the block sets create_before_destroy.
func (d *Declaration) CreatesFirst() bool {
	return literal(d.Lifecycle("create_before_destroy")).RawEquals(cty.True)
}

// Flag reports whether an attribute such as sensitive is set to true.
func (d *Declaration) Flag(name string) bool { return literal(d.Attribute(name)).RawEquals(cty.True) }

// Ignores reports whether ignore_changes covers all of an argument.
func (d *Declaration) Ignores(argument string) bool {
	return slices.ContainsFunc(d.Ignored(), func(path []string) bool { return len(path) == 0 || len(path) == 1 && path[0] == argument })
}

// IgnoresPartOf reports whether ignore_changes covers an argument, or anything within it.
func (d *Declaration) IgnoresPartOf(argument string) bool {
	return slices.ContainsFunc(d.Ignored(), func(path []string) bool { return len(path) == 0 || path[0] == argument })
}

// Ignored returns the paths in ignore_changes, with indexes in digits. The empty path is "all".
func (d *Declaration) Ignored() [][]string {
	expr := d.Lifecycle("ignore_changes")
	if expr != nil && hcl.ExprAsKeyword(expr) == "all" {
		return [][]string{nil}
	}
	var paths [][]string
	for _, item := range List(expr) {
		if path := Steps(item); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// Conditions returns the conditions of the preconditions and postconditions.
func (d *Declaration) Conditions() []hclsyntax.Expression {
	return d.conditionsOf("precondition", "postcondition")
}

// Preconditions returns the conditions of the preconditions, or of a variable's validations.
func (d *Declaration) Preconditions() []hclsyntax.Expression {
	return d.conditionsOf("precondition", "validation")
}

func (d *Declaration) conditionsOf(blockTypes ...string) []hclsyntax.Expression {
	var conditions []hclsyntax.Expression
	blocks := slices.Clone(d.Body.Blocks)
	for _, lifecycle := range blocksOf(d.Body, "lifecycle") {
		blocks = append(blocks, lifecycle.Body.Blocks...)
	}
	for _, block := range blocks {
		if expr := attribute(block.Body, "condition"); expr != nil && slices.Contains(blockTypes, block.Type) {
			conditions = append(conditions, expr)
		}
	}
	return conditions
}

// List returns the items of a list that is written out, such as depends_on.
func List(expr hclsyntax.Expression) []hclsyntax.Expression {
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}
	return nil
}

func blocksOf(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// literal returns the value of an expression that refers to nothing, or else a null.
func literal(expr hclsyntax.Expression) cty.Value {
	switch expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr:
		if value, diags := expr.Value(nil); !diags.HasErrors() && value.IsKnown() {
			return value
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func literalString(expr hclsyntax.Expression) string {
	if value := literal(expr); value.Type() == cty.String && !value.IsNull() {
		return value.AsString()
	}
	return ""
}
