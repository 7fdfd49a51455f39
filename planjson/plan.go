package planjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// planJSON is the part of the output of "show -json" that tfsplit uses.
//
// It is made of terraform-json's types, but is not a tfjson.Plan. That type has no
// "errored", and rounds the numbers of the prior state even with UseJSONNumber. It also
// decodes the configuration and the planned values, which are large and not needed.
type planJSON struct {
	FormatVersion    string `json:"format_version"`
	TerraformVersion string `json:"terraform_version"`
	// Errored is nil for Terraform 1.5, which does not say whether the plan failed.
	Errored *bool `json:"errored"`
	// Complete is false if the plan leaves changes for later. Not every version has it.
	Complete *bool `json:"complete"`

	Variables       map[string]*tfjson.PlanVariable `json:"variables"`
	ResourceChanges []tfjson.ResourceChange         `json:"resource_changes"`
	ResourceDrift   []tfjson.ResourceChange         `json:"resource_drift"`
	PriorState      struct {
		Values struct {
			RootModule *tfjson.StateModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`

	// PlannedValues is decoded only to tell a plan with no changes from a state.
	PlannedValues *struct{} `json:"planned_values"`
}

// shownPlan is a planJSON in the types of this package.
type shownPlan struct {
	version   string
	changes   []Change
	prior     []Object
	vanished  []Object
	variables Values

	// A plan of Terraform 1.5 has neither of these set.
	failed, succeeded bool
	incomplete        bool
}

// AddPlanJSON replaces Changes, Prior, Vanished and Variables with those in the output
// of "show -json".
func (r *Run) AddPlanJSON(plan io.Reader) error {
	shown, err := readShownPlan(plan)
	if err != nil {
		return err
	}

	r.addShownPlan(shown)

	return nil
}

func (r *Run) addShownPlan(plan *shownPlan) {
	r.Changes = plan.changes
	r.Prior = plan.prior
	r.Vanished = plan.vanished
	r.Variables = plan.variables
	r.HasValues = true

	if r.Version == "" {
		r.Version = plan.version
	}
}

func readShownPlan(r io.Reader) (*shownPlan, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("the plan: %w", err)
	}

	kind, text := findPlanDocument(text)
	if kind != planDocument {
		return nil, fmt.Errorf("the plan %s: %s", kind, kind.remedyForPlan())
	}

	plan, err := decodePlan(text)
	if err != nil {
		return nil, err
	}

	return plan.convert()
}

// newDecoder returns a decoder that keeps numbers exact. json.Unmarshal would round a
// large id to a float64.
func newDecoder(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()

	return decoder
}

// decodePlan decodes the JSON document that text starts with. Other text may follow,
// such as what a wrapper prints, but a second plan may not.
func decodePlan(text []byte) (*planJSON, error) {
	var plan planJSON
	decoder := newDecoder(text)

	err := decoder.Decode(&plan)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the plan is cut off before its JSON ends: " + howToMakePlanJSON + " again")
	}
	if err != nil {
		return nil, fmt.Errorf("the plan's JSON is damaged (%w): %s again", err, howToMakePlanJSON)
	}

	if bytes.Contains(text[decoder.InputOffset():], []byte(documentStart)) {
		return nil, errors.New("the plan holds several JSON documents: keep only that of the one plan to split")
	}
	if plan.PlannedValues == nil && plan.ResourceChanges == nil {
		return nil, fmt.Errorf("the plan %s: %s", stateDocument, howToMakePlanJSON)
	}

	versionOnly := tfjson.Plan{FormatVersion: plan.FormatVersion}
	if err := versionOnly.Validate(); err != nil {
		return nil, fmt.Errorf("the plan is in a format that this version of tfsplit cannot read: %w\nUpgrade tfsplit", err)
	}

	return &plan, nil
}

func (p *planJSON) convert() (*shownPlan, error) {
	changes, err := convertChanges(p.ResourceChanges)
	if err != nil {
		return nil, err
	}

	vanished, err := vanishedObjects(p.ResourceDrift)
	if err != nil {
		return nil, err
	}

	prior, err := appendModuleObjects(nil, p.PriorState.Values.RootModule, 0, dependencyCache{})
	if err != nil {
		return nil, err
	}
	sortObjects(prior)

	return &shownPlan{
		version:    p.TerraformVersion,
		changes:    changes,
		prior:      prior,
		vanished:   vanished,
		variables:  convertVariables(p.Variables),
		failed:     p.Errored != nil && *p.Errored,
		succeeded:  p.Errored != nil && !*p.Errored,
		incomplete: p.Complete != nil && !*p.Complete,
	}, nil
}

func convertVariables(variables map[string]*tfjson.PlanVariable) Values {
	if variables == nil {
		return nil
	}

	values := make(Values, len(variables))
	for name, variable := range variables {
		if variable != nil {
			values[name] = variable.Value
		}
	}

	return values
}

func convertChanges(resourceChanges []tfjson.ResourceChange) ([]Change, error) {
	var changes []Change
	for i := range resourceChanges {
		resourceChange := &resourceChanges[i]
		if resourceChange.Change == nil {
			return nil, errors.New("the plan has an entry in resource_changes that holds no change")
		}

		address, err := addrs.ParseInstance(resourceChange.Address)
		if err != nil {
			return nil, fmt.Errorf("in the plan's resource_changes: %w", err)
		}
		if isEphemeral(address) {
			continue
		}

		change, err := convertChange(address, resourceChange)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}

	return changes, nil
}

func convertChange(address Address, resourceChange *tfjson.ResourceChange) (Change, error) {
	planned := resourceChange.Change

	action, err := convertActions(address, planned.Actions)
	if err != nil {
		return Change{}, err
	}

	change := Change{
		Address:         address,
		Action:          action,
		CreatesFirst:    planned.Actions.CreateBeforeDestroy(),
		ForgetsOld:      action == splitter.Replace && slices.Contains(planned.Actions, tfjson.ActionForget),
		Importing:       planned.Importing != nil,
		Deposed:         resourceChange.DeposedKey != "",
		Before:          objectOrNil(planned.Before),
		After:           objectOrNil(planned.After),
		AfterUnknown:    objectOrNil(planned.AfterUnknown),
		BeforeSensitive: sensitiveMarks(planned.BeforeSensitive),
		AfterSensitive:  sensitiveMarks(planned.AfterSensitive),
		ReplacePaths:    convertPaths(planned.ReplacePaths),
		Reason:          resourceChange.ActionReason,
	}

	previous := resourceChange.PreviousAddress
	if previous != "" && previous != resourceChange.Address {
		change.MovedFrom, err = addrs.ParseInstance(previous)
		if err != nil {
			return Change{}, fmt.Errorf("in the plan's resource_changes: %w", err)
		}
	}

	return change, nil
}

// planActions is keyed by Terraform's list of actions, joined with spaces.
var planActions = map[string]splitter.Action{
	"no-op":         splitter.NoOp,
	"create":        splitter.Create,
	"update":        splitter.Update,
	"delete":        splitter.Delete,
	"read":          splitter.Read,
	"forget":        splitter.Forget,
	"delete create": splitter.Replace,
	"create delete": splitter.Replace,
	"create forget": splitter.Replace,
	"forget create": splitter.Replace,
}

func convertActions(address Address, actions tfjson.Actions) (splitter.Action, error) {
	names := make([]string, len(actions))
	for i, action := range actions {
		names[i] = string(action)
	}
	joined := strings.Join(names, " ")

	action, ok := planActions[joined]
	if !ok {
		return "", unknownActionError(address, joined)
	}

	return action, nil
}

func unknownActionError(address Address, action string) error {
	return fmt.Errorf("the plan would %q %s, an action that this version of tfsplit does not know: upgrade tfsplit",
		action, address)
}

func convertPaths(paths []any) []Path {
	var converted []Path
	for _, path := range paths {
		steps, _ := path.([]any)
		if len(steps) == 0 {
			continue
		}

		names := make(Path, len(steps))
		for i, step := range steps {
			names[i] = fmt.Sprint(step)
		}
		converted = append(converted, names)
	}

	return converted
}

// objectOrNil returns a decoded JSON value if it is an object, and otherwise nil.
func objectOrNil(value any) Values {
	values, _ := value.(Values)
	return values
}

// sensitiveMarks returns nil for marks that mark nothing as sensitive, as most do.
func sensitiveMarks(marks any) Values {
	if !Marked(marks) {
		return nil
	}

	return objectOrNil(marks)
}

// vanishedObjects returns the objects that the refresh found to be deleted.
func vanishedObjects(drift []tfjson.ResourceChange) ([]Object, error) {
	var objects []Object
	for _, drifted := range drift {
		if drifted.Change == nil || !drifted.Change.Actions.Delete() {
			continue
		}

		address, err := addrs.ParseInstance(drifted.Address)
		if err != nil {
			return nil, fmt.Errorf("in the plan's resource_drift: %w", err)
		}

		objects = append(objects, Object{
			Address:   address,
			Values:    objectOrNil(drifted.Change.Before),
			Sensitive: sensitiveMarks(drifted.Change.BeforeSensitive),
		})
	}

	return objects, nil
}

// maxModuleDepth is far above the depth of any real configuration.
const maxModuleDepth = 500

// appendModuleObjects appends the objects in a module of the prior state and in its
// descendants. It leaves out deposed objects.
func appendModuleObjects(
	objects []Object, module *tfjson.StateModule, depth int, dependencies dependencyCache,
) ([]Object, error) {
	if module == nil {
		return objects, nil
	}
	if depth > maxModuleDepth {
		return nil, fmt.Errorf("the plan's modules are nested more than %d deep", maxModuleDepth)
	}

	for _, resource := range module.Resources {
		if resource == nil || resource.DeposedKey != "" {
			continue
		}

		object, err := convertResource(resource, dependencies)
		if err != nil {
			return nil, err
		}
		if !isEphemeral(object.Address) {
			objects = append(objects, object)
		}
	}

	for _, child := range module.ChildModules {
		var err error
		objects, err = appendModuleObjects(objects, child, depth+1, dependencies)
		if err != nil {
			return nil, err
		}
	}

	return objects, nil
}

func convertResource(resource *tfjson.StateResource, dependencies dependencyCache) (Object, error) {
	address, err := addrs.ParseInstance(resource.Address)
	if err != nil {
		return Object{}, fmt.Errorf("in the plan's prior_state: %w", err)
	}

	dependsOn, err := dependencies.parse(resource.DependsOn)
	if err != nil {
		return Object{}, fmt.Errorf("in the plan's prior_state, among the dependencies of %s: %w", address, err)
	}

	// Most resources have no sensitive value, and then the marks need no decoding.
	var marks any
	if bytes.Contains(resource.SensitiveValues, []byte("true")) {
		if err := json.Unmarshal(resource.SensitiveValues, &marks); err != nil {
			return Object{}, err
		}
	}

	return Object{
		Address:   address,
		Values:    resource.AttributeValues,
		Sensitive: sensitiveMarks(marks),
		DependsOn: dependsOn,
		Tainted:   resource.Tainted,
		Provider:  Provider{Type: providerType(resource.ProviderName)},
	}, nil
}
