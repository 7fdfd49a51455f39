package render

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"unicode"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// maxCommentBytes is GitHub's limit of 65,536 characters, less some space for a line of the user's
// own. It is counted in bytes, because no way of counting characters gives a larger number.
const maxCommentBytes = 65_000

// writeMarkdown writes the review as a comment, with as much detail as fits in one.
func writeMarkdown(out *bytes.Buffer, opts Options, plans []*splitter.Plan) error {
	for _, level := range detailLevels(opts, len(plans)) {
		out.Reset()
		if err := writeComment(out, plans, level); err != nil {
			return err
		}
		if out.Len() <= maxCommentBytes {
			break
		}
	}

	return nil
}

// detailLevel says how much a comment holds.
type detailLevel struct {
	limits limits
	// textWidth is the number of characters to which each text is cut.
	textWidth int
	plans     int
	// isBrief leaves out all but the headline and the harm.
	isBrief bool
}

// detailLevels returns the levels to try, from the most detail to the least. The last has a fixed
// number of lines of a fixed width, so it always fits.
func detailLevels(opts Options, plans int) []detailLevel {
	const shortTextWidth = 200

	var levels []detailLevel
	addLevel := func(limits limits, textWidth int) {
		levels = append(levels, detailLevel{limits: limits, textWidth: textWidth, plans: plans})
	}

	if opts.Verbose {
		addLevel(verboseLimits, unlimited)
	}

	// The changes are collapsed in a comment, so their list can be longer than in a terminal.
	generous := terminalLimits
	generous.changes = 200
	addLevel(generous, unlimited)
	addLevel(terminalLimits, unlimited)

	// The targets are cut before the harm is.
	fewerTargets := terminalLimits
	fewerTargets.targets = 100
	addLevel(fewerTargets, unlimited)

	for _, items := range []int{400, 100, 25, 5} {
		tight := terminalLimits
		tight.harm = items
		tight.targets = min(items, fewerTargets.targets)
		tight.stages = min(items, terminalLimits.stages)
		tight.notes = min(items, terminalLimits.notes)
		addLevel(tight, shortTextWidth+10*items)
	}

	for shown := plans; shown > 0; shown /= 2 {
		levels = append(levels, detailLevel{
			limits:    limits{harm: 1},
			textWidth: shortTextWidth,
			plans:     shown,
			isBrief:   true,
		})
	}

	return levels
}

// comment is what the template prints: the reviews of all plans, at one level of detail.
type comment struct {
	Reviews shortList[markdownReview]
	IsBrief bool
	// OmittedDestroys and OmittedCautions count the harm in the reviews that were left out.
	OmittedDestroys int
	OmittedCautions int
	// HasCutText is set while the template runs, which reads it last.
	HasCutText bool
}

type markdownReview struct {
	review
	// Diagram is Mermaid's source, or empty for a plan of one stage.
	Diagram string
}

func newComment(plans []*splitter.Plan, level detailLevel) (*comment, error) {
	kept := cutList(plans, level.plans)
	result := &comment{Reviews: shortList[markdownReview]{Omitted: kept.Omitted}, IsBrief: level.isBrief}

	for _, plan := range kept.Shown {
		var diagram bytes.Buffer
		if len(plan.Stages) > 1 && !level.isBrief {
			if err := writeDiagram(&diagram, plan); err != nil {
				return nil, err
			}
		}

		shown := markdownReview{review: newReview(plan, level.limits), Diagram: diagram.String()}
		result.Reviews.Shown = append(result.Reviews.Shown, shown)
	}

	for _, plan := range plans[len(kept.Shown):] {
		result.OmittedDestroys += countChanges(distinctChanges(plan)).Destroy
		for _, warning := range plan.Warnings {
			if warning.Kind == splitter.WarnHarm {
				result.OmittedCautions++
			}
		}
	}

	return result, nil
}

func writeComment(out *bytes.Buffer, plans []*splitter.Plan, level detailLevel) error {
	content, err := newComment(plans, level)
	if err != nil {
		return err
	}

	fit := func(text string) string {
		short := cutMiddle(text, level.textWidth)
		if short != text {
			content.HasCutText = true
		}
		return short
	}

	templates := parseTemplates(template.FuncMap{
		"counted": lists.Count,
		"trim":    trimLineEnds,
		"code":    func(text string) string { return codeSpan(fit(oneLine(text))) },
		"cell":    func(text string) string { return codeInTable(fit(oneLine(text))) },
		"prose":   func(text string) string { return prose(fit(oneLine(text))) },
		"fenced":  func(language, text string) string { return codeBlock(language, fit(printable(text))) },
	}, "markdown")

	return templates.ExecuteTemplate(out, "markdown", content)
}

// cutMiddle shortens a text to limit characters. It keeps both ends, because an address starts with
// its module and ends with its key.
func cutMiddle(text string, limit int) string {
	chars := []rune(text)
	if len(chars) <= limit {
		return text
	}

	start := chars[:limit/2]
	end := chars[len(chars)-(limit-1)/2:]

	return string(start) + "…" + string(end)
}

// fenceFor returns the shortest run of at least minimum backticks that is not in the text.
func fenceFor(text string, minimum int) string {
	fence := strings.Repeat("`", minimum)
	for strings.Contains(text, fence) {
		fence += "`"
	}

	return fence
}

func codeSpan(text string) string {
	fence := fenceFor(text, 1)

	// The spaces keep a backtick at either end of the text apart from the fence. Markdown drops them.
	if len(fence) > 1 {
		text = " " + text + " "
	}

	return fence + text + fence
}

func codeBlock(language, text string) string {
	fence := fenceFor(text, 3)

	return fence + language + "\n" + text + "\n" + fence
}

// codeInTable writes code in a cell. There a bar ends the cell even inside a code span, and no escape
// works for every text, so text with a bar is written as HTML.
func codeInTable(text string) string {
	if !strings.Contains(text, "|") {
		return codeSpan(text)
	}

	var escaped strings.Builder
	for _, char := range text {
		if char > unicode.MaxASCII || char == ' ' || isASCIILetterOrDigit(char) {
			escaped.WriteRune(char)
		} else {
			fmt.Fprintf(&escaped, "&#%d;", char)
		}
	}

	return "<code>" + escaped.String() + "</code>"
}

func isASCIILetterOrDigit(char rune) bool {
	return char != '_' && isASCIIWord(char)
}

var (
	// proseWord matches a word, which goes on through the spaces of a quoted key.
	proseWord = regexp.MustCompile(`(?:\["(?:[^"\\]|\\.)*"\]|\S)+`)
	// plainWord matches a word that Markdown gives no meaning.
	plainWord = regexp.MustCompile(`^["'(]*[\pL\pN]+(?:['-][\pL\pN]+)*["')]*$`)
)

// prose writes each word that is not plain as code, so that nothing in a message becomes markup, a
// link or a mention.
func prose(text string) string {
	return proseWord.ReplaceAllStringFunc(text, func(match string) string {
		word := strings.TrimRight(match, ".,;:")
		if word == "" || plainWord.MatchString(word) {
			return match
		}

		punctuation := match[len(word):]

		return codeSpan(word) + punctuation
	})
}
