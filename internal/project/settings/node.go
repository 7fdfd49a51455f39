package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"gopkg.in/yaml.v3"
)

// maxNodes bounds the values that are read, counting each use of an alias.
const maxNodes = 100_000

// reader walks the YAML tree, which unlike a decoded struct still has its
// lines. It keeps the first error, and reads nothing after it.
type reader struct {
	path  string
	lines []string
	nodes int
	err   *Error
}

// value is a node with the key that it stands under, for messages.
type value struct {
	*yaml.Node
	name string
}

func (r *reader) fail(v value, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Path: r.path, Line: v.Line, Message: fmt.Sprintf(format, args...)}
	}
}

// visit follows an alias, and reports whether there is anything to read.
func (r *reader) visit(v value) (value, bool) {
	if r.nodes++; r.nodes > maxNodes {
		r.fail(v, "the file has more than %d values once its aliases are expanded", maxNodes)
	}
	if v.Kind == yaml.AliasNode {
		v.Node = v.Alias
	}
	return v, r.err == nil && v.ShortTag() != "!!null"
}

func (r *reader) mismatch(v value, want string) {
	have := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.ScalarNode: fmt.Sprintf("%q", v.Value)}
	r.fail(v, "%s must be %s, not %s", v.name, want, have[v.Kind])
}

// entries calls each with the keys and values of a mapping, in order, and then
// with those that it merges in through << and does not set itself.
func (r *reader) entries(v value, each func(key, element value)) {
	r.merge(v, map[string]bool{}, 0, each)
}

func (r *reader) merge(v value, taken map[string]bool, depth int, each func(key, element value)) {
	v, present := r.visit(v)
	switch {
	case !present:
		return
	case v.Kind != yaml.MappingNode:
		r.mismatch(v, "a mapping of keys to values")
		return
	case depth > 32:
		r.fail(v, "%s merges itself, or merges more than 32 levels deep", v.name)
		return
	}
	lines := map[string]int{}
	var merged []value
	for pair := range slices.Chunk(v.Content, 2) {
		key := value{pair[0], "a key of " + v.name}
		key.name = r.text(key)
		if first, twice := lines[key.name]; twice {
			r.fail(key, "%q is set twice in %s: it is also on line %d", key.name, v.name, first)
		}
		if r.err != nil {
			return
		}
		lines[key.name] = key.Line
		if key.ShortTag() == "!!merge" {
			r.list(value{pair[1], v.name}, func(source value) { merged = append(merged, source) })
		} else if !taken[key.name] {
			taken[key.name] = true
			each(key, value{pair[1], key.name})
		}
	}
	for _, source := range merged {
		r.merge(source, taken, depth+1, each)
	}
}

// fields says how to read each key that a mapping may have.
type fields map[string]func(value)

func (r *reader) mapping(v value, known fields) {
	r.entries(v, func(key, element value) {
		if read, ok := known[key.name]; ok {
			read(element)
		} else {
			r.fail(key, "unknown key %q in %s%s", key.name, v.name, suggest(key.name, slices.Sorted(maps.Keys(known))))
		}
	})
}

// list takes a single value for a list of one.
func (r *reader) list(v value, each func(value)) {
	v, present := r.visit(v)
	if !present {
		return
	}
	if v.Kind != yaml.SequenceNode {
		each(v)
		return
	}
	for _, element := range v.Content {
		if r.err == nil {
			each(value{element, "an entry of " + v.name})
		}
	}
}

// text takes any scalar as it is written, so that a namespace 2024 or a ref 1.10 stays as it is.
func (r *reader) text(v value) string {
	v, present := r.visit(v)
	switch {
	case !present, v.Kind == yaml.ScalarNode && strings.TrimSpace(v.Value) == "":
		r.fail(v, "%s is empty", v.name)
	case v.Kind != yaml.ScalarNode:
		r.mismatch(v, "text")
	case !strings.HasPrefix(v.ShortTag(), "!!"):
		r.fail(v, "%s has the YAML tag %s, which tfsplit does not read", v.name, v.Tag)
	case r.startsWithBareTag(v):
		r.fail(v, `%s starts with "!", which YAML drops: put it in quotes`, v.name)
	}
	return v.Value
}

// startsWithBareTag looks at the source, since the node keeps no trace of the "!" in `until: ! ping host`.
func (r *reader) startsWithBareTag(v value) bool {
	if v.Style&yaml.TaggedStyle != 0 || v.Line > len(r.lines) {
		return false
	}
	column := 0
	for _, c := range r.lines[v.Line-1] {
		if column++; column == v.Column {
			return c == '!'
		}
	}
	return false
}

func (r *reader) texts(v value) []string {
	var all []string
	r.list(v, func(element value) { all = append(all, r.text(element)) })
	return all
}

func oneOf[T ~string](r *reader, v value, choices ...T) T {
	text := r.text(v)
	if !slices.Contains(choices, T(text)) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		r.fail(v, "%s cannot be %q%s", v.name, text, suggest(text, names))
	}
	return T(text)
}

// suggest ends a message with the nearest choice, or else with all of them.
func suggest(given string, choices []string) string {
	given = strings.ToLower(given[:min(len(given), 64)])
	distance := func(choice string) int { return levenshtein.Distance(given, choice, nil) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(1, (len(nearest)+1)/3) || len(nearest) > 2 && distance(nearest) == 2 && len(given) == len(nearest) {
		return fmt.Sprintf(": did you mean %q?", nearest)
	}
	return ": use one of " + strings.Join(choices, ", ")
}
