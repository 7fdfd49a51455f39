package planner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tfsplit/internal/engine"
	"tfsplit/internal/guard"
	"tfsplit/internal/settings"
	"tfsplit/splitter"
)

// Request is what the user asks about one root module, flags and .tfsplit.yaml taken together.
type Request struct {
	Dir string
	// Environment is the name of the chosen environment, if there is one.
	Environment string
	// Engine is the path of the engine, and Workspace its workspace, where the user chose them.
	Engine, Workspace string
	// Variables and BackendConfig name files relative to Dir, or else to the working directory.
	Variables     []Variable
	BackendConfig []string
	// OtherBackends holds the BackendConfig of each other environment of Dir.
	OtherBackends [][]string
	Parallelism   int
	LockTimeout   string
	Wait          time.Duration
	Hints         settings.Hints
	Scope         splitter.Scope
	Destroy       bool
	Allow         []guard.Name
	Pipeline      splitter.Pipeline
}

// Settings reads the .tfsplit.yaml of a folder, once it is sure that this is a root module.
func Settings(dir string) (*settings.File, error) {
	if err := engine.CheckRoot(dir); err != nil {
		return nil, err
	}
	return settings.Load(dir)
}

// located returns the request with each file relative to Dir, where the engine runs.
func (r Request) located() (Request, error) {
	var err error
	r.Variables = slices.Clone(r.Variables)
	for i, v := range r.Variables {
		if v.File != "" {
			if r.Variables[i].File, err = locateFile(r.Dir, "--var-file", v.File); err != nil {
				return r, err
			}
		}
	}
	r.BackendConfig = slices.Clone(r.BackendConfig)
	for i, argument := range r.BackendConfig {
		if _, _, isSetting := engine.BackendSetting(argument); !isSetting {
			if r.BackendConfig[i], err = locateFile(r.Dir, "--backend-config", argument); err != nil {
				return r, err
			}
		}
	}
	return r, nil
}

// locateFile looks in dir first, as the engine's -chdir does, and then in the working directory.
func locateFile(dir, flag, file string) (string, error) {
	// The path is not cleaned: from a folder that is a link, ".." leads where the engine will find it.
	if _, err := os.Stat(dir + string(filepath.Separator) + file); err == nil && !filepath.IsAbs(file) {
		return file, nil
	}
	if info, err := os.Stat(file); err != nil {
		return "", fmt.Errorf("%s: %w\nName a file relative to the root module, or to the working directory", flag, err)
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: %s is no regular file\nIt is read again for each stage, so a pipe will not do. For secrets, use TF_VAR_ variables", flag, file)
	}
	if filepath.IsAbs(file) {
		return file, nil
	}
	from, err := physicalPath(dir)
	if err != nil {
		return "", err
	}
	to, err := physicalPath(".")
	if err != nil {
		return "", err
	}
	return filepath.Rel(from, filepath.Join(to, file))
}

func physicalPath(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// input returns all of an Input that needs no engine.
func (r Request) input() Input {
	run := splitter.Run{
		Dir:         filepath.ToSlash(filepath.Clean(r.Dir)),
		Environment: r.Environment,
		Engine:      engine.NameFor(r.Engine),
		Workspace:   engine.Workspace(r.Dir, r.Workspace),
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
		if name, _, ok := engine.BackendSetting(argument); ok {
			setting = splitter.Input{Name: name}
		}
		run.BackendConfig = append(run.BackendConfig, setting)
	}
	return Input{Dir: r.Dir, Variables: r.Variables, Hints: r.Hints, Scope: r.Scope, Destroy: r.Destroy, Allow: r.Allow, Invocation: run}
}

// offline returns the Input for an analysis that runs no engine.
func (r Request) offline() (Input, error) {
	if err := engine.CheckRoot(r.Dir); err != nil {
		return Input{}, err
	}
	r, err := r.located()
	return r.input(), err
}
