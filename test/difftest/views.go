package difftest

import "fmt"

// attribute is a value reached by appending path to an instance's address.
type attribute struct {
	path  string
	shape shape
	size  int
}

// attributes returns what one instance of n offers.
func (n *node) attributes() []attribute {
	switch n.kind {
	case variable, local:
		return within("", n)
	case resource:
		id := attribute{".id", str, 1}
		if n.typ != terraformData {
			all := []attribute{id}
			for _, path := range n.typ.reads {
				all = append(all, attribute{path, str, 1})
			}
			return all
		}
		return append(append(within(".output", n), within(".input", n)[0]), id, id)
	case data:
		return append(within(".outputs.value", n), attribute{".outputs.region", str, 1})
	case call:
		var all []attribute
		for _, o := range n.source.ofKind(output) {
			all = append(all, within("."+o.name, o)...)
		}
		return all
	default:
		return nil
	}
}

func within(path string, n *node) []attribute {
	if n.shape == record {
		return []attribute{{path + ".name", str, 1}, {path + ".items", list, n.size}}
	}
	return []attribute{{path, n.shape, n.size}}
}

// views returns the ways to read a value of the given shape from n.
func (n *node) views(want shape) []expr {
	var views []expr
	for _, a := range n.attributes() {
		for _, r := range readings[n.repeat.style] {
			if r.of != a.shape || r.gives != want {
				continue
			}
			views = append(views, expr{
				text:    fmt.Sprintf(r.format, n.address(), a.path),
				size:    max(1, r.perInstance*n.repeat.keys.size)*a.size + r.extra,
				dynamic: n.dynamic || n.kind >= resource,
				refs:    []*node{n},
			})
		}
	}
	return views
}

// reading turns an attribute of a block's instances into a value. Its format
// takes the block's address and the attribute's path.
type reading struct {
	of, gives          shape
	format             string
	perInstance, extra int
}

var keyedReadings = []reading{
	{str, str, `values(%[1]s)[0]%[2]s`, 0, 0},
	{str, str, `try(%[1]s["b"]%[2]s, "none")`, 0, 0},
	{str, list, `values(%[1]s)[*]%[2]s`, 1, 0},
	{str, list, `[for x in %[1]s : x%[2]s]`, 1, 0},
	{str, list, `keys(%[1]s)%.0[2]s`, 1, 0},
	{str, dict, `{ for k, x in %[1]s : k => x%[2]s }`, 1, 0},
	{list, list, `flatten([for x in %[1]s : x%[2]s])`, 1, 0},
	{dict, dict, `merge(values(%[1]s)[*]%[2]s...)`, 1, 0},
}

var readings = map[style][]reading{
	single: {
		{str, str, `%s%s`, 0, 0}, {list, list, `%s%s`, 0, 0},
		{dict, dict, `%s%s`, 0, 0}, {boolean, boolean, `%s%s`, 0, 0},
	},
	counted: {
		{str, str, `%s[0]%s`, 0, 0},
		{str, str, `element(%s[*]%s, 1)`, 0, 0},
		{str, list, `%s[*]%s`, 1, 0},
		{str, dict, `{ for i, x in %s : "n${i}" => x%s }`, 1, 0},
		{list, list, `%s[0]%s`, 0, 0},
		{list, list, `flatten(%s[*]%s)`, 1, 0},
		{dict, dict, `%s[0]%s`, 0, 0},
	},
	maybeCounted: {
		{str, str, `try(%s[0]%s, "none")`, 0, 0},
		{str, str, `coalesce(one(%s[*]%s), "none")`, 0, 0},
		{str, str, `element(concat(%s[*]%s, ["none"]), 0)`, 0, 0},
		{str, list, `concat(%s[*]%s, ["none"])`, 1, 1},
		{list, list, `try(%s[0]%s, ["none"])`, 0, 0},
	},
	keyed:   keyedReadings,
	chained: keyedReadings,
	keyedWithA: append([]reading{
		{str, str, `%s["a"]%s`, 0, 0}, {list, list, `%s["a"]%s`, 0, 0}, {dict, dict, `%s["a"]%s`, 0, 0},
	}, keyedReadings...),
	maybeKeyed: {
		{str, str, `try(values(%s)[0]%s, "none")`, 0, 0},
		{str, list, `concat([for x in %s : x%s], ["none"])`, 1, 1},
		{str, dict, `merge({ a = "none" }, { for k, x in %s : k => x%s })`, 1, 1},
	},
}
