package difftest

import (
	"fmt"
	"strings"
)

// scope is what an expression may use.
type scope struct {
	nodes []*node
	// own are the strings that the block's repetition offers, such as each.key.
	own []expr
	// static admits only values that are known in every plan.
	static bool
}

// form builds a value from parts. Its size is that of its collections, or of
// its strings where it has none, added up, plus extra.
type form struct {
	format string
	parts  []shape
	extra  int
}

var forms = map[shape][]form{
	str: {
		{`"${%s}-x"`, []shape{str}, 0},
		{`"p-${%s}"`, []shape{str}, 0},
		{`format("%%s.%%s", %s, %s)`, []shape{str, str}, 0},
		{`upper(%s)`, []shape{str}, 0},
		{`substr(sha1(%s), 0, 8)`, []shape{str}, 0},
		{`coalesce(%s, %s, "none")`, []shape{str, str}, 0},
		{`(%s ? %s : %s)`, []shape{boolean, str, str}, 0},
		{`element(%s, 1)`, []shape{list}, 0},
		{`join("+", %s)`, []shape{list}, 0},
		{`lookup(%s, "a", %s)`, []shape{dict, str}, 0},
		{`try(%s["b"], %s)`, []shape{dict, str}, 0},
		{`tostring(length(%s))`, []shape{list}, 0},
		{`md5(jsonencode(%s))`, []shape{dict}, 0},
		{`{ used = %s, unused = %s }.used`, []shape{str, str}, 0},
	},
	list: {
		{`[%s]`, []shape{str}, 0},
		{`[%s, %s]`, []shape{str, str}, 0},
		{`concat(%s, %s)`, []shape{list, list}, 0},
		{`flatten([%s, [%s]])`, []shape{list, str}, 1},
		{`distinct(%s)`, []shape{list}, 0},
		{`sort(%s)`, []shape{list}, 0},
		{`keys(%s)`, []shape{dict}, 0},
		{`values(%s)`, []shape{dict}, 0},
		{`[for s in %s : "${s}-f"]`, []shape{list}, 0},
		{`[for k, v in %s : k]`, []shape{dict}, 0},
		{`formatlist("l-%%s", %s)`, []shape{list}, 0},
		{`(%s ? tolist(%s) : tolist(%s))`, []shape{boolean, list, list}, 0},
	},
	dict: {
		{`{ a = %s }`, []shape{str}, 0},
		{`{ a = %s, b = %s }`, []shape{str, str}, 0},
		{`{ (%s) = "keyed" }`, []shape{str}, 0},
		{`merge(%s, %s)`, []shape{dict, dict}, 0},
		{`merge(%s, { c = %s })`, []shape{dict, str}, 1},
		{`zipmap(["a", "c"], [%s, %s])`, []shape{str, str}, 0},
		{`{ for s in toset(%s) : s => upper(s) }`, []shape{list}, 0},
		{`{ for i, s in %s : "k${i}" => s }`, []shape{list}, 0},
		{`{ for k, v in %s : k => "${v}-m" }`, []shape{dict}, 0},
		{`(%s ? tomap(%s) : tomap(%s))`, []shape{boolean, dict, dict}, 0},
	},
	boolean: {
		{`(%s != "")`, []shape{str}, 0},
		{`(%s == "a")`, []shape{str}, 0},
		{`(length(%s) > 1)`, []shape{list}, 0},
		{`contains(keys(%s), "a")`, []shape{dict}, 0},
		{`!%s`, []shape{boolean}, 0},
		{`(%s && %s)`, []shape{boolean, boolean}, 0},
	},
	record: {
		{`{ name = %s, items = %s }`, []shape{str, list}, 0},
	},
}

// expr returns an expression of at most size elements.
func (g *generator) expr(s scope, want shape, size int) expr {
	for range 20 {
		if e := g.compose(s, want, 2); e.size <= size {
			return e
		}
	}
	return g.literal(want, size)
}

func (g *generator) compose(s scope, want shape, depth int) expr {
	if depth <= 0 || g.chance(55) {
		if e, ok := g.reference(s, want); ok && g.chance(90) {
			return e
		}
		if want == str || depth < 0 {
			return g.literal(want, 2)
		}
	}
	f := pick(g, forms[want])
	parts := make([]expr, len(f.parts))
	var collections, scalars int
	for i, part := range f.parts {
		parts[i] = g.compose(s, part, depth-1)
		if part == list || part == dict {
			collections += parts[i].size
		} else {
			scalars++
		}
	}
	switch {
	case want == str || want == boolean:
		return combine(f.format, 1, parts...)
	case collections == 0:
		return combine(f.format, scalars, parts...)
	default:
		return combine(f.format, collections+f.extra, parts...)
	}
}

// reference prefers recent nodes, which makes chains and so stages.
func (g *generator) reference(s scope, want shape) (expr, bool) {
	allowed := func(e expr) bool { return !s.static || !e.dynamic }
	if own := filter(s.own, allowed); want == str && len(own) > 0 && g.chance(35) {
		return pick(g, own), true
	}
	var offers [][]expr
	for _, n := range s.nodes {
		if views := filter(n.views(want), allowed); len(views) > 0 {
			offers = append(offers, views)
		}
	}
	if len(offers) == 0 {
		return expr{}, false
	}
	return pick(g, offers[max(g.IntN(len(offers)), g.IntN(len(offers)))]), true
}

var words = []string{"a", "b", "c", "d"}

func (g *generator) literal(want shape, size int) expr {
	switch want {
	case str:
		return expr{text: `"` + pick(g, words) + `"`, size: 1}
	case boolean:
		return expr{text: fmt.Sprint(g.chance(65)), size: 1}
	case record:
		return combine(`{ name = %s, items = %s }`, size, g.literal(str, 1), g.literal(list, size))
	default:
		var items []string
		for _, i := range g.Perm(len(words))[:1+g.IntN(size)] {
			item := `"` + words[i] + `"`
			if want == dict {
				item = words[i] + " = " + g.literal(str, 1).text
			}
			items = append(items, item)
		}
		if want == dict {
			return expr{text: "{ " + strings.Join(items, ", ") + " }", size: len(items)}
		}
		return expr{text: "[" + strings.Join(items, ", ") + "]", size: len(items)}
	}
}

func combine(format string, size int, parts ...expr) expr {
	e := expr{size: size}
	texts := make([]any, len(parts))
	for i, part := range parts {
		texts[i] = part.text
		e.dynamic = e.dynamic || part.dynamic
		e.refs = append(e.refs, part.refs...)
	}
	e.text = fmt.Sprintf(format, texts...)
	return e
}
