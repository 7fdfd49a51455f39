package eval

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// marks is a bit set of the reasons why a value must not be shown.
//
// Marks pass from value to value as they do in Terraform, so that the forecast
// rejects the same for_each keys. Where Terraform and OpenTofu, or their versions,
// disagree, a value gets only the marks that all of them give it.
type marks uint8

const (
	markSensitive marks = 1 << iota
	markEphemeral
)

// declaredMarks returns the marks that a variable or output declares.
func declaredMarks(node *config.Node) marks {
	var declared marks
	if node.IsTrue("sensitive") {
		declared |= markSensitive
	}
	if node.IsTrue("ephemeral") {
		declared |= markEphemeral
	}

	return declared
}

// addMarks returns the value with additional marks. It does not change v.
func (v *value) addMarks(added marks) *value {
	return v.replaceMarks(v.marks | added)
}

// replaceMarks returns the value with exactly the given marks. Its parts keep
// theirs. It does not change v.
func (v *value) replaceMarks(replacement marks) *value {
	if v.marks == replacement || v.kind == kindFailed {
		return v
	}

	// The copy shares this map, so each attribute is still computed only once.
	if v.load != nil && v.attrs == nil {
		v.attrs = map[string]*value{}
	}

	copied := *v
	copied.marks = replacement

	return &copied
}

// allMarks returns the marks of the value and of all its parts.
func (v *value) allMarks() marks {
	v.summarize()

	return v.marks | v.innerMarks
}

// mayBeSensitive reports whether a part of the value is sensitive, or may be once it
// is known. seen holds the values that have been looked at, since parts are shared.
func (v *value) mayBeSensitive(seen map[*value]bool) bool {
	if v.marks&markSensitive != 0 {
		return true
	}
	if v.kind == kindKnown || seen[v] {
		return false
	}
	seen[v] = true

	return slices.ContainsFunc(slices.Concat(v.candidates, v.elements()), func(part *value) bool {
		return part.mayBeSensitive(seen)
	})
}

func allMarksOf(values ...*value) marks {
	var combined marks
	for _, v := range values {
		combined |= v.allMarks()
	}

	return combined
}

// ownMarksOf returns the marks of the values themselves, without those of their parts.
func ownMarksOf(values ...*value) marks {
	var combined marks
	for _, v := range values {
		combined |= v.marks
	}

	return combined
}

// keepsElementMarks holds the functions that leave the mark of an element on that
// element. Any other function marks its whole result if any part of an argument is
// marked.
var keepsElementMarks = map[string]bool{
	"chunklist":  true,
	"concat":     true,
	"element":    true,
	"flatten":    true,
	"keys":       true,
	"length":     true,
	"lookup":     true,
	"merge":      true,
	"reverse":    true,
	"setproduct": true,
	"slice":      true,
	"tolist":     true,
	"tomap":      true,
	"values":     true,
	"zipmap":     true,
}

// resultMarks returns the marks that the result of a function has as a whole.
func resultMarks(function string, args []*value) marks {
	// The marks of lookup's default count only if it is the result.
	if function == "lookup" && len(args) == 3 {
		return ownMarksOf(args[:2]...)
	}
	if keepsElementMarks[function] {
		return ownMarksOf(args...)
	}

	return allMarksOf(args...)
}

// passesOnSensitivity reports whether the result of a function may be sensitive as a whole, once its arguments
// are known.
func passesOnSensitivity(function string, args []*value) bool {
	if keepsElementMarks[function] || markFunctions[function] != nil {
		return false
	}

	seen := map[*value]bool{}

	return slices.ContainsFunc(args, func(arg *value) bool { return arg.kind == kindUnknown && arg.mayBeSensitive(seen) })
}

// markFunctions holds the functions that read or change marks.
var markFunctions = map[string]func(*value) *value{
	"sensitive": func(v *value) *value {
		return v.addMarks(markSensitive)
	},
	"nonsensitive": func(v *value) *value {
		return v.replaceMarks(v.marks &^ markSensitive)
	},
	"issensitive": func(v *value) *value {
		// A plan's log does not say what is sensitive, so marks may be missing here.
		return unknownScalar(v.allOrigins())
	},
	"ephemeralasnull": ephemeralAsNull,
}

func ephemeralAsNull(v *value) *value {
	if v.marks&markEphemeral != 0 {
		return nullValue()
	}
	if v.allMarks()&markEphemeral == 0 {
		return v
	}

	return v.mapElements(func(_ string, element *value) *value {
		return ephemeralAsNull(element)
	})
}

// markSensitivePaths marks the parts of a value that a plan or the state lists as
// sensitive. They do so with decoded JSON that has the shape of the value, and true
// at each sensitive part.
func (v *value) markSensitivePaths(sensitivePaths any) *value {
	if !planjson.Marked(sensitivePaths) {
		return v
	}
	if sensitivePaths == true {
		return v.addMarks(markSensitive)
	}

	return v.mapElements(func(step string, element *value) *value {
		return element.markSensitivePaths(jsonChild(sensitivePaths, step))
	})
}

// markSensitiveLike marks the parts of a value that are sensitive in another value
// of the same shape. The other value may be nil.
func (v *value) markSensitiveLike(other *value) *value {
	if other == nil || other.allMarks()&markSensitive == 0 {
		return v
	}

	marked := v.mapElements(func(step string, element *value) *value {
		return element.markSensitiveLike(elementAt(other, stringValue(step), hcl.Range{}))
	})

	return marked.addMarks(other.marks & markSensitive)
}

// mapElements returns a list or object in which each element is replaced by the
// result of transform. The step is the element's key, or its index in digits. Any
// other value is returned unchanged.
func (v *value) mapElements(transform func(step string, element *value) *value) *value {
	collection := v.unpack()

	switch collection.kind {
	case kindList:
		mapped := &value{kind: kindList, marks: v.marks, isSet: collection.isSet}
		for n, item := range collection.items {
			mapped.items = append(mapped.items, transform(strconv.Itoa(n), item))
		}
		return mapped

	case kindObject:
		mapped := lazyObject(collection.keys, func(key string) *value {
			return transform(key, collection.attribute(key))
		})
		mapped.marks = v.marks
		mapped.isBlock = collection.isBlock
		mapped.lacks = collection.lacks

		if collection.hasUnlistedAttributes() {
			mapped.otherAttribute = func(key string) *value {
				return transform(key, collection.otherAttribute(key))
			}
		}
		return mapped

	default:
		return v
	}
}
