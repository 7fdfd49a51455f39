package planjson

import (
	"slices"
	"strings"
)

// Causes is a set of causes.
type Causes []Cause

// Include reports whether a diagnostic has one of the causes.
func (c Causes) Include(d Diagnostic) bool {
	return slices.Contains(c, d.Class.Cause)
}

var (
	// Starting are the causes that go away by themselves, once something on a cluster has started.
	Starting = Causes{WebhookDown, MissingKind}

	// Gone are the causes that fail the refresh before a destroy, because an earlier stage removed what it reads.
	// A destroy plan that fails only on these, or on data sources, is made again without a refresh.
	Gone = Causes{UnknownValue, MissingFile, MissingKind, MissingNamespace}

	// Barriers are the causes that stages remove. If a saved stage still fails on one, it may be out of date.
	Barriers = append(Causes{ProviderUnconfigured, SchemaMismatch, FailedImport}, Gone...)
)

// Operation is a Terraform command that can fail.
type Operation string

// The operations that are retried.
const (
	OperationPlan  Operation = "plan"
	OperationApply Operation = "apply"
)

// Condition is what must be true of a run for a Retry to apply.
type Condition string

const (
	// Always holds in every run.
	Always Condition = "always"
	// AnythingApplied holds once this run has started an apply, or if it continues after the stages of another run.
	AnythingApplied Condition = "anything-applied"
	// SupplierApplied holds if an earlier stage supplies the kind or the namespace that is missing.
	SupplierApplied Condition = "supplier-applied"
	// MadeProgress holds if the failed apply completed at least one change. That is what ends the retries.
	MadeProgress Condition = "made-progress"
)

// Retry is a failure after which a stage is planned again.
type Retry struct {
	// Failed is the operation that failed.
	Failed Operation
	// Causes selects the errors by cause. Where it is empty, Summary selects them by the start of their summary.
	Causes  Causes
	Summary string
	If      Condition
	// Wait is set if the run pauses first. Such retries end with --wait-timeout.
	Wait bool
}

// Retries lists every failure that a run gets past by planning again, for tfsplit apply and for generated files
// alike. A failure is retried only if each of its errors matches an entry whose condition holds.
var Retries = []Retry{
	// An operator registers its CRDs, and starts its webhook, some time after its chart is installed.
	{Failed: OperationPlan, Causes: Causes{MissingKind, MissingNamespace}, If: SupplierApplied, Wait: true},
	{Failed: OperationPlan, Causes: Causes{WebhookDown}, If: AnythingApplied, Wait: true},
	{Failed: OperationApply, Causes: Starting, If: Always, Wait: true},

	// A single apply holds the lock from start to end. A staged run releases it between commands, and must not stop
	// halfway because a queued plan took it.
	{Failed: OperationPlan, Causes: Causes{Locked}, If: AnythingApplied, Wait: true},
	{Failed: OperationApply, Causes: Causes{Locked}, If: AnythingApplied, Wait: true},

	// Another run wrote the state between this stage's plan and its apply.
	{Failed: OperationApply, Summary: "Saved plan is stale", If: Always, Wait: true},

	// A provider planned wrongly around a value that was unknown. The failed apply has made that value known.
	{Failed: OperationApply, Summary: "Provider produced inconsistent final plan", If: MadeProgress},
}

// NeverRetriedType is the resource type whose failed apply is never retried. A Helm release that failed to install
// stays on the cluster, so a second apply would only fail on its name and hide the real error.
const NeverRetriedType = "helm_release"

// Matches reports whether an error is one that this entry is for. It does not look at the condition.
func (r Retry) Matches(d Diagnostic) bool {
	if r.Failed == OperationApply && d.Address.Resource.Type == NeverRetriedType {
		return false
	}

	if len(r.Causes) > 0 {
		return r.Causes.Include(d)
	}

	return strings.HasPrefix(d.Summary, r.Summary)
}

// Texts returns fixed texts, one of which is in every error that Matches. Generated files search for them.
func (r Retry) Texts() []string {
	if len(r.Causes) == 0 {
		return []string{r.Summary}
	}

	var texts []string
	for _, cause := range r.Causes {
		texts = append(texts, ErrorTexts(cause)...)
	}

	return texts
}

// Only reports whether there is at least one diagnostic, and all of them match.
func Only(diagnostics []Diagnostic, matches func(Diagnostic) bool) bool {
	for _, d := range diagnostics {
		if !matches(d) {
			return false
		}
	}

	return len(diagnostics) > 0
}
