package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// The engines, by the names of their commands.
const (
	Terraform = cli.Terraform
	Tofu      = cli.Tofu
)

var productNames = map[string]string{Terraform: "Terraform", Tofu: "OpenTofu"}

// OpenEngine finds Terraform or OpenTofu, and checks that it is the right one for the root module. The caller must
// close it.
func (r *Root) OpenEngine(ctx context.Context, progress cli.Progress) (*cli.Engine, error) {
	if r.Args.refusal != nil {
		return nil, r.Args.refusal
	}
	if err := checkVariableFiles(r.WorkDir, r.Args.Variables); err != nil {
		return nil, err
	}
	if err := r.checkEnvironmentChosen(); err != nil {
		return nil, err
	}

	program, err := r.EnginePath()
	if err != nil {
		return nil, err
	}

	// The configuration is read while the program tells its version.
	r.Preload(func(*config.Config) {})

	engine, err := cli.Open(ctx, cli.Options{
		Program:             program,
		Dir:                 r.WorkDir,
		ShellDir:            r.Dir,
		Env:                 r.Env,
		Arguments:           r.Args.forEngine(),
		Workspace:           r.ForcedWorkspace(),
		DataDir:             r.dataDir(),
		IsolatedDataDir:     r.isolatedDataDir,
		ExpectsUsersBackend: len(r.Args.BackendConfig) == 0 && !r.OthersHaveBackendConfig,
		NeverInit:           r.Call != nil,
		Unit:                r.Unit,
		Config:              r.Config,
		AfterInit:           r.Reload,
		Mask:                r.Mask,
		Progress:            progress,
	})
	if err != nil {
		return nil, err
	}

	if err := r.UseEngine(engine.Name()); err != nil {
		return nil, errors.Join(err, engine.Close())
	}

	return engine, nil
}

// engineNamedBy returns the engine that a program's file is named after.
func engineNamedBy(program string) string {
	if strings.Contains(strings.ToLower(filepath.Base(program)), Tofu) {
		return Tofu
	}

	return Terraform
}

// guessEngine names the engine without running one. It goes by the root module, or else by the program's file name.
func (r *Root) guessEngine() {
	if r.Engine == "" && !terragrunt.IsUnit(r.Dir) {
		r.engineEvidence = r.findEngineEvidence()
	}

	// `tfsplit check` needs no program.
	program, _ := r.EnginePath()
	fromFileName := engineNamedBy(cmp.Or(program, r.Engine))

	r.setEngine(cmp.Or(r.engineEvidence.engine, fromFileName))
}

// EngineName returns Terraform or Tofu.
func (r *Root) EngineName() string {
	return r.engineName
}

// UseEngine records which engine a program or a log says that it is, if it says. It refuses an engine that the root
// module contradicts, unless the user named it.
func (r *Root) UseEngine(name string) error {
	if name == "" {
		return nil
	}

	evidence := r.engineEvidence
	if evidence.contradiction != "" {
		return fmt.Errorf("cannot tell whether %s is for Terraform or OpenTofu: "+
			"%s shows Terraform, which does not read %s\n"+
			"Name the right one with --terraform PATH, or under defaults in .tfsplit.yaml",
			describeDir(r.Dir), evidence.file, evidence.contradiction)
	}
	if evidence.engine != "" && evidence.engine != name {
		return fmt.Errorf("%s is for %s, as %s shows, but this run would use %s\n"+
			"The two read different files, so %[4]s could destroy resources, and it would rewrite the lock file. "+
			"Install %[2]s or, to switch on purpose, give --terraform %[5]s",
			describeDir(r.Dir), productNames[evidence.engine], evidence.file, productNames[name], name)
	}

	r.setEngine(name)

	return nil
}

func (r *Root) setEngine(name string) {
	if name != r.engineName {
		r.engineName = name
		r.Reload()
	}
}
