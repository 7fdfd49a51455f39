package render

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"

	"tfsplit/splitter"
)

// subject says which root module, environment and workspace a plan is for.
func subject(run splitter.Run) string {
	text := path.Clean(run.Dir)
	if text == "." {
		text = "this root module"
	}
	if run.Environment != "" {
		text += ", environment " + run.Environment
	}
	if run.Workspace != "default" {
		text += ", workspace " + run.Workspace
	}
	return text
}

// maxSlug keeps a job's name, and a folder's, well within their limits of 255.
const maxSlug = 100

// slug is the subject as part of a target's, job's or folder's name. It is
// empty for the current folder in the default workspace.
func slug(run splitter.Run) string {
	text := run.Dir + " " + run.Environment
	if run.Workspace != "default" && run.Workspace != run.Environment {
		text += " " + run.Workspace
	}
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isASCIIWord(r) }), "-")
	if len(name) > maxSlug || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return withDigest(name[max(0, len(name)-maxSlug):], run)
	}
	return name
}

// withDigest tells apart two subjects whose slugs are the same.
func withDigest(name string, run splitter.Run) string {
	sum := sha256.Sum256([]byte(path.Clean(run.Dir) + "\n" + run.Environment + "\n" + run.Workspace))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", name, sum[:4]), "-")
}

// counted writes a number with its noun.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printable escapes what could move a terminal's cursor or hide text, and
// keeps line breaks.
func printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\n' || unicode.IsGraphic(r):
			b.WriteRune(r)
		case r == '\t':
			b.WriteString("  ")
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// oneLine is printable, with a space for each line break.
func oneLine(text string) string { return strings.ReplaceAll(printable(text), "\n", " ") }
