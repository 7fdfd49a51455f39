package eval

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// object returns the instance as a reference sees it.
func (i *Instance) object() *value {
	if i.value == nil {
		i.value = i.withMarks(i.newObject())
	}
	return i.value
}

func (i *Instance) newObject() *value {
	before, read := i.Before(), i.forecast.confirmedReads[i.Address]
	switch {
	case i.hasPlannedValues():
		return lazyObject(plannedKeys(i.Change.After, i.Change.AfterUnknown), func(name string) *value {
			after, unknowns := i.Change.After[name], i.Change.AfterUnknown[name]
			if !planjson.Marked(unknowns) {
				return fromJSON(after)
			}
			return overlay(after, unknowns, i.argument(name), i.computed(name))
		})
	case read != nil && i.Action() == planjson.NoOp:
		return fromJSON(read.Values).markedLike(read.Sensitive)
	case before != nil && i.Action() == planjson.NoOp && !i.isStale():
		return fromJSON(before).mapParts(i.markedAsConfigured)
	}
	v := lazyObject(i.argumentNames(), func(name string) *value {
		set := i.argument(name)
		if set.isNull() || i.Exists() && i.Action() != planjson.Replace && i.Node.Ignores(name) {
			return i.unset(name)
		}
		if confirmed := i.confirmedValue(name); confirmed != nil && !set.deep().isDeferred() {
			return confirmed
		}
		return i.withSchema(set, name)
	})
	v.rest = i.unset
	return v
}

// withMarks marks an instance's attributes as the plans, the state and its provider do.
func (i *Instance) withMarks(v *value) *value {
	switch change := i.verdict(); {
	case i.Address.Resource.Mode == addrs.Ephemeral:
		return v.marked(ephemeral)
	case change != nil && change.After != nil:
		return v.markedLike(change.AfterSensitive)
	case i.Prior != nil && i.forecast.run.HasValues:
		v = v.markedLike(i.Prior.Sensitive)
	}
	shape := planjson.Values{}
	for _, name := range providers.For(i.Address.Resource).Sensitive {
		shape[name] = true
	}
	return v.markedLike(shape)
}

// markedAsConfigured adds the marks that an argument may have gained since the state was written.
func (i *Instance) markedAsConfigured(name string, stored *value) *value {
	if i.Node != nil && !i.forecast.answered(i.Node) {
		return stored.markedAs(i.argument(name))
	}
	return stored
}

// isStale reports whether a data source was read with other arguments than it has now.
func (i *Instance) isStale() bool {
	return i.Address.Resource.Mode == addrs.Data && !i.forecast.answered(i.Node) && len(i.ChangedArguments()) > 0
}

// unset returns an attribute that the configuration does not decide, of an
// instance that was not planned. The name "" stands for all of them.
func (i *Instance) unset(name string) *value {
	action := i.Action()
	kept := action == planjson.NoOp || action == planjson.Update && (name == "id" || i.Node.Ignores(name))
	if confirmed := i.confirmedValue(name); confirmed != nil {
		return confirmed
	}
	if action == planjson.Create && i.isImported() {
		// Its own plan reads it.
		return &value{kind: unknown, scalar: isScalar(name)}
	}
	if i.Address.Resource.Type == providers.TerraformData && name != "" && name != "id" {
		// Its only computed attribute is output, which follows input.
		input := i.argument("input")
		switch {
		case name != "output" && !i.Exists() || (input == nil || input.isNull()) && action == planjson.Create:
			return nullValue()
		case name != "output":
			kept = true
		case kept && i.Before() == nil && input != nil && !i.Node.Ignores("input"):
			return input.remarked(0)
		}
	}
	if !kept {
		return cmp.Or(i.knownToProvider(name), i.computed(name))
	}
	if before, ok := i.Before()[name]; ok && !i.isStale() {
		return fromJSON(before)
	}
	if i.Prior != nil && name == "id" && i.Node.IsManaged() && i.Prior.Values[name] != nil {
		return fromJSON(i.Prior.Values[name])
	}
	return &value{kind: unknown, from: i.deferredBy().from, scalar: isScalar(name)}
}

// computed returns an attribute that the apply of this instance decides.
func (i *Instance) computed(name string) *value {
	v := unknownFrom(originTrail(i, name))
	if i.Address.Resource.Mode != addrs.Managed {
		v.from = i.deferredBy().from
	}
	v.scalar, v.notNull = isScalar(name), i.Address.Resource.Type == providers.TerraformData && name == "id"
	v.notEmpty = name == "id" && i.Address.Resource.Mode == addrs.Managed
	if input := i.argument("input"); i.Address.Resource.Type == providers.TerraformData && name == "output" && input != nil {
		v.scalar, v.draft = !input.maybeSequence(), input.sketch
	}
	return v
}

// isScalar tells by its name that an attribute is no list, for want of a schema.
func isScalar(name string) bool {
	return slices.Contains([]string{"id", "arn", "name"}, name[strings.LastIndex(name, "_")+1:])
}

// withSchema lets the nested blocks in an argument have attributes beyond those that are set.
func (i *Instance) withSchema(v *value, name string) *value {
	switch {
	case v.kind == list && len(v.items) > 0 && v.items[0].isBlock:
		blocks := make([]*value, len(v.items))
		for n, block := range v.items {
			blocks[n] = i.withSchema(block, name)
		}
		return listValue(blocks).marked(v.marks)
	case v.notNull:
		return pending(nil, []*value{v}, nil).marked(v.marks)
	case v.kind == object && (v.isBlock || name == "metadata"):
		block := lazyObject(v.keys, func(key string) *value {
			if attr := v.get(key); !attr.isNull() {
				return i.withSchema(attr, "")
			}
			return i.unset("")
		})
		block.isBlock, block.rest = true, func(string) *value { return i.unset("") }
		return block.marked(v.marks)
	default:
		return v
	}
}
