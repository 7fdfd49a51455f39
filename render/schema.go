package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"tfsplit/docs"
	"tfsplit/splitter"
)

var compiledSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	const name = "urn:tfsplit:stage-plan"

	document, err := jsonschema.UnmarshalJSON(strings.NewReader(docs.StagePlanSchema))
	if err != nil {
		return nil, err
	}

	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}

	return compiler.Compile(name)
})

// validateAgainstSchema checks the JSON form of a plan against the published schema. It works on
// the plan and not on a file, so that a plan built in Go gets the same checks as one that was read.
func validateAgainstSchema(plan *splitter.Plan) error {
	schema, err := compiledSchema()
	if err != nil {
		return err
	}

	encoded, err := json.Marshal(withEmptyLists(plan))
	if err != nil {
		return err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	if err != nil {
		return err
	}

	err = schema.Validate(document)
	if violation, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return errors.New(describeViolation(firstViolation(violation)))
	}

	return err
}

// firstViolation picks one specific problem from the validator's tree of them. The validator
// visits fields in random order, so this goes by location, to give the same message every time.
func firstViolation(violation *jsonschema.ValidationError) *jsonschema.ValidationError {
	// The causes of a oneOf are its alternatives, and none of them alone is the problem.
	_, isOneOf := violation.ErrorKind.(*kind.OneOf)
	if isOneOf || len(violation.Causes) == 0 {
		return violation
	}

	var specific []*jsonschema.ValidationError
	for _, cause := range violation.Causes {
		specific = append(specific, firstViolation(cause))
	}

	return slices.MinFunc(specific, func(a, b *jsonschema.ValidationError) int {
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
}

// shapeRules has a message for each definition in the schema that allows only some combinations
// of its fields.
var shapeRules = map[string]string{
	"input":   "must have either a file or a name, and a value only with a name and from_settings",
	"include": "must have one of local, project (with file, and optionally ref), remote, template and component",
}

// describeViolation returns a message that starts with the path of the field.
func describeViolation(violation *jsonschema.ValidationError) string {
	field := fieldPath(violation.InstanceLocation)

	switch problem := violation.ErrorKind.(type) {
	case *kind.Enum:
		return fmt.Sprintf("%s is %q, and must be one of %v", field, fmt.Sprint(problem.Got), problem.Want)

	case *kind.Minimum:
		return fmt.Sprintf("%s is %s, and must be at least %s",
			field, problem.Got.RatString(), problem.Want.RatString())

	case *kind.MinLength, *kind.MinItems:
		// The schema has no other minimum length than 1.
		return field + " must not be empty"

	case *kind.OneOf, *kind.DependentRequired:
		if rule, ok := shapeRules[path.Base(violation.SchemaURL)]; ok {
			return field + " " + rule
		}
	}

	return violation.Error()
}

// fieldPath writes a location as jq does, such as stages[0].changes[2].action.
func fieldPath(location []string) string {
	var text strings.Builder
	for _, step := range location {
		if _, err := strconv.Atoi(step); err == nil {
			text.WriteString("[" + step + "]")
		} else {
			text.WriteString("." + step)
		}
	}

	return strings.TrimPrefix(text.String(), ".")
}
