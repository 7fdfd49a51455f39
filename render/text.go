package render

import (
	"bytes"
	"strings"
	"text/template"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// styles has the terminal's escape sequence for each style that the template names.
var styles = map[string]string{
	"bold":   "\x1b[1m",
	"dim":    "\x1b[2m",
	"red":    "\x1b[31m",
	"green":  "\x1b[32m",
	"yellow": "\x1b[33m",
	"cyan":   "\x1b[36m",
	"alarm":  "\x1b[1;31m",
}

const resetStyle = "\x1b[0m"

var actionStyles = map[splitter.Action]string{
	splitter.Create:    "green",
	splitter.Update:    "yellow",
	splitter.Undecided: "yellow",
	splitter.Replace:   "red",
	splitter.Delete:    "red",
}

// writeText writes the review for a terminal.
func writeText(out *bytes.Buffer, opts Options, plans []*splitter.Plan) error {
	screen := terminal{hasColor: opts.Color}
	templates := parseTemplates(template.FuncMap{
		"title":   func() string { return textTitle },
		"counted": lists.Count,
		"line":    oneLine,
		"trim":    trimLineEnds,
		"indent":  indented,
		"wrap":    wrapped,
		"paint":   screen.paint,
		"symbol":  screen.symbol,
		"at":      screen.location,
		"mark":    screen.mark,
	}, "text")

	limits := terminalLimits
	if opts.Verbose {
		limits = verboseLimits
	}

	for i, plan := range plans {
		if i > 0 {
			out.WriteString("\n\n")
		}
		if err := templates.ExecuteTemplate(out, "text", newReview(plan, limits)); err != nil {
			return err
		}
	}

	return nil
}

// indented makes a text printable, and indents each of its lines but the first.
func indented(width int, text string) string {
	return strings.ReplaceAll(printable(text), "\n", "\n"+strings.Repeat(" ", width))
}

// wrapped is like indented, but first breaks long lines.
func wrapped(width int, text string) string {
	return indented(width, strings.Join(wrap(printable(text)), "\n"))
}

// terminal styles the parts of a review. Color never carries meaning by itself.
type terminal struct {
	hasColor bool
}

func (t terminal) paint(style, text string) string {
	if !t.hasColor || text == "" {
		return text
	}

	return styles[style] + text + resetStyle
}

// symbol returns the symbol of an action, aligned to the right as in Terraform's own plan.
func (t terminal) symbol(action splitter.Action) string {
	style, hasStyle := actionStyles[action]
	if !hasStyle {
		style = "cyan"
	}

	symbol := actionSymbols[action]
	padding := strings.Repeat(" ", len("-/+")-len(symbol))

	return padding + t.paint(style, symbol)
}

// location returns " (main.tf:3)", or "" if there is no location.
func (t terminal) location(at string) string {
	if at == "" {
		return ""
	}

	return " " + t.paint("dim", "("+oneLine(at)+")")
}

// mark returns " [planned]", or "" if there is no mark.
func (t terminal) mark(text string) string {
	if text == "" {
		return ""
	}

	style := "dim"
	if strings.Contains(text, string(forecast)) {
		style = "yellow"
	}

	return " " + t.paint(style, "["+text+"]")
}
