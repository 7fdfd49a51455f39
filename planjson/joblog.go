package planjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// readLog reads a JSON stream or human output, and passes over whatever else is around it.
func readLog(text []byte) *transcript {
	stream, human := &transcript{}, &humanReader{}
	for _, line := range splitLog(text) {
		into := &human.transcript
		var err error
		if trimmed := bytes.TrimSpace(line.text); looksLikeMessage(trimmed) && !human.inDiagnostic() {
			into, err = stream, stream.addMessage(trimmed)
		} else {
			err = human.addLine(line)
		}
		if err != nil && into.damage == nil {
			into.damage = fmt.Errorf("line %d: %w", line.number, err)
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
	// continuation starts the rest of a line that GitLab's runner has split.
	continuation = regexp.MustCompile(`^[\dT:.-]+Z [0-9a-f]{2}[OE]\+`)
	// invisibles are the byte-order marks of logs that were joined, and the no-break
	// spaces of text from a browser. The engine escapes both in a key.
	invisibles = strings.NewReplacer("\uFEFF", "", "\u00a0", " ")
	// boxMojibake is the engine's frame after a Windows console has read it as code page 437, 850 or 1252.
	boxMojibake = strings.NewReplacer(
		"Γò╖", boxTop, "Γöé", boxSide, "Γò╡", boxBottom, "Γö£", "├", "ΓöÇ", "─",
		"ÔòÀ", boxTop, "Ôöé", boxSide, "ÔòÁ", boxBottom, "Ôö£", "├", "ÔöÇ", "─",
		"â•·", boxTop, "â”‚", boxSide, "â•µ", boxBottom, "â”œ", "├", "â”€", "─",
	)
)

// logLine is a line as the engine wrote it, less colour.
type logLine struct {
	number int
	text   []byte
	// foreign is set on a line that lacks the prefix of the engine's lines.
	foreign bool
}

func splitLog(text []byte) []logLine {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var lines []logLine
	number := 0
	for raw := range bytes.Lines(text) {
		number++
		raw = bytes.TrimRight(raw, "\r\n")
		if rest, continues := cut(continuation, raw); continues && len(lines) > 0 {
			last := &lines[len(lines)-1]
			last.text = append(last.text, rest...)
		} else {
			// The capacity is clipped so that append cannot write into text.
			lines = append(lines, logLine{number: number, text: slices.Clip(raw)})
		}
	}
	for i := range lines {
		lines[i].text = plain(lines[i].text)
	}
	prefixes := findPrefixes(lines)
	for i := range lines {
		prefixes.strip(&lines[i])
	}
	return lines
}

func plain(line []byte) []byte {
	if bytes.HasPrefix(line, []byte(`{"@`)) && bytes.HasSuffix(line, []byte("}")) {
		return line
	}
	if bytes.ContainsAny(line, "\x1b␛←^") {
		line = escape.ReplaceAll(line, nil)
	}
	// What follows a carriage return overwrites what came before it, which is
	// how GitLab hides its section markers.
	line = bytes.TrimRight(line, "\r")
	line = line[bytes.LastIndexByte(line, '\r')+1:]
	if bytes.ContainsAny(line, "\uFEFF\u00a0") {
		line = []byte(invisibles.Replace(string(line)))
	}
	if bytes.ContainsAny(line, "ΓÔâ") {
		line = []byte(boxMojibake.Replace(string(line)))
	}
	return line
}

// The engine starts some texts only in the first column. Whatever stands before
// one of them is a prefix that something else has put on each line, and is
// taken off every line that starts with the like of it.

const (
	// maxPrefix is in bytes.
	maxPrefix = 300
	// maxPrefixes bounds the work for each line. A log has one for each stream and day.
	maxPrefixes = 16
)

var (
	// landmarkParts find the few lines that may be landmarks.
	landmarkParts = []string{" the following actions", "Plan: ", "Planning failed. ", "No changes. ", "Changes to Outputs:", " complete! ", "  on ", boxTop}
	// landmark is a whole line of human output. Its group is a part of a diagnostic.
	landmark = regexp.MustCompile(`(?:(?:Terraform|OpenTofu) (?:will perform the following actions|planned the following actions, but then encountered a problem):|` +
		`Plan: (?:\d+ to \w+(?:, |\.) ?)+|(?:Planning failed|No changes)\. [A-Z][\w ]+\.?|Changes to Outputs:|(?:Apply|Destroy) complete! Resources: [\w ,]+\.|` +
		`(` + boxTop + `|  on \S.* line \d+(?:, in .+)?:))\s*$`)
	// provisionerPrefix is the engine's own, before what a provisioner prints.
	provisionerPrefix = regexp.MustCompile(` \(\w+-exec\): `)

	// number is a word with a digit: a part of a time, a count or an id.
	number = `[\pL\pN]*\pN[\pL\pN]*(?:[.,]\pN[\pL\pN]*)*`
	// timeName is a word that changes with the time.
	timeName    = `(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*|[AP]M)\b`
	prefixToken = regexp.MustCompile(`(` + number + `)|(\pL+)|([ \t]+)|.`)
	isTimeName  = regexp.MustCompile(`^` + timeName)
)

// signs say what the landmarks after a prefix have shown.
type signs uint8

const (
	// ofEngine is a text that only the engine prints.
	ofEngine signs = 1 << iota
	// ofError is the start of an error, which any program may print.
	ofError
)

// prefix matches what stands before each line.
type prefix struct {
	// same lets only numbers and times differ from the sample. alike lets the
	// words differ too, as they do on the lines of another program.
	same, alike *regexp.Regexp
	signs       signs
	sample      string
}

func newPrefix(sample string, signs signs) prefix {
	body := strings.TrimRight(sample, " \t")
	var same, alike strings.Builder
	afterWord := false
	for _, token := range prefixToken.FindAllStringSubmatch(strings.ToValidUTF8(body, "\uFFFD"), -1) {
		pattern := regexp.QuoteMeta(token[0])
		switch {
		case token[1] != "":
			pattern = ` *` + number
		case isTimeName.MatchString(token[2]):
			pattern = timeName
		case token[3] != "" && afterWord:
			pattern = `[ \t]+`
		case token[3] != "":
			// It may pad a number that grows.
			pattern = `[ \t]*`
		}
		same.WriteString(pattern)
		if token[2] != "" {
			pattern = `\pL+`
		}
		alike.WriteString(pattern)
		afterWord = token[1] != "" || token[2] != ""
	}
	// The engine's own indentation follows the last spaces, so those are exact, but an empty line may have lost them.
	end := `(?:` + sample[len(body):] + `|[ \t]*$)`
	return prefix{regexp.MustCompile(`^` + same.String() + end), regexp.MustCompile(`^` + alike.String() + end), signs, sample}
}

// cut returns the line without its start, if the pattern matches that.
func cut(pattern *regexp.Regexp, line []byte) (rest []byte, found bool) {
	match := pattern.FindIndex(line[:min(len(line), 2*maxPrefix)])
	if match == nil {
		return line, false
	}
	return line[match[1]:], true
}

// prefixes are those of one log, longest first. A log that has none, or none
// on some of its landmarks, has the empty prefix.
type prefixes []prefix

func findPrefixes(lines []logLine) prefixes {
	var found prefixes
	for i, line := range lines {
		sample, signs := beforeLandmark(line.text)
		if signs == 0 || len(sample) > maxPrefix {
			continue
		}
		if known := slices.IndexFunc(found, func(p prefix) bool { return p.is(sample) }); known >= 0 {
			found[known].signs |= signs
		} else if len(found) < maxPrefixes && !provisionerPrefix.Match(sample) {
			if p := newPrefix(string(sample), signs); len(sample) == 0 || p.recurs(lines, i) {
				found = append(found, p)
			}
		}
	}
	all := slices.Clone(found)
	found = slices.DeleteFunc(found, func(p prefix) bool { return slices.ContainsFunc(all, p.isNestedIn) })
	// Where the engine's errors are known to stand, any others are not its own.
	if slices.ContainsFunc(found, func(p prefix) bool { return p.signs == ofEngine|ofError }) {
		found = slices.DeleteFunc(found, func(p prefix) bool { return p.signs == ofError })
	}
	slices.SortStableFunc(found, func(a, b prefix) int { return cmp.Compare(len(b.sample), len(a.sample)) })
	return found
}

// beforeLandmark returns what stands before a text that the engine puts in the first column.
func beforeLandmark(line []byte) ([]byte, signs) {
	head := line[:min(len(line), 2*maxPrefix)]
	at := bytes.Index(head, []byte(`{"`))
	if at >= 0 && (looksLikeMessage(line[at:]) || bytes.HasPrefix(line[at:], []byte(documentStart))) {
		return line[:at], ofEngine
	}
	if len(head) == len(line) && slices.ContainsFunc(landmarkParts, func(part string) bool { return bytes.Contains(line, []byte(part)) }) {
		if match := landmark.FindSubmatchIndex(line); match != nil && match[2] >= 0 {
			return line[:match[0]], ofEngine | ofError
		} else if match != nil {
			return line[:match[0]], ofEngine
		}
	}
	if sample, _, found := bytes.Cut(head, []byte("Error: ")); found {
		return sample, ofError
	}
	return nil, 0
}

// leftOf returns what a pattern leaves of a sample, with text after it as on a line that is not empty.
func leftOf(sample string, pattern *regexp.Regexp) (left string, found bool) {
	rest, found := cut(pattern, []byte(sample+"\x00"))
	return strings.TrimSuffix(string(rest), "\x00"), found
}

func (p prefix) is(sample []byte) bool {
	if p.sample == string(sample) {
		return true
	}
	left, found := leftOf(string(sample), p.same)
	return found && left == ""
}

// recurs tells a prefix from a sentence that happens to end in the landmark at lines[i].
func (p prefix) recurs(lines []logLine, i int) bool {
	if rest, _ := cut(p.same, lines[i].text); bytes.HasPrefix(rest, []byte(`{"`)) {
		return json.Valid(rest)
	}
	for _, neighbour := range []int{i - 1, i + 1} {
		if neighbour < 0 || neighbour == len(lines) {
			continue
		}
		// The engine sets an error off with empty lines.
		if rest, found := cut(p.alike, lines[neighbour].text); found && (p.signs != ofError || len(bytes.TrimSpace(rest)) == 0) {
			return true
		}
	}
	return false
}

// isNestedIn reports whether p is the other prefix and the indentation or frame
// in which the engine shows a value or a message, whose text may be anything.
func (p prefix) isNestedIn(outer prefix) bool {
	inner, found := leftOf(p.sample, outer.alike)
	return found && (outer.signs != ofError || p.signs == ofError) &&
		(strings.HasPrefix(inner, boxSide) || strings.TrimLeftFunc(inner, unicode.IsSpace) != inner)
}

// strip takes the prefix off a line, and marks one that has none of them.
func (all prefixes) strip(line *logLine) {
	if len(all) == 0 || len(all) == 1 && all[0].sample == "" {
		return
	}
	var found bool
	for _, p := range all {
		if line.text, found = cut(p.same, line.text); found {
			return
		}
	}
	line.foreign = len(line.text) > 0
	for _, p := range all {
		if line.text, found = cut(p.alike, line.text); found {
			line.foreign = !bytes.HasPrefix(line.text, []byte(boxSide))
			return
		}
	}
}
