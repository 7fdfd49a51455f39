package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

func validateSteps(plan *splitter.Plan) error {
	if plan.Destroy && len(plan.Steps) > 0 {
		return errors.New("it has steps, which do not run on the way down")
	}
	named := map[string]bool{}
	for _, step := range plan.Steps {
		if step.Name == "" || named[step.Name] {
			return fmt.Errorf("each step needs a name of its own, and one has %q", step.Name)
		}
		named[step.Name] = true
		if err := validateStep(step, len(plan.Stages)); err != nil {
			return fmt.Errorf("the step %q: %w", step.Name, err)
		}
	}
	return nil
}

func validateStep(step splitter.UserStep, stages int) error {
	switch {
	case step.Text == "" || !utf8.ValidString(step.Text) || strings.ContainsRune(step.Text, 0):
		return errors.New("its text is empty, or is not text")
	case len(step.After) == 0 || len(step.Before) == 0:
		return errors.New("after and before must each have an address")
	case step.AfterStage < 0 || step.AfterStage > stages:
		return fmt.Errorf("its after_stage is %d, and there is no such stage", step.AfterStage)
	}
	for _, address := range slices.Concat(step.After, step.Before) {
		_, err := addrs.ParseTarget(address)
		if err = cmp.Or(err, onOneLine("the address", address)); err != nil {
			return err
		}
	}
	return cmp.Or(onOneLine("its name", step.Name), oneOf("its kind", step.Kind, splitter.StepRun, splitter.StepUntil, splitter.StepPause))
}
