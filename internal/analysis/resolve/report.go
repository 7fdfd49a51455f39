package resolve

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// Errors holds the errors that no barrier fixes.
type Errors struct {
	// Unfixable are those that no stages can fix. They include errors that the plan did not get as far as.
	Unfixable diag.List
	// Unexplained are those that stages may fix, although no rule knows how.
	Unexplained diag.List
	// UnexplainedCauses are the errors of the plan behind Unexplained.
	UnexplainedCauses []*model.PlanError
}

// Errors returns the errors that no finding explains, each with the diagnoses for it.
func (f *Findings) Errors() Errors {
	var errs Errors
	for _, diagnosis := range f.predictedErrors {
		errs.Unfixable = append(errs.Unfixable, diag.Diagnostic{
			Summary: diagnosis.Cause,
			Detail:  diagnosis.Remedy,
			Range:   diagnosis.At,
		})
	}

	for _, planError := range f.model.Errors() {
		if f.explained[planError] {
			continue
		}

		isFinal := planError.Class.Cause.Unfixable()
		var notes []string
		for _, diagnosis := range f.diagnoses[planError] {
			isFinal = isFinal || diagnosis.IsFinal
			notes = append(notes, paragraphsOf(diagnosis)...)
		}

		diagnostic := diag.FromTerraform(planError.Diagnostic, lists.Distinct(notes)...)
		if isFinal {
			errs.Unfixable = append(errs.Unfixable, diagnostic)
			continue
		}
		errs.Unexplained = append(errs.Unexplained, diagnostic)
		errs.UnexplainedCauses = append(errs.UnexplainedCauses, planError)
	}

	errs.Unfixable = errs.Unfixable.Distinct()
	errs.Unexplained = errs.Unexplained.Distinct()
	return errs
}

func paragraphsOf(diagnosis model.Diagnosis) []string {
	text := message(diagnosis.Cause, diagnosis.Remedy)
	if diagnosis.At.File != "" {
		text = diagnosis.At.String() + ": " + text
	}
	return append(slices.Clip(diagnosis.Clues), text)
}

func message(cause, remedy string) string {
	if remedy == "" {
		return cause
	}
	return cause + " " + remedy
}

// Gaps returns the gaps without repeats.
func (f *Findings) Gaps() []splitter.Gap {
	var gaps []splitter.Gap
	for _, gap := range f.gaps {
		gaps = append(gaps, splitter.Gap{Kind: gap.Kind, At: gap.At, Message: message(gap.Cause, gap.Remedy)})
	}
	return lists.Distinct(gaps)
}

// Warnings returns the warnings and then the doubts, without repeats. It leaves none out: the review decides how
// many to show, and counts the rest.
func (f *Findings) Warnings() []splitter.Warning {
	var warnings []splitter.Warning
	for _, warning := range lists.Distinct(slices.Concat(f.warnings, doubtsAsWarnings(f.doubts))) {
		warnings = append(warnings, splitter.Warning{
			Kind:    warning.Kind,
			At:      warning.At,
			Message: message(warning.Cause, warning.Remedy),
			Hint:    warning.Hint,
		})
	}
	return warnings
}

// LikelyFailures returns the warnings that expect a plan to fail, without repeats.
func (f *Findings) LikelyFailures() []model.Warning {
	return lists.Filter(lists.Distinct(f.warnings), func(warning model.Warning) bool { return warning.LikelyToFail != nil })
}

// doubtsAsWarnings makes one warning of all doubts that have the same reason on the same line.
func doubtsAsWarnings(doubts []model.OpenQuestion) []model.Warning {
	type reason struct {
		why string
		at  splitter.Location
	}
	reasonOf := func(doubt model.OpenQuestion) reason {
		return reason{why: doubt.Reason.Reason, at: model.Location(doubt.Reason.At)}
	}

	var warnings []model.Warning
	for _, group := range lists.GroupBy(doubts, reasonOf) {
		var questions []string
		for _, doubt := range group {
			questions = append(questions, doubt.Question)
		}

		shown, omitted := lists.Head(lists.Distinct(questions), 1)
		question := shown[0]
		if omitted > 0 {
			question += fmt.Sprintf(" (and %d more like it)", omitted)
		}

		shared := reasonOf(group[0])
		warnings = append(warnings, model.Warning{
			Kind:  splitter.WarnUnsure,
			At:    shared.at,
			Cause: fmt.Sprintf("Could not tell %s: %s.", question, shared.why),
		})
	}
	return warnings
}
