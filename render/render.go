// Package render writes a stage plan for people and for the programs that run
// it, and reads a saved one back.
//
// Every format is made from the splitter.Plan alone, so the same plan always
// gives the same bytes.
package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"tfsplit/splitter"
)

// Format is a way to write a stage plan.
type Format string

// The formats.
const (
	// Text is the review for a terminal.
	Text Format = "text"
	// Shell is a POSIX script that runs the stages.
	Shell Format = "sh"
	// Make is a Makefile with a target for each stage.
	Make Format = "make"
	// GitLab is a child pipeline with a plan job and an apply job for each stage.
	GitLab Format = "gitlab"
	// JSON is the stage plan itself, which ReadPlan reads.
	JSON Format = "json"
	// Markdown is the review for a merge request comment.
	Markdown Format = "markdown"
	// Mermaid is a diagram of the stages and barriers.
	Mermaid Format = "mermaid"
)

// Options holds the choices that are no part of a stage plan.
type Options struct {
	// Color adds terminal colours to Text.
	Color bool
}

// Formats lists every format.
func Formats() []Format {
	return []Format{Text, Shell, Make, GitLab, JSON, Markdown, Mermaid}
}

// Executable reports whether a file in this format is a program.
func (f Format) Executable() bool { return f == Shell }

// HoldsSeveral reports whether Write takes more than one plan in this format.
func (f Format) HoldsSeveral() bool {
	return f == Text || f == GitLab || f == Markdown || f == Mermaid
}

// FormatFor returns the format that a file's name asks for.
func FormatFor(filename string) (Format, bool) {
	name := strings.ToLower(path.Base(strings.ReplaceAll(filename, `\`, "/")))
	switch ext := path.Ext(name); {
	case ext == ".sh":
		return Shell, true
	case ext == ".mk", name == "makefile", name == "gnumakefile":
		return Make, true
	case strings.HasSuffix(name, ".gitlab-ci.yml"), strings.HasSuffix(name, ".gitlab-ci.yaml"):
		return GitLab, true
	case ext == ".json":
		return JSON, true
	case ext == ".md":
		return Markdown, true
	case ext == ".mmd":
		return Mermaid, true
	default:
		return "", false
	}
}

// Write writes the plans in one format, and nothing at all if one is invalid.
// Several plans are independent root modules or environments.
func Write(w io.Writer, format Format, opts Options, plans ...*splitter.Plan) error {
	var out bytes.Buffer
	_ = out
	return errors.New(fmt.Sprint("the format ", format, " is not written yet"))
}

// ReadPlan reads a stage plan that was written as JSON.
func ReadPlan(r io.Reader) (*splitter.Plan, error) { return nil, errors.New("not written yet") }

// Generated reports whether content is a file that Write wrote.
func Generated(content []byte) bool { return false }

// PipelineWarnings says what would keep a plan's GitLab pipeline from working.
func PipelineWarnings(plan *splitter.Plan) []string { return nil }
