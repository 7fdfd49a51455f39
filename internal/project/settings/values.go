package settings

// This file has the types from which the tagged structs are built.
//
// Types that contain other values use the form of UnmarshalYAML that takes a
// function. The other form would start a new decoder, without KnownFields.

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// unmarshalFunc decodes the current node into a value. It can be called more than once.
type unmarshalFunc = func(value any) error

// nodeCapture keeps the node that it is decoded from.
type nodeCapture struct {
	node *yaml.Node
}

func (c *nodeCapture) UnmarshalYAML(node *yaml.Node) error {
	c.node = node

	return nil
}

func currentNode(unmarshal unmarshalFunc) *yaml.Node {
	var capture nodeCapture

	// A nodeCapture accepts any node.
	_ = unmarshal(&capture)

	return capture.node
}

// list is a YAML list. A single value is accepted as a list of one.
type list[T any] []T

func (l *list[T]) UnmarshalYAML(unmarshal unmarshalFunc) error {
	if currentNode(unmarshal).Kind == yaml.SequenceNode {
		return unmarshal((*[]T)(l))
	}

	*l = make(list[T], 1)

	return unmarshal(&(*l)[0])
}

// mapping is a YAML mapping whose keys are the tagged fields of the struct T.
type mapping[T any] struct {
	fields T
	line   int
}

// unknownField matches the error that KnownFields causes.
var unknownField = regexp.MustCompile(`(?s)^line (\d+): field (.*) not found in type`)

func (m *mapping[T]) UnmarshalYAML(unmarshal unmarshalFunc) error {
	var entries orderedMap[yaml.Node]
	if err := unmarshal(&entries); err != nil {
		return err
	}

	// The library treats "workspace:" with no value as if it were absent. That
	// is harmless for a list or a mapping, but here it would select a default.
	for field := range reflect.TypeFor[T]().Fields() {
		isScalar := field.Type.Kind() == reflect.String || field.Type.Kind() == reflect.Int
		if value, isSet := entries.values[field.Tag.Get("yaml")]; isSet && isScalar && isNull(&value) {
			return invalidValue(&value, "is empty")
		}
	}

	node := currentNode(unmarshal)
	m.line = node.Line

	err := unmarshal(&m.fields)
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		if match := unknownField.FindStringSubmatch(typeErr.Errors[0]); match != nil {
			line, _ := strconv.Atoi(match[1])

			return errorNaming(node, line, func(name string) string {
				return fmt.Sprintf("unknown key %q in %s: %s", match[2], name, suggest(match[2], keysOf[T]()))
			})
		}
	}

	return err
}

// keysOf returns the sorted keys of a tagged struct.
func keysOf[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	slices.Sort(keys)

	return keys
}

// orderedMap is a YAML mapping whose keys the user chooses.
type orderedMap[T any] struct {
	// keys are in the order of the file. Those that "<<" merges in come last.
	keys   []*yaml.Node
	values map[string]T
}

func (m *orderedMap[T]) UnmarshalYAML(unmarshal unmarshalFunc) error {
	node := currentNode(unmarshal)
	if err := m.addKeys(node, map[string]bool{}); err != nil {
		return err
	}

	return unmarshal(&m.values)
}

func (m *orderedMap[T]) addKeys(node *yaml.Node, seen map[string]bool) error {
	node = resolveAlias(node)
	if node.Kind != yaml.MappingNode {
		return wrongType(node, "a mapping of keys to values")
	}

	var merged []*yaml.Node
	for key, value := range pairsOf(node) {
		key = resolveAlias(key)
		isMerge := key.ShortTag() == "!!merge"

		switch {
		case isMerge && value.Kind == yaml.SequenceNode:
			merged = value.Content
		case isMerge:
			merged = []*yaml.Node{value}
		case !seen[key.Value]:
			seen[key.Value] = true
			m.keys = append(m.keys, key)

			// Unless a key such as 2024 is a string, the library lets a merged value replace its own.
			key.Tag = "!!str"
		}
	}

	for _, source := range merged {
		if err := m.addKeys(source, seen); err != nil {
			return err
		}
	}

	return nil
}

// scalarText returns any scalar as it is written, so that the namespace 2024 or
// the ref 1.10 does not become a number.
func scalarText(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode {
		return "", wrongType(node, "text")
	}

	return node.Value, nil
}

// text is any scalar.
type text string

func (t *text) UnmarshalYAML(node *yaml.Node) error {
	value, err := scalarText(node)
	*t = text(value)

	return err
}

// policyCommand is a command for sh. An empty one would accept every plan.
type policyCommand string

func (c *policyCommand) UnmarshalYAML(node *yaml.Node) error {
	value, err := scalarText(node)
	if err != nil {
		return err
	}
	if strings.TrimSpace(value) == "" {
		return errorAtLine(node.Line, "a policy is a command, and this one is empty")
	}
	*c = policyCommand(value)

	return nil
}

// convertStrings converts a list of one string type to another. It keeps nil as nil.
func convertStrings[To, From ~string](values []From) []To {
	var converted []To
	for _, value := range values {
		converted = append(converted, To(value))
	}

	return converted
}

// oneOf returns a scalar that must be one of the choices.
func oneOf[T ~string](node *yaml.Node, choices ...T) (string, error) {
	value, err := scalarText(node)
	if err != nil {
		return "", err
	}

	if !slices.Contains(choices, T(value)) {
		return "", invalidValue(node, "cannot be %q: %s", value, suggest(value, convertStrings[string](choices)))
	}

	return value, nil
}

// positiveInt is a whole number from 1 up.
type positiveInt int

func (p *positiveInt) UnmarshalYAML(node *yaml.Node) error {
	number, err := strconv.ParseUint(node.Value, 10, 31)
	if err != nil || number == 0 {
		return wrongType(node, "a whole number from 1 up")
	}
	*p = positiveInt(number)

	return nil
}

// duration is a valid duration that is not negative, as the user wrote it.
type duration string

func (d *duration) UnmarshalYAML(node *yaml.Node) error {
	parsed, err := time.ParseDuration(node.Value)
	if err != nil || parsed < 0 {
		return wrongType(node, "a duration with its unit, such as 90s or 5m")
	}
	*d = duration(node.Value)

	return nil
}

// parsed returns nil if the duration is not set.
func (d duration) parsed() *time.Duration {
	parsed, err := time.ParseDuration(string(d))
	if err != nil {
		return nil
	}

	return &parsed
}
