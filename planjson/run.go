// Package planjson reads what a Terraform or OpenTofu plan printed, and classifies
// its errors. The result is a [Run].
//
// A plan leaves two things behind. Its log has the errors and the list of changes,
// either as a -json stream (stream.go) or as text for people (human.go). The output
// of "show -json" has the values (plan.go), and no errors. A log may be buried in
// that of a CI job, with colours and a timestamp on each line (joblog.go). Both
// kinds of log are collected into one transcript (transcript.go), and each
// diagnostic is looked up in one table (table.go).
//
// Start reading at [ReadStream], which takes the output of a command that the caller
// has just run, and at [ReadSaved], which takes files from elsewhere and checks that
// they describe one whole plan. [ReadState] reads a state file.
package planjson

import (
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Address is the address of a resource instance. Its String method writes it as
// Terraform does.
type Address = addrs.Instance

// Block is the address of a resource block, without keys.
type Block = addrs.Block

// Module is the path of a module, without keys.
type Module = addrs.Module

// Run is what one plan reported, whether or not it failed.
type Run struct {
	// Engine is "terraform" or "tofu". It and Version are empty if the output does not say.
	Engine  string
	Version string
	// Diagnostics are the classified errors and warnings, sorted by file and line.
	Diagnostics []Diagnostic
	// Changes holds every instance that was planned. Unchanged instances are among
	// them only if HasValues is set. Ephemeral resources never are.
	Changes []Change
	// Prior is the refreshed state, with moves applied and with the data sources that
	// were read. From a log alone it holds the addresses that were refreshed or read,
	// and an "id" value where the log gives one.
	Prior []Object
	// Vanished holds the objects of the state that the refresh did not find.
	Vanished []Object
	// Variables are the root module's input variables as they were given. They are
	// not converted to their declared types.
	Variables Values
	// HasValues is set if the output of "show -json" was read, and not only the log.
	HasValues bool
	// Targeted is set if the log says that -target or -exclude narrowed the plan.
	Targeted bool
	// Omissions has a sentence for the reviewer about each thing that saved output leaves out.
	Omissions []string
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

// Values is a decoded JSON object. Its numbers are json.Number, so that none loses
// precision.
type Values = map[string]any

// Change is what the plan does to one instance.
type Change struct {
	Address Address
	// MovedFrom is zero unless the instance has another address in the state.
	MovedFrom Address
	// Action is NoOp, Create, Update, Replace, Delete, Read or Forget. A move or an import
	// that changes nothing else is a NoOp.
	Action splitter.Action
	// CreatesFirst is set on a replacement that deletes the old object last.
	CreatesFirst bool
	// ForgetsOld is set on a replacement that removes the old object from the state, and does not destroy it.
	ForgetsOld bool
	Importing  bool
	// Deposed is set on the delete of an object that an earlier replacement left behind.
	Deposed bool
	// Before, After and AfterUnknown are nil if only a log was read. AfterUnknown has
	// the shape of After, with true for each unknown value.
	Before, After, AfterUnknown Values
	// BeforeSensitive and AfterSensitive have the shape of Before and After, with true
	// for each sensitive value. They are nil if no value is sensitive.
	BeforeSensitive, AfterSensitive Values
	// ReplacePaths lead to the values that force a replacement. A log does not give them.
	ReplacePaths []Path
	// Reason is Terraform's reason for the action, as "show -json" writes it.
	Reason tfjson.ActionReason
}

// Marked reports whether a part of AfterUnknown, BeforeSensitive or AfterSensitive is
// true, or contains a true at any depth.
func Marked(marks any) bool {
	switch marks := marks.(type) {
	case bool:
		return marks
	case []any:
		return slices.ContainsFunc(marks, Marked)
	case Values:
		for _, mark := range marks {
			if Marked(mark) {
				return true
			}
		}
	}

	return false
}

// IsEmpty reports whether a value is one that a provider may store for an
// argument that is not set.
func IsEmpty(stored any) bool {
	switch stored := stored.(type) {
	case []any:
		return len(stored) == 0
	case map[string]any:
		return len(stored) == 0
	default:
		return stored == nil || stored == "" || stored == false || stored == json.Number("0")
	}
}

// Path leads into a resource's values. Its first step is the name of an attribute.
// Each further step is a name, a key of a map, or an index of a list in digits.
type Path []string

// Object is a resource instance in a state.
type Object struct {
	Address Address
	Values  Values
	// Sensitive has the shape of Values, with true for each sensitive value. It is nil
	// if no value is sensitive. If the object comes from a state file, an attribute
	// that contains a sensitive value is true as a whole.
	Sensitive Values
	// DependsOn are the blocks that the instance depended on, directly or not, when it
	// was last applied.
	DependsOn []Block
	Tainted   bool
	// CreatesFirst is the create_before_destroy that a state file records, which decides
	// the order of a plain delete. It is false if the object comes from a plan.
	CreatesFirst bool
	// Provider has its Module and Alias only if the object comes from a state file.
	Provider Provider
}

// Provider is the address of a provider configuration.
type Provider struct {
	Module Module
	// Type is the last part of the provider's source address, such as "kubectl".
	Type  string
	Alias string
}

// isEphemeral reports whether an address is that of an ephemeral resource. OpenTofu
// lists these among its changes and its prior state, although they are never stored.
// This package leaves them out everywhere.
func isEphemeral(address Address) bool {
	return address.Resource.Mode == addrs.Ephemeral
}

func sortObjects(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return a.Address.Compare(b.Address) })
}
