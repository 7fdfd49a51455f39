// Package render writes a stage plan for people and for the programs that run it, and reads a
// saved one back.
//
// Every format is made from the [splitter.Plan] alone, so the same plan always gives the same
// bytes. Start reading at [Write], and at the table of formats above it. [ReadPlan] reads the JSON
// format. Both check the plan against the published JSON Schema (schema.go), and against the rules
// that a schema cannot express (validate.go).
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

// Options holds the choices about output that are not part of a stage plan.
type Options struct {
	// Color adds terminal colours to Text.
	Color bool
	// Verbose lists everything in Text, and as much as fits in Markdown.
	Verbose bool
}

// description is a row of the table of formats.
type description struct {
	format Format
	// files are patterns for the file names that imply the format, in lower case.
	files []string
	// write is given only valid plans, and only one unless several is set.
	write func(*bytes.Buffer, Options, []*splitter.Plan) error
	// several is set if one file can hold the plans of several root modules or environments.
	several bool
	// executable is set if a file in the format needs the permission to be executed.
	executable bool
	// script extracts the shell code from a file. It is nil for a format that cannot be run.
	script func(content []byte) (string, error)
}

var formats = []description{
	{
		format:  Text,
		write:   writeText,
		several: true,
	},
	{
		format:     Shell,
		files:      []string{"*.sh"},
		write:      writeShell,
		executable: true,
		script:     scriptItself,
	},
	{
		format: Make,
		files:  []string{"*.mk", "makefile", "gnumakefile"},
		write:  writeMake,
		script: scriptInMake,
	},
	{
		format:  GitLab,
		files:   []string{"*.gitlab-ci.yml", "*.gitlab-ci.yaml"},
		write:   writeGitLab,
		several: true,
		script:  scriptInGitLab,
	},
	{
		format: JSON,
		files:  []string{"*.json"},
		write:  writeJSON,
		script: scriptOfJSON,
	},
	{
		format:  Markdown,
		files:   []string{"*.md"},
		write:   writeMarkdown,
		several: true,
	},
	{
		format:  Mermaid,
		files:   []string{"*.mmd"},
		write:   writeMermaid,
		several: true,
	},
}

// described returns the format's row of the table, or the zero row for an unknown format.
func (f Format) described() description {
	for _, row := range formats {
		if row.format == f {
			return row
		}
	}

	return description{}
}

// Formats lists every format.
func Formats() []Format {
	var all []Format
	for _, row := range formats {
		all = append(all, row.format)
	}

	return all
}

// Executable reports whether a file in this format needs the permission to be executed.
func (f Format) Executable() bool {
	return f.described().executable
}

// HoldsSeveralPlans reports whether Write accepts more than one plan in this format.
func (f Format) HoldsSeveralPlans() bool {
	return f.described().several
}

// FormatFor returns the format that a file's name implies, such as Shell for "up.sh". It ignores
// case and the directory.
func FormatFor(filename string) (Format, bool) {
	name := strings.ToLower(path.Base(strings.ReplaceAll(filename, `\`, "/")))

	for _, row := range formats {
		for _, pattern := range row.files {
			if matches, _ := path.Match(pattern, name); matches {
				return row.format, true
			}
		}
	}

	return "", false
}

// Write writes stage plans in one format. Several plans stand for independent root modules or
// environments. If any plan is not valid, Write writes nothing at all.
func Write(w io.Writer, format Format, opts Options, plans ...*splitter.Plan) error {
	write := format.described().write
	if write == nil {
		return fmt.Errorf("there is no format %q: choose one of %v", format, Formats())
	}

	if len(plans) == 0 {
		return errors.New("there is no stage plan to write")
	}
	if len(plans) > 1 && !format.HoldsSeveralPlans() {
		return fmt.Errorf("the format %s holds one stage plan, and there are %d: "+
			"write a file for each root module or environment, or a GitLab pipeline for all", format, len(plans))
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
