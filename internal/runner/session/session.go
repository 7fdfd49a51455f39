// Package session connects one root module to Terraform and to the analysis.
//
// It is the only code above the analysis that calls Terraform. [Open] runs init where that is needed, [Session.Plan]
// makes a plan, and [Session.Stages] computes the stages from it. The runner sees a Session through its own
// interfaces, so its tests need no Terraform.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/analysis/explain"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Session is a root module that is ready to be planned.
type Session struct {
	request analysis.Request
	engine  *cli.Engine

	// initialized is set once init has been run because a plan asked for it.
	initialized bool
	// skippedRefresh is set if the last plan of the whole run was a destroy without a refresh.
	skippedRefresh bool
	// stopPreload ends the wait for charts, which the plan may show to be unnecessary.
	stopPreload context.CancelFunc
	// warnings go into the first stage plan.
	warnings []splitter.Warning
}

// Analyze computes the stages of a root module from one plan, and changes nothing.
func Analyze(ctx context.Context, request analysis.Request, progress cli.Progress) (_ *analysis.Analysis, err error) {
	s, err := Open(ctx, request, "", progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	plan, err := s.Plan(ctx, cli.Request{
		Destroy: request.Destroy,
		Targets: request.TargetAddresses(),
		Replace: ReplaceAddresses(request),
	})
	if err != nil {
		return nil, err
	}
	plan.Discard()

	return s.analyze(ctx, plan.Run)
}

// ReplaceAddresses returns the addresses given to --replace, as Terraform takes them.
func ReplaceAddresses(request analysis.Request) []string {
	var addresses []string
	for _, address := range request.Replace {
		addresses = append(addresses, address.String())
	}

	return addresses
}

// Open finds Terraform and runs init if that is needed. The caller must close the session.
//
// requiredEngine is "terraform" or "tofu" if the other one must be refused. That happens before init, which would
// rewrite the lock file.
func Open(
	ctx context.Context, request analysis.Request, requiredEngine string, progress cli.Progress,
) (*Session, error) {
	if err := request.CheckEntry(); err != nil {
		return nil, err
	}

	err := request.Gather(ctx)
	if ctx.Err() != nil {
		return nil, cli.ErrInterrupted
	}
	if err != nil {
		return nil, err
	}

	engine, err := request.OpenEngine(ctx, progress)
	if err != nil {
		return nil, err
	}
	s := &Session{request: request, engine: engine}

	if found := request.EngineName(); requiredEngine != "" && found != requiredEngine {
		refusal := fmt.Errorf("these stages are for %s, and the program that was found is %s\n"+
			"Install %[1]s, or name it with --terraform PATH", requiredEngine, found)

		return nil, errors.Join(refusal, s.Close())
	}

	if err := engine.Prepare(ctx, request.Destroy); err != nil {
		return nil, errors.Join(s.initError(err), s.Close())
	}

	if err := s.checkWorkspace(ctx, progress.Out); err != nil {
		return nil, errors.Join(err, s.Close())
	}

	preloading, stopPreload := context.WithCancel(ctx)
	s.stopPreload = stopPreload
	analysis.Preload(preloading, request)

	return s, nil
}

// checkWorkspace catches a misspelt workspace, which a plan would create without a word.
func (s *Session) checkWorkspace(ctx context.Context, progress io.Writer) error {
	name := s.request.CurrentWorkspace()
	if name == project.DefaultWorkspace {
		return nil
	}

	// If the backend cannot list its workspaces, the plan says what is wrong.
	existing, _ := s.engine.Workspaces(ctx)
	if len(existing) == 0 || slices.Contains(existing, name) {
		return nil
	}

	if s.request.Destroy {
		return fmt.Errorf("there is no workspace %q to destroy\nThese exist: %s", name, strings.Join(existing, ", "))
	}

	const maxNamed = 5
	message := fmt.Sprintf("The workspace %q is new, so every resource will be created. These exist: %s.",
		name, lists.Summarize(existing, maxNamed))
	s.warnings = append(s.warnings, splitter.Warning{Kind: splitter.WarnInput, Message: message})
	fmt.Fprintln(progress, message)

	return nil
}

// initError tells a configuration that init cannot read from an init that went wrong. The same mistake then gives
// the same exit code, whether or not the directory was initialized.
func (s *Session) initError(err error) error {
	failure, fromEngine := errors.AsType[*cli.CallError](err)
	if !fromEngine || failure.Interrupted {
		return err
	}

	// Before errors in the configuration, init prints a general sentence that is an error too.
	mistakes := lists.Filter(failure.Errors, func(d planjson.Diagnostic) bool {
		return !strings.Contains(d.Summary, "encountered problems during initiali")
	})
	if !planjson.Only(mistakes, isMistakeInConfiguration) {
		return err
	}

	return &analysis.UnfixableError{Diagnostics: s.request.Describe(mistakes)}
}

// isMistakeInConfiguration leaves out errors in the blocks that make init contact a backend or a registry.
func isMistakeInConfiguration(d planjson.Diagnostic) bool {
	if d.Class.Cause != planjson.Mistake && d.Class.Cause != planjson.Unrecognized {
		return false
	}

	contactsServer := strings.Contains(d.Context, "backend ") ||
		strings.HasPrefix(d.Context, "module ") ||
		d.Context == "terraform"

	return d.Range.File != "" && !contactsServer
}

// Close removes every saved plan.
func (s *Session) Close() error {
	return s.engine.Close()
}

// Show returns a plan as Terraform shows it to people.
func (s *Session) Show(ctx context.Context, plan *cli.Plan) (string, error) {
	return s.engine.Show(ctx, plan)
}

// Apply applies exactly this plan.
func (s *Session) Apply(ctx context.Context, plan *cli.Plan, hasEphemeral bool, out io.Writer) error {
	return s.engine.Apply(ctx, plan, hasEphemeral, out)
}

// State returns the objects in the state.
func (s *Session) State(ctx context.Context) ([]planjson.Object, error) {
	return s.engine.State(ctx)
}

// StepRecordDir returns the directory in which every runner records the steps that are due.
func (s *Session) StepRecordDir() string {
	if s.request.IsUnit() {
		return filepath.Join(s.request.Dir, splitter.TerragruntCache, splitter.StepRecordDir)
	}

	return s.request.DataPath(splitter.StepRecordDir)
}

// Setenv exports a secret to Terraform and to the analysis, as an environment variable.
func (s *Session) Setenv(name, value string) {
	s.request.Setenv(name, value)
}

// Shell runs one of the user's commands in the root module. Known secrets are masked in its output.
func (s *Session) Shell(ctx context.Context, command cli.ShellCommand) error {
	secrets := s.request.Mask.SecretsOnly()
	maskedStdout := secrets.Writer(command.Stdout)
	maskedStderr := secrets.Writer(command.Stderr)
	command.Stdout = maskedStdout
	command.Stderr = maskedStderr

	err := s.engine.Shell(ctx, command)

	return errors.Join(err, maskedStdout.Close(), maskedStderr.Close())
}

// BlockedError is a plan that failed before Terraform got to the configuration, for example on a locked state.
type BlockedError struct {
	// Errors are the plan's errors. They are not masked.
	Errors []planjson.Diagnostic
	// Err says the same to the user.
	Err error
}

func (e *BlockedError) Error() string { return e.Err.Error() }
func (e *BlockedError) Unwrap() error { return e.Err }

// Plan makes a plan. Errors in the configuration are part of the plan, and are not returned as an error.
func (s *Session) Plan(ctx context.Context, request cli.Request) (*cli.Plan, error) {
	for {
		plan, err := s.engine.Plan(ctx, request)
		s.stopPreload()
		if err != nil {
			return nil, err
		}

		again, err := s.prepareAnotherPlan(ctx, plan.Run, &request)
		if err == nil && !again {
			if slices.Equal(request.Targets, s.request.TargetAddresses()) {
				s.skippedRefresh = request.NoRefresh
			}

			return s.planAroundImports(ctx, request, plan)
		}

		plan.Discard()
		if err != nil {
			return nil, err
		}
	}
}

// prepareAnotherPlan reports whether it did something that may let a failed plan succeed: it runs init, or turns
// the refresh of a destroy off. Each is tried once.
func (s *Session) prepareAnotherPlan(ctx context.Context, run *planjson.Run, request *cli.Request) (bool, error) {
	if !s.initialized && slices.ContainsFunc(run.Errors(), planjson.Causes{planjson.NeedsInit}.Include) {
		s.initialized = true
		return true, s.initError(s.engine.Init(ctx))
	}

	if err := s.request.Obstacle(run); err != nil {
		return false, &BlockedError{Errors: run.Errors(), Err: err}
	}

	if !request.Destroy || request.NoRefresh {
		return false, nil
	}

	skipRefresh, err := s.canSkipRefresh(ctx, run.Errors())
	if skipRefresh {
		request.NoRefresh = true
		request.Title = "Planning without a refresh, because its errors do not affect a destroy"
	}

	return skipRefresh, err
}

// Stages computes the stage plan from the last plan of the whole run. replace are those of the request's
// replacements that this plan was made with.
func (s *Session) Stages(ctx context.Context, run *planjson.Run, replace []string) (*splitter.Plan, error) {
	s.request.Replace = lists.Filter(s.request.Replace, func(address addrs.Instance) bool {
		return slices.Contains(replace, address.String())
	})

	result, err := s.analyze(ctx, run)
	if err != nil {
		return nil, err
	}

	return result.Plan, nil
}

func (s *Session) analyze(ctx context.Context, run *planjson.Run) (*analysis.Analysis, error) {
	result, err := analysis.Live(ctx, s.request, s.engine, run)
	if ctx.Err() != nil {
		return nil, cli.ErrInterrupted
	}
	if err != nil {
		return nil, err
	}

	result.Plan.Run.SkipRefresh = s.skippedRefresh
	result.Plan.Warnings = append(s.warnings, result.Plan.Warnings...)
	s.warnings = nil

	return result, nil
}

// CheckStage runs the safety checks on the real plan of a stage.
func (s *Session) CheckStage(ctx context.Context, stage *planjson.Run) error {
	return analysis.CheckStage(ctx, s.request, s.engine, stage)
}

// UpdatedAttributes names the attributes that the configuration changes in an update.
func (s *Session) UpdatedAttributes(change planjson.Change) []string {
	// CheckStage has already failed on a configuration that does not load.
	cfg, _ := s.request.Config()
	if cfg == nil {
		return nil
	}

	return explain.ConfiguredChanges(&change, cfg.ResourceNode(change.Address.Block()))
}

// Describe returns Terraform's diagnostics without secrets.
func (s *Session) Describe(diagnostics []planjson.Diagnostic) diag.List {
	return s.request.Describe(diagnostics)
}

// Reload reads the configuration again.
func (s *Session) Reload() {
	s.request.Reload()
}
