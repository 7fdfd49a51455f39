package analysis

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/splitter"
)

func (e *explainer) paragraph(x explanation, others int) string {
	var text strings.Builder
	last := len(e.Plan.Stages)
	if x.Action == splitter.NoOp {
		fmt.Fprintf(&text, "%s has no change. Stage %d of %d is the first to plan it.\n", x.Address, x.stage, last)
	} else {
		fmt.Fprintf(&text, "%s is in stage %d of %d (%s).\n", x.Address, x.stage, last, describeChange(e.changes[x.Address]))
	}
	if others > 0 {
		fmt.Fprintf(&text, "The stage and the first causes are the same for %d more.\n", others)
	}
	e.writeChain(&text, "It cannot go earlier:", x.earlier)
	e.writeChain(&text, "It cannot wait for the last stage:", x.later)
	switch {
	case last == 1 && len(e.Plan.Gaps) > 0:
		text.WriteString("\nNo barrier was found, but not everything could be seen.\n")
	case last == 1:
		text.WriteString("\nOne apply is enough.\n")
	case x.stage == last && len(x.earlier) == 0:
		text.WriteString("\nNothing needs it early, so it waits for the last stage, which has no targets.\n")
	}
	return text.String()
}

func describeChange(c splitter.Change) string {
	text := string(c.Action)
	if c.Attributes != "" {
		text += ": " + strings.Join(c.Attributes.Names(), ", ")
	}
	switch {
	case c.Forecast:
		return text + "; forecast"
	case c.Confirmed:
		return text + "; confirmed"
	default:
		return text
	}
}

func (e *explainer) writeChain(text *strings.Builder, heading string, chain []splitter.Step) {
	if len(chain) == 0 {
		return
	}
	text.WriteString("\n" + heading + "\n")
	var links []string
	for _, link := range chain {
		links = append(links, link.String())
	}
	causes := e.causesOf(chain)
	if !e.verbose {
		links, causes = shortChain(links, chain), causes[:min(len(causes), 1)]
	}
	for _, number := range causes {
		cause := e.Plan.Causes[number-1]
		links = append(links, "First cause: "+splitter.Step{Text: cause.Detail + ".", At: cause.At}.String())
		if cause.Remedy != "" {
			links = append(links, "To remove it: "+cause.Remedy)
		}
	}
	text.WriteString("  " + strings.Join(links, "\n  ") + "\n")
}

// shortChain keeps one of the barriers that a chain ends in, and both ends of what leads to them.
func shortChain(links []string, chain []splitter.Step) []string {
	if first := slices.IndexFunc(chain, func(link splitter.Step) bool { return link.Reason.Kind != "" }); first >= 0 && first < len(links)-2 {
		links = append(links[:first+1], fmt.Sprintf("... and %d more wait for it", len(links)-first-1))
	}
	if extra := len(links) - explainedLinks + 1; extra > 1 {
		return slices.Replace(links, 2, 2+extra, fmt.Sprintf("... %d more links", extra))
	}
	return links
}
