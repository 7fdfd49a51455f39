package config

import (
	"maps"
	"slices"
	"strings"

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

	// Body is empty for a provider that has no block. The body of a local value
	// has the one attribute "value".
	Body *hclsyntax.Body

	overrideRanges []hcl.Range

	// cachedReferences is the result of references, once referencesAreCached is set.
	cachedReferences    []reference
	referencesAreCached bool
}

// Terraform itself reads these arguments and blocks. The provider never sees them.
var (
	metaArguments = []string{"count", "for_each", "depends_on", "provider"}
	metaBlocks    = []string{"lifecycle", "provisioner", "connection"}
)

// Attribute returns the expression of a top-level attribute, or nil.
func (d *Declaration) Attribute(name string) hclsyntax.Expression {
	return attributeExpr(d.Body, name)
}

// Lifecycle returns the expression of an attribute of the lifecycle block, or nil.
func (d *Declaration) Lifecycle(name string) hclsyntax.Expression {
	for _, block := range blocksOfType(d.Body, "lifecycle") {
		if expr := attributeExpr(block.Body, name); expr != nil {
			return expr
		}
	}

	return nil
}

// Repetition returns the name and the expression of count, for_each or
// OpenTofu's enabled. It returns "" and nil if the block has none of them.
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

// Arguments returns the sorted names of the attributes and nested blocks that
// Terraform passes to the provider.
func (d *Declaration) Arguments() []string {
	var arguments []string
	for _, name := range NamesInBody(d.Body) {
		if slices.Contains(metaArguments, name) || slices.Contains(metaBlocks, name) {
			continue
		}
		arguments = append(arguments, name)
	}

	return arguments
}

// ArgumentRange returns where an attribute, or the first nested block of that
// name, is written. If there is neither, it returns the range of the whole block.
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

// HasCreateProvisioner reports whether a provisioner runs when the resource is created.
func (d *Declaration) HasCreateProvisioner() bool {
	for _, provisioner := range blocksOfType(d.Body, "provisioner") {
		when := attributeExpr(provisioner.Body, "when")
		if when == nil || hcl.ExprAsKeyword(when) != "destroy" {
			return true
		}
	}

	return false
}

// CreateBeforeDestroy reports whether the block sets create_before_destroy.
func (d *Declaration) CreateBeforeDestroy() bool {
	return literalValue(d.Lifecycle("create_before_destroy")).RawEquals(cty.True)
}

// HasActionAfterChange reports whether an action_trigger of the block has an event such as after_create. Even if
// it does not fire, such a trigger waits for every delete in the block.
func (d *Declaration) HasActionAfterChange() bool {
	for _, lifecycle := range blocksOfType(d.Body, "lifecycle") {
		for _, trigger := range blocksOfType(lifecycle.Body, "action_trigger") {
			for _, event := range ListItems(attributeExpr(trigger.Body, "events")) {
				if strings.HasPrefix(hcl.ExprAsKeyword(event), "after_") {
					return true
				}
			}
		}
	}

	return false
}

// ForgetsObjects reports whether the block has destroy = false in its lifecycle. Terraform then removes an object
// from the state where it would otherwise destroy it.
func (d *Declaration) ForgetsObjects() bool {
	return literalValue(d.Lifecycle("destroy")).RawEquals(cty.False)
}

// IsTrue reports whether an attribute such as sensitive is set to true.
func (d *Declaration) IsTrue(name string) bool {
	return literalValue(d.Attribute(name)).RawEquals(cty.True)
}

// Ignores reports whether ignore_changes covers the whole of an argument.
func (d *Declaration) Ignores(argument string) bool {
	for _, path := range d.IgnoredPaths() {
		if len(path) == 0 || (len(path) == 1 && path[0] == argument) {
			return true
		}
	}

	return false
}

// IgnoresPartOf reports whether ignore_changes covers an argument, or anything within it.
func (d *Declaration) IgnoresPartOf(argument string) bool {
	for _, path := range d.IgnoredPaths() {
		if len(path) == 0 || path[0] == argument {
			return true
		}
	}

	return false
}

// IgnoredPaths returns the paths in ignore_changes, as Steps reads them. The keyword
// "all" is one empty path.
func (d *Declaration) IgnoredPaths() [][]string {
	expr := d.Lifecycle("ignore_changes")
	if expr != nil && hcl.ExprAsKeyword(expr) == "all" {
		return [][]string{nil}
	}

	var paths [][]string
	for _, item := range ListItems(expr) {
		if path := PathSteps(item); len(path) > 0 {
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

// Postconditions returns the conditions of the postconditions.
func (d *Declaration) Postconditions() []hclsyntax.Expression {
	return d.conditionsOf("postcondition")
}

func (d *Declaration) conditionsOf(blockTypes ...string) []hclsyntax.Expression {
	// A resource has these blocks inside lifecycle. An output or a variable has
	// them at its top level.
	blocks := slices.Clone(d.Body.Blocks)
	for _, lifecycle := range blocksOfType(d.Body, "lifecycle") {
		blocks = append(blocks, lifecycle.Body.Blocks...)
	}

	var conditions []hclsyntax.Expression
	for _, block := range blocks {
		if !slices.Contains(blockTypes, block.Type) {
			continue
		}
		if condition := attributeExpr(block.Body, "condition"); condition != nil {
			conditions = append(conditions, condition)
		}
	}

	return conditions
}

// applyOverride merges in the block of the same name from an override file.
func (d *Declaration) applyOverride(override *Declaration) {
	d.Body = mergeBodies(d.Body, override.Body)
	d.overrideRanges = append(d.overrideRanges, override.Range)
}

// mergeBodies follows Terraform's rules for override files. An attribute
// replaces the one of the same name, and nested blocks replace all blocks of
// their type. Only lifecycle is merged attribute by attribute.
func mergeBodies(base, override *hclsyntax.Body) *hclsyntax.Body {
	merged := &hclsyntax.Body{
		Attributes: hclsyntax.Attributes{},
		SrcRange:   base.SrcRange,
		EndRange:   base.EndRange,
	}
	maps.Copy(merged.Attributes, base.Attributes)
	maps.Copy(merged.Attributes, override.Attributes)

	overridden := NamesInBody(override)
	for _, block := range base.Blocks {
		if !slices.Contains(overridden, BlockName(block)) {
			merged.Blocks = append(merged.Blocks, block)
		}
	}

	for _, block := range override.Blocks {
		if block.Type == "lifecycle" {
			block = mergeLifecycle(blocksOfType(base, "lifecycle"), block)
		}
		merged.Blocks = append(merged.Blocks, block)
	}

	return merged
}

// mergeLifecycle ignores the replace_triggered_by of an override, as Terraform
// and OpenTofu do.
func mergeLifecycle(base []*hclsyntax.Block, override *hclsyntax.Block) *hclsyntax.Block {
	const triggers = "replace_triggered_by"

	original := &hclsyntax.Body{}
	if len(base) > 0 {
		original = base[0].Body
	}

	merged := *override
	merged.Body = mergeBodies(original, override.Body)

	delete(merged.Body.Attributes, triggers)
	if attr := original.Attributes[triggers]; attr != nil {
		merged.Body.Attributes[triggers] = attr
	}

	return &merged
}
