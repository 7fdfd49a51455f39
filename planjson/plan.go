package planjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/addrs"
)

// AddPlan replaces Changes, Prior and Variables with the plan's, and keeps no
// other part of it. Attribute values are shared with the plan, not copied.
//
// terraform-json reads the numbers of the prior state as float64 even when it
// is told not to. They become json.Number here, but only AddPlanJSON keeps the
// digits of those beyond 2^53.
func (r *Run) AddPlan(plan *tfjson.Plan) error {
	if err := plan.Validate(); err != nil {
		return fmt.Errorf("the plan is in a format that this version of tfsplit cannot read: %w", err)
	}
	doc := document{version: plan.TerraformVersion}
	for _, change := range plan.ResourceChanges {
		if err := doc.addChange(change); err != nil {
			return err
		}
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		if err := doc.addModule(plan.PriorState.Values.RootModule); err != nil {
			return err
		}
	}
	doc.addVariables(plan.Variables)
	for _, c := range doc.changes {
		exactNumbers(c.Before)
		exactNumbers(c.After)
	}
	for _, o := range doc.prior {
		exactNumbers(o.Values)
	}
	exactNumbers(doc.variables)
	r.take(&doc)
	return nil
}

// AddPlanJSON is AddPlan for the output of "show -json". It needs far less
// memory, since it never decodes the parts that a Run leaves out.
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
	r.Changes, r.Prior, r.Variables, r.HasValues = doc.changes, doc.prior, doc.variables, true
	if r.Version == "" {
		r.Version = doc.version
	}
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
		Address:      address,
		Action:       action,
		CreatesFirst: rc.Change.Actions.CreateBeforeDestroy(),
		Importing:    rc.Change.Importing != nil,
		Deposed:      rc.DeposedKey != "",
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

func (doc *document) addModule(module *tfjson.StateModule) error {
	if module == nil {
		return nil
	}
	for _, resource := range module.Resources {
		if err := doc.addResource(resource); err != nil {
			return err
		}
	}
	for _, child := range module.ChildModules {
		if err := doc.addModule(child); err != nil {
			return err
		}
	}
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
	doc.prior = append(doc.prior, Object{
		Address:   address,
		Values:    resource.AttributeValues,
		DependsOn: dependsOn,
		Tainted:   resource.Tainted,
		Provider:  Provider{Type: resource.ProviderName[strings.LastIndexByte(resource.ProviderName, '/')+1:]},
	})
	return nil
}

// exactNumbers turns each float64 into a json.Number, in place.
func exactNumbers(value any) any {
	switch v := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(v, 'f', -1, 64))
	case Values:
		for key, element := range v {
			v[key] = exactNumbers(element)
		}
	case []any:
		for i, element := range v {
			v[i] = exactNumbers(element)
		}
	}
	return value
}
