package eval

// This file gives input variables their values, and converts the values of
// variables and outputs to their declared types.

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

// Assignment is one -var-file or -var argument.
type Assignment struct {
	// File is the path of a -var-file, relative to the root module.
	File string

	// Name and Value are those of a -var. They are used if File is empty.
	Name, Value string
}

// readAssignments finds the expression that each root variable is set to. As in
// Terraform, the environment comes first, then the files that are loaded
// automatically, then the command line, and a later assignment wins.
func (f *Forecast) readAssignments() error {
	var assignments []Assignment
	for name := range f.config.Root.Variables {
		if text, ok := f.evidence.Environment[name]; ok {
			assignments = append(assignments, Assignment{Name: name, Value: text})
		}
	}
	for _, file := range config.AutomaticVarFiles(f.config.Dir) {
		assignments = append(assignments, Assignment{File: file})
	}
	assignments = append(assignments, f.evidence.Assignments...)

	f.assigned = map[string]hclsyntax.Expression{}
	for _, assignment := range assignments {
		if err := f.assign(assignment); err != nil {
			return err
		}
	}

	return nil
}

func (f *Forecast) assign(assignment Assignment) error {
	if assignment.File != "" {
		exprs, err := config.ReadVarFile(f.config.Dir, assignment.File)
		if err != nil {
			return fmt.Errorf("reading variables: %w", err)
		}

		maps.Copy(f.assigned, exprs)

		return nil
	}

	name, text := assignment.Name, assignment.Value

	variable := f.config.Root.Variables[name]
	if variable == nil {
		return fmt.Errorf("--var names %q, which the root module does not declare: correct or remove it", name)
	}

	// The text is a literal string, unless the variable declares a type that is not
	// primitive. Then it is an HCL expression.
	f.assigned[name] = &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text)}

	isExpression := variable.Attribute("type") != nil && !f.declaredTypeOf(variable).constraint.IsPrimitiveType()
	if !isExpression || config.CheckNesting([]byte(text)) != nil {
		return nil
	}

	expr, diagnostics := hclsyntax.ParseExpression([]byte(text), variable.Range.Filename, variable.Range.Start)
	if diagnostics.HasErrors() {
		return fmt.Errorf("the value given for the variable %q is not a valid expression of its type: "+
			`write it in HCL, such as '["a", "b"]', or put it in a --var-file`, name)
	}
	f.assigned[name] = expr

	return nil
}

// evalVariable returns the value of an input variable in this module instance.
func (s *scope) evalVariable(variable *config.Node) *value {
	v := s.givenValue(variable)

	rejectsNull := variable.Attribute("nullable") != nil && !variable.IsTrue("nullable")
	needsDefault := v == nil || (rejectsNull && v.isNull())
	if defaultExpr := variable.Attribute("default"); needsDefault && defaultExpr != nil {
		v = evaluator{scope: s}.eval(defaultExpr)
	}

	if v == nil {
		doubt := Doubt{
			Reason:   variable.String() + " was given no value",
			At:       variable.Range,
			Kind:     NoValue,
			Variable: variable,
		}

		return doubtValue(doubt).addMarks(declaredMarks(variable))
	}

	return s.forecast.applyDeclaration(variable, v)
}

// givenValue returns the value that the module call, the plan or the user gives to
// a variable, or nil if there is none.
func (s *scope) givenValue(variable *config.Node) *value {
	if variable.Argument != nil {
		return s.callEvaluator().eval(variable.Argument.Expr)
	}
	if s.parent != nil {
		return nil
	}

	if planned, ok := s.forecast.run.Variables[variable.Name]; ok {
		return fromJSON(planned)
	}
	if expr := s.forecast.assigned[variable.Name]; expr != nil {
		return evaluator{scope: s}.eval(expr)
	}

	return nil
}

// applyDeclaration gives a value the type and the marks that its variable or output
// declares.
func (f *Forecast) applyDeclaration(node *config.Node, v *value) *value {
	return f.convert(v, f.declaredTypeOf(node), node.Range).addMarks(declaredMarks(node))
}

// declaredType is a type constraint with the defaults of its optional attributes.
type declaredType struct {
	constraint cty.Type

	// defaults is nil if there are none.
	defaults *typeexpr.Defaults
}

// declaredTypeOf returns the type of a variable or output. A missing or invalid
// type accepts any value.
func (f *Forecast) declaredTypeOf(node *config.Node) declaredType {
	if cached, ok := f.cache.declaredTypes[node.Declaration]; ok {
		return cached
	}

	declared := declaredType{constraint: cty.DynamicPseudoType}
	if expr := node.Attribute("type"); expr != nil {
		constraint, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
		if !diagnostics.HasErrors() {
			declared = declaredType{constraint: constraint, defaults: defaults}
		}
	}
	f.cache.declaredTypes[node.Declaration] = declared

	return declared
}

// elementType returns the type of the elements of a collection type.
func (t declaredType) elementType() declaredType {
	return declaredType{constraint: t.constraint.ElementType(), defaults: t.childDefaults("")}
}

// attributeType returns the type of an attribute of an object type.
func (t declaredType) attributeType(name string) declaredType {
	return declaredType{constraint: t.constraint.AttributeType(name), defaults: t.childDefaults(name)}
}

func (t declaredType) childDefaults(name string) *typeexpr.Defaults {
	if t.defaults == nil {
		return nil
	}

	return t.defaults.Children[name]
}

// attributeDefault returns the value of an optional attribute that is not set.
func (t declaredType) attributeDefault(name string) *value {
	if t.defaults == nil {
		return nullValue()
	}
	if v, ok := t.defaults.DefaultValues[name]; ok {
		return knownValue(v)
	}

	return nullValue()
}

// convert converts a value, which may be partly unknown, to a type. It also fills
// in optional attributes.
func (f *Forecast) convert(v *value, to declaredType, at hcl.Range) *value {
	if to.constraint == cty.DynamicPseudoType || v.kind == kindFailed {
		return v
	}

	// A set takes over the marks of its elements. In any other type, a marked part
	// keeps its own mark, so the value must be converted part by part.
	isSet := to.constraint.IsSetType()

	var converted *value
	switch {
	case v.isWhollyKnown() && (isSet || v.innerMarks == 0):
		converted = f.convertKnown(v, to, at)
	case v.kind == kindUnknown:
		converted = f.convertUnknown(v, to, at).withAssumptionsOf(v)
	case v.kind == kindList:
		converted = f.convertList(v, to, at)
	default:
		converted = f.convertObject(v, to, at)
	}

	if isSet {
		return converted.addMarks(v.allMarks())
	}

	return converted.addMarks(v.marks)
}

func (f *Forecast) convertAll(values []*value, to declaredType, at hcl.Range) []*value {
	converted := make([]*value, len(values))
	for n, v := range values {
		converted[n] = f.convert(v, to, at)
	}

	return converted
}

func (f *Forecast) convertKnown(v *value, to declaredType, at hcl.Range) *value {
	if !f.budget.spendOnValues(v) {
		return tooLarge(at)
	}

	given := v.cty
	if to.defaults != nil && !given.IsNull() {
		given = to.defaults.Apply(given)
	}

	converted, err := funcs.Convert(given, to.constraint)
	if errors.Is(err, funcs.ErrTooLarge) {
		return tooLarge(at)
	}
	if err != nil {
		return failedValue(at, "a value does not have its declared type")
	}

	return knownValue(converted)
}

func (f *Forecast) convertUnknown(v *value, to declaredType, at hcl.Range) *value {
	ty := to.constraint

	// The value is a string already, and keeps what is known about it.
	if v.notNull && ty == cty.String {
		return v
	}

	possibleElements := v.possibleElements
	if ty.IsCollectionType() {
		possibleElements = f.convertAll(possibleElements, to.elementType(), at)
	}

	converted := newUnknown(v.origins, f.convertAll(v.candidates, to, at), possibleElements)
	converted.notSequence = ty.IsPrimitiveType() || ty.IsMapType() || ty.IsObjectType()
	converted.fillPlaceholders = v.withPlaceholders

	if ty.IsCollectionType() || ty == cty.Number {
		converted = converted.withSurePart(func() *value { return f.convert(v.surePart(), to, at) })
	}

	// The shape of a set depends on all of its elements.
	if ty.IsSetType() {
		converted.origins = converted.origins.union(v.allOrigins())
	}

	return converted
}

func (f *Forecast) convertList(list *value, to declaredType, at hcl.Range) *value {
	switch {
	case to.constraint.IsSetType():
		return toSetFunc(listValue(f.convertAll(list.items, to.elementType(), at)))
	case !to.constraint.IsListType():
		return list
	case list.isPartlyKnownSet():
		return f.convert(list.enumerable(), to, at)
	default:
		return listValue(f.convertAll(list.items, to.elementType(), at))
	}
}

func (f *Forecast) convertObject(object *value, to declaredType, at hcl.Range) *value {
	ty := to.constraint
	attrs := map[string]*value{}

	switch {
	case ty.IsMapType() && !object.hasUnlistedAttributes():
		for n, element := range f.convertAll(object.elements(), to.elementType(), at) {
			attrs[object.keys[n]] = element
		}

	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attr := index(object, stringValue(name), at)

			isUnset := attr.kind == kindFailed || attr.isNull()
			if isUnset && ty.AttributeOptional(name) {
				attr = to.attributeDefault(name)
			}

			attrs[name] = f.convert(attr, to.attributeType(name), at)
		}

	default:
		return object
	}

	return objectValue(attrs)
}
