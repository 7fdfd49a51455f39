package addrs

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

type keyKind uint8

const (
	noKey keyKind = iota
	intKey
	stringKey
	unknownKey
)

// Key tells the instances of a repeated block apart. The zero Key is the
// absence of one.
type Key struct {
	kind keyKind
	num  int
	text string
}

// IntKey is a key made by count.
func IntKey(n int) Key { return Key{kind: intKey, num: n} }

// StringKey is a key made by for_each.
func StringKey(s string) Key { return Key{kind: stringKey, text: s} }

// UnknownKey stands for all keys of a block that cannot be expanded yet. It is
// written [*], which Terraform refuses as a target.
func UnknownKey() Key { return Key{kind: unknownKey} }

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.kind == noKey }

// IsUnknown reports whether k is UnknownKey.
func (k Key) IsUnknown() bool { return k.kind == unknownKey }

// Int returns the index of a count key.
func (k Key) Int() (int, bool) { return k.num, k.kind == intKey }

// Text returns the text of a for_each key.
func (k Key) Text() (string, bool) { return k.text, k.kind == stringKey }

// String returns the key with its brackets, or "" for no key.
func (k Key) String() string {
	switch k.kind {
	case intKey:
		return "[" + strconv.Itoa(k.num) + "]"
	case stringKey:
		return "[" + quote(k.text) + "]"
	case unknownKey:
		return "[*]"
	default:
		return ""
	}
}

func (k Key) compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.kind, other.kind),
		cmp.Compare(k.num, other.num),
		strings.Compare(k.text, other.text),
	)
}

// mayEqual is equality in which an unknown key stands for any.
func (k Key) mayEqual(other Key) bool {
	return k == other || k.IsUnknown() || other.IsUnknown()
}

// matches is like mayEqual, but k also stands for any key if it is absent.
func (k Key) matches(other Key) bool {
	return k.IsZero() || k.mayEqual(other)
}

// quote writes s as an HCL string that holds no template sequence.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case (r == '$' || r == '%') && strings.HasPrefix(s[i+1:], "{"):
			b.WriteRune(r)
			b.WriteRune(r)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
