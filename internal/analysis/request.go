package analysis

import (
	"context"
	"path/filepath"
	"time"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/splitter"
)

// Request is what the user asks about one root module.
type Request struct {
	*project.Root
	Hints   settings.Hints
	Scope   splitter.Scope
	Destroy bool
	// Allow names the guards that the user has overridden.
	Allow    []checks.Name
	Wait     time.Duration
	Pipeline splitter.Pipeline
	// Settings is the root module's .tfsplit.yaml, if it has been read.
	Settings *settings.File
}

// enter makes the root module ready to be planned or checked.
func (r Request) enter(ctx context.Context) error {
	if err := r.CheckEntry(); err != nil {
		return err
	}
	return r.Gather(ctx)
}

// invocation returns the user's flags, without their values, for the stage plan.
func (r Request) invocation() splitter.Run {
	run := splitter.Run{
		Dir:         filepath.ToSlash(filepath.Clean(r.Dir)),
		Environment: r.Environment,
		Engine:      r.EngineName(),
		Workspace:   r.CurrentWorkspace(),
		Parallelism: r.Parallelism,
		LockTimeout: r.LockTimeout,
		WaitSeconds: int((r.Wait + time.Second - 1) / time.Second),
		Pipeline:    r.Pipeline,
	}
	for _, v := range r.Variables {
		run.Variables = append(run.Variables, splitter.Input{File: filepath.ToSlash(v.File), Name: v.Name})
	}
	for _, argument := range r.BackendConfig {
		setting := splitter.Input{File: filepath.ToSlash(argument)}
		if name, _, ok := project.BackendSetting(argument); ok {
			setting = splitter.Input{Name: name}
		}
		run.BackendConfig = append(run.BackendConfig, setting)
	}
	r.markSettings(&run)
	return run
}
