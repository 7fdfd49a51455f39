package command

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"tfsplit/internal/analysis"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/command/outfile"
	"tfsplit/internal/diag"
	"tfsplit/render"
	"tfsplit/splitter"
)

// Output says where stage plans go, and in which formats.
type Output struct {
	// Format is that of standard output.
	Format render.Format
	Files  []OutputFile
	// Force allows overwriting a file that tfsplit did not generate.
	Force    bool
	Verbose  bool
	Pipeline PipelineOverrides
}

// OutputFile is a file to write.
type OutputFile struct {
	Path   string
	Format render.Format
}

// PipelineOverrides replace the choices for a GitLab pipeline that .tfsplit.yaml or a saved stage plan has made.
// A zero field replaces nothing.
type PipelineOverrides struct {
	AutoApprove *bool
	Image       string
	Include     []splitter.Include
	Extends     []string
}

func (p PipelineOverrides) applyTo(run *splitter.Run) {
	if p.AutoApprove != nil {
		run.Pipeline.AutoApprove = *p.AutoApprove
	}

	if p.Image != "" {
		run.Pipeline.Image = p.Image
		run.SetByFlag(splitter.OptionImage)
	}

	if len(p.Include) > 0 {
		run.Pipeline.Include = p.Include
		run.SetByFlag(splitter.OptionInclude)
	}

	if len(p.Extends) > 0 {
		run.Pipeline.Extends = p.Extends
		run.SetByFlag(splitter.OptionExtends)
	}
}

// readByTerraform matches the names of the files that Terraform reads as configuration or variables.
var readByTerraform = regexp.MustCompile(`\.(tf|tofu|tfvars)(\.json)?$`)

// ParseOutputFile parses an argument of -o. That is FORMAT=FILE, or a file whose name tells the format.
func ParseOutputFile(argument string) (OutputFile, error) {
	file := OutputFile{Path: argument}
	file.Format, _ = render.FormatFor(argument)

	format, path, hasFormat := strings.Cut(argument, "=")
	if hasFormat && slices.Contains(render.Formats(), render.Format(format)) {
		file = OutputFile{Path: path, Format: render.Format(format)}
	}

	switch {
	case file.Path == "" || file.Path == "-":
		return file, UsageErrorf("-o takes the name of a file; for standard output, use --format")
	case readByTerraform.MatchString(file.Path):
		return file, UsageErrorf("-o %s: Terraform or OpenTofu would read a file of this name "+
			"as configuration or variables; choose another, such as stages.json", argument)
	case file.Format == "":
		return file, UsageErrorf("-o %s: cannot tell the format from the name; write -o FORMAT=FILE, with %s",
			argument, OneOf(render.Formats()))
	}

	return file, nil
}

// Render writes saved stage plans in other formats. The name "-" stands for standard input.
func (a *App) Render(stagePlanFiles []string, output Output) error {
	if err := output.checkWritable(len(stagePlanFiles)); err != nil {
		return err
	}

	var plans []*splitter.Plan
	for _, name := range stagePlanFiles {
		plan, err := a.readStagePlan(name)
		if err != nil {
			return err
		}
		plans = append(plans, plan)
	}

	return a.write(output, plans)
}

// formats returns the format of standard output, and that of each file.
func (o Output) formats() []render.Format {
	formats := []render.Format{o.Format}
	for _, file := range o.Files {
		formats = append(formats, file.Format)
	}

	return formats
}

func (o Output) includes(format render.Format) bool {
	return slices.Contains(o.formats(), format)
}

func formatsWhere(matches func(render.Format) bool) []render.Format {
	var formats []render.Format
	for _, format := range render.Formats() {
		if matches(format) {
			formats = append(formats, format)
		}
	}

	return formats
}

// checkWritable finds what would keep this many stage plans from being written, before the slow work of making them.
func (o Output) checkWritable(plans int) error {
	for _, format := range o.formats() {
		if plans > 1 && !format.HoldsSeveralPlans() {
			return UsageErrorf("the format %s holds one root module in one environment; for several use %s",
				format, OneOf(formatsWhere(render.Format.HoldsSeveralPlans)))
		}
	}

	var paths []string
	for _, file := range o.Files {
		paths = append(paths, file.Path)
	}

	return outfile.Check(o.Force, paths...)
}

// write prints the stage plans and writes their files. The files come last, so that a command that fails writes none.
func (a *App) write(output Output, plans []*splitter.Plan) error {
	for _, plan := range plans {
		output.Pipeline.applyTo(&plan.Run)
	}

	if refusal := output.refusal(plans); refusal != nil {
		review := render.Write(a.Stderr, render.Text, render.Options{Verbose: output.Verbose}, plans...)
		return errors.Join(refusal, review)
	}

	var files []outfile.File
	for _, file := range output.Files {
		var content bytes.Buffer
		if err := render.Write(&content, file.Format, render.Options{Verbose: output.Verbose}, plans...); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}

		files = append(files, outfile.File{
			Path:       file.Path,
			Content:    content.Bytes(),
			Executable: file.Format.Executable(),
		})
	}

	// A reader that has seen enough, such as head, closes the pipe. That is not a failure.
	err := render.Write(a.Stdout, output.Format, render.Options{Verbose: output.Verbose, Color: a.Color}, plans...)
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}

	if err := outfile.Write(output.Force, files...); err != nil {
		return err
	}

	for _, warning := range output.warnings(plans) {
		a.notef("Warning: %s", warning)
	}
	for _, file := range files {
		a.notef("Wrote %s", file.Path)
	}

	return nil
}

// refusal runs the safety checks that depend on the kind of file that is to be written.
func (o Output) refusal(plans []*splitter.Plan) error {
	// A saved stage plan is run by `tfsplit apply`, and not by itself.
	runsByItself := func(format render.Format) bool { return format.Runs() && format != render.JSON }

	var refusals diag.List
	for _, plan := range plans {
		if slices.ContainsFunc(o.formats(), runsByItself) {
			refusals = append(refusals, checks.Terragrunt(plan)...)
		}
		if o.includes(render.GitLab) {
			refusals = append(refusals, checks.LocalState(plan)...)
		}
	}

	if len(refusals) == 0 {
		return nil
	}

	return &analysis.RefusedError{Diagnostics: refusals}
}

// warnings returns what the user should know about running the output.
func (o Output) warnings(plans []*splitter.Plan) []string {
	if o.includes(render.GitLab) {
		var warnings []string
		for _, plan := range plans {
			warnings = append(warnings, render.PipelineWarnings(plan)...)
		}

		return warnings
	}

	autoApprove := o.Pipeline.AutoApprove != nil && *o.Pipeline.AutoApprove
	if autoApprove && (o.includes(render.Shell) || o.includes(render.Make)) {
		return []string{"--auto-approve is written only into a pipeline. " +
			"Run the script with --auto-approve, or make with AUTO_APPROVE=1."}
	}

	return nil
}
