package eval

// This file builds the value that a reference to a resource instance yields.

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// object returns the instance as an expression that refers to it sees it.
func (i *Instance) object() *value {
	if i.cache.object == nil {
		i.cache.object = i.markAttributes(i.unmarkedObject())
	}

	return i.cache.object
}

// unmarkedObject takes the attributes from the best source that there is: the plan,
// the preview plan, the state if nothing changes, or else the configuration.
func (i *Instance) unmarkedObject() *value {
	if i.hasPlannedValues() {
		return i.plannedObject()
	}

	if read := i.forecast.plan.previewReads[i.Address]; read != nil && i.Action() == splitter.NoOp {
		return fromJSON(read.Values).markSensitivePaths(read.Sensitive)
	}

	if before := i.Before(); before != nil && i.Action() == splitter.NoOp && !i.isStaleRead() {
		return fromJSON(before).mapElements(i.markLikeArgument)
	}

	object := lazyObject(i.argumentNames(), i.configuredAttribute)
	object.otherAttribute = i.unsetAttribute
	if i.forecast.outlook == sampling {
		object.lacks = func(name string) bool { return i.forecast.lacksAttribute(i.Address.Resource, name) }
	}

	return object
}

// isStaleRead reports whether the state holds the result of a data source that was
// read with other arguments than it has now. Under sure keys no old result is trusted.
func (i *Instance) isStaleRead() bool {
	if i.Address.Resource.Mode != addrs.Data || i.forecast.plannedWithValues(i.Node) {
		return false
	}

	return i.forecast.outlook == withSureKeys || len(i.ChangedArguments()) > 0
}

// markAttributes marks the attributes that a plan, the state or the provider says
// are secret.
func (i *Instance) markAttributes(object *value) *value {
	if i.Address.Resource.Mode == addrs.Ephemeral {
		return object.addMarks(markEphemeral)
	}
	if change := i.plannedChange(); change != nil && change.After != nil {
		return object.markSensitivePaths(change.AfterSensitive)
	}

	if i.Prior != nil && i.forecast.run.HasValues {
		object = object.markSensitivePaths(i.Prior.Sensitive)
	}

	sensitivePaths := planjson.Values{}
	for _, name := range i.resourceType().Sensitive {
		sensitivePaths[name] = true
	}

	return object.markSensitivePaths(sensitivePaths)
}

// markLikeArgument adds to an attribute from the state the marks that its argument
// may have gained since the state was written.
func (i *Instance) markLikeArgument(name string, stored *value) *value {
	if i.Node == nil || i.forecast.plannedWithValues(i.Node) {
		return stored
	}

	return stored.markSensitiveLike(i.argument(name))
}

// plannedObject returns the instance's planned values, with an origin for each
// unknown value among them.
func (i *Instance) plannedObject() *value {
	return lazyObject(plannedAttributeNames(i.Change.After, i.Change.AfterUnknown), func(name string) *value {
		after, afterUnknown := i.Change.After[name], i.Change.AfterUnknown[name]
		if i.forecast.outlook == openUpdates && i.Change.Action == splitter.Update && afterUnknown != true {
			afterUnknown = openEmptyParts(after, afterUnknown, i.argument(name))
		}
		if !planjson.Marked(afterUnknown) && i.holdsPlanTime(name) {
			return i.argument(name)
		}
		if !planjson.Marked(afterUnknown) {
			return fromJSON(after)
		}
		if (i.forecast.outlook == guessing || i.forecast.outlook == sampling) && i.argument(name) != nil {
			return i.configuredAttribute(name)
		}

		return plannedValue(after, afterUnknown, i.argument(name), i.computedAttribute(name))
	})
}

// holdsPlanTime reports whether an argument comes from plantimestamp, so that the next plan has another value for it.
func (i *Instance) holdsPlanTime(name string) bool {
	if i.Node == nil || i.Change.Action == splitter.NoOp || !i.forecast.mayBeImpure(i.Node) || i.Node.IgnoresPartOf(name) {
		return false
	}

	sources := i.argumentOrigins([]string{name}).sources()

	return sources.PerPlanFunction != "" || sources.HasPartOfPlanTime
}

// plannedAttributeNames lists the attributes of a planned object. A plan leaves the
// unknown ones out of after, and lists them only in afterUnknown.
func plannedAttributeNames(after, afterUnknown planjson.Values) []string {
	return mergeKeys(slices.Collect(maps.Keys(after)), afterUnknown)
}

// plannedValue converts a part of a planned attribute. A plan says which values are
// unknown, but not why. If the configured value at the same place is unknown, that
// is the reason. Otherwise the provider computes the value, and computed is used.
//
// The configured value is nil if the argument is not set.
func plannedValue(after, afterUnknown any, configured, computed *value) *value {
	if !planjson.Marked(afterUnknown) {
		return fromJSON(after)
	}

	configuredAt := func(key *value) *value {
		if configured == nil {
			return nil
		}

		return index(configured, key, hcl.Range{})
	}

	switch unknownParts := afterUnknown.(type) {
	case []any:
		knownParts, _ := after.([]any)

		items := make([]*value, len(unknownParts))
		for n := range unknownParts {
			var known any
			if n < len(knownParts) {
				known = knownParts[n]
			}
			items[n] = plannedValue(known, unknownParts[n], configuredAt(intValue(n)), computed)
		}
		return listValue(items)

	case map[string]any:
		knownParts, _ := after.(map[string]any)

		return lazyObject(plannedAttributeNames(knownParts, unknownParts), func(key string) *value {
			return plannedValue(knownParts[key], unknownParts[key], configuredAt(stringValue(key)), computed)
		})
	}

	if configured == nil || !configured.allOrigins().isDeferred() {
		return computed
	}

	// The provider need not keep what Terraform knew about the configured value, such
	// as its keys, so the whole value is unknown.
	return unknownChoice(configured.allOrigins(), configured)
}

// previewedAttribute returns an attribute that is wholly known in the preview plan,
// or nil.
func (i *Instance) previewedAttribute(name string) *value {
	if i.PreviewChange == nil || isWriteOnly(name) || planjson.Marked(i.PreviewChange.AfterUnknown[name]) {
		return nil
	}

	after, ok := i.PreviewChange.After[name]
	if !ok {
		return nil
	}

	return fromJSON(after)
}

// configuredAttribute returns an attribute that the configuration sets, for an
// instance that was not planned.
func (i *Instance) configuredAttribute(name string) *value {
	configured := i.argument(name)
	if configured.isNull() {
		return i.unsetAttribute(name)
	}

	// ignore_changes has no effect on an object that is created or replaced.
	if i.Exists() && i.Action() != splitter.Replace && i.Node.Ignores(name) {
		return i.unsetAttribute(name)
	}

	if previewed := i.previewedAttribute(name); previewed != nil && !configured.allOrigins().isDeferred() {
		return previewed
	}

	if before := i.Before(); before != nil && i.Action() != splitter.Replace && i.Node.IgnoresPartOf(name) {
		ignored, _ := comparison{ignoredPaths: i.Node.IgnoredPaths()}.descend(name)
		configured = ignored.keepIgnored(configured, before[name])
	}

	return i.asProviderReturnsIt(configured, name)
}

// asProviderReturnsIt adjusts a configured value for having passed through the
// provider. Its nested blocks gain attributes beyond those that are set, and an
// unknown string loses what was known about it.
func (i *Instance) asProviderReturnsIt(v *value, name string) *value {
	switch {
	case v.kind == kindList && len(v.items) > 0 && v.items[0].isBlock:
		blocks := make([]*value, len(v.items))
		for n, block := range v.items {
			blocks[n] = i.asProviderReturnsIt(block, name)
		}
		return listValue(blocks).addMarks(v.marks)

	case v.notNull || v.prefix != "" || v.length != nil || v.number != nil:
		return unknownChoice(nil, v).addMarks(v.marks)

	case v.kind == kindObject && (v.isBlock || name == "metadata"):
		block := lazyObject(v.keys, func(key string) *value {
			attr := v.attribute(key)
			if attr.isNull() {
				return i.unsetAttribute("")
			}
			return i.asProviderReturnsIt(attr, "")
		})
		block.isBlock = true
		block.otherAttribute = func(string) *value { return i.unsetAttribute("") }

		return block.addMarks(v.marks)

	default:
		return v
	}
}

// unsetAttribute returns an attribute that the configuration does not decide, for
// an instance that was not planned. The name "" means any such attribute.
func (i *Instance) unsetAttribute(name string) *value {
	action := i.Action()

	if previewed := i.previewedAttribute(name); previewed != nil {
		return previewed
	}

	// The plan that imports an object also reads it, so Terraform will know the value.
	if action == splitter.Create && i.isImported() {
		return unknownAttribute(name, nil)
	}

	survivesUpdate := action == splitter.Update && (name == "id" || i.Node.Ignores(name))
	isKept := action == splitter.NoOp || survivesUpdate

	// Apart from id, terraform_data computes only output, which follows input.
	if i.isTerraformData() && name != "" && name != "id" {
		input := i.argument("input")
		isNewWithoutInput := action == splitter.Create && (input == nil || input.isNull())

		switch {
		case isNewWithoutInput, name != "output" && !i.Exists():
			return nullValue()
		case name != "output":
			isKept = true
		case isKept && i.Before() == nil && input != nil && !i.Node.Ignores("input"):
			// The state is not available, but an unchanged output equals the input.
			return input.replaceMarks(0)
		}
	}

	if isKept {
		return i.keptAttribute(name)
	}
	if set := i.setWithKnownKeys(name); set != nil {
		return set
	}

	return i.computedAttribute(name)
}

// keptAttribute returns an attribute that the apply leaves as it is.
func (i *Instance) keptAttribute(name string) *value {
	if before, ok := i.Before()[name]; ok && !i.isStaleRead() {
		return fromJSON(before)
	}

	// Even a plan's log holds the id of each object that it refreshed.
	if name == "id" && i.Prior != nil && i.Node.IsManaged() && i.Prior.Values[name] != nil {
		return fromJSON(i.Prior.Values[name])
	}

	return unknownAttribute(name, i.deferralOrigins())
}

// computedAttribute returns an attribute that is unknown until this instance is
// applied. For a data source, it is unknown until the read is no longer deferred.
func (i *Instance) computedAttribute(name string) *value {
	if guessed := i.guessedAttribute(name); guessed != nil {
		return guessed
	}

	origins := originOf(i, name)
	if !i.isManaged() {
		origins = i.deferralOrigins()
	}

	v := unknownAttribute(name, origins)
	v.notNull = name == "id" && i.isTerraformData()
	v.notEmpty = name == "id" && i.isManaged()

	input := i.argument("input")
	if i.isTerraformData() && name == "output" && input != nil {
		v.notSequence = !input.maybeSequence()
		v.fillPlaceholders = input.withPlaceholders
		if !i.Node.IgnoresPartOf("input") {
			v = v.withSurePart(func() *value { return input })
		}
	}

	return v
}

// unknownAttribute returns an unknown attribute of a resource. Without a schema,
// only a name such as "id" or "role_arn" can tell that it is not a list.
func unknownAttribute(name string, origins *originSet) *value {
	lastWord := name[strings.LastIndex(name, "_")+1:]
	if lastWord == "id" || lastWord == "arn" || lastWord == "name" {
		return unknownScalar(origins)
	}

	return unknownValue(origins)
}

// setWithKnownKeys returns the attribute that the resource type's KnownKeys
// describes. It returns nil for any other attribute.
func (i *Instance) setWithKnownKeys(name string) *value {
	known := i.resourceType().KnownKeys
	if known == nil || known.Attribute != name {
		return nil
	}

	condition := i.argument(known.If)
	if condition == nil {
		return nil
	}
	if text, ok := condition.asString(); ok && text != known.Is {
		return nil
	}

	if i.Action() == splitter.Update && i.Before() != nil {
		return fromJSON(i.Before()[name])
	}

	newElement := func(key *value) *value {
		attrs := map[string]*value{known.Key: key}
		for _, attribute := range known.Computed {
			attrs[attribute] = unknownScalar(originOf(i, name))
		}

		return objectValue(attrs)
	}

	set := &value{kind: kindList, isSet: true}

	var keys []string
	for _, argument := range known.From {
		v := i.argument(argument)
		if v == nil {
			continue
		}
		if !v.isWhollyKnown() {
			origins := i.argumentOrigins(known.From)
			return unknownCollection(origins, newElement(unknownScalar(origins)))
		}

		keys = append(keys, StringsIn(toJSON(v.cty))...)
		set.marks |= v.allMarks()
	}

	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		set.items = append(set.items, newElement(stringValue(key)))
	}

	return set
}
