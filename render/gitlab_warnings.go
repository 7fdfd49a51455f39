package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// PipelineWarnings says what would keep a plan's GitLab pipeline from working,
// since each of its jobs starts from a fresh checkout. Each warning is one line.
func PipelineWarnings(plan *splitter.Plan) []string {
	var warnings []string
	warn := func(format string, args ...any) {
		if text := oneLine(fmt.Sprintf(format, args...)); !slices.Contains(warnings, text) {
			warnings = append(warnings, text)
		}
	}
	run := plan.Run
	if run.Backend == "local" {
		warn("the state of %s is local, so each job starts without it and what it applies is lost. Configure a backend, such as GitLab's own http backend.", subject(run))
	}
	paths := []string{run.Dir}
	for _, in := range slices.Concat(run.Variables, run.BackendConfig) {
		if isAbsolute(in.File) {
			paths = append(paths, in.File)
		} else if in.File != "" {
			paths = append(paths, path.Join(run.Dir, in.File))
		}
	}
	for _, name := range paths {
		if isAbsolute(name) || strings.HasPrefix(path.Clean(name)+"/", "../") {
			warn("%s may not be there on a runner. Run tfsplit from the top of the repository, with relative paths.", name)
		}
	}
	for i, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			if reason.NeedsFile && !plan.Destroy {
				warn("%s reads a file that %s writes in stage %d, and a later job will not have it. Pass the value instead of the file, or run the script in one job.",
					addrs.BlockOf(reason.Consumer), addrs.BlockOf(reason.Supplier), i+1)
			}
		}
	}
	return warnings
}

// isAbsolute also knows a Windows path, wherever the plan is rendered.
func isAbsolute(name string) bool { return path.IsAbs(name) || strings.Index(name, ":") == 1 }
