package render

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"tfsplit/splitter"
)

// maxComment is GitHub's limit of 65,536 characters, less room for a line of
// the user's own. It is held in bytes, which no way of counting exceeds.
const maxComment = 65_000

// comment is the Markdown for all plans, at one level of detail.
type comment struct {
	Reviews list[markdownReview]
	// Brief leaves out all but what may do harm and the verdict.
	Brief   bool
	Clipped bool
	// What the plans that are left out would have warned of.
	UnseenDestroyed, UnseenCautions int
}

type markdownReview struct {
	review
	Diagram string
}

// detail is how much a comment holds: the lines of a list, the characters of a
// text, and the number of plans.
type detail struct {
	lines, width, plans int
	brief               bool
}

func writeMarkdown(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	levels := []detail{{100, 4000, len(plans), false}, {40, 1000, len(plans), false}, {12, 400, len(plans), false}, {4, 200, len(plans), false}}
	for n := len(plans); n > 0; n /= 2 {
		levels = append(levels, detail{1, 200, n, true})
	}
	// The last level has a fixed number of lines of a fixed width, so it fits.
	for _, level := range levels {
		out.Reset()
		if err := level.write(out, plans); err != nil || out.Len() <= maxComment {
			return err
		}
	}
	return nil
}

func (d detail) write(out *bytes.Buffer, plans []*splitter.Plan) error {
	shown := cut(plans, d.plans, one)
	c := &comment{Reviews: list[markdownReview]{More: shown.More}, Brief: d.brief}
	for _, plan := range shown.Shown {
		r := markdownReview{review: newReview(plan, d.lines)}
		if len(plan.Stages) > 1 && !d.brief {
			var text strings.Builder
			if err := mermaidTemplate().ExecuteTemplate(&text, "mermaid", newDiagram([]*splitter.Plan{plan}, min(d.lines, maxArrows))); err != nil {
				return err
			}
			r.Diagram = text.String()
		}
		c.Reviews.Shown = append(c.Reviews.Shown, r)
	}
	for _, plan := range plans[len(shown.Shown):] {
		r := newReview(plan, d.lines)
		c.UnseenDestroyed += r.DestroyedCount
		c.UnseenCautions += len(r.Cautions.Shown) + r.Cautions.More
	}
	fit := func(text string) string {
		short := clip(text, d.width)
		c.Clipped = c.Clipped || short != text
		return short
	}
	return parseTemplates(template.FuncMap{
		"counted": counted,
		"code":    func(text string) string { return codeSpan(fit(oneLine(text))) },
		"cell":    func(text string) string { return codeCell(fit(oneLine(text))) },
		"prose":   func(text string) string { return prose(fit(oneLine(text))) },
		"fenced":  func(language, text string) string { return codeBlock(language, fit(printable(text))) },
		"first":   func(l list[string]) list[string] { return firstOf(l, 3) },
	}, "markdown").ExecuteTemplate(out, "markdown", c)
}

func firstOf(l list[string], n int) list[string] {
	first := cut(l.Shown, n, one)
	first.More += l.More
	return first
}

// fence is a run of backticks that the text does not hold.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

func codeSpan(text string) string {
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func codeBlock(language, text string) string {
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks
}

// codeCell is code in a table, where even a code span cannot hold every bar.
func codeCell(text string) string {
	if !strings.Contains(text, "|") {
		return codeSpan(text)
	}
	var b strings.Builder
	for _, r := range text {
		if r > 0x7f || r == ' ' || r != '_' && isASCIIWord(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "&#%d;", r)
		}
	}
	return "<code>" + b.String() + "</code>"
}

var (
	// A word goes on through the spaces of a quoted key.
	proseWord = regexp.MustCompile(`(?:\["(?:[^"\\]|\\.)*"\]|\S)+`)
	plainWord = regexp.MustCompile(`^["'(]*[\pL\pN]+(?:['-][\pL\pN]+)*["')]*$`)
)

// prose sets as code each word that is not plain, so that nothing in a message
// becomes markup, a link or a mention.
func prose(text string) string {
	return proseWord.ReplaceAllStringFunc(text, func(word string) string {
		core := strings.TrimRight(word, ".,;:")
		if core == "" || plainWord.MatchString(core) {
			return word
		}
		return codeSpan(core) + word[len(core):]
	})
}
