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
	write, known := writers[format]
	switch {
	case !known:
		return fmt.Errorf("there is no format %q: choose one of %v", format, Formats())
	case len(plans) == 0:
		return errors.New("there is no stage plan to write")
	case len(plans) > 1 && !format.HoldsSeveral():
		return fmt.Errorf("the format %s holds one stage plan, and there are %d: write a file for each root module or environment, or a GitLab pipeline for all", format, len(plans))
	}
	for _, plan := range plans {
		if err := validate(plan); err != nil {
			return fmt.Errorf("the stage plan is not valid: %w", err)
		}
	}
	var out bytes.Buffer
	if err := write(&out, opts, plans); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

var writers = map[Format]func(*bytes.Buffer, Options, []*splitter.Plan) error{
	Text:     writeText,
	Shell:    writeShell,
	Make:     writeMake,
	GitLab:   writeGitLab,
	JSON:     writeJSON,
	Markdown: writeMarkdown,
	Mermaid:  writeMermaid,
}
