package planjson

import (
	"regexp"
	"strconv"
	"strings"
)

// Terraform draws a box around each diagnostic, unless it has -no-color.
const (
	boxTop    = "╷"
	boxSide   = "│"
	boxBottom = "╵"
)

// ReadDiagnostics returns the errors and warnings in Terraform's output for people, such as
// what it wrote to standard error.
func ReadDiagnostics(humanOutput string) []Diagnostic {
	reader := humanReader{onlyTerraform: true}
	for _, line := range splitLog([]byte(humanOutput)) {
		// Only a planned change can fail to parse, and the caller does not want those.
		_ = reader.addLine(line)
	}
	reader.finish(true)

	classifyCompanions(reader.diagnostics)

	return reader.diagnostics
}

// jobLinePattern matches the start of a line that a CI system, a shell or make prints. Such a
// line ends a diagnostic that has no box.
var jobLinePattern = regexp.MustCompile(`^(?:` +
	`\$ |\+ |##\[|::\w+|\[command\]|\[Pipeline\]|section_(?:start|end):|─────|\x60{3}|make(?:\[\d+\])?: |` +
	`ERROR: Job failed|Cleaning up |Uploading artifacts|Running after.script|Post job cleanup|` +
	`Releasing state lock|exit status \d|` +
	`Error: (?:Process completed with exit code|(?:Terraform|OpenTofu) exited with code))`)

// startsDiagnostic allows for an error with no summary, which a provider may give.
func startsDiagnostic(line string) bool {
	return line == "Error:" || strings.HasPrefix(line, "Error: ") || strings.HasPrefix(line, "Warning: ")
}

func (h *humanReader) inBox() bool {
	return h.boxedLines != nil
}

// addDiagnosticLine records a line that is part of a diagnostic or ends one, and reports
// whether the line does.
func (h *humanReader) addDiagnosticLine(line string) bool {
	line = strings.TrimRight(line, " \t")
	trimmed := strings.TrimLeft(line, " \t")

	boxContent, hasBoxSide := strings.CutPrefix(trimmed, boxSide)
	boxContent = strings.TrimPrefix(boxContent, " ")

	startsPlain := startsDiagnostic(line) && !h.inParagraph
	h.inParagraph = trimmed != ""

	switch {
	case trimmed == boxTop || trimmed == boxBottom:
		h.endPlainDiagnostic()
		h.endBoxedDiagnostic()

	case hasBoxSide && h.inBox():
		h.boxedLines = append(h.boxedLines, boxContent)

	case hasBoxSide && startsDiagnostic(boxContent):
		h.endPlainDiagnostic()
		h.boxedLines = []string{boxContent}

	case h.inBox():
		// A line of standard output can land in the middle of a box.
		return false

	case (h.plainLines != nil || startsPlain) && jobLinePattern.MatchString(line):
		h.endPlainDiagnostic()

	case startsPlain:
		h.endPlainDiagnostic()
		h.plainLines = []string{line}

	case h.plainLines != nil:
		h.plainLines = append(h.plainLines, line)

	default:
		return false
	}

	return true
}

func (h *humanReader) endBoxedDiagnostic() {
	if h.boxedLines == nil {
		return
	}

	h.addDiagnostic(parseDiagnostic(h.boxedLines))
	h.boxedLines = nil
}

func (h *humanReader) endPlainDiagnostic() {
	if h.plainLines == nil {
		return
	}

	d := parseDiagnostic(h.plainLines)
	if h.comesFromTerraform(d) {
		h.addDiagnostic(d)
	}
	h.plainLines = nil
}

// comesFromTerraform decides about a diagnostic that has no box, since other programs in a
// job print "Error: " too. It is taken as Terraform's if it is in the table, if it has a
// location, or if it comes within a plan that has not succeeded.
func (h *humanReader) comesFromTerraform(d Diagnostic) bool {
	_, isInTable := findRow(d)
	hasLocation := d.Range.File != "" || !d.Address.IsZero()
	planMayHaveFailed := h.planBegun && !h.saysSucceeded

	return h.onlyTerraform || isInTable || showsTargeting(d) || hasLocation || planMayHaveFailed
}

// finish is called at the end of the input, and decides whether that is in the middle of a
// diagnostic. One with no box has no mark at its end, so it counts as cut off only if its
// text shows that.
func (h *humanReader) finish(endsWithNewline bool) {
	h.endsInDiagnostic = h.inBox()

	if h.plainLines != nil {
		last := parseDiagnostic(h.plainLines)
		_, isInTable := findRow(last)
		lacksDetail := last.Detail == "" && alwaysHasDetail(last.Summary)

		h.endsInDiagnostic = !last.Warning && !isInTable && (!endsWithNewline || lacksDetail)
	}

	h.endPlainDiagnostic()
	h.endBoxedDiagnostic()
}

// parseDiagnostic parses the lines of a diagnostic, without its box. Empty lines separate
// the summary, the optional location, and the detail:
//
//	Error: Invalid count argument
//
//	  with aws_subnet.a,
//	  on main.tf line 3, in resource "aws_subnet" "a":
//	   3:   count = length(aws_vpc.main.id)
//
//	The "count" value depends on resource attributes that cannot be determined until apply.
func parseDiagnostic(lines []string) Diagnostic {
	heading, body := cutParagraph(lines)
	severity, summary, _ := strings.Cut(strings.Join(heading, "\n"), ":")

	d := Diagnostic{Warning: severity == "Warning", Summary: strings.TrimPrefix(summary, " ")}

	// A summary may itself contain empty lines, so the location need not come next. Whatever
	// comes before the location is part of the summary.
	remaining := body
	for len(remaining) > 0 {
		paragraph, rest := cutParagraph(remaining)
		if isLocation(paragraph) {
			moreSummary := body[:len(body)-len(remaining)]
			d.Summary = strings.TrimSpace(d.Summary + "\n\n" + strings.Join(moreSummary, "\n"))
			d.setLocation(paragraph)
			d.Detail = unwrap(rest)

			return d
		}

		remaining = rest
	}

	d.Detail = unwrap(body)

	return d
}

// cutParagraph returns the lines up to the first empty one, and those from the next
// paragraph on.
func cutParagraph(lines []string) (paragraph, rest []string) {
	end := 0
	for end < len(lines) && lines[end] != "" {
		end++
	}

	rest = lines[end:]
	for len(rest) > 0 && rest[0] == "" {
		rest = rest[1:]
	}

	return lines[:end], rest
}

// These match the three kinds of line in the location of a diagnostic.
var (
	subjectLinePattern  = regexp.MustCompile(`^  with (.*),$`)
	positionLinePattern = regexp.MustCompile(`^\s*on (.+?) line (\d+)(?:, in (.+))?:$`)
	codeLinePattern     = regexp.MustCompile(`^ {0,3}(\d+):(?: (.*))?$`)
)

func isLocation(paragraph []string) bool {
	if len(paragraph) == 0 {
		return false
	}

	return subjectLinePattern.MatchString(paragraph[0]) || positionLinePattern.MatchString(paragraph[0])
}

// setLocation parses a paragraph for which isLocation is true. It skips the lines that show
// the values of expressions.
func (d *Diagnostic) setLocation(paragraph []string) {
	if match := subjectLinePattern.FindStringSubmatch(paragraph[0]); match != nil {
		d.setSubject(match[1])
	}

	var code []string
	for _, line := range paragraph {
		if match := positionLinePattern.FindStringSubmatch(line); match != nil && d.Range.File == "" {
			d.Range.File = withForwardSlashes(match[1])
			d.Range.Line, _ = strconv.Atoi(match[2])
			d.Context = match[3]
			continue
		}

		if match := codeLinePattern.FindStringSubmatch(line); match != nil {
			if code == nil {
				d.CodeLine, _ = strconv.Atoi(match[1])
			}
			code = append(code, match[2])
		}
	}

	d.Code = strings.Join(code, "\n")
}

// unwrap joins the lines of a detail that Terraform has wrapped. Terraform does not wrap
// indented lines, so those stay apart, and so do paragraphs and the items of a list.
func unwrap(lines []string) string {
	standsAlone := func(line string) bool { return line == "" || line[0] == ' ' }

	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			if standsAlone(line) || standsAlone(lines[i-1]) || strings.HasPrefix(line, "- ") {
				text.WriteByte('\n')
			} else {
				text.WriteByte(' ')
			}
		}
		text.WriteString(line)
	}

	return strings.TrimSpace(text.String())
}
