// Package planjson reads what a Terraform or OpenTofu plan printed, and
// classifies its diagnostics.
//
// [ReadStream] takes the output of an engine that the caller ran, and
// [ReadSaved] takes files from elsewhere, which it checks to be one whole plan.
package planjson

import (
	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
)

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
	// BeforeSensitive and AfterSensitive have the shape of Before and After, with
	// true for each sensitive value. They are nil where no value is.
	BeforeSensitive, AfterSensitive Values
	// ReplacePaths lead to the values that force a replacement. A log does not give them.
	ReplacePaths []Path
	// Reason is the engine's reason for the action, as "show -json" spells it.
	Reason tfjson.ActionReason
}

// Path leads into a resource's values. Its first step is an attribute's name,
// and each further one a name, a map's key, or a list's index in digits.
type Path []string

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
	// Sensitive has the shape of Values, with true for each sensitive value, and is nil
	// where no value is. From a state file, an attribute that holds one is true as a whole.
	Sensitive Values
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

// Errors returns the diagnostics that are not warnings.
//
// A provider may put the particulars of an error in a warning: for a misspelt
// field of a custom resource, only the warning names the field. So a warning
// with the address and the cause of an error is added to that error's detail.
func (r *Run) Errors() []Diagnostic {
	type topic struct {
		address addrs.Instance
		cause   Cause
	}

	particulars := map[topic]string{}
	for _, d := range r.Diagnostics {
		if d.Warning && !d.Address.IsZero() && d.Class.Cause != Unrecognized {
			particulars[topic{address: d.Address, cause: d.Class.Cause}] += "\n\n" + d.Summary + ": " + d.Detail
		}
	}

	var errs []Diagnostic
	for _, d := range r.Diagnostics {
		if d.Warning {
			continue
		}

		d.Detail += particulars[topic{address: d.Address, cause: d.Class.Cause}]
		errs = append(errs, d)
	}

	return errs
}
