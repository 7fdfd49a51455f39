package planjson

import (
	"regexp"
	"strconv"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

// humanReader reads the output of a plan that was run without -json, line by line.
type humanReader struct {
	transcript
	diagnosticReader
	// drifting is set within the list of changes made outside the engine.
	drifting bool
	// listing is set within the list of planned changes.
	listing bool
	// heredoc is set within a multi-line value, whose text may look like anything.
	heredoc bool
	// stderr is set when all of the input is known to be the engine's.
	stderr bool
	// noted is set while the notes under a change's heading may follow.
	noted bool
}

var (
	// humanSign tells human output from other text.
	humanSign = regexp.MustCompile(`Error: |Plan:.{0,8} \d+ to|No changes\.|Refreshing state\.\.\.|Changes to Outputs:`)

	summaryCount = regexp.MustCompile(`(\d+) to (add|change|destroy)`)
)

var engines = map[string]string{"Terraform": "terraform", "OpenTofu": "tofu"}

func (h *humanReader) addLine(raw logLine) error {
	if raw.foreign && (h.listing || h.drifting) {
		return nil
	}
	line := string(raw.text)
	text := strings.TrimSpace(line)
	if h.heredoc && (text == "" || line[0] == ' ') {
		h.heredoc = !strings.HasPrefix(text, "EOT")
		return nil
	}
	h.heredoc = false
	if h.addMarker(line, text) {
		h.endPlain(h.found)
		return nil
	}
	if !h.listing && !h.drifting {
		if progress, err := h.addProgress(text); progress {
			return err
		}
	}
	if !raw.foreign && h.addDiagnosticLine(line, h.found) {
		return nil
	}
	if h.listing || h.drifting {
		h.heredoc = strings.Contains(text, "<<-EOT")
		// Headings stand further left than the comments within a change.
		if heading, ok := strings.CutPrefix(text, "# "); ok && !strings.HasPrefix(line, "      ") {
			return h.addHeading(heading)
		}
		if h.noted && strings.HasPrefix(text, "+/- ") {
			h.changes[len(h.changes)-1].CreatesFirst = true
		}
		h.noted = false
	}
	return nil
}

// addMarker takes the lines that open and close the parts of a plan. The
// engine wraps them, so only their first words are matched.
func (h *humanReader) addMarker(line, text string) bool {
	if text == "" || strings.HasPrefix(line, "    ") || strings.HasPrefix(text, boxSide) {
		return false
	}
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	says := func(rest string) bool {
		name, after, _ := strings.Cut(text, " ")
		if engines[name] == "" || !strings.HasPrefix(after, rest) {
			return false
		}
		h.engine = engines[name]
		return true
	}
	switch {
	case says("will perform the following"):
		h.openList()
		h.succeeded = true
	case says("planned the following actions"):
		h.openList()
		h.failed = true
	case starts("Note: Objects have changed outside"):
		h.resume()
		h.drifting = true
	case starts("Plan: ") && summaryCount.MatchString(text):
		if !h.listing {
			h.resume()
		}
		h.conclude(parseSummary(text))
	case starts("No changes. "):
		h.resume()
		h.succeeded = true
		h.refreshOnly = h.refreshOnly || strings.Contains(text, "still matches")
		h.conclude(&tally{})
	case text == "Changes to Outputs:":
		if !h.ended || h.summary == nil {
			h.resume()
			h.conclude(&tally{})
		}
	case starts("Planning failed. "):
		h.resume()
		h.failed = true
		h.conclude(nil)
	case starts("This is a refresh-only plan"):
		h.refreshOnly = true
		h.conclude(&tally{})
	case text == "- "+targeting:
		// This is all that -compact-warnings leaves of the warning.
		h.targeted = true
	case starts("Apply complete! "), starts("Destroy complete! "):
		h.applied = true
	case strings.Contains(text, "! TERRAFORM CRASH !"), strings.Contains(text, "! OPENTOFU CRASH !"), starts("Stack trace from the terraform-provider"):
		h.crashed = true
	case starts("Job's log exceeded limit of"):
		h.truncated = true
	default:
		return false
	}
	return true
}

// resume is called on a line that a plan prints before its summary. After a
// summary it belongs to another plan. After errors alone it may not: a job log
// can hold standard error before standard output.
func (h *humanReader) resume() {
	if h.ended && (h.summary != nil || h.failed) {
		h.nextCommand()
	}
	h.begun = true
}

func (h *humanReader) openList() {
	h.resume()
	h.listing, h.drifting = true, false
}

func (h *humanReader) conclude(summary *tally) {
	h.listing, h.drifting = false, false
	h.concluded(summary)
}

// found drops what other programs in a job print in the engine's form. With
// no frame, a diagnostic is the engine's if it has a place, is in the table,
// or comes within a plan that has not succeeded.
func (h *humanReader) found(d Diagnostic, framed bool) {
	_, known := findRow(d)
	if framed || known || saysTargeted(d) || h.stderr || d.Range.File != "" || !d.Address.IsZero() || h.begun && !h.succeeded {
		h.addDiagnostic(d)
	}
}

// finish takes whether the input ended with a whole line. A diagnostic with no
// frame has no mark at its end, so it counts as cut only where its text shows that.
func (h *humanReader) finish(wholeLine bool) {
	h.unclosed = h.boxed != nil
	if h.plain != nil {
		last := parseDiagnostic(h.plain)
		_, known := findRow(last)
		h.unclosed = !last.Warning && !known && (!wholeLine || last.Detail == "" && needsDetail(last.Summary))
	}
	h.endPlain(h.found)
	h.endBox(h.found)
}

func parseSummary(text string) *tally {
	var n tally
	fields := map[string]*int{"add": &n.Add, "change": &n.Change, "destroy": &n.Remove}
	for _, match := range summaryCount.FindAllStringSubmatch(text, -1) {
		*fields[match[2]], _ = strconv.Atoi(match[1])
	}
	return &n
}

var (
	progressLine = regexp.MustCompile(`^( \(deposed object \w+\))?: (Refreshing state\.\.\.|Reading\.\.\.|Read complete after \w+|Preparing import\.\.\.|Creating\.\.\.|Modifying\.\.\.|Destroying\.\.\.)(?: \[(?:id=(.*)|.*))?$`)
	versionLine  = regexp.MustCompile(`^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)$`)
	deposedNote  = regexp.MustCompile(`^ \(deposed object \w+\)`)
)

// headings are what follows the address above each planned change.
var headings = []struct {
	text   string
	action Action
}{
	{" will be created", Create},
	{" will be updated in-place", Update},
	{" will be destroyed", Delete},
	{" will be read during apply", Read},
	{" must be replaced", Replace},
	{" is tainted, so ", Replace},
	{" will be replaced", Replace},
	{" will be imported", NoOp},
	{" has moved to ", NoOp},
	{" will no longer be managed by ", Forget},
	{" will be removed from ", Forget},
}

// addProgress reports whether the line tells of a refresh, a read or a step of an apply.
func (h *humanReader) addProgress(text string) (bool, error) {
	if match := versionLine.FindStringSubmatch(text); match != nil {
		h.engine, h.version = engines[match[1]], match[2]
		return true, nil
	}
	address, rest, ok := cutAddress(text)
	if !ok {
		return false, nil
	}
	match := progressLine.FindStringSubmatch(rest)
	if match == nil {
		return false, nil
	}
	h.endPlain(h.found)
	// Where the line is wrapped, only part of the id is here.
	id, whole := strings.CutSuffix(match[3], "]")
	if !whole {
		id = ""
	}
	switch step := match[2]; {
	case step == "Refreshing state...":
		h.resume()
		return true, h.refreshed(address.String(), id, match[1] != "")
	case strings.HasPrefix(step, "Read complete"):
		return true, h.seen(address.String(), id)
	case step == "Reading...", step == "Preparing import...":
		if !h.applied {
			h.resume()
		}
	default:
		h.applied = true
	}
	return true, nil
}

func (h *humanReader) addHeading(heading string) error {
	if note, isNote := strings.CutPrefix(heading, "("); isNote {
		if h.noted {
			last := &h.changes[len(h.changes)-1]
			last.Importing = last.Importing || strings.HasPrefix(note, "imported from ") || strings.HasPrefix(note, "will be imported first")
			if from, moved := strings.CutPrefix(note, "moved from "); moved {
				last.MovedFrom, _, _ = cutAddress(from)
			}
		}
		return nil
	}
	address, rest, ok := cutAddress(heading)
	if !ok || isEphemeral(address) {
		return nil
	}
	deposed := deposedNote.FindString(rest)
	rest = rest[len(deposed):]
	if h.drifting {
		if rest == " has been deleted" && deposed == "" {
			return h.vanished(address.String())
		}
		return nil
	}
	for _, known := range headings {
		tail, matches := strings.CutPrefix(rest, known.text)
		if !matches {
			continue
		}
		change := Change{Address: address, Action: known.action, Deposed: deposed != "", Importing: known.text == " will be imported"}
		if known.text == " has moved to " {
			to, err := addrs.ParseInstance(tail)
			if err != nil {
				return err
			}
			change.Address, change.MovedFrom = to, address
		}
		h.addChange(change, known.text == " is tainted, so ")
		h.noted = true
		return nil
	}
	return unknownAction(address.String(), strings.TrimSpace(rest))
}

// cutAddress reads the address that text starts with. A key may hold any character.
func cutAddress(text string) (Address, string, bool) {
	end, quoted := 0, false
	for ; end < len(text) && (quoted || !strings.ContainsRune(" :,)", rune(text[end]))); end++ {
		switch text[end] {
		case '"':
			quoted = !quoted
		case '\\':
			end++
		}
	}
	end = min(end, len(text))
	if !strings.Contains(text[:end], ".") {
		return Address{}, "", false
	}
	address, err := addrs.ParseInstance(text[:end])
	return address, text[end:], err == nil
}
