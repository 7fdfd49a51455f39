package main

import (
	"strings"

	"github.com/spf13/cobra"

	"tfsplit/splitter"
)

// pipelineFlags are the choices for a GitLab pipeline. Each replaces that of .tfsplit.yaml or of a saved plan.
type pipelineFlags struct {
	splitter.Pipeline
	includes    []string
	setApproval bool
}

func (f *pipelineFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.AutoApprove, "auto-approve", false, "leave the manual gates out of a pipeline")
	flags.StringVar(&f.Image, "image", "", "the `IMAGE` of a pipeline's jobs")
	flags.StringArrayVar(&f.includes, "include", nil, "let a pipeline include a `PATH`, a URL, template:NAME, component:NAME or project:NAME:FILE[@REF]; repeatable")
	flags.StringArrayVar(&f.Extends, "extends", nil, "let each job of a pipeline extend this hidden `JOB`; repeatable")
}

func (f *pipelineFlags) prepare(cmd *cobra.Command) error {
	f.setApproval = cmd.Flags().Changed("auto-approve")
	for _, argument := range f.includes {
		include, ok := parseInclude(argument)
		if !ok {
			return usageError(cmd, "--include takes a path, a URL, template:NAME, component:NAME or project:NAME:FILE[@REF], not %q", argument)
		}
		f.Include = append(f.Include, include)
	}
	return nil
}

func parseInclude(argument string) (splitter.Include, bool) {
	kind, rest, _ := strings.Cut(argument, ":")
	switch kind {
	case "http", "https":
		return splitter.Include{Remote: argument}, strings.HasPrefix(rest, "//")
	case "template":
		return splitter.Include{Template: rest}, rest != ""
	case "component":
		return splitter.Include{Component: rest}, rest != ""
	case "project":
		project, file, _ := strings.Cut(rest, ":")
		file, ref, _ := strings.Cut(file, "@")
		return splitter.Include{Project: project, File: file, Ref: ref}, project != "" && file != ""
	}
	return splitter.Include{Local: argument}, argument != ""
}

func (f *pipelineFlags) apply(run *splitter.Run) {
	if f.setApproval {
		run.Pipeline.AutoApprove = f.AutoApprove
	}
	if f.Image != "" {
		run.Pipeline.Image = f.Image
		run.SetByFlag(splitter.OptionImage)
	}
	if len(f.Include) > 0 {
		run.Pipeline.Include = f.Include
		run.SetByFlag(splitter.OptionInclude)
	}
	if len(f.Extends) > 0 {
		run.Pipeline.Extends = f.Extends
		run.SetByFlag(splitter.OptionExtends)
	}
}
