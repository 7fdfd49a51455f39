package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"tfsplit/internal/textfile"
	"tfsplit/splitter"
)

// maxPlanBytes is enough for about two million changes.
const maxPlanBytes = 256 << 20

// planCommand is what messages recommend for getting a valid stage plan.
const planCommand = "`tfsplit plan -o FILE.json`"

func writeJSON(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)

	return encoder.Encode(withEmptyLists(plans[0]))
}

// withEmptyLists returns a copy of a plan in which no required list is nil. The schema promises
// readers a list there, and never null.
func withEmptyLists(original *splitter.Plan) splitter.Plan {
	plan := *original

	plan.Stages = slices.Clone(plan.Stages)
	for i := range plan.Stages {
		stage := &plan.Stages[i]
		stage.Targets = orEmpty(stage.Targets)
		stage.Changes = orEmpty(stage.Changes)
		stage.Reasons = orEmpty(stage.Reasons)
	}

	plan.Steps = slices.Clone(plan.Steps)
	for i := range plan.Steps {
		step := &plan.Steps[i]
		step.After = orEmpty(step.After)
		step.Before = orEmpty(step.Before)
	}

	plan.Causes = slices.Clone(plan.Causes)
	for i := range plan.Causes {
		plan.Causes[i].WaitsFor = orEmpty(plan.Causes[i].WaitsFor)
	}

	return plan
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}

	return list
}

// ReadPlan reads a stage plan that was written as JSON, and validates it as Write does.
//
// It reads every format up to splitter.FormatVersion. It refuses a newer format, and any field
// that it does not know, because either may change how a stage must be run.
func ReadPlan(r io.Reader) (*splitter.Plan, error) {
	content, err := textfile.Decode(r, maxPlanBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the stage plan: %w", err)
	}

	if err := checkIsStagePlan(content); err != nil {
		return nil, err
	}

	plan, err := decodePlan(content)
	if err != nil {
		return nil, fmt.Errorf("the stage plan is not valid: %w. Write it again with %s", err, planCommand)
	}

	return plan, nil
}

func decodePlan(content []byte) (*splitter.Plan, error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()

	var plan splitter.Plan
	if err := decoder.Decode(&plan); err != nil {
		return nil, withLineNumber(content, err)
	}

	if err := validate(&plan); err != nil {
		return nil, err
	}

	return &plan, nil
}

// checkIsStagePlan checks that content is a stage plan in a format that this version reads. It
// comes before any other check, because a newer format may have any shape. It also recognizes the
// files that people mistake for a stage plan.
func checkIsStagePlan(content []byte) error {
	trimmed := bytes.TrimSpace(content)
	switch {
	case len(trimmed) == 0:
		return notAStagePlan("it is empty")
	case bytes.HasPrefix(trimmed, []byte("PK\x03\x04")):
		return notAStagePlan("it is a plan file of Terraform or OpenTofu")
	case bytes.HasPrefix(trimmed, []byte(`{"@level"`)):
		return notAStagePlan("it is the output of plan -json, which --from-log reads")
	case trimmed[0] != '{':
		return notAStagePlan("it is not a JSON object")
	}

	// Without trailing empty lines, the error for a file that is cut off names its last line of text.
	content = bytes.TrimRight(content, " \t\r\n")

	var header struct {
		FormatVersion json.RawMessage `json:"format_version"`
		Destroy       json.RawMessage `json:"destroy"`
		Lineage       json.RawMessage `json:"lineage"`
	}
	if err := json.Unmarshal(content, &header); err != nil {
		return notAStagePlan("its JSON is broken or cut off, at " + withLineNumber(content, err).Error())
	}

	if header.Lineage != nil {
		return notAStagePlan("it is a state file")
	}
	if err := checkFormatVersion(header.FormatVersion); err != nil {
		return err
	}

	// A missing field would decode as false, and turn the stages of a destroy into an apply.
	if header.Destroy == nil || string(header.Destroy) == "null" {
		return notAStagePlan("it has no destroy field, to say whether its stages apply or destroy")
	}

	return nil
}

func checkFormatVersion(field json.RawMessage) error {
	if field == nil {
		return notAStagePlan("it has no format_version")
	}
	if field[0] == '"' {
		return notAStagePlan("its format_version is a string, as in the output of show -json, which --from-plan reads")
	}

	var version int
	if err := json.Unmarshal(field, &version); err != nil || version < 1 {
		return notAStagePlan("its format_version is not a whole number from 1 up")
	}

	if version > splitter.FormatVersion {
		return fmt.Errorf("this stage plan has format_version %d, and this tfsplit reads up to %d: "+
			"upgrade tfsplit, or write the plan again with this one", version, splitter.FormatVersion)
	}

	return nil
}

func notAStagePlan(why string) error {
	return fmt.Errorf("this is not a stage plan: %s. Write one with %s", why, planCommand)
}

// withLineNumber adds the line to an error of encoding/json, and takes the names of Go types out.
func withLineNumber(content []byte, err error) error {
	lineAt := func(offset int64) int {
		before := content[:min(int(offset), len(content))]
		return 1 + bytes.Count(before, []byte("\n"))
	}

	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot hold this %s", lineAt(mismatch.Offset), mismatch.Field, mismatch.Value)
	}

	return err
}
