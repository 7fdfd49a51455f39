package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tfsplit/internal/analysis"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/kubernetes/helm/download"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/splitter"
)

// chain is one root module in one environment: it has a state, and stages, of its own.
type chain struct {
	analysis.Request
	defaults settings.Defaults
}

func (c chain) String() string {
	if qualifiers := slices.DeleteFunc([]string{c.Environment, c.Workspace}, func(s string) bool { return s == "" }); len(qualifiers) > 0 {
		return fmt.Sprintf("%s (%s)", c.Dir, strings.Join(slices.Compact(qualifiers), ", "))
	}
	return c.Dir
}

// chains returns one for each folder, environment and workspace that was named.
func (f *inputFlags) chains(cmd *cobra.Command, args []string) ([]chain, error) {
	if err := f.validate(cmd); err != nil {
		return nil, err
	}
	dirs, err := f.folders(cmd, args)
	if err != nil {
		return nil, err
	}
	var chains []chain
	for _, dir := range dirs {
		file, err := project.Settings(dir)
		if err != nil {
			return nil, err
		}
		environments, err := chooseEnvironments(dir, file, f.environments)
		if err != nil {
			return nil, err
		}
		for _, environment := range environments {
			for _, workspace := range orElse(f.workspaces, environment.Workspace) {
				root, err := project.Resolve(f.options(cmd, dir, workspace, file, environment), project.ProcessEnviron())
				if err != nil {
					return nil, err
				}
				c := chain{Request: f.request(cmd, root, file), defaults: file.Defaults}
				if slices.ContainsFunc(chains, func(other chain) bool { return other.String() == c.String() }) {
					return nil, usageError(cmd, "%s is named twice", c)
				}
				chains = append(chains, c)
			}
		}
	}
	return chains, nil
}

// chain is chains for a command that works on one state.
func (f *inputFlags) chain(cmd *cobra.Command, args []string) (chain, error) {
	if err := f.single(cmd, args); err != nil {
		return chain{}, err
	}
	chains, err := f.chains(cmd, args)
	if err != nil {
		return chain{}, err
	}
	return chains[0], nil
}

func (f *inputFlags) single(cmd *cobra.Command, args []string) error {
	if max(len(args), len(f.environments), len(f.workspaces)) > 1 {
		return usageError(cmd, "%s takes one folder, environment and workspace at a time", cmd.Name())
	}
	return nil
}

// options lays the flags over the file. Where the last argument wins, the flags come last.
func (f *inputFlags) options(cmd *cobra.Command, dir, workspace string, file *settings.File, environment settings.Environment) project.Options {
	defaults := file.Defaults
	r := project.Options{
		Dir: dir, Environment: environment.Name, Workspace: workspace, Command: cmd.Name(), Fetch: f.fetcher(),
		Engine:        cmp.Or(f.engine, engineIn(dir, defaults.Terraform)),
		BackendConfig: slices.Concat(defaults.BackendConfig, environment.BackendConfig, f.backendConfig),
		Parallelism:   cmp.Or(f.parallelism, defaults.Parallelism),
		LockTimeout:   cmp.Or(f.lockTimeout, defaults.LockTimeout),
	}
	for _, other := range file.Environments {
		if environment.Name != "" && other.Name != environment.Name && len(other.BackendConfig) > 0 {
			r.OthersHaveBackendConfig = true
		}
	}
	for _, name := range slices.Concat(defaults.VarFiles, environment.VarFiles) {
		r.Variables = append(r.Variables, project.Variable{File: name})
	}
	for _, argument := range f.variables {
		r.Variables = append(r.Variables, argument.variable())
	}
	return r
}

func (f *inputFlags) request(cmd *cobra.Command, root *project.Root, file *settings.File) analysis.Request {
	defaults, given := file.Defaults, cmd.Flags().Changed
	r := analysis.Request{Root: root, Settings: file, Hints: file.Hints, Pipeline: file.GitLab, Scope: splitter.Scope(f.scope), Wait: f.wait}
	if !given("scope") {
		r.Scope = cmp.Or(defaults.Scope, r.Scope)
	}
	if !given("wait-timeout") && defaults.WaitTimeout != nil {
		r.Wait = *defaults.WaitTimeout
	}
	if !given("allow") {
		r.Allow = defaults.Allow
	}
	for _, name := range f.allow {
		r.Allow = append(r.Allow, checks.Name(name))
	}
	return r
}

// engineIn resolves the engine that .tfsplit.yaml names: a bare name is looked up on PATH.
func engineIn(dir, name string) string {
	if filepath.IsAbs(name) || filepath.Base(name) == name || name == "" {
		return name
	}
	return dir + string(filepath.Separator) + name
}

func rootModules(cmd *cobra.Command, args []string) ([]string, error) {
	if chdir, _ := cmd.Flags().GetString("chdir"); chdir != "" {
		if len(args) > 0 {
			return nil, usageError(cmd, "name the root module either with --chdir or as an argument")
		}
		args = []string{chdir}
	}
	var dirs []string
	for _, arg := range orElse(args, ".") {
		if _, err := os.Stat(arg); err != nil && strings.Contains(arg, "=") {
			return nil, usageError(cmd, "an argument looks like NAME=VALUE and is no folder; give each variable its own --var")
		} else if arg == "" {
			return nil, usageError(cmd, "the root module's name is empty")
		}
		dirs = append(dirs, filepath.Clean(arg))
	}
	return dirs, nil
}

func chooseEnvironments(dir string, file *settings.File, names []string) ([]settings.Environment, error) {
	var known []string
	for _, environment := range file.Environments {
		known = append(known, environment.Name)
	}
	var chosen []settings.Environment
	for _, name := range names {
		i := slices.Index(known, name)
		if path := filepath.Join(dir, settings.FileName); len(known) == 0 {
			return nil, fmt.Errorf("--environment %s: no environments are declared in %s\nDeclare it there, or use --workspace and --var-file", name, path)
		} else if i < 0 {
			return nil, fmt.Errorf("--environment %s: %s has no such environment\nChoose %s", name, path, oneOf(known))
		}
		chosen = append(chosen, file.Environments[i])
	}
	return orElse(chosen, settings.Environment{}), nil
}

func orElse[T any](values []T, fallback T) []T {
	if len(values) == 0 {
		return []T{fallback}
	}
	return values
}

func (f *inputFlags) fetcher() helm.Fetcher {
	if f.fetch {
		return download.Chart
	}
	return nil
}
