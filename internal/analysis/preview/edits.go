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

// edits holds the changes to each source file, by its name.
//
// Edits may be nested. Every line keeps its number, so that Terraform's errors in the copy point to
// the right line of the original.
type edits map[string][]edit

// edit changes the bytes from start up to end.
type edit struct {
	start int
	end   int

	// before replaces the bytes. If wraps is set, they are kept, between before and after.
	before string
	after  string
	wraps  bool

	// atJSONKey says that start is at a key in a JSON file, and that the edit replaces that key's value.
	atJSONKey bool
}

func isJSON(file string) bool {
	return strings.HasSuffix(file, ".json")
}

// wrap puts text around an expression. Of two wraps of one expression, the first is the outer one.
func (all edits) wrap(at hcl.Range, before, after string) {
	all.add(at.Filename, edit{start: at.Start.Byte, end: at.End.Byte, before: before, after: after, wraps: true})
}

func (all edits) replace(at hcl.Range, text string) {
	all.add(at.Filename, edit{start: at.Start.Byte, end: at.End.Byte, before: text})
}

func (all edits) replaceJSONValue(key hcl.Range, value string) {
	all.add(key.Filename, edit{start: key.Start.Byte, before: value, atJSONKey: true})
}

func (all edits) add(file string, change edit) {
	all[file] = append(all[file], change)
}

// setLiteral gives an attribute a value that is written alike in native syntax and in JSON.
func (all edits) setLiteral(attr *hclsyntax.Attribute, literal string) {
	if isJSON(attr.SrcRange.Filename) {
		all.replaceJSONValue(attr.SrcRange, literal)
	} else {
		all.replace(attr.Expr.Range(), literal)
	}
}

// setExpression gives an attribute an expression, written in native syntax.
func (all edits) setExpression(attr *hclsyntax.Attribute, expression string) {
	if isJSON(attr.SrcRange.Filename) {
		all.replaceJSONValue(attr.SrcRange, jsonString("${"+expression+"}"))
	} else {
		all.replace(attr.Expr.Range(), expression)
	}
}

// drop takes a block out. In JSON, that takes out all blocks under the same key.
func (all edits) drop(block *hclsyntax.Block) {
	if isJSON(block.TypeRange.Filename) {
		all.replaceJSONValue(block.TypeRange, "null")
	} else {
		all.replace(block.Range(), "")
	}
}

// apply returns the text of a file with its edits made.
func (all edits) apply(file string, text []byte) (string, error) {
	changes := slices.Clone(all[file])
	if isJSON(file) {
		var err error
		changes, err = asJSONReplacements(text, changes)
		if err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
	}

	if !fitIn(changes, len(text)) {
		return "", fmt.Errorf("%s changed while tfsplit was running", file)
	}

	return splice(string(text), changes), nil
}

func fitIn(changes []edit, length int) bool {
	return !slices.ContainsFunc(changes, func(change edit) bool { return change.end > length })
}

// splice makes the changes in a text. It sorts them.
func splice(text string, changes []edit) string {
	// An edit comes before those inside it.
	slices.SortStableFunc(changes, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})

	s := &splicer{text: text, pending: changes}
	s.write(0, len(text))

	return s.out.String()
}

type splicer struct {
	text    string
	pending []edit
	out     strings.Builder
}

// write copies a range of the text, with the pending edits that start in it.
func (s *splicer) write(from, to int) {
	for len(s.pending) > 0 && s.pending[0].start < to {
		change := s.pending[0]
		s.pending = s.pending[1:]

		// An edit inside text that has been replaced has nothing left to change.
		if change.start < from {
			continue
		}

		s.out.WriteString(s.text[from:change.start])
		s.out.WriteString(change.before)
		if change.wraps {
			s.write(change.start, change.end)
			s.out.WriteString(change.after)
		} else {
			lostLines := strings.Count(s.text[change.start:change.end], "\n")
			s.out.WriteString(strings.Repeat("\n", lostLines))
		}
		from = change.end
	}

	if from < to {
		s.out.WriteString(s.text[from:to])
	}
}

var jsonStringLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// asJSONReplacements turns edits of a JSON file into replacements of whole JSON values.
//
// An expression in such a file is inside a string, and its range counts unescaped bytes from the
// opening quote. So each such string is decoded, edited and encoded again.
func asJSONReplacements(text []byte, changes []edit) ([]edit, error) {
	// Each literal is a pair of its start and its end.
	literals := jsonStringLiteral.FindAllIndex(text, -1)

	var replacements []edit
	changesByLiteral := map[int][]edit{}
	for _, change := range changes {
		index, _ := slices.BinarySearchFunc(literals, change.start+1, func(literal []int, offset int) int {
			return cmp.Compare(literal[1], offset)
		})
		if index == len(literals) || literals[index][0] > change.start {
			return nil, fmt.Errorf("no string at byte %d", change.start)
		}

		if !change.atJSONKey {
			changesByLiteral[index] = append(changesByLiteral[index], change)
			continue
		}

		replacement, err := replaceValueAfter(text, literals[index][1], change.before)
		if err != nil {
			return nil, err
		}
		replacements = append(replacements, replacement)
	}

	for index, within := range changesByLiteral {
		replacement, err := editString(text, literals[index][0], literals[index][1], within)
		if err != nil {
			return nil, err
		}
		replacements = append(replacements, replacement)
	}

	return replacements, nil
}

// replaceValueAfter returns the edit that replaces the JSON value after the key that ends at keyEnd.
func replaceValueAfter(text []byte, keyEnd int, value string) (edit, error) {
	rest := bytes.TrimLeft(text[keyEnd:], ": \t\r\n")
	start := len(text) - len(rest)

	decoder := json.NewDecoder(bytes.NewReader(rest))
	if err := decoder.Decode(new(json.RawMessage)); err != nil {
		return edit{}, err
	}

	return edit{start: start, end: start + int(decoder.InputOffset()), before: value}, nil
}

// editString returns the edit that replaces the JSON string from start to end with an edited one.
func editString(text []byte, start, end int, changes []edit) (edit, error) {
	for i := range changes {
		changes[i].start -= start
		changes[i].end -= start
	}

	var content string
	if err := json.Unmarshal(text[start:end], &content); err != nil || !fitIn(changes, len(content)) {
		return edit{}, fmt.Errorf("no expression at byte %d", start)
	}

	return edit{start: start, end: end, before: jsonString(splice(content, changes))}, nil
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // Every string can be encoded.

	return string(quoted)
}
