package eval

import (
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/planjson"
)

// knownToProvider returns a computed set whose elements the provider tells
// apart while it plans a new object, or nil for any other attribute.
func (i *Instance) knownToProvider(name string) *value {
	set := providers.For(i.Address.Resource).KnownKeys
	if set == nil || set.Attribute != name || i.argument(set.If) == nil {
		return nil
	}
	if text, ok := i.argument(set.If).text(); ok && text != set.Is {
		return nil
	}
	if i.Action() == planjson.Update && i.Before() != nil {
		return fromJSON(i.Before()[name])
	}
	element := func(key *value) *value {
		attrs := map[string]*value{set.Key: key}
		for _, attribute := range set.Computed {
			attrs[attribute] = scalarFrom(originTrail(i, name))
		}
		return objectValue(attrs)
	}
	var keys []string
	var marks marks
	for _, argument := range set.From {
		v := i.argument(argument)
		if v == nil {
			continue
		}
		if !v.isWhole() {
			from := i.argumentTrail(set.From)
			return pending(from, nil, []*value{element(scalarFrom(from))})
		}
		keys, marks = append(keys, Strings(toJSON(v.cty))...), marks|v.allMarks()
	}
	slices.Sort(keys)
	elements := &value{kind: list, isSet: true}
	for _, key := range slices.Compact(keys) {
		elements.items = append(elements.items, element(stringValue(key)))
	}
	return elements.marked(marks)
}
