package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// validate checks a stage plan that has been read, or is about to be written.
//
// Anyone can edit a stage plan, and what is generated from it runs with production's
// credentials. So every value that reaches a shell must be a name, a number, or text that
// can be quoted there. Text that only people read is escaped when it is written instead.
//
// The schema checks each field by itself. This file has only what a schema cannot express:
// the relations between fields, and the rules for text that reaches a shell.
func validate(plan *splitter.Plan) error {
	if plan == nil || len(plan.Stages) == 0 {
		return errors.New("it has no stages")
	}

	// The schema comes last. Where both find a problem, the other message explains more.
	checks := []func(*splitter.Plan) error{validateRun, validateSteps, validateStages, validateAgainstSchema}
	for _, check := range checks {
		if err := check(plan); err != nil {
			return err
		}
	}

	return nil
}

func validateStages(plan *splitter.Plan) error {
	if err := validateInstances(slices.Concat(plan.SharedValues...)); err != nil {
		return fmt.Errorf("shared_values: %w", err)
	}

	complete := true
	for i, stage := range plan.Stages {
		if err := validateStage(plan, i+1); err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
		}
		if stage.Incomplete {
			complete = false
		}
	}

	if plan.Complete != complete {
		return errors.New("complete must be false when a stage is incomplete, and true otherwise")
	}

	return nil
}

func validateStage(plan *splitter.Plan, number int) error {
	stage := plan.Stages[number-1]

	isLast := number == len(plan.Stages)
	if isLast && !slices.Equal(stage.Targets, plan.Run.Targets) {
		return errors.New("it is the last, which applies all that is left, and yet has targets other than run.targets")
	}
	if !isLast && len(stage.Targets) == 0 {
		return errors.New("it has no targets, so it would apply everything, and yet is not the last")
	}
	if err := validateStageKind(plan, number); err != nil {
		return err
	}

	for _, text := range stage.Targets {
		target, err := parseShellAddress("the target", text)
		if err != nil {
			return err
		}

		hasUnknownKey := target.HasUnknownKey()
		if hasUnknownKey && !stage.Incomplete {
			return fmt.Errorf("the target %s has a key that is not known, and the stage is not marked incomplete", text)
		}
	}

	for _, change := range stage.Changes {
		if _, err := addrs.ParseTarget(change.Address); err != nil {
			return err
		}
		if change.Forecast && change.Confirmed {
			return fmt.Errorf("%s is marked both forecast and confirmed", change.Address)
		}
	}

	for _, reason := range stage.Reasons {
		if err := validateReason(plan, reason); err != nil {
			return err
		}
	}

	return nil
}

func validateStageKind(plan *splitter.Plan, number int) error {
	stage := plan.Stages[number-1]

	if err := validateInstances(slices.Concat(stage.Replace, stage.Precedes)); err != nil {
		return err
	}
	if len(stage.Precedes) > 0 && stage.Kind != splitter.DestroyStage {
		return errors.New("it has precedes, and is not a destroy stage")
	}
	if stage.Kind == splitter.ApplyStage {
		return nil
	}

	if plan.Destroy || number == len(plan.Stages) {
		return errors.New("it has a kind, which neither the last stage nor a stage of a destroy may have")
	}
	if stage.Kind == splitter.RefreshOnlyStage && len(stage.Replace) > 0 {
		return errors.New("it is refresh-only, and yet replaces something")
	}
	if stage.Kind == splitter.DestroyStage && plan.Stages[number].Kind != splitter.ApplyStage {
		return errors.New("it is a destroy stage, and the next is not an ordinary stage")
	}
	if stage.Kind == splitter.DestroyStage && plan.Stages[number].Incomplete && !stage.Incomplete {
		return errors.New("it is a destroy stage before an incomplete stage, and is not marked incomplete")
	}

	return nil
}

// validateInstances checks addresses of single instances that will be written into a script.
func validateInstances(addresses []string) error {
	for _, address := range addresses {
		if _, err := addrs.ParseInstance(address); err != nil {
			return err
		}
	}

	return checkOneLine("the address", addresses...)
}

func validateReason(plan *splitter.Plan, reason splitter.Reason) error {
	if reason.Cause > len(plan.Causes) {
		return fmt.Errorf("the cause of %q is %d, and there is no such cause", reason.Consumer, reason.Cause)
	}
	if reason.ConsumerStage > len(plan.Stages) {
		return fmt.Errorf("the consumer_stage of %q is %d, and there is no such stage",
			reason.Consumer, reason.ConsumerStage)
	}

	return checkOneLine("the awaited kind", reason.Awaits.Kind, reason.Awaits.Group)
}

func validateSteps(plan *splitter.Plan) error {
	if plan.Destroy && len(plan.Steps) > 0 {
		return errors.New("it has steps, which do not run in a destroy")
	}

	seen := map[string]bool{}
	for _, step := range plan.Steps {
		if seen[step.Name] {
			return fmt.Errorf("each step needs a name of its own, and two have %q", step.Name)
		}
		seen[step.Name] = true

		if err := validateStep(plan, step); err != nil {
			return fmt.Errorf("the step %q: %w", step.Name, err)
		}
	}

	return nil
}

func validateStep(plan *splitter.Plan, step splitter.Step) error {
	// A step's text may have several lines, so it is only checked for what no shell can hold.
	if !utf8.ValidString(step.Text) || strings.ContainsRune(step.Text, 0) {
		return errors.New("its text is not text: it has a NUL character, or is not UTF-8")
	}
	if step.AfterStage > len(plan.Stages) {
		return fmt.Errorf("its after_stage is %d, and there is no such stage", step.AfterStage)
	}

	for _, address := range slices.Concat(step.After, step.Before) {
		if _, err := parseShellAddress("the address", address); err != nil {
			return err
		}
	}

	return checkOneLine("its name", step.Name)
}

func validateRun(plan *splitter.Plan) error {
	run := plan.Run

	if run.LockTimeout != "" {
		if _, err := time.ParseDuration(run.LockTimeout); err != nil {
			return fmt.Errorf("run.lock_timeout is %q, and must be a duration such as 30s", run.LockTimeout)
		}
	}

	err := checkOneLine("the name", run.Dir, run.Environment, run.Workspace, run.Backend, run.EngineVersion)
	if err != nil {
		return err
	}

	if err := validateInstances(run.Replace); err != nil {
		return err
	}

	for _, command := range run.Policy {
		if strings.TrimSpace(command) == "" || !utf8.ValidString(command) || strings.ContainsRune(command, 0) {
			return errors.New("run.policy has a command that is empty, has a NUL character, or is not UTF-8")
		}
	}
	if run.PolicyFromSettings > len(run.Policy) {
		return errors.New("run.policy_from_settings counts more commands than run.policy has")
	}

	for _, variable := range run.Variables {
		if variable.Value != "" {
			return errors.New("run.variables has a value, and only a backend argument from .tfsplit.yaml may have one")
		}
	}

	if err := validateInputs("run.variables", run.Variables); err != nil {
		return err
	}
	if err := validateInputs("run.backend_config", run.BackendConfig); err != nil {
		return err
	}

	return validatePipeline(run.Pipeline)
}

// inputNamePattern matches Terraform's identifiers, and allows the dots of a nested backend key.
var inputNamePattern = regexp.MustCompile(`^[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}.-]*$`)

func validateInputs(field string, inputs []splitter.Input) error {
	namesByShellName := map[string]string{}

	for _, input := range inputs {
		if err := checkOneLine("the file", input.File); err != nil {
			return err
		}
		if input.Name == "" {
			continue
		}

		if !inputNamePattern.MatchString(input.Name) {
			return fmt.Errorf("%q in %s is not a name", input.Name, field)
		}
		if strings.ContainsRune(input.Value, 0) {
			return fmt.Errorf("the value of %s in %s is not text", input.Name, field)
		}

		other, taken := namesByShellName[shellName(input.Name)]
		if taken && other != input.Name {
			return fmt.Errorf("%s and %s in %s would share one environment variable: give one of them in a file",
				other, input.Name, field)
		}
		namesByShellName[shellName(input.Name)] = input.Name
	}

	return nil
}

func validatePipeline(pipeline splitter.Pipeline) error {
	for _, include := range pipeline.Include {
		err := checkOneLine("the include",
			include.Local, include.Project, include.File, include.Ref,
			include.Remote, include.Template, include.Component)
		if err != nil {
			return err
		}
	}

	if err := checkOneLine("the image", pipeline.Image); err != nil {
		return err
	}

	return checkOneLine("the extended job", pipeline.Extends...)
}

// parseShellAddress parses an address that will be written into a script. The error calls the
// address what.
func parseShellAddress(what, text string) (addrs.Target, error) {
	target, err := addrs.ParseTarget(text)
	if err != nil {
		return addrs.Target{}, err
	}

	return target, checkOneLine(what, text)
}

// checkOneLine checks that each text is printable and on one line. A line break could end a
// comment or a here-document in a generated file. The error calls the text what.
func checkOneLine(what string, texts ...string) error {
	isUnprintable := func(r rune) bool { return !unicode.IsGraphic(r) }

	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isUnprintable) {
			return fmt.Errorf("%s %q holds a line break or another character that cannot be shown", what, text)
		}
	}

	return nil
}
