package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func (fr frame) object(e *hclsyntax.ObjectConsExpr) *value {
	var builder objectBuilder
	for _, item := range e.Items {
		builder.add(fr.eval(item.KeyExpr), fr.eval(item.ValueExpr), item.KeyExpr.Range())
	}
	return builder.result()
}

// objectBuilder makes an object from keys that may be unknown.
type objectBuilder struct {
	attrs map[string]*value
	// open is set once a key or a condition is unknown. loose holds the values of those items.
	open    bool
	from    *trail
	loose   []*value
	failure *value
	// marks are those of the keys and conditions.
	marks marks
}

func (b *objectBuilder) add(key, v *value, at hcl.Range) {
	name, ok := key.text()
	switch b.marks |= key.marks; {
	case b.failure != nil:
	case key.kind == failed:
		b.failure = key
	case key.kind == unknown:
		b.maybe(key.deep(), v)
	case !ok:
		b.failure = failedValue(at, "a key is not a string")
	case b.attrs == nil:
		b.attrs = map[string]*value{name: v}
	default:
		b.attrs[name] = v
	}
}

func (b *objectBuilder) maybe(from *trail, values ...*value) {
	b.open, b.from, b.loose = true, b.from.and(from), append(b.loose, values...)
}

func (b *objectBuilder) result() *value {
	if b.failure != nil {
		return b.failure
	}
	certain := objectValue(b.attrs)
	if !b.open || certain.kind == failed {
		return certain.marked(b.marks)
	}
	return pending(b.from, []*value{certain}, b.loose).marked(b.marks)
}
