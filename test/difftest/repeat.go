package difftest

import "fmt"

// repetition returns a count or for_each of at most size instances.
func (g *generator) repetition(s scope, st style, size int) repetition {
	if st == chained {
		sources := filter(s.nodes, func(n *node) bool {
			from := n.repeat.style
			return n.kind == resource && (from == keyed || from == keyedWithA) && n.repeat.keys.size <= size
		})
		if len(sources) > 0 && !s.static {
			from := pick(g, sources)
			return repetition{chained, expr{from.address(), from.repeat.keys.size, true, []*node{from}}}
		}
		st = keyed
	}
	return repetition{st, g.keys(s, st, size)}
}

func (g *generator) keys(s scope, st style, size int) expr {
	sized := func(format string, parts ...expr) expr { return combine(format, parts[0].size, parts...) }
	switch st {
	case counted:
		if g.chance(30) {
			n := 1 + g.IntN(size)
			return expr{text: fmt.Sprint(n), size: n}
		}
		return sized(`length(%s)`, g.expr(s, list, size))
	case maybeCounted:
		return sized(`%s ? 1 : 0`, g.expr(s, boolean, 1))
	case keyedWithA:
		if size == 1 {
			return expr{text: `toset(["a"])`, size: 1}
		}
		return sized(`{ a = %[2]s, %[1]s = %[3]s }`,
			expr{text: pick(g, words[1:]), size: 2}, g.expr(s, str, 1), g.expr(s, str, 1))
	case keyed:
		if g.chance(30) {
			return g.expr(s, dict, size)
		}
		return sized(`toset(%s)`, g.expr(s, list, size))
	case maybeKeyed:
		if g.chance(50) {
			return sized(`{ for k, v in %s : k => v if v != "a" }`, g.expr(s, dict, size))
		}
		return sized(`%[2]s ? toset(%[1]s) : toset([])`, g.expr(s, list, size), g.expr(s, boolean, 1))
	default:
		return expr{}
	}
}

// own returns the strings that the repetition offers inside its block.
func (r repetition) own() []expr {
	var texts []string
	switch {
	case r.style == single:
	case r.style.isCount():
		texts = []string{`"i${count.index}"`}
	case r.style == chained:
		texts = []string{"each.key", "each.value.id"}
	default:
		texts = []string{"each.key", "each.value"}
	}
	own := make([]expr, len(texts))
	for i, text := range texts {
		own[i] = expr{text, 1, r.keys.dynamic, r.keys.refs}
	}
	return own
}
