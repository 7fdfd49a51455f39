package planner

import (
	"cmp"
	"context"
	"io"

	"tfsplit/internal/config"
	"tfsplit/planjson"
)

// Saved works the stages out from what an earlier plan printed, and runs no
// engine. log is that plan's output and plan its `show -json`; one may be nil.
func Saved(ctx context.Context, request Request, log, plan io.Reader) (*Analysis, error) {
	in, err := request.offline()
	if err != nil {
		return nil, err
	}
	if in.Run, err = planjson.ReadSaved(log, plan); err == nil {
		err = obstacle(in.Run)
	}
	if err != nil {
		return nil, concealed(err, in.Variables, request.BackendConfig)
	}
	in.Invocation.Engine = cmp.Or(in.Run.Engine, in.Invocation.Engine)
	in.Invocation.EngineVersion = in.Run.Version
	// Of a configuration that does not load, Analyze says what is wrong.
	if in.config, _ = config.Load(in.Dir, in.Invocation.Engine == "tofu"); in.config != nil {
		if err := mismatch(in); err != nil {
			return nil, err
		}
	}
	return Analyze(ctx, in)
}
