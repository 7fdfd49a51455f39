package analysis

import (
	"slices"

	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/splitter"
)

// markSettings records which parts of a run came from .tfsplit.yaml. That file
// is committed, so the stage plan may hold the values of its backend arguments.
func (r Request) markSettings(run *splitter.Run) {
	if r.Settings == nil {
		return
	}

	run.PolicyFromSettings = min(len(r.Settings.Policy), len(run.Policy))

	defaults := r.Settings.Defaults
	var environment settings.Environment
	for _, candidate := range r.Settings.Environments {
		if candidate.Name == r.Environment {
			environment = candidate
		}
	}

	run.Pipeline.After = environment.After

	// The inputs from the file come first, so that those from flags win.
	varFiles := len(defaults.VarFiles) + len(environment.VarFiles)
	for i := range min(varFiles, len(run.Variables)) {
		run.Variables[i].FromSettings = true
	}
	backendConfig := slices.Concat(defaults.BackendConfig, environment.BackendConfig)
	for i := range min(len(backendConfig), len(run.BackendConfig)) {
		run.BackendConfig[i].FromSettings = true
		if _, value, isPair := project.BackendSetting(backendConfig[i]); isPair {
			run.BackendConfig[i].Value = value
		}
	}

	gitlab := r.Settings.GitLab
	fromSettings := map[splitter.Option]bool{
		splitter.OptionWorkspace:   environment.Workspace == run.Workspace,
		splitter.OptionScope:       defaults.Scope == r.Scope,
		splitter.OptionTerraform:   defaults.Terraform != "",
		splitter.OptionParallelism: defaults.Parallelism != 0 && defaults.Parallelism == run.Parallelism,
		splitter.OptionLockTimeout: defaults.LockTimeout != "" && defaults.LockTimeout == run.LockTimeout,
		splitter.OptionWaitTimeout: defaults.WaitTimeout != nil && *defaults.WaitTimeout == r.Wait,
		splitter.OptionImage:       gitlab.Image != "",
		splitter.OptionInclude:     len(gitlab.Include) > 0,
		splitter.OptionExtends:     len(gitlab.Extends) > 0,
	}
	for option, isFromSettings := range fromSettings {
		if isFromSettings {
			run.FromSettings = append(run.FromSettings, option)
		}
	}
	slices.Sort(run.FromSettings)
}
