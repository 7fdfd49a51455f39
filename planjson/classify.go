package planjson

import (
	"regexp"
	"slices"
	"strings"
)

// row is a known diagnostic. It matches when all of its conditions hold.
type row struct {
	// name is the row's heading in docs/errors.md.
	name  string
	cause Cause
	// summaries are the summaries that it can have, or their starts. With none, any will do.
	summaries []string
	// wordings are fixed texts, of which the summary or the detail holds one.
	// With none, the summary alone decides.
	wordings []string
	// ending must be there too, where a name stands in the middle of a wording.
	ending string
	remedy string
}

func (r row) matches(summary, text string) bool {
	return (r.summaries == nil || slices.ContainsFunc(r.summaries, func(s string) bool { return strings.HasPrefix(summary, s) })) &&
		(r.wordings == nil || slices.ContainsFunc(r.wordings, func(w string) bool { return strings.Contains(text, w) })) &&
		strings.Contains(text, r.ending)
}

// Wordings returns fixed texts, one of which is in every diagnostic of this
// cause. The engine may wrap one over two lines, so join the lines of human
// output before looking.
func Wordings(cause Cause) []string {
	var all []string
	for _, r := range table {
		if r.cause != cause {
			continue
		}
		texts := r.wordings
		if texts == nil {
			texts = r.summaries
		}
		for _, text := range texts {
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
	i := slices.IndexFunc(table, func(r row) bool { return r.matches(summary, text) })
	if i < 0 {
		return row{}, false
	}
	return table[i], true
}

func classify(d Diagnostic) Class {
	r, known := findRow(d)
	if !known || d.Warning {
		return Class{}
	}
	class := Class{Cause: r.cause, Remedy: r.remedy}
	_, text := d.flat()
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

// lacking reads from a message what the cluster lacks.
var lacking = map[Cause][]*regexp.Regexp{
	MissingKind: {
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in group "(?P<group>[^"]*)"`),
		regexp.MustCompile(`no matches for kind "(?P<kind>[^"]+)" in versions? \[?"(?:(?P<group>[^"/]+)/)?(?P<version>[^"/]+)"`),
		regexp.MustCompile(`resource \[(?:(?P<group>[^/\]]+)/)?(?P<version>[^/\]]+)/(?P<kind>[^/\]]+)\] isn't valid for cluster`),
	},
	MissingNamespace: {regexp.MustCompile(`namespaces "(?P<namespace>[^"]+)" not found`)},
}

func saysTargeted(d Diagnostic) bool {
	return d.Summary == "Resource targeting is in effect" || d.Summary == movedExcluded
}

func saysInterrupted(d Diagnostic) bool {
	r, _ := findRow(d)
	return !d.Warning && r.name == interrupted
}
