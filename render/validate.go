package render

import (
	"cmp"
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

// validate stands between a file that anyone can edit and a program that runs
// with production's credentials. What reaches a program is a name, a number, or
// text on one line that is quoted there. What only people read is escaped instead.
func validate(plan *splitter.Plan) error {
	if plan == nil || len(plan.Stages) == 0 {
		return errors.New("it has no stages")
	}
	err := cmp.Or(
		oneOf("format_version", plan.FormatVersion, 1, 2, splitter.FormatVersion),
		oneOf("basis", plan.Basis, splitter.FromPlan, splitter.FromConfiguration),
		oneOf("scope", plan.Scope, splitter.Minimal, splitter.Safe, splitter.Eager),
		validateRun(plan.Run),
		validateSteps(plan),
	)
	if err != nil {
		return err
	}
	for i, stage := range plan.Stages {
		if err := validateStage(plan, stage, i+1); err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
		}
	}
	if plan.Complete == slices.ContainsFunc(plan.Stages, func(s splitter.Stage) bool { return s.Incomplete }) {
		return errors.New("complete must be false when a stage is incomplete, and true otherwise")
	}
	for _, cause := range plan.Causes {
		err = cmp.Or(err, oneOf("a cause's kind", cause.Kind,
			splitter.CauseDependsOn, splitter.CauseReference, splitter.CauseAttribute, splitter.CauseSupplier, splitter.CauseDeclared))
	}
	for _, gap := range plan.Gaps {
		err = cmp.Or(err, oneOf("a gap's kind", gap.Kind,
			splitter.GapModule, splitter.GapVariable, splitter.GapProvider, splitter.GapChart, splitter.GapExpression))
	}
	for _, warning := range plan.Warnings {
		if _, known := warningLabels[warning.Kind]; !known {
			return fmt.Errorf("%q is not a kind of warning", warning.Kind)
		}
	}
	return err
}

func validateStage(plan *splitter.Plan, stage splitter.Stage, number int) error {
	last := len(plan.Stages)
	if number == last && len(stage.Targets) > 0 {
		return errors.New("it is the last, which applies all that is left, and yet has targets")
	}
	if number < last && len(stage.Targets) == 0 {
		return errors.New("it has no targets, so it would apply everything, and yet is not the last")
	}
	for _, text := range stage.Targets {
		target, err := addrs.ParseTarget(text)
		if err = cmp.Or(err, onOneLine("the target", text)); err != nil {
			return err
		}
		if !stage.Incomplete && (!target.Module.IsKnown() || target.Key.IsUnknown()) {
			return fmt.Errorf("the target %s has a key that is not known, and the stage is not marked incomplete", text)
		}
	}
	for _, change := range stage.Changes {
		if err := validateChange(change); err != nil {
			return err
		}
	}
	for _, reason := range stage.Reasons {
		if err := validateReason(plan, reason); err != nil {
			return err
		}
	}
	for _, addition := range stage.Additions {
		if addition.Kind.Describe("") == "" {
			return fmt.Errorf("%q is not a kind of addition", addition.Kind)
		}
	}
	return nil
}

func validateChange(change splitter.Change) error {
	if _, err := addrs.ParseTarget(change.Address); err != nil {
		return err
	}
	if _, known := actionSymbols[change.Action]; !known {
		return fmt.Errorf("%q is not an action", change.Action)
	}
	if change.Forecast && change.Confirmed {
		return fmt.Errorf("%s is marked both forecast and confirmed", change.Address)
	}
	if _, known := reasonRemarks[change.Because]; !known && change.Because != "" {
		return fmt.Errorf("%q is not a reason to replace or delete", change.Because)
	}
	return nil
}

func validateReason(plan *splitter.Plan, reason splitter.Reason) error {
	if reason.Cause < 0 || reason.Cause > len(plan.Causes) {
		return fmt.Errorf("the cause of %q is %d, and there is no such cause", reason.Consumer, reason.Cause)
	}
	if reason.ConsumerStage < 1 || reason.ConsumerStage > len(plan.Stages) {
		return fmt.Errorf("the consumer_stage of %q is %d, and there is no such stage", reason.Consumer, reason.ConsumerStage)
	}
	return cmp.Or(
		oneOf("a reason's kind", reason.Kind, splitter.BarrierCRD, splitter.BarrierSchema, splitter.BarrierNamespace, splitter.BarrierProvider,
			splitter.BarrierUnknown, splitter.BarrierRead, splitter.BarrierOrder, splitter.BarrierHandover),
		oneOf("a reason's evidence", reason.Evidence, splitter.Declared, splitter.Proven, splitter.Known, splitter.Inferred, splitter.Guessed),
		onOneLine("the awaited kind", reason.Awaits.Kind, reason.Awaits.Group),
	)
}

// inputName admits Terraform's identifiers, and the dots of a nested backend key.
var inputName = regexp.MustCompile(`^[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}.-]*$`)

func validateRun(run splitter.Run) error {
	if run.Dir == "" || run.Workspace == "" {
		return errors.New("run.dir and run.workspace must be set")
	}
	if run.Parallelism < 0 || run.WaitSeconds < 0 {
		return errors.New("run.parallelism and run.wait_seconds must not be negative")
	}
	if _, err := time.ParseDuration(cmp.Or(run.LockTimeout, "0s")); err != nil {
		return fmt.Errorf("run.lock_timeout is %q, and must be a duration such as 30s", run.LockTimeout)
	}
	return cmp.Or(
		oneOf("run.engine", run.Engine, "terraform", "tofu"),
		onOneLine("the name", run.Dir, run.Environment, run.Workspace, run.Backend, run.EngineVersion),
		validateInputs("run.variables", run.Variables),
		validateInputs("run.backend_config", run.BackendConfig),
		validatePipeline(run.Pipeline),
	)
}

func validateInputs(field string, inputs []splitter.Input) error {
	names := map[string]string{}
	for _, in := range inputs {
		switch spelling := shellName(in.Name); {
		case (in.File == "") == (in.Name == ""):
			return fmt.Errorf("each of %s must have either a file or a name", field)
		case in.Value != "" && (in.File != "" || !in.FromSettings || field != "run.backend_config"):
			return fmt.Errorf("%s has a value that is not a backend argument from .tfsplit.yaml", field)
		case in.File != "":
			if err := onOneLine("the file", in.File); err != nil {
				return err
			}
		case !inputName.MatchString(in.Name):
			return fmt.Errorf("%q in %s is not a name", in.Name, field)
		case cmp.Or(names[spelling], in.Name) != in.Name:
			return fmt.Errorf("%s and %s in %s would share one environment variable: give one of them in a file", names[spelling], in.Name, field)
		case strings.ContainsRune(in.Value, 0):
			return fmt.Errorf("the value of %s in %s is not text", in.Name, field)
		default:
			names[spelling] = in.Name
		}
	}
	return nil
}

func validatePipeline(pipeline splitter.Pipeline) error {
	for _, in := range pipeline.Include {
		sources := slices.DeleteFunc([]string{in.Local, in.Project, in.Remote, in.Template, in.Component}, func(s string) bool { return s == "" })
		if len(sources) != 1 || (in.Project == "") != (in.File == "") || in.Project == "" && in.Ref != "" {
			return errors.New("each include must have one of local, project (with file), remote, template and component")
		}
		if err := onOneLine("the include", sources[0], in.File, in.Ref); err != nil {
			return err
		}
	}
	return cmp.Or(onOneLine("the image", pipeline.Image), onOneLine("the extended job", pipeline.Extends...))
}

func onOneLine(what string, texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			return fmt.Errorf("%s %q holds a line break or another character that cannot be shown", what, text)
		}
	}
	return nil
}

func oneOf[T comparable](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, and must be one of %v", field, fmt.Sprint(value), allowed)
}
