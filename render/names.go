package render

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"

	"tfsplit/splitter"
)

// subject says, for people, which root module, environment and workspace a run is for.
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

// verb returns the tfsplit command that runs the stages.
func verb(plan *splitter.Plan) string {
	if plan.Destroy {
		return "destroy"
	}
	return "apply"
}

// maxSlug keeps the name of a job, and of a directory, well within their limits of 255 bytes.
const maxSlug = 100

// slug writes the subject as a part of the name of a make target, a job or a
// directory. It is empty for the current directory in the default workspace.
func slug(run splitter.Run) string {
	text := run.Dir + " " + run.Environment
	if run.Workspace != "default" && run.Workspace != run.Environment {
		text += " " + run.Workspace
	}

	name := hyphenated(text)
	losesLetters := strings.ContainsFunc(text, func(char rune) bool { return char > unicode.MaxASCII })
	if losesLetters || len(name) > maxSlug {
		return withDigest(name[max(0, len(name)-maxSlug):], run)
	}
	return name
}

// withDigest makes a slug unique, where another subject may have the same one.
func withDigest(name string, run splitter.Run) string {
	sum := sha256.Sum256([]byte(path.Clean(run.Dir) + "\n" + run.Environment + "\n" + run.Workspace))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", name, sum[:4]), "-")
}

// hyphenated joins the ASCII words of a text with hyphens.
func hyphenated(text string) string {
	words := strings.FieldsFunc(text, func(char rune) bool { return !isASCIIWord(char) })
	return strings.Join(words, "-")
}

// shellName writes a name with the characters that the name of a shell variable can have.
func shellName(name string) string {
	var result strings.Builder
	for _, char := range name {
		switch {
		case isASCIIWord(char):
			result.WriteRune(char)
		case char <= unicode.MaxASCII:
			result.WriteByte('_')
		default:
			fmt.Fprintf(&result, "u%04x", char)
		}
	}
	return result.String()
}

func isASCIIWord(char rune) bool {
	return char == '_' || char <= unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
}

// printable escapes the characters that could move a terminal's cursor or hide
// text. It keeps line breaks.
func printable(text string) string {
	var result strings.Builder
	for _, char := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case char == '\n' || unicode.IsGraphic(char):
			result.WriteRune(char)
		case char == '\t':
			result.WriteString("  ")
		case char > 0xffff:
			fmt.Fprintf(&result, `\U%08x`, char)
		default:
			fmt.Fprintf(&result, `\u%04x`, char)
		}
	}
	return result.String()
}

// oneLine is like printable, but writes a space for each line break.
func oneLine(text string) string { return strings.ReplaceAll(printable(text), "\n", " ") }
