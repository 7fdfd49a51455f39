package planjson

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Class is what the table of known diagnostics says of one.
type Class struct {
	Cause Cause
	// Group, Version and Kind are what the cluster lacks, as far as the message says.
	Group, Version, Kind string
	// Namespace is the namespace that the cluster lacks.
	Namespace string
	// DroppedVersion is set for an object in the state whose API version the cluster no longer serves.
	DroppedVersion bool
	// NoAnswer is set, whatever the cause, when the message says that a server could not be reached.
	NoAnswer bool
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
	// SchemaMismatch is a manifest that does not fit the schema of its CRD, as that is or was.
	SchemaMismatch Cause = "schema-mismatch"
	// FailedImport is an import of an object that is not there.
	FailedImport Cause = "failed-import"
	// WebhookDown is an admission webhook that does not answer yet.
	WebhookDown Cause = "webhook-down"
	// Companion is an error with no text of its own, which a provider gives beside
	// others. In a Run it has their class, so only Wordings has a use for this.
	Companion Cause = "companion"
	// Mistake is an error in the configuration or state that no staging mends.
	Mistake Cause = "mistake"
	// Protected is a delete or replacement that prevent_destroy forbids.
	Protected Cause = "protected"
	// FailedCondition is a precondition, a managed resource's postcondition or a variable's validation that fails.
	FailedCondition Cause = "failed-condition"
	// MissingVariable is a required variable with no value.
	MissingVariable Cause = "missing-variable"
	// UndeclaredVariable is a value for a variable that the root module does not declare.
	UndeclaredVariable Cause = "undeclared-variable"
	// InvalidWorkspace is a name that no workspace can have.
	InvalidWorkspace Cause = "invalid-workspace"
	// DamagedState is a state that cannot be parsed.
	DamagedState Cause = "damaged-state"
	// NeedsInit is a backend, module or provider that init has yet to set up.
	NeedsInit Cause = "needs-init"
	// Locked is a state lock that another run holds.
	Locked Cause = "locked"
	// RemoteExecution is a backend that runs plans elsewhere.
	RemoteExecution Cause = "remote-execution"
)

// Final reports whether it is known that no staging mends an error of this cause, and no hint excuses it.
func (c Cause) Final() bool { return c == Mistake || c == Protected || c == FailedCondition }

// BeforePlan reports whether an error of this cause keeps a plan from starting.
func (c Cause) BeforePlan() bool {
	switch c {
	case MissingVariable, UndeclaredVariable, InvalidWorkspace, DamagedState, NeedsInit, Locked, RemoteExecution:
		return true
	default:
		return false
	}
}

// row is a known diagnostic. It matches when all of its conditions hold.
type row struct {
	// name is what docs/errors.md calls it.
	name  string
	cause Cause
	// summaries are the summaries that it can have, or their starts. With none, any will do.
	summaries []string
	// wordings are fixed texts, of which the summary or the detail holds one.
	// With none, the summary alone decides.
	wordings []string
	// ending is the rest of a wording that has a name in its middle.
	ending string
	// notOnReads leaves out a diagnostic in a data or ephemeral block.
	notOnReads bool
	remedy     string
}

func (r row) matches(summary, text, context string) bool {
	if r.notOnReads && (strings.HasPrefix(context, "data ") || strings.HasPrefix(context, "ephemeral ")) {
		return false
	}
	starts := func(start string) bool { return strings.HasPrefix(summary, start) }
	holds := func(wording string) bool {
		_, rest, found := strings.Cut(text, wording)
		if found && r.ending != "" {
			name, _, _ := strings.Cut(rest, r.ending[:1])
			return strings.HasPrefix(rest[len(name):], r.ending)
		}
		return found
	}
	return (r.summaries == nil || slices.ContainsFunc(r.summaries, starts)) &&
		(r.wordings == nil || slices.ContainsFunc(r.wordings, holds))
}

// texts are those of which every match holds one.
func (r row) texts() []string {
	if r.wordings == nil {
		return r.summaries
	}
	return r.wordings
}

// Wordings returns fixed texts, one of which is in every diagnostic of this
// cause. The engine may wrap one over two lines, so join the lines of human
// output before looking. That for a namespace stops at its name, so it is also
// in other errors about one.
func Wordings(cause Cause) []string {
	var all []string
	for _, r := range table {
		if r.cause != cause {
			continue
		}
		for _, text := range r.texts() {
			if !slices.Contains(all, text) {
				all = append(all, text)
			}
		}
	}
	return all
}

// flat joins the summary and the detail, with single spaces for all white space.
func (d Diagnostic) flat() (summary, text string) {
	summary = strings.Join(strings.Fields(d.Summary), " ")
	return summary, summary + " " + strings.Join(strings.Fields(d.Detail), " ")
}

// findRow returns the first row that matches.
func findRow(d Diagnostic) (row, bool) {
	summary, text := d.flat()
	i := slices.IndexFunc(table, func(r row) bool { return r.matches(summary, text, d.Context) })
	if i < 0 {
		return row{}, false
	}
	return table[i], true
}

func classify(d Diagnostic) Class {
	r, _ := findRow(d)
	_, text := d.flat()
	class := Class{Cause: r.cause, Remedy: r.remedy, DroppedVersion: r.name == droppedVersion}
	class.NoAnswer = slices.ContainsFunc(noAnswers, func(wording string) bool { return strings.Contains(text, wording) })
	for _, pattern := range lacking[r.cause] {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		fields := map[string]*string{"group": &class.Group, "version": &class.Version, "kind": &class.Kind, "namespace": &class.Namespace}
		for i, name := range pattern.SubexpNames() {
			if name != "" {
				*fields[name] = match[i]
			}
		}
		break
	}
	return class
}

// classifyCompanions gives an error with no text of its own the class of one that it comes with.
func classifyCompanions(diagnostics []Diagnostic) {
	classes := map[Address]Class{}
	for _, d := range diagnostics {
		if !d.Warning && !d.Address.IsZero() && d.Class.Cause != Companion {
			classes[d.Address] = d.Class
		}
	}
	for i, d := range diagnostics {
		if d.Class.Cause == Companion {
			diagnostics[i].Class = classes[d.Address]
		}
	}
}

// importedAddress returns the address that a failed import names in its detail alone.
func importedAddress(d Diagnostic) Address {
	_, text := d.flat()
	_, rest, _ := strings.Cut(text, importing)
	quoted, _ := strconv.QuotedPrefix(rest)
	name, _ := strconv.Unquote(quoted)
	address, _, _ := cutAddress(name)
	return address
}

// lacking reads from a message what the cluster lacks.
var lacking = map[Cause][]*regexp.Regexp{
	MissingKind: {
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in group "(?P<group>[^"]*)"`),
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in versions? \[?"(?:(?P<group>[^"/]+)/)?(?P<version>[^"/]+)"`),
		regexp.MustCompile(`resource \[(?:(?P<group>[^/\]]+)/)?(?P<version>[^/\]]+)/(?P<kind>[^/\]]+)\] isn't valid for cluster`),
	},
	MissingNamespace: {regexp.MustCompile(`namespaces "(?P<namespace>[^"]+)" not found`)},
}

// needsDetail reports whether the engine always follows this summary with a detail.
func needsDetail(summary string) bool {
	return slices.ContainsFunc(table, func(r row) bool { return r.wordings != nil && slices.Contains(r.summaries, summary) })
}

func saysTargeted(d Diagnostic) bool {
	return d.Summary == targeting || d.Summary == movedExcluded
}

func saysInterrupted(d Diagnostic) bool {
	r, _ := findRow(d)
	return !d.Warning && r.name == interrupted
}
