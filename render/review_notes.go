package render

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// note is one warning or gap, or several that give the same advice.
//
// The first sentence of a message says what was found, and the rest says what to do about it. If
// twenty releases have the same problem, the note has twenty findings and gives the advice once.
type note struct {
	Label    string
	Findings []noteFinding
	Advice   string
	// Commands are the indented lines at the end of the message, which are never wrapped.
	Commands string
	// Hint is text to paste into .tfsplit.yaml.
	Hint string
}

type noteFinding struct {
	Text string
	At   string
}

var warningLabels = map[splitter.WarningKind]string{
	splitter.WarnHarm:       "Caution",
	splitter.WarnIncomplete: "Note",
	splitter.WarnGuess:      "Guess",
	splitter.WarnUnsure:     "Unsure",
	splitter.WarnInput:      "Note",
}

func (b *reviewBuilder) cautions() shortList[note] {
	var notes []note
	for _, warning := range b.plan.Warnings {
		if warning.Kind == splitter.WarnHarm {
			notes = append(notes, warningNote(warning))
		}
	}

	return b.joinNotes(notes, b.limits.harm)
}

func (b *reviewBuilder) notes() shortList[note] {
	var notes []note
	for _, warning := range b.plan.Warnings {
		if warning.Kind != splitter.WarnHarm {
			notes = append(notes, warningNote(warning))
		}
	}

	return b.joinNotes(notes, b.limits.notes)
}

func (b *reviewBuilder) gaps() shortList[note] {
	var notes []note
	for _, gap := range b.plan.Gaps {
		notes = append(notes, newNote(gap.Message, gap.At))
	}

	return b.joinNotes(notes, b.limits.notes)
}

func warningNote(warning splitter.Warning) note {
	result := newNote(warning.Message, warning.At)
	result.Label = warningLabels[warning.Kind]
	result.Hint = trimLineEnds(warning.Hint)

	return result
}

func newNote(message string, at splitter.Location) note {
	const commandIndent = "  "

	lines := strings.Split(trimLineEnds(message), "\n")
	firstCommand := len(lines)
	for firstCommand > 1 && strings.HasPrefix(lines[firstCommand-1], commandIndent) {
		firstCommand--
		lines[firstCommand] = strings.TrimPrefix(lines[firstCommand], commandIndent)
	}

	finding, advice := cutFirstSentence(trimLineEnds(strings.Join(lines[:firstCommand], "\n")))

	return note{
		Findings: []noteFinding{{Text: finding, At: at.String()}},
		Advice:   advice,
		Commands: strings.Join(lines[firstCommand:], "\n"),
	}
}

// joinNotes keeps the first limit notes, and makes one of those that differ only in their finding.
func (b *reviewBuilder) joinNotes(notes []note, limit int) shortList[note] {
	type sharedPart struct{ label, advice, commands, hint string }
	sharedPartOf := func(n note) sharedPart {
		return sharedPart{label: n.Label, advice: n.Advice, commands: n.Commands, hint: n.Hint}
	}

	kept := shorten(b, notes, limit)

	joined := shortList[note]{Omitted: kept.Omitted}
	for _, group := range lists.GroupBy(kept.Shown, sharedPartOf) {
		first := group[0]
		for _, other := range group[1:] {
			first.Findings = append(first.Findings, other.Findings...)
		}
		joined.Shown = append(joined.Shown, first)
	}

	return joined
}

// unbrokenWord matches what must stay on one line so that it can be copied: a word with all the
// quoted text in it, such as an address or a command, and a flag with the word that follows it. It
// also keeps "and 3 more" together.
var unbrokenWord = regexp.MustCompile(`(?:--?\pL[\pL-]* |and \d+ )?(?:"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\S)+`)

// cutFirstSentence splits a message after the first word that ends in a full stop.
func cutFirstSentence(message string) (first, rest string) {
	for _, word := range unbrokenWord.FindAllStringIndex(message, -1) {
		end := word[1]
		if message[end-1] == '.' {
			return message[:end], strings.TrimSpace(message[end:])
		}
	}

	return message, ""
}

// wrapWidth leaves space for an indent or a label on a line of 120 columns.
const wrapWidth = 110

// wrap breaks each line of a text that is too long. It breaks between sentences first, and then
// between words. An indented line may be a command, and stays as it is.
func wrap(text string) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if utf8.RuneCountInString(line) <= wrapWidth || strings.HasPrefix(line, " ") {
			lines = append(lines, line)
			continue
		}

		for line != "" {
			var sentence string
			sentence, line = cutFirstSentence(line)
			lines = append(lines, wrapSentence(sentence)...)
		}
	}

	return lines
}

func wrapSentence(sentence string) []string {
	var lines []string
	for _, word := range unbrokenWord.FindAllString(sentence, -1) {
		last := len(lines) - 1
		if last < 0 || utf8.RuneCountInString(lines[last]+" "+word) > wrapWidth {
			lines = append(lines, word)
			continue
		}
		lines[last] += " " + word
	}

	return lines
}

func trimLineEnds(text string) string {
	return strings.TrimRight(text, "\r\n")
}
