// Package resolve runs rules, and decides between their findings where they compete.
//
// Start at [Findings.Collect]. Required findings always hold. A fallback holds if no other rule has dealt with its
// error, and a preferred barrier holds if it closes no cycle. The package knows types of finding, and no single rule.
package resolve

import (
	"fmt"
	"log/slog"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
)

// Direction says whether findings are for an apply or a destroy, in which dependencies run the other way.
type Direction uint8

// The directions.
const (
	Apply Direction = iota
	Destroy
)

// Findings holds the findings that apply, from all rules that have run so far.
type Findings struct {
	// Barriers all have suppliers. Their Priority no longer matters.
	Barriers []model.Barrier
	Ties     []model.Tie
	Outputs  []model.Output
	// MovedFrom holds the stored address of each move, by its new address.
	MovedFrom map[addrs.Instance]addrs.Instance

	model     *model.Model
	direction Direction

	explained map[*model.PlanError]bool
	diagnoses map[*model.PlanError][]model.Diagnosis
	// predictedErrors are the diagnoses of errors that the plan did not get as far as.
	predictedErrors []model.Diagnosis

	warnings []model.Warning
	doubts   []model.OpenQuestion
	gaps     []model.Gap
}

// New returns an empty set of findings about a model.
func New(m *model.Model, direction Direction) *Findings {
	return &Findings{
		MovedFrom: map[addrs.Instance]addrs.Instance{},
		model:     m,
		direction: direction,
		explained: map[*model.PlanError]bool{},
		diagnoses: map[*model.PlanError][]model.Diagnosis{},
	}
}

// Collect runs some rules, and adds those of their findings that apply.
func (f *Findings) Collect(rules ...model.Rule) {
	var all []model.Finding
	for _, rule := range rules {
		found := rule.Check(f.model)
		slog.Debug("ran a rule", "rule", rule.Name(), "findings", len(found))
		all = append(all, found...)
	}
	f.Add(all...)
}

// Add adds the findings that apply, given each other and those that were added before.
func (f *Findings) Add(findings ...model.Finding) {
	var fallbacks []fallback
	var preferred []model.Barrier
	var inheritances []model.Inheritance

	for _, finding := range findings {
		switch finding := finding.(type) {
		case model.Barrier:
			switch {
			case finding.Suppliers.IsEmpty():
				continue
			case finding.Priority == model.Preferred:
				preferred = append(preferred, finding)
			case finding.Priority == model.Fallback:
				fallbacks = append(fallbacks, fallback{errors: finding.Explains, barrier: &finding})
			default:
				f.addBarrier(finding)
			}
		case model.TransientErrors:
			if finding.Priority == model.Fallback {
				fallbacks = append(fallbacks, fallback{errors: finding.Errors})
			} else {
				f.explain(finding.Errors)
			}
		case model.Inheritance:
			inheritances = append(inheritances, finding)
		default:
			f.addUnconditional(finding)
		}
	}

	f.resolveFallbacks(fallbacks)
	f.resolvePreferred(preferred)
	f.resolveInheritances(inheritances)
}

func (f *Findings) addUnconditional(finding model.Finding) {
	switch finding := finding.(type) {
	case model.Tie:
		f.Ties = append(f.Ties, finding)
	case model.Output:
		f.Outputs = append(f.Outputs, finding)
	case model.Move:
		f.MovedFrom[finding.To] = finding.From
	case model.Diagnosis:
		f.addDiagnosis(finding)
	case model.Warning:
		f.warnings = append(f.warnings, finding)
	case model.OpenQuestion:
		f.doubts = append(f.doubts, finding)
	case model.Gap:
		f.gaps = append(f.gaps, finding)
	default:
		// A pointer to a finding satisfies the interface too, and must not be dropped silently.
		panic(fmt.Sprintf("a rule returned a finding of the unsupported type %T", finding))
	}
}

func (f *Findings) addBarrier(barrier model.Barrier) {
	barrier.Observed = barrier.Observed || len(barrier.Explains) > 0
	f.Barriers = append(f.Barriers, barrier)
	f.explain(barrier.Explains)
}

func (f *Findings) explain(planErrors []*model.PlanError) {
	for _, planError := range planErrors {
		f.explained[planError] = true
	}
}

func (f *Findings) addDiagnosis(diagnosis model.Diagnosis) {
	if len(diagnosis.Errors) == 0 && diagnosis.IsFinal {
		f.predictedErrors = append(f.predictedErrors, diagnosis)
	}
	for _, planError := range diagnosis.Errors {
		f.diagnoses[planError] = append(f.diagnoses[planError], diagnosis)
	}
}

// fallback is a barrier or a model.TransientErrors with the priority model.Fallback.
type fallback struct {
	errors []*model.PlanError
	// barrier is nil for transient errors.
	barrier *model.Barrier
}

// resolveFallbacks applies every fallback for an error that is neither explained nor diagnosed. Fallbacks do not
// compete with each other.
func (f *Findings) resolveFallbacks(fallbacks []fallback) {
	isOpen := func(planError *model.PlanError) bool {
		return !f.explained[planError] && len(f.diagnoses[planError]) == 0
	}

	for i := range fallbacks {
		fallbacks[i].errors = lists.Filter(fallbacks[i].errors, isOpen)
	}

	for _, candidate := range fallbacks {
		f.explain(candidate.errors)
		if candidate.barrier != nil && len(candidate.errors) > 0 {
			candidate.barrier.Explains = candidate.errors
			f.addBarrier(*candidate.barrier)
		}
	}
}
