package planjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
)

// AddPlanJSON replaces Changes, Prior, Vanished and Variables with those in the
// output of "show -json". It never decodes the parts that a Run leaves out.
func (r *Run) AddPlanJSON(plan io.Reader) error {
	doc, err := readDocument(plan)
	if err != nil {
		return err
	}
	r.take(doc)
	return nil
}

func (r *Run) take(doc *document) {
	sortObjects(doc.prior)
	r.Changes, r.Prior, r.Vanished, r.Variables = doc.changes, doc.prior, doc.vanished, doc.variables
	r.Version, r.HasValues = cmp.Or(r.Version, doc.version), true
}

func (doc *document) addVariables(variables map[string]*tfjson.PlanVariable) {
	doc.variables = make(Values, len(variables))
	for name, variable := range variables {
		if variable != nil {
			doc.variables[name] = variable.Value
		}
	}
}

// planActions is keyed by the engine's list of actions. An object that is
// forgotten while its successor is created is not destroyed, so that is a Create.
var planActions = map[string]Action{
	"no-op": NoOp, "create": Create, "update": Update, "delete": Delete, "read": Read, "forget": Forget,
	"delete create": Replace, "create delete": Replace,
	"create forget": Create, "forget create": Create,
}

func (doc *document) addChange(rc *tfjson.ResourceChange) error {
	if rc == nil || rc.Change == nil {
		return errors.New("the plan has an entry in resource_changes that holds no change")
	}
	address, err := addrs.ParseInstance(rc.Address)
	if err != nil {
		return fmt.Errorf("in the plan's resource_changes: %w", err)
	}
	if isEphemeral(address) {
		return nil
	}
	names := make([]string, len(rc.Change.Actions))
	for i, action := range rc.Change.Actions {
		names[i] = string(action)
	}
	action, known := planActions[strings.Join(names, " ")]
	if !known {
		return unknownAction(rc.Address, strings.Join(names, " "))
	}
	change := Change{
		Address:         address,
		Action:          action,
		CreatesFirst:    rc.Change.Actions.CreateBeforeDestroy(),
		Importing:       rc.Change.Importing != nil,
		Deposed:         rc.DeposedKey != "",
		Reason:          rc.ActionReason,
		ReplacePaths:    replacePaths(rc.Change.ReplacePaths),
		BeforeSensitive: sensitiveMarks(rc.Change.BeforeSensitive),
		AfterSensitive:  sensitiveMarks(rc.Change.AfterSensitive),
	}
	change.Before, _ = rc.Change.Before.(Values)
	change.After, _ = rc.Change.After.(Values)
	change.AfterUnknown, _ = rc.Change.AfterUnknown.(Values)
	if rc.PreviousAddress != "" && rc.PreviousAddress != rc.Address {
		if change.MovedFrom, err = addrs.ParseInstance(rc.PreviousAddress); err != nil {
			return fmt.Errorf("in the plan's resource_changes: %w", err)
		}
	}
	doc.changes = append(doc.changes, change)
	return nil
}

func replacePaths(paths []any) []Path {
	var all []Path
	for _, path := range paths {
		steps, _ := path.([]any)
		var converted Path
		for _, step := range steps {
			converted = append(converted, fmt.Sprint(step))
		}
		if len(converted) > 0 {
			all = append(all, converted)
		}
	}
	return all
}

// sensitiveMarks drops marks that mark nothing, as most do.
func sensitiveMarks(marks any) Values {
	if values, _ := marks.(Values); Marked(values) {
		return values
	}
	return nil
}

// Marked reports whether a part of AfterUnknown, or of the sensitive marks, holds a true.
func Marked(marks any) bool {
	switch marks := marks.(type) {
	case []any:
		return slices.ContainsFunc(marks, Marked)
	case Values:
		for _, mark := range marks {
			if Marked(mark) {
				return true
			}
		}
	}
	return marks == true
}

func (doc *document) addDrift(rc *tfjson.ResourceChange) error {
	if rc.Change == nil || !rc.Change.Actions.Delete() {
		return nil
	}
	address, err := addrs.ParseInstance(rc.Address)
	if err != nil {
		return fmt.Errorf("in the plan's resource_drift: %w", err)
	}
	before, _ := rc.Change.Before.(Values)
	doc.vanished = append(doc.vanished, Object{Address: address, Values: before, Sensitive: sensitiveMarks(rc.Change.BeforeSensitive)})
	return nil
}

func (doc *document) addResource(resource *tfjson.StateResource) error {
	if resource == nil || resource.DeposedKey != "" {
		return nil
	}
	address, err := addrs.ParseInstance(resource.Address)
	if err != nil {
		return fmt.Errorf("in the plan's prior_state: %w", err)
	}
	if isEphemeral(address) {
		return nil
	}
	dependsOn, err := doc.blocks.parse(resource.DependsOn)
	if err != nil {
		return fmt.Errorf("in the plan's prior_state, among the dependencies of %s: %w", address, err)
	}
	var marks any
	if bytes.Contains(resource.SensitiveValues, []byte("true")) {
		if err := json.Unmarshal(resource.SensitiveValues, &marks); err != nil {
			return err
		}
	}
	doc.prior = append(doc.prior, Object{
		Sensitive: sensitiveMarks(marks),
		Address:   address,
		Values:    resource.AttributeValues,
		DependsOn: dependsOn,
		Tainted:   resource.Tainted,
		Provider:  Provider{Type: providerType(resource.ProviderName)},
	})
	return nil
}

// document is what is kept of the output of "show -json".
type document struct {
	format, version string
	changes         []Change
	prior, vanished []Object
	variables       Values
	// saysErrored is not set for Terraform 1.5, which has no such key.
	errored, saysErrored bool
	// incomplete is set when the plan says that it leaves changes for later.
	incomplete bool
	// planned is set when a key that only a plan has was there.
	planned bool
	blocks  blockCache
}

const makePlanJSON = `make it with "terraform show -json PLANFILE"`

func readDocument(r io.Reader) (*document, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("the plan: %w", err)
	}
	found, text := sniffPlan(text)
	if found != planDocument {
		return nil, fmt.Errorf("the plan %s: %s", found, found.remedyForPlan())
	}
	var doc document
	dec := newDecoder(text)
	err = doc.decode(dec)
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the plan is cut off before its JSON ends: " + makePlanJSON + " again")
	case errors.As(err, &syntax), errors.As(err, &mismatch), errors.Is(err, errShape):
		return nil, fmt.Errorf("the plan's JSON is damaged (%w): %s again", err, makePlanJSON)
	case err != nil:
		return nil, err
	case bytes.Contains(text[dec.InputOffset():], []byte(documentStart)):
		return nil, errors.New("the plan holds several JSON documents: keep only that of the one plan to split")
	case !doc.planned:
		return nil, fmt.Errorf("the plan %s: %s", stateDocument, makePlanJSON)
	}
	if err := (&tfjson.Plan{FormatVersion: doc.format}).Validate(); err != nil {
		return nil, fmt.Errorf("the plan is in a format that this version of tfsplit cannot read: %w", err)
	}
	return &doc, nil
}

// decode takes one resource at a time, so that only what is kept stays in memory.
func (doc *document) decode(dec decoder) error {
	return dec.object(func(key string) error {
		switch key {
		case "format_version":
			return dec.Decode(&doc.format)
		case "terraform_version":
			return dec.Decode(&doc.version)
		case "errored":
			doc.saysErrored = true
			return dec.Decode(&doc.errored)
		case "complete":
			complete := true
			err := dec.Decode(&complete)
			doc.incomplete = !complete
			return err
		case "variables":
			var variables map[string]*tfjson.PlanVariable
			err := dec.Decode(&variables)
			doc.addVariables(variables)
			return err
		case "resource_changes":
			doc.planned = true
			return each(dec, doc.addChange)
		case "resource_drift":
			return each(dec, doc.addDrift)
		case "prior_state":
			return dec.member("values", func() error {
				return dec.member("root_module", func() error { return doc.decodeModule(dec, 0) })
			})
		case "planned_values":
			doc.planned = true
		}
		return dec.skip()
	})
}

// maxModuleDepth bounds the recursion, far above any real configuration.
const maxModuleDepth = 500

func (doc *document) decodeModule(dec decoder, depth int) error {
	if depth > maxModuleDepth {
		return fmt.Errorf("the plan's modules are nested more than %d deep", maxModuleDepth)
	}
	return dec.object(func(key string) error {
		switch key {
		case "resources":
			return each(dec, doc.addResource)
		case "child_modules":
			return dec.array(func() error { return doc.decodeModule(dec, depth+1) })
		}
		return dec.skip()
	})
}

// decoder walks a JSON document. It takes null for an empty object or array.
type decoder struct{ *json.Decoder }

var errShape = errors.New("a value is not the object or array that belongs there")

func newDecoder(text []byte) decoder {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	return decoder{dec}
}

func (dec decoder) within(open json.Delim, next func() error) error {
	token, err := dec.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return errShape
	}
	for dec.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = dec.Token()
	return err
}

func (dec decoder) array(element func() error) error { return dec.within('[', element) }

func (dec decoder) object(value func(key string) error) error {
	return dec.within('{', func() error {
		token, err := dec.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return value(key)
	})
}

// member skips all of an object but one value.
func (dec decoder) member(name string, value func() error) error {
	return dec.object(func(key string) error {
		if key == name {
			return value()
		}
		return dec.skip()
	})
}

func (dec decoder) skip() error { return dec.Decode(&ignored{}) }

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

func each[T any](dec decoder, add func(*T) error) error {
	return dec.array(func() error {
		var element T
		if err := dec.Decode(&element); err != nil {
			return err
		}
		return add(&element)
	})
}
