package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// override merges in a block from an override file: an attribute replaces its
// namesake, and nested blocks replace all of their type, but for lifecycle,
// whose own attributes are merged.
func (d *Declaration) override(other *Declaration) {
	d.Body, d.overrides = merged(d.Body, other.Body), append(d.overrides, other.Range)
}

func merged(base, over *hclsyntax.Body) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: base.SrcRange, EndRange: base.EndRange}
	maps.Copy(body.Attributes, base.Attributes)
	maps.Copy(body.Attributes, over.Attributes)
	replaced := Names(over)
	for _, block := range base.Blocks {
		if !slices.Contains(replaced, BlockName(block)) {
			body.Blocks = append(body.Blocks, block)
		}
	}
	for _, block := range over.Blocks {
		if block.Type == "lifecycle" {
			block = mergedLifecycle(blocksOf(base, "lifecycle"), block)
		}
		body.Blocks = append(body.Blocks, block)
	}
	return body
}

// mergedLifecycle leaves out an override's replace_triggered_by, as the engines do.
func mergedLifecycle(base []*hclsyntax.Block, over *hclsyntax.Block) *hclsyntax.Block {
	const triggers = "replace_triggered_by"
	original := &hclsyntax.Body{}
	if len(base) > 0 {
		original = base[0].Body
	}
	both := *over
	both.Body = merged(original, over.Body)
	if delete(both.Body.Attributes, triggers); original.Attributes[triggers] != nil {
		both.Body.Attributes[triggers] = original.Attributes[triggers]
	}
	return &both
}
