package analysis

import (
	"errors"
	"fmt"
	"strings"

	"tfsplit/internal/diag"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Text is masked when it leaves the analysis, and not before, because only the analysis finds out
// which values in the plan and the state are sensitive.

// collectSecrets tells the mask each sensitive or ephemeral value that the forecast knows, and the
// addresses that it must leave alone. All later text benefits, the runner's included.
func (a *Analysis) collectSecrets() {
	if a.config == nil {
		return
	}
	a.request.keepAddresses(a.config, a.source.plan())

	if a.graph != nil {
		a.request.Mask.AddSecret(a.graph.Forecast().Secrets()...)
		return
	}

	// If the variables cannot be read, no error can have quoted their values either.
	forecast, err := eval.New(a.config, a.request.evidence(a.source), providers.ResourceType)
	if err == nil {
		a.request.Mask.AddSecret(forecast.Secrets()...)
	}
}

// keepAddresses keeps the names in a configuration and a plan readable in masked text.
func (r Request) keepAddresses(cfg *config.Config, run *planjson.Run) {
	var names []string
	for _, node := range cfg.Nodes {
		names = append(names, node.String(), node.Range.Filename)

		if node.Kind == config.Resource {
			// Terraform also names a block as its module refers to it, and by its header.
			header := fmt.Sprintf("%q %q", node.Resource.Type, node.Resource.Name)
			names = append(names, node.Resource.String(), header)
		}
	}

	for _, change := range run.Changes {
		names = append(names, change.Address.String())
	}
	for _, variable := range r.Args.Variables {
		names = append(names, variable.File)
	}

	r.Mask.Keep(names...)
	r.keepAddressesOf(run.Diagnostics)
}

func (r Request) keepAddressesOf(reported []planjson.Diagnostic) {
	for _, diagnostic := range reported {
		if !diagnostic.Address.IsZero() {
			r.Mask.Keep(diagnostic.Address.String())
		}
	}
}

// Describe returns Terraform's errors or warnings as the user may see them: masked, without repeats,
// and each with its remedy.
func (r Request) Describe(reported []planjson.Diagnostic) diag.List {
	r.keepAddressesOf(reported)

	return r.presentDiagnostics(diag.ListFromTerraform(reported))
}

// presentDiagnostics masks diagnostics, and makes their remedies name the program and the state that are in use.
func (r Request) presentDiagnostics(diagnostics diag.List) diag.List {
	onState := strings.NewReplacer(
		`"terraform state `, `"`+r.Commands().OnState("state "),
		`"terraform force-unlock `, `"`+r.Commands().OnState("force-unlock "),
	)

	presented := diagnostics.Masked(r.Mask)
	for i := range presented {
		presented[i].Detail = planjson.RemedyFor(r.EngineName(), onState.Replace(presented[i].Detail))
	}

	return presented
}

// presentError returns an error as the user may see it: masked, and with each file under the name
// that it has in the source, where Terragrunt works on a copy.
func (r Request) presentError(err error) error {
	if unfixable, ok := errors.AsType[*UnfixableError](err); ok {
		unfixable.Diagnostics = r.presentDiagnostics(unfixable.Diagnostics)
	} else if unexplained, ok := errors.AsType[*UnexplainedError](err); ok {
		unexplained.Diagnostics = r.presentDiagnostics(unexplained.Diagnostics)
	} else if refused, ok := errors.AsType[*RefusedError](err); ok {
		refused.Diagnostics = r.presentDiagnostics(refused.Diagnostics)
	} else {
		// Any other error may come from a parser that quotes its input.
		err = r.Mask.Error(err)
	}

	return diag.Reword(err, r.SourceNames)
}

// presentText does the same for tfsplit's own text, which may name a namespace or a file that turns
// out to be secret.
func (r Request) presentText(text string) string {
	return r.SourceNames(r.Mask.SecretsOnly().Text(text))
}

// presentPlan does the same for every sentence and location in a stage plan. Addresses stay as they
// are: they must be run, and Terraform does not allow a sensitive key.
func (r Request) presentPlan(plan *splitter.Plan) {
	present := func(texts ...*string) {
		for _, text := range texts {
			*text = r.presentText(*text)
		}
	}
	relocate := func(locations ...*splitter.Location) {
		for _, location := range locations {
			location.File = r.SourceNames(location.File)
		}
	}

	for _, stage := range plan.Stages {
		for i := range stage.Reasons {
			reason := &stage.Reasons[i]
			present(&reason.Detail)
			relocate(&reason.SupplierAt, &reason.ConsumerAt)
		}
		for i := range stage.Additions {
			relocate(&stage.Additions[i].At)
		}
	}

	for i := range plan.Causes {
		cause := &plan.Causes[i]
		present(&cause.Detail, &cause.Remedy)
		relocate(&cause.At)
	}

	for i := range plan.Gaps {
		gap := &plan.Gaps[i]
		present(&gap.Message)
		relocate(&gap.At)
	}

	for i := range plan.Warnings {
		warning := &plan.Warnings[i]
		present(&warning.Message, &warning.Hint)
		relocate(&warning.At)
	}
}
