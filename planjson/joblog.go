package planjson

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"strings"
)

// readLog reads a JSON stream or human output, and passes over whatever else is around it.
func readLog(text []byte) *transcript {
	stream, human := &transcript{}, &humanReader{}
	for number, line := range lines(text) {
		into := &human.transcript
		var err error
		if trimmed := bytes.TrimSpace(line); looksLikeMessage(trimmed) && !human.inDiagnostic() {
			into, err = stream, stream.addMessage(trimmed)
		} else {
			err = human.addLine(line)
		}
		if err != nil && into.damage == nil {
			into.damage = fmt.Errorf("line %d: %w", number, err)
		}
	}
	human.finish(bytes.HasSuffix(text, []byte("\n")))
	// A job may print its plan both ways, and then the stream is the better
	// source. But errors from before the stream is set up are only in human form.
	if stream.plans == 0 && human.plans > 0 || stream.messages == 0 && stream.damage == nil {
		return &human.transcript
	}
	stream.crashed, stream.truncated = human.crashed, human.truncated
	stream.mixed = human.plans > 1 || human.hasErrors() && !stream.hasErrors() ||
		human.summary != nil && stream.summary != nil && *human.summary != *stream.summary
	stream.applied = stream.applied || human.applied
	return stream
}

var (
	// escape matches the terminal's control sequences, also where a log viewer has made the escape character visible.
	escape = regexp.MustCompile(`(?:\x1b|␛|←|\^\[)\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b_bk;[^\x07]*\x07`)
	// stamp matches what CI servers put before each line: the job and step (gh
	// run view), a time, and GitLab's stream number, whose "+" continues a line.
	stamp = regexp.MustCompile(`^(?:[^\t]+\t[^\t]+\t\x{feff}?)?(?:` +
		`\d{4}-\d\d-\d\d[T ]` + clock + `(?: [0-9a-f]{2}[OE]([ +]|$)| |$)|` +
		`\[(?:\d{4}-\d\d-\d\d[T ])?` + clock + `\](?: |$)|` +
		`[A-Z][a-z]{2} [ \d]\d ` + clock + `(?: |$)|` +
		clock + `(?: STD(?:OUT|ERR) (?:\[[^\]]*\] )?(?:terraform|tofu):(?: |$)|  ?|$))`)
	// boxMojibake is the engine's frame after a Windows console has read it as code page 437, 850 or 1252.
	boxMojibake = strings.NewReplacer(
		"Γò╖", boxTop, "Γöé", boxSide, "Γò╡", boxBottom, "Γö£", "├", "ΓöÇ", "─",
		"ÔòÀ", boxTop, "Ôöé", boxSide, "ÔòÁ", boxBottom, "Ôö£", "├", "ÔöÇ", "─",
		"â•·", boxTop, "â”‚", boxSide, "â•µ", boxBottom, "â”œ", "├", "â”€", "─",
	)
)

const clock = `\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`

// lines yields each line with its number, as the engine wrote it less colour.
func lines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		if !bytes.Contains(text, []byte("\n")) {
			text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
		}
		var held []byte
		number, first := 0, 0
		for raw := range bytes.Lines(text) {
			number++
			line, continues := unstamp(bytes.TrimRight(raw, "\r\n"))
			if continues && first > 0 {
				held = append(held, line...)
				continue
			}
			if first > 0 && !yield(first, plain(held)) {
				return
			}
			// The capacity is clipped so that append cannot write into text.
			held, first = line[:len(line):len(line)], number
		}
		if first > 0 {
			yield(first, plain(held))
		}
	}
}

func unstamp(line []byte) (rest []byte, continues bool) {
	if bytes.HasPrefix(line, []byte("{")) {
		return line, false
	}
	head := line[:min(len(line), 512)]
	if bytes.Count(head, []byte(":")) < 2 {
		return line, false
	}
	match := stamp.FindSubmatch(head)
	if match == nil {
		return line, false
	}
	return line[len(match[0]):], string(match[1]) == "+"
}

func plain(line []byte) []byte {
	if bytes.HasPrefix(line, []byte(`{"@`)) && bytes.HasSuffix(line, []byte("}")) {
		return line
	}
	if bytes.ContainsAny(line, "\x1b␛←^") {
		// A stamp that has a colour of its own shows only now.
		coloured := line[0] == '\x1b'
		if line = escape.ReplaceAll(line, nil); coloured {
			line, _ = unstamp(line)
		}
	}
	// What follows a carriage return overwrites what came before it, which is
	// how GitLab hides its section markers.
	line = bytes.TrimRight(line, "\r")
	line = line[bytes.LastIndexByte(line, '\r')+1:]
	if bytes.ContainsAny(line, "ΓÔâ") {
		line = []byte(boxMojibake.Replace(string(line)))
	}
	return line
}
