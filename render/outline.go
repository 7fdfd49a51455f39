package render

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"tfsplit/internal/textfile"
	"tfsplit/splitter"
)

// Runs reports whether a file in this format holds stages that can be run, and so has an Outline.
func (f Format) Runs() bool { return f.described().script != nil }

// errNoOutline is the error for a file that does not have the layout of program.tmpl.
var errNoOutline = errors.New("it is damaged, or an earlier tfsplit wrote it. " +
	"Files of that release can report success without applying, or apply what was not reviewed")

// Outline returns, line by line, all that decides what a file does: its root
// module, environment, workspace, variables, backend arguments, stages and
// steps, and the jobs of a pipeline.
//
// It leaves out the list of reviewed changes and the functions that run a stage.
// So neither a further resource in the last stage nor a later release of tfsplit
// changes the outline.
func Outline(format Format, content []byte) ([]string, error) {
	if !format.Runs() {
		return nil, errors.New("this format cannot be run")
	}

	content, err := textfile.Decode(bytes.NewReader(content), maxPlanBytes)
	if err != nil {
		return nil, err
	}
	script, err := format.described().script(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	if err != nil {
		return nil, err
	}

	var outline []string
	inSettings := false
	for line := range strings.Lines(script) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "_engine="):
			inSettings = true
		case strings.HasPrefix(line, "reviewed() {"):
			inSettings = false
		}

		if inSettings && !notOutlined.MatchString(line) {
			outline = append(outline, outlineLines(line)...)
		}
	}

	if len(outline) == 0 {
		return nil, errNoOutline
	}
	if format == GitLab {
		outline = append(outline, jobLines(string(content))...)
	}
	return outline, nil
}

// notOutlined matches comments, punctuation, and what follows from the listed changes.
var notOutlined = regexp.MustCompile(`^\s*(#.*|\w+\(\) \{|\}|"\$1"|say .*|retry_on .*|_due=.*|)$`)

// targetWord matches the last word of a line of stages(), if that is a target.
var targetWord = regexp.MustCompile(`^(.*?) *'-target=(.*)'$`)

// outlineLines writes a line of shell code for the reader of a diff, with each target on a line of its own.
func outlineLines(line string) []string {
	line = strings.TrimPrefix(strings.TrimSuffix(line, ` \`), "  ")

	match := targetWord.FindStringSubmatch(line)
	switch {
	case match == nil:
		return []string{line}
	case match[1] == "":
		return []string{"  target " + match[2]}
	default:
		return []string{match[1], "  target " + match[2]}
	}
}

// scriptIndent is the indentation of a job's script in gitlab.tmpl. No other line has as much.
const scriptIndent = "    "

// jobLines returns the lines of a pipeline that are neither comments nor shell code.
func jobLines(pipeline string) []string {
	var lines []string
	for line := range strings.Lines(pipeline) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, scriptIndent) {
			lines = append(lines, line)
		}
	}
	return lines
}

// The functions below return the shell code in a file of each format.

func scriptItself(content []byte) (string, error) { return string(content), nil }

func scriptInMake(content []byte) (string, error) {
	return strings.ReplaceAll(string(content), "\n#|", "\n"), nil
}

func scriptInGitLab(content []byte) (string, error) {
	return strings.ReplaceAll(string(content), "\n"+scriptIndent, "\n"), nil
}

func scriptOfJSON(content []byte) (string, error) {
	plan, err := ReadPlan(bytes.NewReader(content))
	if err != nil {
		return "", err
	}

	var script bytes.Buffer
	err = writeShell(&script, Options{}, []*splitter.Plan{plan})
	return script.String(), err
}
