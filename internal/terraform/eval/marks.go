package eval

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// marks say why a value must not be shown. They pass from value to value as the
// engine's do, so that the forecast refuses the same keys. Where engines or
// their versions differ, the fewer marks count.
type marks uint8

const (
	sensitive marks = 1 << iota
	ephemeral
)

// marked returns the value with more marks of its own.
func (v *value) marked(m marks) *value { return v.remarked(v.marks | m) }

func (v *value) remarked(m marks) *value {
	if v.marks == m || v.kind == failed {
		return v
	}
	if v.load != nil && v.attrs == nil {
		// The copy shares what either of them loads.
		v.attrs = map[string]*value{}
	}
	copied := *v
	copied.marks = m
	return &copied
}

// allMarks returns the marks of the value and of all its parts.
func (v *value) allMarks() marks {
	v.resolve()
	return v.marks | v.innerMarks
}

func ownMarks(values ...*value) (m marks) {
	for _, v := range values {
		m |= v.marks
	}
	return m
}

func allMarks(values ...*value) (m marks) {
	for _, v := range values {
		m |= v.allMarks()
	}
	return m
}

// keepsMarks names the functions that leave the marks of elements where they
// are. Any other gives its whole result the marks of all that it is given.
var keepsMarks = map[string]bool{
	"length": true, "keys": true, "values": true, "flatten": true, "tolist": true, "tomap": true, "reverse": true,
	"lookup": true, "element": true, "slice": true, "merge": true, "concat": true, "zipmap": true, "setproduct": true, "chunklist": true,
}

// resultMarks returns the marks that a function's result has as a whole.
func resultMarks(function string, args []*value) marks {
	switch {
	case function == "lookup" && len(args) == 3:
		// The default's marks count only where it is the result.
		return ownMarks(args[:2]...)
	case keepsMarks[function]:
		return ownMarks(args...)
	default:
		return allMarks(args...)
	}
}

// onMarks holds the functions that work on marks.
var onMarks = map[string]func(*value) *value{
	"sensitive":       func(v *value) *value { return v.marked(sensitive) },
	"nonsensitive":    func(v *value) *value { return v.remarked(v.marks &^ sensitive) },
	"ephemeralasnull": withoutEphemeral,
	// A log does not say what is sensitive.
	"issensitive": func(v *value) *value { return scalarFrom(v.deep()) },
}

func withoutEphemeral(v *value) *value {
	switch {
	case v.marks&ephemeral != 0:
		return nullValue()
	case v.allMarks()&ephemeral == 0:
		return v
	default:
		return v.mapParts(func(_ string, part *value) *value { return withoutEphemeral(part) })
	}
}

// mapParts returns a list or object with each part changed. A list's indexes are given in digits.
func (v *value) mapParts(change func(step string, part *value) *value) *value {
	switch parts := v.unpack(); parts.kind {
	case list:
		changed := &value{kind: list, marks: v.marks, isSet: parts.isSet}
		for i, item := range parts.items {
			changed.items = append(changed.items, change(strconv.Itoa(i), item))
		}
		return changed
	case object:
		changed := lazyObject(parts.keys, func(key string) *value { return change(key, parts.get(key)) })
		if changed.marks, changed.isBlock = v.marks, parts.isBlock; parts.rest != nil {
			changed.rest = func(key string) *value { return change(key, parts.rest(key)) }
		}
		return changed
	default:
		return v
	}
}

// markedLike marks the parts of a value for which a plan's sensitive_values, in their shape, hold true.
func (v *value) markedLike(shape any) *value {
	if !planjson.Marked(shape) {
		return v
	}
	if shape == true {
		return v.marked(sensitive)
	}
	return v.mapParts(func(step string, part *value) *value { return part.markedLike(partOf(shape, step)) })
}

// markedAs marks the parts of a value that are sensitive in another of its shape, which may be nil.
func (v *value) markedAs(other *value) *value {
	if other == nil || other.allMarks()&sensitive == 0 {
		return v
	}
	return v.mapParts(func(step string, part *value) *value {
		return part.markedAs(partAt(other, stringValue(step), hcl.Range{}))
	}).marked(other.marks & sensitive)
}

// partOf returns an attribute of decoded JSON, or an element by its index in digits, or nil.
func partOf(decoded any, step string) any {
	switch d := decoded.(type) {
	case map[string]any:
		return d[step]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(d) {
			return d[i]
		}
	}
	return nil
}

// declaredMarks returns those that a variable or output asks for.
func declaredMarks(node *config.Node) (m marks) {
	if node.Flag("sensitive") {
		m |= sensitive
	}
	if node.Flag("ephemeral") {
		m |= ephemeral
	}
	return m
}
