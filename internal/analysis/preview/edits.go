package preview

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// edits holds the changes to each file. They nest, and every line keeps its
// number, so that the engine's errors point into the original.
type edits map[string][]edit

// edit replaces a range of bytes with before, or where keeps is set, puts it between before and after.
type edit struct {
	start, end    int
	before, after string
	keeps         bool
	// isMember says that start is at a key in JSON, and that the edit is to the value of that key.
	isMember bool
}

func isJSON(file string) bool { return strings.HasSuffix(file, ".json") }

// wrap puts text around an expression. Of two wraps on one expression, the first is the outer one.
func (all edits) wrap(at hcl.Range, before, after string) {
	all[at.Filename] = append(all[at.Filename], edit{start: at.Start.Byte, end: at.End.Byte, before: before, after: after, keeps: true})
}

func (all edits) replace(at hcl.Range, text string) {
	all[at.Filename] = append(all[at.Filename], edit{start: at.Start.Byte, end: at.End.Byte, before: text})
}

// set replaces a range in native syntax. In JSON it replaces the value of the key that starts at another.
func (all edits) set(at hcl.Range, native string, key hcl.Range, inJSON string) {
	if isJSON(key.Filename) {
		all[key.Filename] = append(all[key.Filename], edit{start: key.Start.Byte, before: inJSON, isMember: true})
	} else {
		all.replace(at, native)
	}
}

// setLiteral gives an attribute a value that both syntaxes spell alike.
func (all edits) setLiteral(attr *hclsyntax.Attribute, text string) {
	all.set(attr.Expr.Range(), text, attr.SrcRange, text)
}

func (all edits) setExpression(attr *hclsyntax.Attribute, text string) {
	all.set(attr.Expr.Range(), text, attr.SrcRange, jsonString("${"+text+"}"))
}

// drop takes a block out. In JSON, all blocks under its key go.
func (all edits) drop(block *hclsyntax.Block) { all.set(block.Range(), "", block.TypeRange, "null") }

// apply returns the text of a file with its edits made.
func (all edits) apply(file string, text []byte) (_ string, err error) {
	list := slices.Clone(all[file])
	if isJSON(file) {
		if list, err = inJSON(text, list); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
	}
	if slices.ContainsFunc(list, func(e edit) bool { return e.end > len(text) }) {
		return "", fmt.Errorf("%s has changed since it was read", file)
	}
	return splice(string(text), list), nil
}

func splice(text string, list []edit) string {
	slices.SortStableFunc(list, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	// write copies a range, and takes the edits within it off the list.
	var write func(from, to int)
	write = func(from, to int) {
		for len(list) > 0 && list[0].start < to {
			e := list[0]
			if list = list[1:]; e.start < from {
				continue
			}
			out.WriteString(text[from:e.start] + e.before)
			if from = e.end; e.keeps {
				write(e.start, e.end)
				out.WriteString(e.after)
			} else {
				out.WriteString(strings.Repeat("\n", strings.Count(text[e.start:e.end], "\n")))
			}
		}
		out.WriteString(text[from:max(from, to)])
	}
	write(0, len(text))
	return out.String()
}

var stringLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// inJSON turns edits into replacements of whole JSON values. An expression
// there is inside a string, and its range counts unescaped bytes from the opening quote.
func inJSON(text []byte, list []edit) (replacements []edit, err error) {
	literals := stringLiteral.FindAllIndex(text, -1)
	within := map[int][]edit{}
	for _, e := range list {
		n, _ := slices.BinarySearchFunc(literals, e.start+1, func(literal []int, offset int) int { return literal[1] - offset })
		switch {
		case n == len(literals) || literals[n][0] > e.start:
			return nil, fmt.Errorf("no string at byte %d", e.start)
		case e.isMember:
			start := len(text) - len(bytes.TrimLeft(text[literals[n][1]:], ": \t\r\n"))
			value := json.NewDecoder(bytes.NewReader(text[start:]))
			if err := value.Decode(new(json.RawMessage)); err != nil {
				return nil, err
			}
			replacements = append(replacements, edit{start: start, end: start + int(value.InputOffset()), before: e.before})
		default:
			e.start, e.end = e.start-literals[n][0], e.end-literals[n][0]
			within[n] = append(within[n], e)
		}
	}
	for n, list := range within {
		var content string
		start, end := literals[n][0], literals[n][1]
		if err := json.Unmarshal(text[start:end], &content); err != nil || slices.ContainsFunc(list, func(e edit) bool { return e.end > len(content) }) {
			return nil, fmt.Errorf("no expression at byte %d", start)
		}
		replacements = append(replacements, edit{start: start, end: end, before: jsonString(splice(content, list))})
	}
	return replacements, nil
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // Every string can be written.
	return string(quoted)
}
