package eval

// This file finds the keys that a count or for_each is sure to have, although Terraform does not know all
// of them yet. Suppose that a tenant is added:
//
//	for_each = { for tenant in terraform_data.tenant : tenant.id => tenant }
//
// One id is unknown, so to Terraform the whole map is. But whatever that id is, the other tenants keep their
// keys, and their instances can be compared with the state like any other.
//
// The sure part of an unknown value is what it will hold in any case:
//
//   - of a map, an object with some of its attributes;
//   - of a list or set, a list with some of its elements, whose positions mean nothing;
//   - of a number, the least that it can be.
//
// Terraform knows none of this during a plan, so a sure part never makes an argument known. But its elements
// become keys and each.value in the forecast that unchanged.go asks. When in doubt, leave an element out.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// withSurePart gives an unknown value a way to compute its sure part. It returns any other value as it is.
func (v *value) withSurePart(compute func() *value) *value {
	return refined(v, func(v *value) {
		var sure *value
		v.sure = func() *value {
			if sure == nil {
				// A cycle of references finds this value instead of recursing forever.
				sure = nullValue()
				sure = compute().surePart()
			}
			return sure
		}
	})
}

// surePart returns what the value will hold in any case. That is null if nothing is sure.
func (v *value) surePart() *value {
	switch {
	case v.isPartlyKnownSet():
		return knownStrings(v.items)
	case v.kind == kindUnknown && v.sure != nil:
		return v.sure()
	case v.hasUnknownKeys() || v.kind == kindFailed:
		return nullValue()
	default:
		return v.unpack()
	}
}

// knownStrings returns a set of those items that are known strings.
func knownStrings(items []*value) *value {
	set := &value{kind: kindList, isSet: true}

	seen := map[string]bool{}
	for _, item := range items {
		if item.isKnownString() && !item.isNull() && !seen[item.cty.AsString()] {
			seen[item.cty.AsString()] = true
			set.items = append(set.items, item)
		}
	}

	return set
}

// addSureKeys puts before the unknown key of an expansion the keys that it is sure to have. It adds only those that
// are in the state, because the unknown key stands for all new instances.
func (s *scope) addSureKeys(node *config.Node, e *expansion) {
	if !s.forecast.plan.storedModules[s.address] {
		return
	}

	isStored := func(key addrs.Key) bool {
		if node.Kind == config.Call {
			return s.forecast.plan.storedModules[s.address.Child(node.Name, key)]
		}

		instance := s.forecast.instances[addrs.Instance{Module: s.address, Resource: node.Resource, Key: key}]
		return instance != nil && instance.Prior != nil
	}

	// This is the expansion as it would be if the argument were only its sure part.
	sure := &expansion{argument: s.evalTopLevel(node, nil, e.argument.surePart)}

	var keys []addrs.Key
	switch name, _ := node.Repetition(); name {
	case "count":
		least, _ := sure.argument.asInt()
		for len(keys) < least && isStored(addrs.IntKey(len(keys))) {
			keys = append(keys, addrs.IntKey(len(keys)))
		}

	case "for_each":
		if sure.argument.kind == kindList {
			sure.argument = knownStrings(sure.argument.items)
		}
		keys, _ = sure.forEachKeys(node.Range)
		keys = lists.Filter(keys, isStored)
	}

	e.sureKeys = map[addrs.Key]repetitionData{}
	for _, key := range keys {
		e.sureKeys[key] = sure.repetitionFor(key)
	}
	e.keys = slices.Concat(keys, e.keys)
}

// sureResultOfFunction returns the sure part of a function's result. It knows the functions that keep the elements
// of their arguments.
func sureResultOfFunction(name string, args []*value) *value {
	var elements []*value
	for _, arg := range args {
		elements = append(elements, arg.surePart().elements()...)
		if len(elements) > maxInstances {
			return nullValue()
		}
	}

	switch name {
	case "concat", "tolist", "values", "reverse":
		return listValue(elements)

	case "toset", "setunion":
		return knownStrings(elements)

	case "distinct", "sort":
		return listValue(knownStrings(elements).items)

	case "compact":
		isNotEmpty := func(item *value) bool { return item.cty.AsString() != "" }
		return listValue(lists.Filter(knownStrings(elements).items, isNotEmpty))

	case "flatten":
		return listValue(sureLeaves(elements))

	case "length":
		return intValue(len(elements))

	case "merge", "tomap":
		return sureMerge(args)

	case "keys":
		if object := sureMerge(args); object.kind == kindObject {
			return keysFunc(object)
		}
	}

	return nullValue()
}

// sureLeaves returns what flatten is sure to keep of some elements.
func sureLeaves(elements []*value) []*value {
	var leaves []*value
	for _, element := range elements {
		if !element.maybeSequence() {
			leaves = append(leaves, element)
		} else if list := element.surePart(); list.kind == kindList {
			leaves = append(leaves, sureLeaves(list.items)...)
		}
	}

	return leaves
}

// sureMerge returns the attributes that a merge of maps is sure to have. A map with unknown keys may override
// all before it.
func sureMerge(maps []*value) *value {
	attrs := map[string]*value{}
	for _, next := range maps {
		if next.hasUnknownKeys() {
			attrs = map[string]*value{}
		}

		sure := next.surePart()
		for _, key := range sure.keys {
			attrs[key] = sure.attribute(key)
		}
	}

	return objectValue(attrs)
}

// sureResultOfFor returns the sure part of a for expression over a collection.
func (ev evaluator) sureResultOfFor(expr *hclsyntax.ForExpr, collection *value) *value {
	// A group may get more items.
	if expr.Group {
		return nullValue()
	}

	var items []*value
	attrs := map[string]*value{}

	sure := collection.surePart()
	ev.forecast.iterate(sure, func(key, element *value) {
		// An unknown set may yet be converted to a list, so not even its elements have known keys.
		if collection.kind == kindUnknown && sure.kind == kindList {
			key = unknownScalar(nil)
		}
		inner := ev.bind(expr.KeyVar, key).bind(expr.ValVar, element)

		if expr.CondExpr != nil {
			if isTrue, _ := inner.eval(expr.CondExpr).asBool(); !isTrue {
				return
			}
		}

		item := inner.eval(expr.ValExpr)
		if expr.KeyExpr == nil {
			items = append(items, item)
			return
		}

		if name, isKnown := inner.eval(expr.KeyExpr).asString(); isKnown {
			attrs[name] = item
		}
	})

	if expr.KeyExpr == nil {
		return listValue(items)
	}

	return objectValue(attrs)
}

// sureAttribute returns an attribute from the sure part of an unknown value.
func sureAttribute(object, key *value) *value {
	if sure := object.surePart(); sure.kind == kindObject {
		return index(sure, key, hcl.Range{})
	}

	return nullValue()
}
