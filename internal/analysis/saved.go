package analysis

import (
	"context"
	"io"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Saved works the stages out from what an earlier plan printed, and runs no
// engine. log is that plan's output and plan its `show -json`; one may be nil.
func Saved(ctx context.Context, request Request, log, plan io.Reader) (*Analysis, error) {
	run, err := planjson.ReadSaved(log, plan)
	if err == nil {
		err = Obstacle(run)
	}
	if err != nil {
		return nil, request.Mask.Error(err)
	}
	// After the log, which a Terragrunt in the same folder may still have been writing.
	if err := request.Gather(ctx); err != nil {
		return nil, err
	}
	if err := request.UseEngine(run.Engine); err != nil {
		return nil, err
	}
	// Of a configuration that does not load, analyze says what is wrong.
	if c, err := request.Config(); err == nil {
		if err := mismatch(c, run, request.Destroy); err != nil {
			return nil, diag.Reword(err, request.shown)
		}
	}
	return analyze(ctx, request, saved{run})
}

// saved is the output of a plan, with no engine to ask for more.
type saved struct{ plan *planjson.Run }

func (s saved) run() *planjson.Run            { return s.plan }
func (saved) basis() splitter.Basis           { return splitter.FromPlan }
func (saved) invalid(*config.Config) []string { return nil }
func (s saved) inform(in *barrier.Input)      { in.Evidence.Run = s.plan }
