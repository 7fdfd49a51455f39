// Package diag holds what tfsplit tells a user when something is wrong, and keeps secrets out of it.
//
// A [Diagnostic] is one error or refusal, and a [List] is several. A [Mask] knows the values that
// must not be shown, and its [Mask.Writer] goes around text that comes from outside tfsplit.
package diag

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Diagnostic is one error or refusal. Two diagnostics that say the same are equal under ==.
type Diagnostic struct {
	// Summary says what happened, and names the addresses that it concerns.
	Summary string

	// Detail says how to get past it. It may be empty, or have several paragraphs.
	Detail string

	// Range is the place in the configuration. It is zero if there is none.
	Range splitter.Location

	// Quote is set for an error that Terraform reported. It is the whole message as Terraform prints
	// it, with the source snippet, and it is shown in place of Range and Summary.
	Quote string
}

// FromTerraform returns a diagnostic of Terraform's in its own words. The notes become the detail,
// a paragraph each. Without notes, the detail is the known remedy for that kind of error, if any.
func FromTerraform(reported planjson.Diagnostic, notes ...string) Diagnostic {
	detail := reported.Class.Remedy
	if len(notes) > 0 {
		detail = strings.Join(notes, "\n\n")
	}

	return Diagnostic{
		Summary: reported.Summary,
		Detail:  detail,
		Range:   splitter.Location{File: reported.Range.File, Line: reported.Range.Line},
		Quote:   strings.TrimSpace(reported.String()),
	}
}

// String returns the diagnostic as it is shown to the user, with no newline at its end.
func (d Diagnostic) String() string {
	if d.Quote != "" {
		return joinNonEmpty("\n\n", d.Quote, d.Detail)
	}

	text := joinNonEmpty("\n", d.Summary, d.Detail)
	if d.Range.File == "" {
		return text
	}

	return d.Range.String() + ": " + text
}

func joinNonEmpty(separator, first, second string) string {
	if second == "" {
		return first
	}

	return first + separator + second
}

// List is a list of diagnostics, in the order in which they are shown. len counts them.
type List []Diagnostic

// ListFromTerraform returns each distinct diagnostic as [FromTerraform] does.
func ListFromTerraform(reported []planjson.Diagnostic) List {
	var list List
	for _, diagnostic := range reported {
		list = append(list, FromTerraform(diagnostic))
	}

	return list.Distinct()
}

// Distinct returns the list without repeats. Each diagnostic keeps its first position.
func (l List) Distinct() List {
	return lists.Distinct(l)
}

// Sorted returns the list in order of file and line. Diagnostics at one place keep their order, and
// those with no place come first.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Range.File, b.Range.File), cmp.Compare(a.Range.Line, b.Range.Line))
	})

	return sorted
}

// Masked returns the list as the user may see it. Terraform's words lose every value that the mask
// knows. tfsplit's own words lose only known secrets, such as the name of a secret namespace.
func (l List) Masked(mask *Mask) List {
	var masked List
	for _, diagnostic := range l {
		if diagnostic.Quote != "" {
			diagnostic.Quote = mask.Text(diagnostic.Quote)
			diagnostic.Summary = mask.Text(diagnostic.Summary)
		}
		diagnostic.Summary = mask.SecretsOnly().Text(diagnostic.Summary)
		diagnostic.Detail = mask.SecretsOnly().Text(diagnostic.Detail)
		masked = append(masked, diagnostic)
	}

	return masked
}

// String returns the diagnostics with a blank line between them.
func (l List) String() string {
	texts := make([]string, len(l))
	for i, diagnostic := range l {
		texts[i] = diagnostic.String()
	}

	return strings.Join(texts, "\n\n")
}
