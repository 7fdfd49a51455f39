package planjson

import "slices"

// Causes is a sort of error.
type Causes []Cause

var (
	// Starting is what an apply is tried again for: it may be there in a moment.
	Starting = Causes{WebhookDown, MissingKind}
	// Gone is what fails the refresh before a destroy because an earlier stage removed it.
	Gone = Causes{UnknownValue, MissingFile, MissingKind, MissingNamespace}
	// Barriers are what stages remove. A stage that still fails on one may be out of date.
	Barriers = append(Causes{ProviderUnconfigured, SchemaMismatch, FailedImport}, Gone...)
)

// Include reports whether an error is of this sort.
func (c Causes) Include(d Diagnostic) bool { return slices.Contains(c, d.Class.Cause) }
