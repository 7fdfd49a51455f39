package analysis

import (
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// hideSecrets keeps each sensitive or ephemeral value that the forecast can know out of all later text.
func (a *Analysis) hideSecrets() {
	switch {
	case a.built != nil:
		a.request.Hide(a.built.Forecast().Secrets()...)
	case a.config != nil:
		// Variables that cannot be read are not quoted either.
		if f, err := eval.New(a.config, a.request.graphInput(a.config, a.source).Evidence); err == nil {
			a.request.Hide(f.Secrets()...)
		}
	}
}

// quoted is shown for an error that may quote the engine. It also hides each value that the user gave.
func (r Request) quoted(err error) error { return diag.Reword(r.Mask.Error(err), r.SourceNames) }

// shown returns a text of tfsplit's own as the user may see it: with no secret,
// and with each file under the name that it has in the source.
func (r Request) shown(text string) string { return r.SourceNames(r.Secrets.Text(text)) }

// reword does that to every sentence and place of a stage plan. Addresses stay
// as they are: they must be run, and no key is a secret.
func (r Request) reword(plan *splitter.Plan) {
	var texts []*string
	var places []*splitter.Location
	for _, stage := range plan.Stages {
		for i := range stage.Reasons {
			reason := &stage.Reasons[i]
			texts, places = append(texts, &reason.Detail), append(places, &reason.SupplierAt, &reason.ConsumerAt)
		}
		for i := range stage.Additions {
			places = append(places, &stage.Additions[i].At)
		}
	}
	for i := range plan.Causes {
		cause := &plan.Causes[i]
		texts, places = append(texts, &cause.Detail, &cause.Remedy), append(places, &cause.At)
	}
	for i := range plan.Gaps {
		gap := &plan.Gaps[i]
		texts, places = append(texts, &gap.Message), append(places, &gap.At)
	}
	for i := range plan.Warnings {
		warning := &plan.Warnings[i]
		texts, places = append(texts, &warning.Message, &warning.Hint), append(places, &warning.At)
	}
	for _, text := range texts {
		*text = r.shown(*text)
	}
	for _, place := range places {
		place.File = r.SourceNames(place.File)
	}
}
