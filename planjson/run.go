// Package planjson reads what a Terraform or OpenTofu plan printed, and
// classifies its diagnostics.
//
// [ReadStream] takes the output of an engine that the caller ran, and
// [ReadSaved] takes files from elsewhere, which it checks to be one whole plan.
package planjson

import "tfsplit/internal/addrs"

// Address is the address of a resource instance. Its String method gives the
// engine's spelling.
type Address = addrs.Instance

// Block is the address of a resource block, without keys.
type Block = addrs.Block

// Module is the path of a module, without keys.
type Module = addrs.Module

// Run is what one plan said, whether or not it failed.
type Run struct {
	// Engine is "terraform" or "tofu". It and Version are empty where the output does not say.
	Engine  string
	Version string
	// Diagnostics are the errors and warnings, each classified, in the
	// order of their places.
	Diagnostics []Diagnostic
	// Changes holds every instance that was planned. Those with nothing to do
	// are among them only when HasValues is set. Ephemeral resources never are.
	Changes []Change
	// Prior is the refreshed state, with moves applied and with the data
	// sources that were read. From a log alone it holds the addresses that were
	// refreshed or read, and an "id" where the log gives one.
	Prior []Object
	// Vanished holds what was in the state, and what the refresh did not find.
	Vanished []Object
	// Variables are the root module's, as they were given: not converted to their types.
	Variables Values
	// HasValues is set when the plan's JSON was read, and not only its log.
	HasValues bool
	// Targeted is set when the log says that -target or -exclude narrowed the plan.
	Targeted bool
	// Lacks holds a sentence for each thing that saved output leaves out, for a reviewer to know.
	Lacks []string
}

// Values is a decoded JSON object. Its numbers are json.Number.
type Values = map[string]any

// Change is what the plan does to one instance.
type Change struct {
	Address Address
	// MovedFrom is zero unless the instance has another address in the state.
	MovedFrom Address
	Action    Action
	// CreatesFirst is set on a replacement that deletes the old object last.
	CreatesFirst bool
	Importing    bool
	// Deposed is set on the delete of an object that a replacement left behind.
	Deposed bool
	// Before, After and AfterUnknown are nil from a log alone. AfterUnknown
	// has the shape of After, with true for each unknown value.
	Before, After, AfterUnknown Values
}

// Action is a kind of change.
type Action string

// The kinds of change.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Read    Action = "read"
	Forget  Action = "forget"
)

// Object is an instance in a state.
type Object struct {
	Address Address
	Values  Values
	// DependsOn are the blocks that it depended on, directly or not, when it was last applied.
	DependsOn []Block
	Tainted   bool
	// Provider has its Module and Alias only when the object comes from a state file.
	Provider Provider
}

// Provider is the address of a provider configuration.
type Provider struct {
	Module Module
	// Type is the last part of the provider's source address, such as "kubectl".
	Type  string
	Alias string
}

// Diagnostic is an error or a warning in the engine's own words.
type Diagnostic struct {
	Warning bool
	Summary string
	Detail  string
	// Address is set when the diagnostic names a resource instance, and
	// Provider when it names a provider. Many name neither, and have only a Range.
	Address  Address
	Provider Provider
	Range    Range
	// Context is the header of the block around Range, and Code its source
	// lines, the first of which is CodeLine. Values shown beside them are dropped.
	Context  string
	Code     string
	CodeLine int
	Class    Class

	// provider is Provider in the engine's spelling, with its registry.
	provider string
}

// Range is a place in a file. From the engine's human output only File and Line are known.
type Range struct {
	// File is relative to the root module, with forward slashes.
	File         string
	Line, Column int
}

// Class is what the table of known diagnostics says of one.
type Class struct {
	Cause Cause
	// Group, Version and Kind are what the cluster lacks, as far as the message says.
	Group, Version, Kind string
	// Namespace is the namespace that the cluster lacks.
	Namespace string
	// Remedy is the next step for the user, where one is known.
	Remedy string
}

// Cause sorts diagnostics by what can mend them.
type Cause string

const (
	// Unrecognized is not in the table. Only the structure of the
	// configuration can tell whether a stage mends it.
	Unrecognized Cause = ""
	// MissingKind is a kind, or a version of one, that the cluster lacks.
	MissingKind Cause = "missing-kind"
	// MissingNamespace is a namespace that the cluster lacks.
	MissingNamespace Cause = "missing-namespace"
	// ProviderUnconfigured is a provider that has no cluster to talk to.
	ProviderUnconfigured Cause = "provider-unconfigured"
	// UnknownValue is a count, for_each, enabled, provider key, import id or
	// manifest that is not known until apply.
	UnknownValue Cause = "unknown-value"
	// MissingFile is a function or data source that reads a file that is not there.
	MissingFile Cause = "missing-file"
	// WebhookDown is an admission webhook that does not answer yet.
	WebhookDown Cause = "webhook-down"
	// Mistake is an error in the configuration or state that no staging mends.
	Mistake Cause = "mistake"
	// MissingVariable is a required variable with no value.
	MissingVariable Cause = "missing-variable"
	// NeedsInit is a backend, module or provider that init has yet to set up.
	NeedsInit Cause = "needs-init"
	// Locked is a state lock that another run holds.
	Locked Cause = "locked"
	// RemoteExecution is a backend that runs plans elsewhere.
	RemoteExecution Cause = "remote-execution"
)

// Errors returns the diagnostics that are not warnings.
func (r *Run) Errors() []Diagnostic {
	var errs []Diagnostic
	for _, d := range r.Diagnostics {
		if !d.Warning {
			errs = append(errs, d)
		}
	}
	return errs
}
