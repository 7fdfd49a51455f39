package addrs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParseTarget reads the address of a module, a resource or an instance.
func ParseTarget(text string) (Target, error) {
	target, err := parse(text)
	if err != nil {
		return Target{}, fmt.Errorf("%q is not a Terraform address: %w", text, err)
	}
	return target, nil
}

// ParseInstance reads the address of a resource instance.
func ParseInstance(text string) (Instance, error) {
	target, err := ParseTarget(text)
	if err == nil && target.IsModule() {
		return Instance{}, fmt.Errorf("%q names a module, not a resource", text)
	}
	return Instance(target), err
}

// BlockOf drops the keys from the text of an address. Anything else is returned as it is.
func BlockOf(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	target, err := ParseTarget(text)
	switch {
	case err != nil:
		return text
	case target.IsModule():
		return target.Module.Module().String()
	default:
		return Instance(target).Block().String()
	}
}

// ParseModuleInstance reads the address of a module instance. The root module's is empty.
func ParseModuleInstance(text string) (ModuleInstance, error) {
	if text == "" {
		return ModuleInstance{}, nil
	}
	target, err := ParseTarget(text)
	if err == nil && !target.IsModule() {
		return ModuleInstance{}, fmt.Errorf("%q names a resource, not a module", text)
	}
	return target.Module, err
}

// Part is a name in an address, with the key that follows it.
type Part struct {
	Name string
	Key  Key
}

// maxParts bounds the recursion over module paths.
const maxParts = 1024

// FromParts reads an address that is already cut at its dots.
func FromParts(parts []Part) (Target, error) {
	if len(parts) == 0 || len(parts) > maxParts {
		return Target{}, fmt.Errorf("it must have between 1 and %d parts", maxParts)
	}

	var target Target
	for len(parts) > 0 && parts[0].Name == "module" {
		if len(parts) < 2 || !parts[0].Key.IsZero() {
			return Target{}, errors.New(`"module" must be followed by a name`)
		}
		target.Module = target.Module.Child(parts[1].Name, parts[1].Key)
		parts = parts[2:]
	}
	if len(parts) == 0 {
		return target, nil
	}

	if mode, ok := modePrefixes[parts[0]]; ok {
		target.Resource.Mode = mode
		parts = parts[1:]
	}
	if len(parts) != 2 || !parts[0].Key.IsZero() {
		return Target{}, errors.New("a resource is written TYPE.NAME or data.TYPE.NAME")
	}
	if _, reserved := modePrefixes[parts[0]]; reserved || parts[0].Name == "module" {
		return Target{}, fmt.Errorf("%q is not a resource type", parts[0].Name)
	}

	target.Resource.Type = parts[0].Name
	target.Resource.Name = parts[1].Name
	target.Key = parts[1].Key

	return target, nil
}

var modePrefixes = map[Part]Mode{{Name: "resource"}: Managed, {Name: "data"}: Data, {Name: "ephemeral"}: Ephemeral}

// parse does not use HCL's parser, which is many times slower over the
// addresses of a large plan and has no syntax for an unknown key.
func parse(text string) (Target, error) {
	if !utf8.ValidString(text) {
		return Target{}, errors.New("it is not UTF-8")
	}

	parts := make([]Part, 0, 8)
	for {
		part, rest, err := parsePart(text)
		if err != nil {
			return Target{}, err
		}
		parts = append(parts, part)

		if rest == "" {
			return FromParts(parts)
		}
		if rest[0] != '.' {
			return Target{}, fmt.Errorf("unexpected %q", rest)
		}
		text = rest[1:]
	}
}

// parsePart reads a name and its key, if it has one, and returns the text that follows.
func parsePart(text string) (Part, string, error) {
	end := strings.IndexFunc(text, endsName)
	if end < 0 {
		end = len(text)
	}

	first, _ := utf8.DecodeRuneInString(text)
	if end == 0 || first == '-' || unicode.IsDigit(first) {
		return Part{}, "", errors.New("a name is missing, or does not start with a letter")
	}

	rest, hasKey := strings.CutPrefix(text[end:], "[")
	if !hasKey {
		return Part{Name: text[:end]}, rest, nil
	}

	key, rest, err := parseKey(rest)

	return Part{Name: text[:end], Key: key}, rest, err
}

func endsName(r rune) bool {
	if r == '_' || r == '-' {
		return false
	}

	return !unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Mn, unicode.Mc, unicode.Pc)
}

// parseKey reads what follows an opening bracket, and returns what follows the closing one.
func parseKey(text string) (Key, string, error) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		return parseStringKey(quoted)
	}
	inner, rest, closed := strings.Cut(text, "]")
	if closed && inner == "*" {
		return UnknownKey(), rest, nil
	}
	n, err := strconv.ParseUint(inner, 10, 31)
	if !closed || err != nil {
		return Key{}, "", errors.New(`a key is a whole number or is in double quotes, as in [0] or ["name"]; ` +
			`put the address in single quotes in a shell`)
	}
	return IntKey(int(n)), rest, nil
}

func parseStringKey(text string) (Key, string, error) {
	var key strings.Builder
	for text != "" && text[0] != '"' {
		switch {
		case strings.HasPrefix(text, "$${"), strings.HasPrefix(text, "%%{"):
			key.WriteString(text[1:3])
			text = text[3:]
		case text[0] == '\\':
			r, _, rest, err := strconv.UnquoteChar(text, '"')
			if err != nil || !strings.ContainsRune(`nrtuU"\`, rune(text[1])) {
				return Key{}, "", errors.New("a key holds an invalid escape sequence")
			}
			key.WriteRune(r)
			text = rest
		default:
			key.WriteByte(text[0])
			text = text[1:]
		}
	}
	rest, closed := strings.CutPrefix(text, `"]`)
	if !closed {
		return Key{}, "", errors.New(`a key lacks its closing "]`)
	}
	return StringKey(key.String()), rest, nil
}
