package planjson

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tfsplit/internal/lists"
)

// Class is what the table of known diagnostics says about a diagnostic.
type Class struct {
	Cause Cause
	// Group, Version and Kind are what the cluster lacks, as far as the message says.
	Group, Version, Kind string
	// Namespace is the namespace that the cluster lacks.
	Namespace string
	// DroppedVersion is set for an object in the state whose API version the cluster no
	// longer serves.
	DroppedVersion bool
	// Unreachable is set, whatever the cause, if the message says that a server could not
	// be reached.
	Unreachable bool
	// UnresolvedHost is the host name that could not be looked up, if that is why.
	UnresolvedHost string
	// Remedy is the next step for the user, if one is known.
	Remedy string
}

// Cause groups diagnostics by what can fix them.
type Cause string

const (
	// Unrecognized is a diagnostic that is not in the table. Only the structure of the
	// configuration can tell whether an earlier stage fixes it.
	Unrecognized Cause = ""
	// MissingKind is a kind, or a version of a kind, that the cluster lacks.
	MissingKind Cause = "missing-kind"
	// MissingNamespace is a namespace that the cluster lacks.
	MissingNamespace Cause = "missing-namespace"
	// ProviderUnconfigured is a provider that has no cluster to connect to.
	ProviderUnconfigured Cause = "provider-unconfigured"
	// UnknownValue is a count, for_each, enabled, provider key, import id or manifest
	// that is not known until apply.
	UnknownValue Cause = "unknown-value"
	// MissingFile is a function or data source that reads a file that does not exist.
	MissingFile Cause = "missing-file"
	// SchemaMismatch is a manifest that does not fit the current or the previous schema
	// of its CRD.
	SchemaMismatch Cause = "schema-mismatch"
	// FailedImport is an import of an object that does not exist.
	FailedImport Cause = "failed-import"
	// MissingImportTarget is an import into an instance that the plan did not find. OpenTofu also reports
	// that, in place of all other errors, if the plan failed before it knew the keys of the block.
	MissingImportTarget Cause = "missing-import-target"
	// WebhookDown is an admission webhook that does not answer yet.
	WebhookDown Cause = "webhook-down"
	// Companion is an error with no text of its own, which a provider reports beside
	// other errors. In a Run it takes their class, so this cause is useful only as an
	// argument of ErrorTexts.
	Companion Cause = "companion"
	// Mistake is an error in the configuration or the state that stages cannot fix.
	Mistake Cause = "mistake"
	// Protected is a delete or replacement that prevent_destroy forbids.
	Protected Cause = "protected"
	// FailedCondition is a failed precondition, postcondition of a managed resource, or
	// validation of a variable.
	FailedCondition Cause = "failed-condition"
	// MissingVariable is a required variable with no value.
	MissingVariable Cause = "missing-variable"
	// UndeclaredVariable is a value for a variable that the root module does not declare.
	UndeclaredVariable Cause = "undeclared-variable"
	// InvalidWorkspace is a name that no workspace can have.
	InvalidWorkspace Cause = "invalid-workspace"
	// DamagedState is a state that cannot be parsed.
	DamagedState Cause = "damaged-state"
	// NeedsInit is a backend, module or provider that init has not set up.
	NeedsInit Cause = "needs-init"
	// Locked is a state lock that another run holds.
	Locked Cause = "locked"
	// RemoteExecution is a backend that runs plans on another machine.
	RemoteExecution Cause = "remote-execution"
)

// Unfixable reports whether an error of this cause is known to be beyond what stages can
// fix. No hint in .tfsplit.yaml overrides that.
func (c Cause) Unfixable() bool {
	return c == Mistake || c == Protected || c == FailedCondition
}

// BeforePlan reports whether an error of this cause keeps a plan from starting.
func (c Cause) BeforePlan() bool {
	switch c {
	case MissingVariable, UndeclaredVariable, InvalidWorkspace, DamagedState, NeedsInit, Locked, RemoteExecution:
		return true
	default:
		return false
	}
}

// row is an entry of the table of known diagnostics. It matches a diagnostic if all of
// its conditions hold.
type row struct {
	// name is what fixtures/diagnostics/known-errors.md calls the diagnostic.
	name  string
	cause Cause
	// The summary must start with one of summaries. If there are none, any summary matches.
	summaries []string
	// The summary or the detail must contain one of phrases, if there are any.
	phrases []string
	// ending is the rest of a phrase that has a name in its middle. The phrase
	// `namespaces "` with the ending `" not found` matches `namespaces "web" not found`.
	ending string
	// notOnReads excludes a diagnostic in a data or ephemeral block.
	notOnReads bool
	remedy     string
}

// matches takes a summary and a text as normalizedText returns them.
func (r row) matches(summary, text, context string) bool {
	isOnRead := strings.HasPrefix(context, "data ") || strings.HasPrefix(context, "ephemeral ")
	if r.notOnReads && isOnRead {
		return false
	}

	startsSummary := func(start string) bool { return strings.HasPrefix(summary, start) }
	if r.summaries != nil && !slices.ContainsFunc(r.summaries, startsSummary) {
		return false
	}

	isInText := func(phrase string) bool { return containsPhrase(text, phrase, r.ending) }

	return r.phrases == nil || slices.ContainsFunc(r.phrases, isInText)
}

// containsPhrase reports whether text contains a phrase. If ending is not empty, a name
// and then that ending must follow. The name stops at the ending's first character.
func containsPhrase(text, phrase, ending string) bool {
	_, rest, found := strings.Cut(text, phrase)
	if !found || ending == "" {
		return found
	}

	name, _, _ := strings.Cut(rest, ending[:1])

	return strings.HasPrefix(rest[len(name):], ending)
}

// texts returns fixed texts, one of which is in every diagnostic that the row matches.
func (r row) texts() []string {
	if r.phrases == nil {
		return r.summaries
	}

	return r.phrases
}

// ErrorTexts returns fixed texts, one of which is in every diagnostic of a cause.
//
// Terraform may wrap such a text over two lines, so join the lines of output for people
// before searching it. The text for a missing namespace stops before the namespace's
// name, so it also occurs in other errors about namespaces.
func ErrorTexts(cause Cause) []string {
	var texts []string
	for _, r := range table {
		if r.cause == cause {
			texts = append(texts, r.texts()...)
		}
	}

	return lists.Distinct(texts)
}

// normalizedText returns the summary, and the summary followed by the detail. In both,
// each run of white space is one space, which undoes any wrapping.
func (d Diagnostic) normalizedText() (summary, text string) {
	summary = strings.Join(strings.Fields(d.Summary), " ")
	detail := strings.Join(strings.Fields(d.Detail), " ")

	return summary, summary + " " + detail
}

// findRow returns the first row of the table that matches a diagnostic.
func findRow(d Diagnostic) (row, bool) {
	summary, text := d.normalizedText()
	for _, r := range table {
		if r.matches(summary, text, d.Context) {
			return r, true
		}
	}

	return row{}, false
}

func classify(d Diagnostic) Class {
	r, _ := findRow(d)
	_, text := d.normalizedText()

	class := Class{Cause: r.cause, Remedy: r.remedy, DroppedVersion: r.name == droppedVersionRow}
	class.Unreachable = slices.ContainsFunc(unreachablePhrases, func(phrase string) bool {
		return strings.Contains(text, phrase)
	})
	class.setMissingObject(text)

	if match := failedLookupPattern.FindStringSubmatch(text); match != nil {
		class.UnresolvedHost = match[1]
	}

	return class
}

// failedLookupPattern matches how Go's net package says that it found no address for a host name.
var failedLookupPattern = regexp.MustCompile(`dial \w+: lookup ([\w.-]+)`)

// missingObjectPatterns find, in a message, the kind or namespace that a cluster lacks.
// Each named group is a field of Class.
var missingObjectPatterns = map[Cause][]*regexp.Regexp{
	MissingKind: {
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in group "(?P<group>[^"]*)"`),
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in versions? ` +
			`\[?"(?:(?P<group>[^"/]+)/)?(?P<version>[^"/]+)"`),
		regexp.MustCompile(`resource \[(?:(?P<group>[^/\]]+)/)?(?P<version>[^/\]]+)/(?P<kind>[^/\]]+)\] ` +
			`isn't valid for cluster`),
	},
	MissingNamespace: {
		regexp.MustCompile(`namespaces "(?P<namespace>[^"]+)" not found`),
	},
}

func (c *Class) setMissingObject(text string) {
	for _, pattern := range missingObjectPatterns[c.Cause] {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}

		groups := map[string]string{}
		for i, name := range pattern.SubexpNames() {
			groups[name] = match[i]
		}

		c.Group = groups["group"]
		c.Version = groups["version"]
		c.Kind = groups["kind"]
		c.Namespace = groups["namespace"]

		return
	}
}

// classifyCompanions gives each Companion the class of another error on the same
// resource, or the zero class if there is none.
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

// importedAddress returns the address of a failed import, which Terraform gives only in
// the detail. It returns the zero address if it finds none.
func importedAddress(d Diagnostic) Address {
	_, text := d.normalizedText()
	_, rest, _ := strings.Cut(text, beforeImportedAddress)

	// Each of these returns an empty result on failure, which the next one passes on.
	quoted, _ := strconv.QuotedPrefix(rest)
	unquoted, _ := strconv.Unquote(quoted)
	address, _, _ := cutAddress(unquoted)

	return address
}

// importTarget returns the address that a MissingImportTarget gives in its detail, or the zero address.
func importTarget(d Diagnostic) Address {
	_, text := d.normalizedText()
	_, rest, _ := strings.Cut(text, "for the given import ")
	address, _, _ := cutAddress(rest)

	return address
}

// alwaysHasDetail reports whether Terraform is known to follow a summary with a detail.
func alwaysHasDetail(summary string) bool {
	return slices.ContainsFunc(table, func(r row) bool {
		return r.phrases != nil && slices.Contains(r.summaries, summary)
	})
}

// showsTargeting reports whether a diagnostic occurs only in a targeted plan.
func showsTargeting(d Diagnostic) bool {
	return d.Summary == targetingSummary || d.Summary == movedExcludedSummary
}

// showsInterruption reports whether a diagnostic says that the plan was interrupted.
func showsInterruption(d Diagnostic) bool {
	r, _ := findRow(d)
	return !d.Warning && r.name == interruptedRow
}

// RemedyFor returns a remedy with the commands that it quotes written for a program: "terraform" or "tofu".
func RemedyFor(program, remedy string) string {
	return strings.ReplaceAll(remedy, `"terraform `, `"`+program+` `)
}
