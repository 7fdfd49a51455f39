package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// argument evaluates an attribute of a body, or all of its nested blocks of
// one type as a list. It returns nil if the body has neither.
func (fr frame) argument(body *hclsyntax.Body, name string) *value {
	if attr := body.Attributes[name]; attr != nil {
		return fr.eval(attr.Expr)
	}
	var (
		blocks []*value
		open   objectBuilder
		found  bool
	)
	for _, block := range body.Blocks {
		if config.BlockName(block) != name {
			continue
		}
		found = true
		if block.Type != "dynamic" {
			blocks = append(blocks, fr.nested(block.Body))
			continue
		}
		collection, made := fr.dynamic(block)
		if blocks = append(blocks, made...); collection.isOpen() {
			open.maybe(collection.shape())
		}
		open.marks |= collection.marks
	}
	switch {
	case !found:
		return nil
	case open.open:
		return pending(open.from, []*value{listValue(blocks)}, nil).marked(open.marks)
	default:
		return listValue(blocks).marked(open.marks)
	}
}

func (fr frame) nested(body *hclsyntax.Body) *value {
	attrs := map[string]*value{}
	for _, name := range config.Names(body) {
		attrs[name] = fr.argument(body, name)
	}
	block := objectValue(attrs)
	block.isBlock = block.kind == object
	return block
}

// dynamic returns the for_each of a dynamic block, and the blocks that it makes.
func (fr frame) dynamic(block *hclsyntax.Block) (collection *value, blocks []*value) {
	invalid := func(at hcl.Range) []*value { return []*value{failedValue(at, "a dynamic block is not valid")} }
	forEach := block.Body.Attributes["for_each"]
	if forEach == nil || len(block.Body.Blocks) != 1 {
		return nullValue(), invalid(block.TypeRange)
	}
	if collection = fr.eval(forEach.Expr); collection.kind == failed {
		return collection, []*value{collection}
	}
	iterable := fr.forecast.iterate(collection, func(key, element *value) {
		iterator := objectValue(map[string]*value{"key": key, "value": element})
		blocks = append(blocks, fr.with(config.Iterator(block), iterator).nested(block.Body.Blocks[0].Body))
	})
	if !iterable {
		return collection, invalid(forEach.SrcRange)
	}
	return collection, blocks
}
