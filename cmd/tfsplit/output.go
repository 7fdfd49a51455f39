package main

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tfsplit/internal/command/outfile"
	"tfsplit/render"
	"tfsplit/splitter"
)

// outputFlags say where a stage plan goes, and in which formats.
type outputFlags struct {
	arguments []string
	format    string
	force     bool
	verbose   bool
	pipeline  pipelineFlags

	files []outputFile
}

type outputFile struct {
	path   string
	format render.Format
}

func (f *outputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.arguments, "output", "o", nil, "write a `FILE` in the format that its name asks for, or FORMAT=FILE; repeatable")
	flags.StringVar(&f.format, "format", string(render.Text), "the `FORMAT` of standard output: "+oneOf(render.Formats()))
	flags.BoolVar(&f.force, "force", false, "overwrite a file that tfsplit did not generate")
	flags.BoolVar(&f.verbose, "verbose", false, "list everything in the review")
	completeWith(cmd, "format", render.Formats())
	f.pipeline.register(cmd)
}

// prepare finds what would keep so many plans from being written, before the slow work of making them.
func (f *outputFlags) prepare(cmd *cobra.Command, plans int) error {
	if !slices.Contains(render.Formats(), render.Format(f.format)) {
		return usageError(cmd, "--format is %s, not %q", oneOf(render.Formats()), f.format)
	}
	var paths []string
	for _, argument := range f.arguments {
		file, err := parseOutput(argument)
		if err != nil {
			return usageError(cmd, "%v", err)
		}
		f.files, paths = append(f.files, file), append(paths, file.path)
	}
	for _, format := range f.formats() {
		if plans > 1 && !format.HoldsSeveral() {
			several := slices.DeleteFunc(render.Formats(), func(other render.Format) bool { return !other.HoldsSeveral() })
			return usageError(cmd, "the format %s holds one root module in one environment; for several use %s", format, oneOf(several))
		}
	}
	if err := f.pipeline.prepare(cmd); err != nil {
		return err
	}
	return outfile.Check(f.force, paths...)
}

func (f *outputFlags) formats() []render.Format {
	formats := []render.Format{render.Format(f.format)}
	for _, file := range f.files {
		formats = append(formats, file.format)
	}
	return formats
}

var readByEngine = regexp.MustCompile(`\.(tf|tofu|tfvars)(\.json)?$`)

func parseOutput(argument string) (outputFile, error) {
	file := outputFile{path: argument}
	if name, path, ok := strings.Cut(argument, "="); ok && slices.Contains(render.Formats(), render.Format(name)) {
		file = outputFile{path, render.Format(name)}
	} else {
		file.format, _ = render.FormatFor(argument)
	}
	switch {
	case file.path == "" || file.path == "-":
		return file, errors.New("-o takes the name of a file; --format chooses for standard output")
	case readByEngine.MatchString(file.path):
		return file, fmt.Errorf("-o %s: the engine would read a file of this name as configuration or variables; choose another, such as stages.json", argument)
	case file.format == "":
		return file, fmt.Errorf("-o %s: the name does not tell the format; write -o FORMAT=FILE, with %s", argument, oneOf(render.Formats()))
	}
	return file, nil
}

// write writes the files last, so that none is written by a command that fails.
func (f *outputFlags) write(cmd *cobra.Command, plans []*splitter.Plan) error {
	for _, plan := range plans {
		f.pipeline.apply(&plan.Run)
	}
	var files []outfile.File
	for _, file := range f.files {
		var content bytes.Buffer
		if err := render.Write(&content, file.format, render.Options{Verbose: f.verbose}, plans...); err != nil {
			return fmt.Errorf("%s: %w", file.path, err)
		}
		files = append(files, outfile.File{Path: file.path, Content: content.Bytes(), Executable: file.format.Executable()})
	}
	options := renderOptions(cmd)
	options.Verbose = f.verbose
	// A reader that has seen enough, such as head, is no failure.
	if err := render.Write(cmd.OutOrStdout(), render.Format(f.format), options, plans...); err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	if err := outfile.Write(f.force, files...); err != nil {
		return err
	}
	if slices.Contains(f.formats(), render.GitLab) {
		for _, plan := range plans {
			for _, warning := range render.PipelineWarnings(plan) {
				cmd.PrintErrln("Warning:", warning)
			}
		}
	} else if f.pipeline.AutoApprove && (slices.Contains(f.formats(), render.Shell) || slices.Contains(f.formats(), render.Make)) {
		cmd.PrintErrln("Warning: --auto-approve here is only for a pipeline. Run the script with --auto-approve, or make with AUTO_APPROVE=1.")
	}
	for _, file := range files {
		cmd.PrintErrln("Wrote", file.Path)
	}
	return nil
}
