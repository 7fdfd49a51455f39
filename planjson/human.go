package planjson

import (
	"regexp"
	"strconv"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// humanReader reads, line by line, the output of a plan that was run without -json. That
// output has these parts, of which any can be missing:
//
//	aws_vpc.main: Refreshing state... [id=vpc-1]      progress lines
//	Note: Objects have changed outside of Terraform   a marker, which opens a section
//	  # aws_subnet.a has been deleted                 a heading
//	Terraform will perform the following actions:     a marker
//	  # aws_subnet.a will be created                  a heading
//	Plan: 1 to add, 0 to change, 0 to destroy.        a marker, which closes the section
//	Error: Invalid count argument                     a diagnostic, read in humandiag.go
type humanReader struct {
	transcript

	section section
	// inHeredoc is set within a multi-line value, whose text may look like anything.
	inHeredoc bool
	// afterHeading is set while notes about the latest change may still follow.
	afterHeading bool
	// onlyTerraform is set if all of the input is known to come from Terraform.
	onlyTerraform bool

	// These hold the lines so far of a diagnostic with a box, and of one without.
	boxedLines []string
	plainLines []string
	// inParagraph is set after a line with text. Terraform always leaves an empty line
	// before a diagnostic.
	inParagraph bool
}

// section is a part of the output that lists resources.
type section uint8

const (
	noSection section = iota
	// driftSection lists the changes that were made outside of Terraform.
	driftSection
	// changesSection lists the planned changes.
	changesSection
)

// commandNames maps the name by which a program calls itself to its command.
var commandNames = map[string]string{"Terraform": "terraform", "OpenTofu": "tofu"}

func (h *humanReader) addLine(logged logLine) error {
	if logged.foreign && h.section != noSection {
		return nil
	}

	line := string(logged.text)
	trimmed := strings.TrimSpace(line)

	if h.inHeredoc && (trimmed == "" || line[0] == ' ') {
		h.inHeredoc = !strings.HasPrefix(trimmed, "EOT")
		return nil
	}
	h.inHeredoc = false

	if h.addMarker(line, trimmed) {
		h.endPlainDiagnostic()
		return nil
	}
	if h.section == noSection && h.addProgress(trimmed) {
		return nil
	}
	if !logged.foreign && h.addDiagnosticLine(line) {
		return nil
	}
	if h.section == noSection {
		return nil
	}

	return h.addSectionLine(line, trimmed)
}

// addMarker records a line that opens or closes a part of the output, and reports whether
// the line is one. Terraform wraps these lines, so only their first words are matched.
func (h *humanReader) addMarker(line, trimmed string) bool {
	if trimmed == "" || strings.HasPrefix(line, "    ") || strings.HasPrefix(trimmed, boxSide) {
		return false
	}

	startsWith := func(prefix string) bool { return strings.HasPrefix(trimmed, prefix) }
	firstWord, otherWords, _ := strings.Cut(trimmed, " ")
	command := commandNames[firstWord]

	switch {
	case command != "" && strings.HasPrefix(otherWords, "will perform the following"):
		h.openChanges(command)
		h.saysSucceeded = true

	case command != "" && strings.HasPrefix(otherWords, "planned the following actions"):
		h.openChanges(command)
		h.saysFailed = true

	case startsWith("Note: Objects have changed outside"):
		h.continuePlan()
		h.section = driftSection

	case startsWith("Plan: ") && summaryCountPattern.MatchString(trimmed):
		if h.section != changesSection {
			h.continuePlan()
		}
		h.closePlan(parseSummary(trimmed))

	case startsWith("No changes. "):
		h.continuePlan()
		h.saysSucceeded = true
		if strings.Contains(trimmed, "still matches") {
			h.refreshOnly = true
		}
		h.closePlan(&changeCounts{})

	case trimmed == "Changes to Outputs:":
		// A plan that changes only outputs has no summary before this line.
		if !h.planEnded || h.summary == nil {
			h.continuePlan()
			h.closePlan(&changeCounts{})
		}

	case startsWith("Planning failed. "):
		h.continuePlan()
		h.saysFailed = true
		h.closePlan(nil)

	case startsWith("This is a refresh-only plan"):
		h.refreshOnly = true
		h.closePlan(&changeCounts{})

	case trimmed == "- "+targetingSummary:
		// This is all that -compact-warnings leaves of the warning.
		h.targeted = true

	case startsWith("Apply complete! "), startsWith("Destroy complete! "):
		h.applied = true

	case strings.Contains(trimmed, "! TERRAFORM CRASH !"),
		strings.Contains(trimmed, "! OPENTOFU CRASH !"),
		startsWith("Stack trace from the terraform-provider"):
		h.crashed = true

	case startsWith("Job's log exceeded limit of"):
		h.truncatedByCI = true

	default:
		return false
	}

	return true
}

// continuePlan is called for a line that a plan prints before its summary. After a summary,
// such a line belongs to another plan. After errors alone it may not, because a job log can
// have standard error before standard output.
func (h *humanReader) continuePlan() {
	if h.planEnded && (h.summary != nil || h.saysFailed) {
		h.beginNextPlan()
	}
	h.planBegun = true
}

func (h *humanReader) openChanges(command string) {
	h.engine = command
	h.continuePlan()
	h.section = changesSection
}

func (h *humanReader) closePlan(summary *changeCounts) {
	h.section = noSection
	h.endPlan(summary)
}

var summaryCountPattern = regexp.MustCompile(`(\d+) to (add|change|destroy)`)

// parseSummary parses a line such as "Plan: 1 to add, 0 to change, 0 to destroy."
func parseSummary(line string) *changeCounts {
	counts := map[string]int{}
	for _, match := range summaryCountPattern.FindAllStringSubmatch(line, -1) {
		counts[match[2]], _ = strconv.Atoi(match[1])
	}

	return &changeCounts{Add: counts["add"], Change: counts["change"], Remove: counts["destroy"]}
}

var (
	versionLinePattern = regexp.MustCompile(`^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)$`)

	// progressPattern matches what follows the address on a progress line. Its groups are
	// the note on a deposed object, the activity, and the id with its closing bracket.
	progressPattern = regexp.MustCompile(`^( \(deposed object \w+\))?: ` +
		`(Refreshing state\.\.\.|Reading\.\.\.|Read complete after \w+|Preparing import\.\.\.|` +
		`Creating\.\.\.|Modifying\.\.\.|Destroying\.\.\.)` +
		`(?: \[(?:id=(.*)|.*))?$`)
)

// addProgress records a line about the version, a refresh, a read or a step of an apply,
// and reports whether the line is one.
func (h *humanReader) addProgress(line string) bool {
	if match := versionLinePattern.FindStringSubmatch(line); match != nil {
		h.engine = commandNames[match[1]]
		h.version = match[2]
		return true
	}

	address, rest, ok := cutAddress(line)
	if !ok {
		return false
	}
	match := progressPattern.FindStringSubmatch(rest)
	if match == nil {
		return false
	}
	h.endPlainDiagnostic()

	deposed := match[1] != ""
	activity := match[2]

	// If the line is wrapped, only part of the id is here.
	id, isWhole := strings.CutSuffix(match[3], "]")
	if !isWhole {
		id = ""
	}

	switch {
	case activity == "Refreshing state...":
		h.continuePlan()
		h.addRefresh(address, id, deposed)
	case strings.HasPrefix(activity, "Read complete"):
		h.addCompletedRead(address, id)
	case activity == "Reading...", activity == "Preparing import...":
		if !h.applied {
			h.continuePlan()
		}
	default:
		h.applied = true
	}

	return true
}

// addSectionLine records a line in the list of drift or of planned changes.
func (h *humanReader) addSectionLine(line, trimmed string) error {
	h.inHeredoc = strings.Contains(trimmed, "<<-EOT")

	// Headings and their notes are indented less than the comments within a change.
	comment, isComment := strings.CutPrefix(trimmed, "# ")
	if isComment && !strings.HasPrefix(line, "      ") {
		if note, isNote := strings.CutPrefix(comment, "("); isNote {
			h.addNote(note)
			return nil
		}
		return h.addHeading(comment)
	}

	// The first line after the heading and its notes has the symbol of the action.
	if h.afterHeading && strings.HasPrefix(trimmed, "+/- ") {
		h.changes[len(h.changes)-1].CreatesFirst = true
	}
	h.afterHeading = false

	return nil
}

// addNote records a line such as "# (moved from aws_vpc.old)", from after its parenthesis.
func (h *humanReader) addNote(note string) {
	if !h.afterHeading {
		return
	}
	change := &h.changes[len(h.changes)-1]

	if strings.HasPrefix(note, "imported from ") || strings.HasPrefix(note, "will be imported first") {
		change.Importing = true
	}
	if oldAddress, moved := strings.CutPrefix(note, "moved from "); moved {
		change.MovedFrom, _, _ = cutAddress(oldAddress)
	}
}

const (
	taintedHeading  = " is tainted, so "
	importedHeading = " will be imported"
	movedHeading    = " has moved to "
)

// headings are the texts that can follow the address in the heading of a planned change.
var headings = []struct {
	text   string
	action splitter.Action
}{
	{text: " will be created", action: splitter.Create},
	{text: " will be updated in-place", action: splitter.Update},
	{text: " will be destroyed", action: splitter.Delete},
	{text: " will be read during apply", action: splitter.Read},
	{text: " must be replaced", action: splitter.Replace},
	{text: taintedHeading, action: splitter.Replace},
	{text: " will be replaced", action: splitter.Replace},
	{text: importedHeading, action: splitter.NoOp},
	{text: movedHeading, action: splitter.NoOp},
	{text: " will no longer be managed by ", action: splitter.Forget},
	{text: " will be removed from ", action: splitter.Forget},
}

var deposedNotePattern = regexp.MustCompile(`^ \(deposed object \w+\)`)

// addHeading records a line such as "# aws_vpc.main will be created", from its address on.
func (h *humanReader) addHeading(line string) error {
	address, rest, ok := cutAddress(line)
	if !ok || isEphemeral(address) {
		return nil
	}

	deposedNote := deposedNotePattern.FindString(rest)
	rest = rest[len(deposedNote):]
	deposed := deposedNote != ""

	if h.section == driftSection {
		if rest == " has been deleted" && !deposed {
			h.addVanished(address)
		}
		return nil
	}

	for _, heading := range headings {
		afterText, matches := strings.CutPrefix(rest, heading.text)
		if !matches {
			continue
		}

		change := Change{
			Address:   address,
			Action:    heading.action,
			Deposed:   deposed,
			Importing: heading.text == importedHeading,
		}
		if heading.text == movedHeading {
			newAddress, err := addrs.ParseInstance(afterText)
			if err != nil {
				return err
			}
			change.Address = newAddress
			change.MovedFrom = address
		}

		h.addChange(change, heading.text == taintedHeading)
		h.afterHeading = true

		return nil
	}

	return unknownActionError(address, strings.TrimSpace(rest))
}

// cutAddress parses the address that text starts with, and returns the text after it.
func cutAddress(text string) (address Address, rest string, ok bool) {
	end := addressLength(text)
	if !strings.Contains(text[:end], ".") {
		return Address{}, "", false
	}

	address, err := addrs.ParseInstance(text[:end])

	return address, text[end:], err == nil
}

// addressLength returns the position of the first character that ends an address. A quoted
// key may contain any character.
func addressLength(text string) int {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			quoted = !quoted
		case '\\':
			i++
		case ' ', ':', ',', ')':
			if !quoted {
				return i
			}
		}
	}

	return len(text)
}
