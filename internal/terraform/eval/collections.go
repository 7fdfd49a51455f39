package eval

// This file evaluates the syntax that builds collections or takes them apart:
// indexing, object constructors, for expressions, splats and nested blocks.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/config"
)

// traverse applies steps such as .name and [0] to a value.
func traverse(v *value, traversal hcl.Traversal) *value {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = index(v, stringValue(step.Name), step.SrcRange)
		case hcl.TraverseIndex:
			v = index(v, knownValue(step.Key), step.SrcRange)
		}
	}

	return v
}

// index returns collection[key], with the marks that Terraform would give it.
func index(collection, key *value, at hcl.Range) *value {
	element := elementAt(collection, key, at).addMarks(collection.marks)

	// Terraform drops the marks of a key that names an attribute of an object.
	isKnownNonObject := collection.kind == kindKnown && !collection.cty.Type().IsObjectType()
	if collection.kind == kindList || isKnownNonObject {
		return element.addMarks(key.marks)
	}

	return element
}

// elementAt is index without the marks of the collection and the key.
func elementAt(collection, key *value, at hcl.Range) *value {
	switch {
	case collection.kind == kindFailed:
		return collection
	case key.kind == kindFailed:
		return key
	case collection.isNull():
		return noSuchElement(at)
	case collection.sample != nil:
		return collection.sample
	case key.kind == kindUnknown:
		origins := key.allOrigins().union(collection.shapeOrigins()).union(mayBeAbsent)
		return unknownChoice(origins, collection.elements()...)
	case key.kind != kindKnown:
		return noSuchElement(at)
	}

	switch collection.kind {
	case kindKnown:
		element, diagnostics := hcl.Index(collection.cty, key.cty, &at)
		if diagnostics.HasErrors() {
			return noSuchElement(at)
		}
		return knownValue(element)
	case kindList:
		return elementOfList(collection, key, at)
	case kindObject:
		return elementOfObject(collection, key, at)
	default:
		return elementOfUnknown(collection, key, at)
	}
}

func noSuchElement(at hcl.Range) *value {
	return failedValue(at, "it names an element or attribute that is not there")
}

func elementOfList(list, key *value, at hcl.Range) *value {
	n, isNumber := key.asInt()
	if isNumber && n >= 0 && n < len(list.items) {
		return list.items[n]
	}

	// Nested blocks are always held as a list here. For Terraform, a block that may
	// appear only once can be an object instead, but only its schema says so.
	if !isNumber && len(list.items) == 1 && list.items[0].isBlock {
		return index(list.items[0], key, at)
	}

	return noSuchElement(at)
}

func elementOfObject(object, key *value, at hcl.Range) *value {
	name, ok := key.asString()
	if !ok {
		return noSuchElement(at)
	}
	if attr := object.attribute(name); attr != nil {
		return attr
	}

	// JSON syntax writes a nested block as an object, which block[0] must also find.
	if object.isBlock && key.cty.Type() == cty.Number {
		return object
	}

	if object.hasUnlistedAttributes() && (object.lacks == nil || !object.lacks(name)) {
		return object.otherAttribute(name)
	}

	return noSuchElement(at)
}

func elementOfUnknown(collection, key *value, at hcl.Range) *value {
	if collection.isInstances {
		if instance := index(collection.surePart(), key, at); instance.kind != kindFailed {
			return instance
		}
	}

	candidates := slices.Clone(collection.possibleElements)
	for _, candidate := range collection.candidates {
		candidates = append(candidates, index(candidate, key, at))
	}

	element := unknownChoice(collection.origins.union(mayBeAbsent), candidates...)
	if collection.sure != nil {
		element = element.withSurePart(func() *value { return sureAttribute(collection, key) })
	}
	if collection.fillPlaceholders != nil {
		element.fillPlaceholders = func() cty.Value {
			return index(knownValue(collection.withPlaceholders()), key, at).withPlaceholders()
		}
	}

	return element
}

// shapeBuilder tracks whether the length and keys of a collection under
// construction are still known.
type shapeBuilder struct {
	// shapeUnknown is set once a key, a condition or the length of an input is
	// unknown. shapeOrigins says why, but can be empty even then.
	shapeUnknown bool
	shapeOrigins *originSet

	// marks are those of the keys, conditions and inputs that decide the shape.
	marks marks
}

func (b *shapeBuilder) makeShapeUnknown(origins *originSet) {
	b.shapeUnknown = true
	b.shapeOrigins = b.shapeOrigins.union(origins)
}

// listBuilder builds a list whose length may be unknown.
type listBuilder struct {
	shapeBuilder

	items []*value
}

func (b *listBuilder) result() *value {
	if b.shapeUnknown {
		return unknownCollection(b.shapeOrigins, b.items...).addMarks(b.marks)
	}

	return listValue(b.items).addMarks(b.marks)
}

// objectBuilder builds an object whose keys may be unknown.
type objectBuilder struct {
	shapeBuilder

	// attrs holds the attributes that are certain to exist, and possibleElements the
	// values of those whose key or presence is unknown.
	attrs            map[string]*value
	possibleElements []*value

	failure *value
}

// add adds an attribute whose key may be unknown.
func (b *objectBuilder) add(key, element *value, at hcl.Range) {
	b.marks |= key.marks
	name, isString := key.asString()

	switch {
	case b.failure != nil:
		// The first failure is the result.
	case key.kind == kindFailed:
		b.failure = key
	case key.kind == kindUnknown:
		b.addPossible(key.allOrigins(), element)
	case !isString:
		b.failure = failedValue(at, "a key is not a string")
	case b.attrs == nil:
		b.attrs = map[string]*value{name: element}
	default:
		b.attrs[name] = element
	}
}

// addPossible adds elements whose keys or presence are unknown until origins are applied.
func (b *objectBuilder) addPossible(origins *originSet, elements ...*value) {
	b.makeShapeUnknown(origins)
	b.possibleElements = append(b.possibleElements, elements...)
}

func (b *objectBuilder) result() *value {
	if b.failure != nil {
		return b.failure
	}

	certain := objectValue(b.attrs)
	if !b.shapeUnknown || certain.kind == kindFailed {
		return certain.addMarks(b.marks)
	}

	return newUnknown(b.shapeOrigins, []*value{certain}, b.possibleElements).addMarks(b.marks)
}

func (ev evaluator) evalObject(expr *hclsyntax.ObjectConsExpr) *value {
	var object objectBuilder
	for _, item := range expr.Items {
		object.add(ev.eval(item.KeyExpr), ev.eval(item.ValueExpr), item.KeyExpr.Range())
	}

	return object.result()
}

// iterate calls visit for each element of a collection. It returns false if the
// value is not a collection, and stops early if the budget runs out.
//
// If the keys are unknown, it calls visit once, with an unknown key and an unknown
// element that represent all of them.
func (f *Forecast) iterate(collection *value, visit func(key, element *value)) bool {
	if collection.kind == kindObject {
		collection = collection.enumerable()
	}
	collection = collection.unpack()

	switch collection.kind {
	case kindList:
		for n, item := range collection.items {
			if !f.budget.spend(1) {
				break
			}

			if collection.isSet {
				visit(item, item)
			} else {
				visit(intValue(n), item)
			}
		}

	case kindObject:
		for _, key := range collection.keys {
			if !f.budget.spend(1) {
				break
			}

			visit(stringValue(key), collection.attribute(key))
		}

	case kindUnknown:
		origins := collection.shapeOrigins()
		visit(unknownScalar(origins), collection.anyElement(origins))

	default:
		return false
	}

	return true
}

// hasUnknownKeys reports whether iterate would visit one unknown element in place
// of the real ones.
func (v *value) hasUnknownKeys() bool {
	return v.kind == kindUnknown || v.hasUnlistedAttributes()
}

// forLoop is the state of a for expression while it is evaluated.
type forLoop struct {
	expr       *hclsyntax.ForExpr
	collection *value

	// output tracks the shape, marks and failure of either form of the expression.
	// The form [for ...] collects its results in items instead of adding them there.
	output objectBuilder
	items  []*value

	// groups holds the values so far for each key of {for ... : key => value...}.
	groups map[string][]*value
}

func (ev evaluator) evalFor(expr *hclsyntax.ForExpr) *value {
	collection := ev.eval(expr.CollExpr)
	if collection.kind == kindFailed {
		return collection
	}

	loop := forLoop{expr: expr, collection: collection, groups: map[string][]*value{}}
	loop.output.marks = collection.marks
	if collection.hasUnknownKeys() {
		loop.output.makeShapeUnknown(collection.shapeOrigins())
	}

	isCollection := ev.forecast.iterate(collection, func(key, element *value) {
		loop.runIteration(ev.bind(expr.KeyVar, key).bind(expr.ValVar, element))
	})
	if !isCollection {
		return failedValue(expr.CollExpr.Range(), "it iterates over something that is not a collection")
	}
	if ev.forecast.budget.isExhausted() {
		return tooLarge(expr.SrcRange)
	}

	return loop.result().withSurePart(func() *value { return ev.sureResultOfFor(expr, collection) })
}

func (l *forLoop) result() *value {
	if l.expr.KeyExpr != nil || l.output.failure != nil {
		return l.output.result()
	}
	if failed := firstFailure(l.items); failed != nil {
		return failed
	}

	list := listBuilder{shapeBuilder: l.output.shapeBuilder, items: l.items}

	return list.result()
}

// runIteration evaluates the body of the loop. The evaluator has the loop's
// variables bound to one element.
func (l *forLoop) runIteration(ev evaluator) {
	// isCertain says whether this iteration is certain to add to the result.
	isCertain := !l.collection.hasUnknownKeys()
	// A Sample assumes that it does.
	isAssumed := l.collection.sample != nil && l.expr.CondExpr == nil

	if l.expr.CondExpr != nil {
		condition := ev.eval(l.expr.CondExpr)
		l.output.marks |= condition.marks

		isTrue, ok := condition.asBool()
		switch {
		case condition.kind == kindUnknown:
			isCertain = false
			l.output.makeShapeUnknown(condition.allOrigins())
		case condition.kind == kindFailed:
			l.output.failure = condition
		case !ok:
			l.output.failure = failedValue(l.expr.CondExpr.Range(), "a condition is not true or false")
		case !isTrue:
			return
		}
	}

	item := ev.eval(l.expr.ValExpr)
	if isAssumed && item.kind == kindFailed {
		l.output.failure = item
	}

	if l.expr.KeyExpr == nil {
		// A failure in an iteration that may not happen is not an error.
		if isCertain || item.kind != kindFailed {
			l.items = append(l.items, item)
		}
		return
	}

	key := ev.eval(l.expr.KeyExpr)
	if l.expr.Group {
		item = l.addToGroup(key, item)
	}

	if isCertain {
		l.output.add(key, item, l.expr.KeyExpr.Range())
	} else {
		l.output.addPossible(key.allOrigins(), item)
	}
}

// addToGroup adds an item to the list for its key, and returns that list.
func (l *forLoop) addToGroup(key, item *value) *value {
	name, ok := key.asString()
	if !ok {
		return unknownCollection(key.allOrigins(), item)
	}

	l.groups[name] = append(l.groups[name], item)

	return &value{kind: kindList, items: l.groups[name]}
}

// evalSplat evaluates source[*].rest.
func (ev evaluator) evalSplat(expr *hclsyntax.SplatExpr, source *value) *value {
	if source.kind == kindFailed {
		return source
	}
	if source.isNull() {
		return knownValue(cty.EmptyTupleVal)
	}

	var results []*value
	visit := func(item *value) {
		inner := ev
		inner.bindings = &binding{splatItem: expr.Item, value: item, outer: ev.bindings}
		results = append(results, inner.eval(expr.Each))
	}

	// A splat treats a value that is not a list as a list of that one value.
	if source.kind != kindUnknown && !source.maybeSequence() {
		visit(source)
		return listValue(results)
	}

	// The same holds for whatever an unknown source turns out to be.
	for _, candidate := range source.candidates {
		if !candidate.maybeSequence() {
			visit(candidate)
		}
	}

	for _, element := range source.elements() {
		visit(element)
	}

	if failed := firstFailure(results); failed != nil && source.sample != nil {
		return failed
	}

	if source.kind == kindUnknown {
		return unknownCollection(source.shapeOrigins(), results...).withSurePart(func() *value {
			return ev.evalSplat(expr, listValue(source.surePart().items))
		})
	}

	return listValue(results)
}

// evalArgument evaluates the attribute of a body that has the given name, or else
// all nested blocks of that type, as a list. It returns nil if the body has neither.
func (ev evaluator) evalArgument(body *hclsyntax.Body, name string) *value {
	if attr := body.Attributes[name]; attr != nil {
		return ev.eval(attr.Expr)
	}

	var blocks listBuilder
	found := false

	for _, block := range body.Blocks {
		if config.BlockName(block) != name {
			continue
		}
		found = true

		if block.Type != "dynamic" {
			blocks.items = append(blocks.items, ev.evalBlock(block.Body))
			continue
		}

		forEach, generated := ev.evalDynamicBlock(block)
		blocks.items = append(blocks.items, generated...)
		blocks.marks |= forEach.marks
		if forEach.hasUnknownKeys() {
			blocks.makeShapeUnknown(forEach.shapeOrigins())
		}
	}

	if !found {
		return nil
	}

	// The list is a candidate, so that the blocks keep their positions in it.
	if blocks.shapeUnknown {
		return unknownChoice(blocks.shapeOrigins, listValue(blocks.items)).addMarks(blocks.marks)
	}

	return blocks.result()
}

// evalBlock evaluates the body of a nested block as an object.
func (ev evaluator) evalBlock(body *hclsyntax.Body) *value {
	attrs := map[string]*value{}
	for _, name := range config.NamesInBody(body) {
		attrs[name] = ev.evalArgument(body, name)
	}

	block := objectValue(attrs)
	block.isBlock = block.kind == kindObject

	return block
}

// evalDynamicBlock returns the value of a dynamic block's for_each, and the blocks
// that it generates. A failure is returned as the only block.
func (ev evaluator) evalDynamicBlock(block *hclsyntax.Block) (forEach *value, generated []*value) {
	const invalid = "a dynamic block is not valid"

	attr := block.Body.Attributes["for_each"]
	if attr == nil || len(block.Body.Blocks) != 1 {
		return nullValue(), []*value{failedValue(block.TypeRange, invalid)}
	}

	forEach = ev.eval(attr.Expr)
	if forEach.kind == kindFailed {
		return forEach, []*value{forEach}
	}

	content := block.Body.Blocks[0].Body
	isCollection := ev.forecast.iterate(forEach, func(key, element *value) {
		iterator := objectValue(map[string]*value{"key": key, "value": element})
		generated = append(generated, ev.bind(config.Iterator(block), iterator).evalBlock(content))
	})
	if !isCollection {
		return forEach, []*value{failedValue(attr.SrcRange, invalid)}
	}

	return forEach, generated
}
