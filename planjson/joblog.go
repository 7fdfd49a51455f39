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

// readLog reads a -json stream or output for people, and skips whatever else a CI job printed
// around it.
func readLog(text []byte) *transcript {
	stream := &transcript{}
	human := &humanReader{}

	for _, line := range splitLog(text) {
		trimmed := bytes.TrimSpace(line.text)
		if looksLikeMessage(trimmed) && !human.inBox() {
			stream.keepFirstError(line, stream.addMessage(trimmed))
		} else {
			human.keepFirstError(line, human.addLine(line))
		}
	}
	human.finish(bytes.HasSuffix(text, []byte("\n")))

	return chooseTranscript(stream, &human.transcript)
}

func (t *transcript) keepFirstError(line logLine, err error) {
	if err != nil && t.parseError == nil {
		t.parseError = fmt.Errorf("line %d: %w", line.number, err)
	}
}

// chooseTranscript decides between the two forms in one log. A job may print its plan both
// ways, and then the stream is the better source. But an error from before Terraform sets up
// the stream is printed only for people.
func chooseTranscript(stream, human *transcript) *transcript {
	onlyHumanHasPlan := stream.endedPlans == 0 && human.endedPlans > 0
	hasNoStream := !stream.isStream() && stream.parseError == nil
	if onlyHumanHasPlan || hasNoStream {
		return human
	}

	stream.crashed = human.crashed
	stream.truncatedByCI = human.truncatedByCI
	stream.applied = stream.applied || human.applied

	onlyHumanHasErrors := human.hasErrors() && !stream.hasErrors()
	summariesDiffer := human.summary != nil && stream.summary != nil && *human.summary != *stream.summary
	stream.hasOtherPlanAsText = human.endedPlans > 1 || onlyHumanHasErrors || summariesDiffer

	return stream
}

// logLine is a line as Terraform wrote it, without colour.
type logLine struct {
	// number is the line's number in the file, counted from 1.
	number int
	text   []byte
	// foreign is set on a line that lacks the prefix of Terraform's lines, and so comes from
	// another program.
	foreign bool
}

// splitLog splits a log into lines, and undoes what terminals and CI systems have done to them.
func splitLog(text []byte) []logLine {
	lines := splitLines(text)
	for i := range lines {
		lines[i].text = cleanLine(lines[i].text)
	}

	prefixes := findPrefixes(lines)
	hasPrefix := slices.ContainsFunc(prefixes, func(p linePrefix) bool { return p.sample != "" })
	if hasPrefix {
		for i := range lines {
			lines[i].stripPrefix(prefixes)
		}
	}

	return lines
}

// continuationPattern matches the start of the rest of a long line that GitLab's runner has split.
var continuationPattern = regexp.MustCompile(`^[\dT:.-]+Z [0-9a-f]{2}[OE]\+`)

func splitLines(text []byte) []logLine {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}

	var lines []logLine
	number := 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.TrimRight(line, "\r\n")

		rest, continues := cutPattern(continuationPattern, line)
		if continues && len(lines) > 0 {
			previous := &lines[len(lines)-1]
			previous.text = append(previous.text, rest...)
			continue
		}

		// The capacity is clipped so that the append above cannot write into text.
		lines = append(lines, logLine{number: number, text: slices.Clip(line)})
	}

	return lines
}

var (
	// escapePattern matches a terminal's control sequences, even if a log viewer has made the
	// escape character visible.
	escapePattern = regexp.MustCompile(
		`(?:\x1b|␛|←|\^\[)\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b_bk;[^\x07]*\x07`)

	// invisibleCharacters handles the byte-order marks of logs that were joined, and the
	// no-break spaces of text from a browser. Terraform escapes both in an instance key, so no
	// address changes.
	invisibleCharacters = strings.NewReplacer("\uFEFF", "", "\u00a0", " ")

	// garbledBox restores the box of a diagnostic after a Windows console has read it as code
	// page 437, 850 or 1252.
	garbledBox = strings.NewReplacer(
		"Γò╖", boxTop, "Γöé", boxSide, "Γò╡", boxBottom, "Γö£", "├", "ΓöÇ", "─",
		"ÔòÀ", boxTop, "Ôöé", boxSide, "ÔòÁ", boxBottom, "Ôö£", "├", "ÔöÇ", "─",
		"â•·", boxTop, "â”‚", boxSide, "â•µ", boxBottom, "â”œ", "├", "â”€", "─",
	)
)

// cleanLine returns a line as a terminal would show it, without colour. Most lines need
// nothing done, so each replacement has a quick test before it.
func cleanLine(line []byte) []byte {
	isWholeMessage := bytes.HasPrefix(line, []byte(`{"@`)) && bytes.HasSuffix(line, []byte("}"))
	if isWholeMessage {
		return line
	}

	if bytes.ContainsAny(line, "\x1b␛←^") {
		line = escapePattern.ReplaceAll(line, nil)
	}

	// What follows a carriage return overwrites what came before it, which is how GitLab hides
	// its section markers.
	line = bytes.TrimRight(line, "\r")
	line = line[bytes.LastIndexByte(line, '\r')+1:]

	if bytes.ContainsAny(line, "\uFEFF\u00a0") {
		line = []byte(invisibleCharacters.Replace(string(line)))
	}
	if bytes.ContainsAny(line, "ΓÔâ") {
		line = []byte(garbledBox.Replace(string(line)))
	}

	return line
}

// CI systems and wrappers put a prefix, such as a timestamp, before each line. The rest of this
// file finds that prefix without knowing any system's format.
//
// Terraform prints some texts, here called landmarks, only in the first column. In
//
//	2024-05-01T10:00:03Z [plan] Plan: 1 to add, 0 to change, 0 to destroy.
//
// whatever comes before "Plan:" must therefore be a prefix. It is turned into a pattern in which
// the numbers may vary, and removed from every line that matches.

const (
	maxPrefixBytes = 300
	// maxPrefixes limits the work for each line. A real log has one for each stream and day.
	maxPrefixes = 16
)

// linePrefix is one kind of prefix in a log.
type linePrefix struct {
	// sample is the prefix as it was first seen. It is empty if some landmarks have no prefix.
	sample string
	// exact matches the sample with other numbers and times. loose also allows other words, as
	// on the lines of another program in the same job.
	exact *regexp.Regexp
	loose *regexp.Regexp

	landmarks landmarkKinds
}

// landmarkKinds says what kinds of landmark were seen after a prefix.
type landmarkKinds uint8

const (
	// terraformLandmark is a text that only Terraform prints.
	terraformLandmark landmarkKinds = 1 << iota
	// errorLandmark is part of an error. By itself it is "Error: ", which any program may print.
	errorLandmark
)

// provisionerPrefixPattern matches Terraform's own prefix on what a provisioner prints.
var provisionerPrefixPattern = regexp.MustCompile(` \(\w+-exec\): `)

// findPrefixes returns the prefixes of Terraform's lines in a log, the longest first.
func findPrefixes(lines []logLine) []linePrefix {
	var found []linePrefix
	for i, line := range lines {
		sample, landmarks := textBeforeLandmark(line.text)
		if landmarks == 0 || len(sample) > maxPrefixBytes {
			continue
		}

		known := slices.IndexFunc(found, func(p linePrefix) bool { return p.matchesAllOf(sample) })
		if known >= 0 {
			found[known].landmarks |= landmarks
			continue
		}
		if len(found) == maxPrefixes || provisionerPrefixPattern.Match(sample) {
			continue
		}

		prefix := newLinePrefix(string(sample), landmarks)
		if len(sample) == 0 || prefix.isConfirmedAt(lines, i) {
			found = append(found, prefix)
		}
	}

	found = withoutFalsePrefixes(found)
	slices.SortStableFunc(found, func(a, b linePrefix) int { return cmp.Compare(len(b.sample), len(a.sample)) })

	return found
}

// withoutFalsePrefixes drops the prefixes that come from text which Terraform quotes, or from
// the errors of another program.
func withoutFalsePrefixes(found []linePrefix) []linePrefix {
	var outermost []linePrefix
	hasTerraformErrors := false
	for _, prefix := range found {
		if slices.ContainsFunc(found, prefix.isNestedIn) {
			continue
		}

		outermost = append(outermost, prefix)
		if prefix.landmarks == terraformLandmark|errorLandmark {
			hasTerraformErrors = true
		}
	}

	// Once the prefix of Terraform's errors is known, an error with another one is not Terraform's.
	if hasTerraformErrors {
		return slices.DeleteFunc(outermost, func(p linePrefix) bool { return p.landmarks == errorLandmark })
	}

	return outermost
}

var (
	// landmarkPattern matches the landmarks that are a whole line of output for people. Its one
	// group matches those that are part of a diagnostic.
	landmarkPattern = regexp.MustCompile(`(?:` +
		`(?:Terraform|OpenTofu) ` +
		`(?:will perform the following actions|planned the following actions, but then encountered a problem):|` +
		`Plan: (?:\d+ to \w+(?:, |\.) ?)+|` +
		`(?:Planning failed|No changes)\. [A-Z][\w ]+\.?|` +
		`Changes to Outputs:|` +
		`(?:Apply|Destroy) complete! Resources: [\w ,]+\.|` +
		`(` + boxTop + `|  on \S.* line \d+(?:, in .+)?:)` +
		`)\s*$`)

	// Every match of landmarkPattern contains one of landmarkParts, which are much faster to find.
	landmarkParts = []string{
		" the following actions", "Plan: ", "Planning failed. ", "No changes. ", "Changes to Outputs:",
		" complete! ", "  on ", boxTop,
	}
)

// textBeforeLandmark returns what comes before the landmark on a line, and the landmark's kinds.
// Those are 0 if the line has no landmark.
func textBeforeLandmark(line []byte) ([]byte, landmarkKinds) {
	head := firstBytes(line, 2*maxPrefixBytes)

	if start := bytes.Index(head, []byte(`{"`)); start >= 0 {
		if looksLikeMessage(line[start:]) || bytes.HasPrefix(line[start:], []byte(documentStart)) {
			return line[:start], terraformLandmark
		}
	}

	isInLine := func(part string) bool { return bytes.Contains(line, []byte(part)) }
	if len(head) == len(line) && slices.ContainsFunc(landmarkParts, isInLine) {
		if match := landmarkPattern.FindSubmatchIndex(line); match != nil {
			isPartOfDiagnostic := match[2] >= 0
			if isPartOfDiagnostic {
				return line[:match[0]], terraformLandmark | errorLandmark
			}
			return line[:match[0]], terraformLandmark
		}
	}

	if before, _, found := bytes.Cut(head, []byte("Error: ")); found {
		return before, errorLandmark
	}

	return nil, 0
}

const (
	// numberExpression matches a word with a digit, such as part of a time, a count or an id.
	numberExpression = `[\pL\pN]*\pN[\pL\pN]*(?:[.,]\pN[\pL\pN]*)*`
	// timeWordExpression matches a word that changes with the time.
	timeWordExpression = `(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*|` +
		`[AP]M)\b`
)

var (
	// prefixTokenPattern matches a number, a word, a run of spaces, or any other character.
	prefixTokenPattern = regexp.MustCompile(`(` + numberExpression + `)|(\pL+)|([ \t]+)|.`)
	timeWordPattern    = regexp.MustCompile(`^` + timeWordExpression)
)

// newLinePrefix builds the patterns of a prefix from one sample of it.
func newLinePrefix(sample string, landmarks landmarkKinds) linePrefix {
	body := strings.TrimRight(sample, " \t")
	trailingSpaces := sample[len(body):]

	var exact, loose strings.Builder
	afterWordOrNumber := false
	for _, token := range prefixTokenPattern.FindAllStringSubmatch(strings.ToValidUTF8(body, "\uFFFD"), -1) {
		isNumber := token[1] != ""
		isWord := token[2] != ""
		isSpace := token[3] != ""

		expression := regexp.QuoteMeta(token[0])
		switch {
		case isNumber:
			expression = ` *` + numberExpression
		case isWord && timeWordPattern.MatchString(token[0]):
			expression = timeWordExpression
		case isSpace && afterWordOrNumber:
			expression = `[ \t]+`
		case isSpace:
			// These spaces may pad a number that grows.
			expression = `[ \t]*`
		}

		exact.WriteString(expression)
		if isWord {
			loose.WriteString(`\pL+`)
		} else {
			loose.WriteString(expression)
		}

		afterWordOrNumber = isWord || isNumber
	}

	// Terraform's own indentation follows the trailing spaces, so they must match exactly. An
	// otherwise empty line may have lost them.
	ending := `(?:` + trailingSpaces + `|[ \t]*$)`

	return linePrefix{
		sample:    sample,
		exact:     regexp.MustCompile(`^` + exact.String() + ending),
		loose:     regexp.MustCompile(`^` + loose.String() + ending),
		landmarks: landmarks,
	}
}

// cutPattern removes from a line the start that a pattern matches, if there is one.
func cutPattern(pattern *regexp.Regexp, line []byte) (rest []byte, found bool) {
	match := pattern.FindIndex(firstBytes(line, 2*maxPrefixBytes))
	if match == nil {
		return line, false
	}

	return line[match[1]:], true
}

// cutPatternFromSample is cutPattern for the sample of a prefix. It puts a character after the
// sample, so that the pattern does not take it for an empty line.
func cutPatternFromSample(pattern *regexp.Regexp, sample string) (rest string, found bool) {
	const placeholder = "\x00"

	restOfLine, found := cutPattern(pattern, []byte(sample+placeholder))

	return strings.TrimSuffix(string(restOfLine), placeholder), found
}

// matchesAllOf reports whether a sample is another occurrence of the same prefix.
func (p linePrefix) matchesAllOf(sample []byte) bool {
	if p.sample == string(sample) {
		return true
	}

	rest, found := cutPatternFromSample(p.exact, string(sample))

	return found && rest == ""
}

// isConfirmedAt tells a prefix from a sentence that happens to end with the landmark on
// lines[i]. A real prefix is followed by valid JSON, or is on a neighbouring line too.
func (p linePrefix) isConfirmedAt(lines []logLine, i int) bool {
	landmark, _ := cutPattern(p.exact, lines[i].text)
	if bytes.HasPrefix(landmark, []byte(`{"`)) {
		return json.Valid(landmark)
	}

	for _, neighbour := range []int{i - 1, i + 1} {
		if neighbour < 0 || neighbour == len(lines) {
			continue
		}

		rest, found := cutPattern(p.loose, lines[neighbour].text)
		if !found {
			continue
		}

		// "Error: " proves little, so it also needs one of the empty lines that Terraform puts
		// around an error.
		if p.landmarks != errorLandmark || len(bytes.TrimSpace(rest)) == 0 {
			return true
		}
	}

	return false
}

// isNestedIn reports whether p is just another prefix followed by indentation or the side of a
// box. Its landmark is then inside a value or a message that Terraform shows, which may contain
// any text.
func (p linePrefix) isNestedIn(outer linePrefix) bool {
	// A prefix that was seen only before "Error: " cannot overrule one with better evidence.
	if outer.landmarks == errorLandmark && p.landmarks != errorLandmark {
		return false
	}

	rest, found := cutPatternFromSample(outer.loose, p.sample)
	if !found {
		return false
	}

	isIndented := strings.TrimLeftFunc(rest, unicode.IsSpace) != rest

	return isIndented || strings.HasPrefix(rest, boxSide)
}

// stripPrefix removes the first of the prefixes that matches the line. If none matches exactly,
// the line is foreign, unless it is empty or part of a box.
func (l *logLine) stripPrefix(prefixes []linePrefix) {
	for _, prefix := range prefixes {
		if rest, found := cutPattern(prefix.exact, l.text); found {
			l.text = rest
			return
		}
	}

	for _, prefix := range prefixes {
		if rest, found := cutPattern(prefix.loose, l.text); found {
			l.text = rest
			l.foreign = !bytes.HasPrefix(rest, []byte(boxSide))
			return
		}
	}

	l.foreign = len(l.text) > 0
}
