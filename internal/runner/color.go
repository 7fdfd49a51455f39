package runner

import (
	"regexp"
	"strings"
)

const (
	bold    = "\x1b[1m"
	boldRed = "\x1b[1;31m"
	plain   = "\x1b[0m"
)

func (r *rollout) painted(style, text string) string {
	if !r.Color {
		return text
	}
	return style + text + plain
}

// headline matches the line above each resource of a plan, and the plan's sum.
var headline = regexp.MustCompile(`(?m)^(  # [^(].*|Plan: .*)$`)

// highlighted gives a plan back some of the colour that terraform-exec turns
// off. Lines within a resource stay plain: in a document a dash is no delete.
func (r *rollout) highlighted(plan string) string {
	return headline.ReplaceAllStringFunc(plan, func(line string) string {
		if strings.HasSuffix(line, " be destroyed") || strings.Contains(line, " be replaced") {
			return r.painted(boldRed, line)
		}
		return r.painted(bold, line)
	})
}
