package funcs

import (
	"errors"
	"io"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"gopkg.in/yaml.v3"
)

// The checks here look at JSON, YAML and CSV text before it is decoded.

// checkSeparators bounds what a parser would build: each element of a YAML or
// CSV document ends in a comma or a line break.
func checkSeparators(args []cty.Value) error {
	text := args[0].AsString()
	return checkElements(float64(strings.Count(text, ",") + strings.Count(text, "\n")))
}

func checkJSON(args []cty.Value) error {
	text := args[0].AsString()
	depth, elements, quoted := 0, 0.0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			elements++
			if depth++; depth > MaxDepth {
				return tooLarge(MaxDepth, "levels of nesting")
			}
		case c == ']' || c == '}':
			depth--
		case c == ',':
			elements++
		}
	}
	return checkElements(elements)
}

// checkYAML measures each document with its aliases written out.
func checkYAML(args []cty.Value) error {
	var total size
	decoder := yaml.NewDecoder(strings.NewReader(args[0].AsString()))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return tooLarge(MaxDepth, "levels of nesting")
		case err != nil:
			return err
		}
		if err := total.addYAML(&document, 0); err != nil {
			return err
		}
	}
}

func (s *size) addYAML(node *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return tooLarge(MaxDepth, "levels of nesting")
	}
	if node.Alias != nil {
		node = node.Alias
	}
	s.elements++
	s.bytes += float64(len(node.Value))
	for _, child := range node.Content {
		if err := s.addYAML(child, depth+1); err != nil {
			return err
		}
	}
	return s.check()
}
