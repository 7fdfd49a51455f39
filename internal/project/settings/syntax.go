package settings

// This file checks what holds for any YAML, whatever its keys are.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// maxValues limits the values in the file. Each use of an alias counts again.
const maxValues = 100_000

// parseYAML returns the root of the file's one document, or nil if the file has only comments.
func parseYAML(source []byte) (*yaml.Node, error) {
	lines := slices.Collect(bytes.Lines(source))
	for i, line := range lines {
		if !utf8.Valid(line) {
			return nil, errorAtLine(i+1, "this line is not UTF-8: save the file as UTF-8")
		}
	}

	documents, problem := parseDocuments(source)
	switch {
	case problem != "":
		return nil, syntaxError(lines, problem)
	case len(documents) == 0:
		return nil, nil
	case len(documents) > 1:
		return nil, errorAtLine(documents[1].Line, `a second YAML document starts here: remove the "---"`)
	default:
		return documents[0].Content[0], nil
	}
}

var libraryErrorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// libraryMessage returns an error of the YAML library without its prefix and line.
func libraryMessage(err error) string {
	return libraryErrorPrefix.ReplaceAllString(err.Error(), "")
}

// parseDocuments returns the documents that are not empty, or else what is wrong with the syntax.
func parseDocuments(source []byte) (documents []*yaml.Node, problem string) {
	decoder := yaml.NewDecoder(bytes.NewReader(source))

	for {
		document := &yaml.Node{}

		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			return documents, ""
		}
		if err != nil {
			return nil, libraryMessage(err)
		}

		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			documents = append(documents, document)
		}
	}
}

// syntaxError finds the line of a problem, and adds advice for common ones.
func syntaxError(lines [][]byte, problem string) error {
	// The library gives no line for some problems, and for others the line
	// before the enclosing block. So search for the fewest lines that have it.
	line := 1 + sort.Search(len(lines)-1, func(i int) bool {
		_, problemSoFar := parseDocuments(bytes.Join(lines[:i+1], nil))
		return problemSoFar == problem
	})

	switch {
	case bytes.ContainsRune(bytes.Join(lines[:line], nil), '\u00a0'):
		problem = "a no-break space on or above this line must be an ordinary one"
	case bytes.HasPrefix(lines[line-1], []byte("```")):
		problem = "remove the Markdown fences around the text"
	case strings.Contains(problem, "cannot start any token"), strings.Contains(problem, "tab character"):
		problem += " (indent with spaces, not tabs)"
	case strings.Contains(problem, "alphabetic or numeric"), strings.Contains(problem, "did not find expected ','"):
		problem += " (put single quotes around a kind that starts with *, and around an address with a key)"
	case strings.Contains(problem, "escape"), strings.Contains(problem, "hexdecimal"):
		problem += " (write a path with forward slashes)"
	}

	return errorAtLine(line, "this is not valid YAML: %s", problem)
}

// treeChecker refuses what the YAML library would silently drop, such as a tag
// or an empty entry of a list. It also limits how far aliases can expand.
type treeChecker struct {
	lines     []string
	values    int
	ancestors map[*yaml.Node]bool
}

func checkTree(root *yaml.Node, source []byte) error {
	checker := treeChecker{lines: strings.Split(string(source), "\n"), ancestors: map[*yaml.Node]bool{}}

	return checker.check(root)
}

func (c *treeChecker) check(node *yaml.Node) error {
	c.values++
	if c.values > maxValues {
		return errorAtLine(node.Line, "the file has more than %d values once its aliases are expanded", maxValues)
	}

	node = resolveAlias(node)
	if c.ancestors[node] {
		return invalidValue(node, "contains itself through an alias")
	}
	c.ancestors[node] = true
	defer delete(c.ancestors, node)

	for _, child := range node.Content {
		if err := c.check(child); err != nil {
			return err
		}
	}

	switch node.Kind {
	case yaml.MappingNode:
		return checkKeys(node)
	case yaml.SequenceNode:
		return checkEntries(node)
	default:
		return c.checkScalar(node)
	}
}

func checkKeys(mapping *yaml.Node) error {
	firstLines := map[string]int{}

	for keyNode := range pairsOf(mapping) {
		key := resolveAlias(keyNode)
		if key.Kind != yaml.ScalarNode {
			return wrongType(key, "text")
		}
		if isNull(key) {
			return invalidValue(key, "is empty")
		}

		if firstLine, isSet := firstLines[key.Value]; isSet {
			return errorNaming(mapping, keyNode.Line, func(name string) string {
				return fmt.Sprintf("%q is set twice in %s: it is also on line %d", key.Value, name, firstLine)
			})
		}
		firstLines[key.Value] = keyNode.Line
	}

	return nil
}

func checkEntries(list *yaml.Node) error {
	for _, entry := range list.Content {
		if isNull(entry) {
			return invalidValue(entry, "is empty")
		}
	}

	return nil
}

func (c *treeChecker) checkScalar(node *yaml.Node) error {
	switch {
	case isNull(node):
		// Whether a key may have no value depends on the key. See mapping.
		return nil
	case strings.TrimSpace(node.Value) == "":
		return invalidValue(node, "is empty")
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		return invalidValue(node, "has the YAML tag %s, which tfsplit does not read", node.Tag)
	case c.startsWithBareTag(node):
		return invalidValue(node, `starts with "!", which YAML drops: put it in quotes`)
	default:
		return nil
	}
}

// startsWithBareTag looks at the source, because the node keeps no trace of the
// "!" in `until: ! ping host`.
func (c *treeChecker) startsWithBareTag(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 || node.Line > len(c.lines) {
		return false
	}

	column := 0
	for _, character := range c.lines[node.Line-1] {
		column++
		if column == node.Column {
			return character == '!'
		}
	}

	return false
}

// pairsOf yields the keys and values of a mapping as they are written. It
// yields nothing for any other node.
func pairsOf(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			return
		}

		for pair := range slices.Chunk(node.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}

	return node
}

func isNull(node *yaml.Node) bool {
	return node.ShortTag() == "!!null"
}
