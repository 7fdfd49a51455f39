package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"tfsplit/internal/analysis"
	"tfsplit/internal/textfile"
	"tfsplit/render"
	"tfsplit/splitter"
)

// CheckOptions are the options of `tfsplit check`.
type CheckOptions struct {
	Inputs Inputs
	Output Output
	// MaxStages replaces the limit in .tfsplit.yaml, unless it is 0.
	MaxStages int
	// Verify compares the output files with the stages, and writes nothing.
	Verify bool
}

// stageLimit returns the most stages that a root module may need, or 0 if there is no limit.
func (opts CheckOptions) stageLimit(module rootModule) int {
	return cmp.Or(opts.MaxStages, module.maxStages)
}

// Check forecasts the stages of an empty environment from the configuration alone. It ends in ErrGateFailed if they
// are more than the limit, or if a file to verify is out of date. Files are written even past the limit, so that a
// failed CI job has its report.
func (a *App) Check(ctx context.Context, opts CheckOptions) error {
	modules, err := a.rootModules(ctx, opts.Inputs, purpose{command: "check"})
	if err != nil {
		return err
	}

	if opts.Verify {
		err = opts.Output.checkVerifiable()
	} else {
		err = opts.Output.checkWritable(len(modules))
	}
	if err != nil {
		return err
	}

	plans, err := a.stagePlans(modules, opts.Output, func(module rootModule) (*splitter.Plan, error) {
		result, err := analysis.Check(ctx, module.Request)
		if err != nil {
			return nil, err
		}

		return result.Plan, requireConclusive(result.Plan, opts.stageLimit(module), opts.Verify)
	})
	if err != nil {
		return err
	}

	if opts.Verify {
		err = a.verify(opts.Output, plans)
	} else {
		err = a.write(opts.Output, plans)
	}
	if err != nil {
		return err
	}

	var verdict error
	for i, plan := range plans {
		limit := opts.stageLimit(modules[i])
		if limit == 0 || len(plan.Stages) <= limit {
			continue
		}

		a.notef("tfsplit: %s: an empty environment needs %d stages, and the limit is %d\n"+
			"To see how a stage could be avoided, add --verbose",
			modules[i], len(plan.Stages), limit)
		verdict = ErrGateFailed
	}

	return verdict
}

// requireConclusive returns an error if a gate was asked for, and the forecast has a gap that could change the gate's
// verdict. For example, a module that is not installed may hide more stages.
func requireConclusive(plan *splitter.Plan, limit int, verify bool) error {
	if limit == 0 && !verify {
		return nil
	}

	relevant := []splitter.GapKind{splitter.GapModule, splitter.GapExpression}
	if len(plan.Stages) <= limit {
		// A value for the variable could take the stages past the limit.
		relevant = append(relevant, splitter.GapVariable)
	}

	var unseen []string
	for _, gap := range plan.Gaps {
		if slices.Contains(relevant, gap.Kind) {
			unseen = append(unseen, gap.Message)
		}
	}

	if len(unseen) == 0 {
		return nil
	}

	return fmt.Errorf("cannot tell how many stages are needed, because some of the configuration "+
		"could not be analyzed\n\n%s",
		strings.Join(unseen, "\n"))
}

// checkVerifiable finds what would keep the files from being verified, before the stages are computed.
func (o Output) checkVerifiable() error {
	if len(o.Files) == 0 {
		return UsageErrorf("--verify needs -o FILE, the file to compare")
	}

	for _, file := range o.Files {
		if !file.Format.Runs() {
			return UsageErrorf("--verify takes a file in the format %s, and the format of %s is %s",
				OneOf(formatsWhere(render.Format.Runs)), file.Path, file.Format)
		}
	}

	return nil
}

// verify prints how each file differs from what would be written now. It returns ErrGateFailed if any does.
func (a *App) verify(output Output, plans []*splitter.Plan) error {
	for _, plan := range plans {
		output.Pipeline.applyTo(&plan.Run)
	}

	outOfDate := false

	for _, file := range output.Files {
		difference, err := compareWithFile(file, plans)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}

		if difference == "" {
			fmt.Fprintf(a.Stdout, "%s is up to date.\n", file.Path)
			continue
		}

		outOfDate = true
		fmt.Fprintf(a.Stdout, "%s is out of date:\n%s", file.Path, difference)
	}

	if !outOfDate {
		return nil
	}

	a.notef("tfsplit: run this tfsplit check again without --verify, and commit what it writes")

	return ErrGateFailed
}

// maxVerifiedSize is the size of the largest stage plan that tfsplit reads.
const maxVerifiedSize = 256 << 20

// compareWithFile describes how the outline of a file differs from that of the plans. It is empty if they are equal.
func compareWithFile(file OutputFile, plans []*splitter.Plan) (string, error) {
	var fresh bytes.Buffer
	if err := render.Write(&fresh, file.Format, render.Options{}, plans...); err != nil {
		return "", err
	}

	want, err := render.Outline(file.Format, fresh.Bytes())
	if err != nil {
		return "", err
	}

	content, err := textfile.Read(file.Path, maxVerifiedSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "It does not exist.\n", nil
	}
	if err != nil {
		return "", err
	}

	// A file that has no outline is out of date too, and writing it again is the fix.
	have, damage := render.Outline(file.Format, content)
	if damage != nil {
		return fmt.Sprintln(damage), nil
	}

	return string(diff.Diff(file.Path, joinLines(have), "now", joinLines(want))), nil
}

func joinLines(lines []string) []byte {
	return []byte(strings.Join(lines, "\n") + "\n")
}
