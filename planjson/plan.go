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
