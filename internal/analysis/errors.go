package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/project"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// UnfixableError holds errors that splitting the plan into stages cannot fix.
type UnfixableError struct {
	Diagnostics diag.List
}

func (e *UnfixableError) Error() string {
	return "there are errors that splitting the run into stages cannot fix\n\n" + e.Diagnostics.String()
}

// unfixable returns an [*UnfixableError], or nil if there are no diagnostics.
func unfixable(diagnostics diag.List) error {
	if len(diagnostics) == 0 {
		return nil
	}

	return &UnfixableError{Diagnostics: diagnostics}
}

// UnexplainedError holds errors that no rule explains, and that are not known to be unfixable.
type UnexplainedError struct {
	Diagnostics diag.List

	// Hint is an order for .tfsplit.yaml that names the likely suppliers. It may be empty.
	Hint string
	// Plan has the stages that hold if the errors are set aside. It is nil if there are none.
	Plan *splitter.Plan
	// HeldBack are the addresses of the changes that must not be applied while the errors last.
	HeldBack []string
}

func (e *UnexplainedError) Error() string {
	advice := "If this is a mistake in the configuration, or a problem outside it, fix it and run tfsplit again."
	if e.Hint != "" {
		advice += " If something must be applied first, declare that in .tfsplit.yaml. The most likely order is:\n\n" +
			strings.TrimRight(e.Hint, "\n")
	}
	if e.Plan != nil {
		advice += fmt.Sprintf("\n\nOr add --allow %s to your `tfsplit apply`. It then applies the changes that could be planned, "+
			"and plans again for as long as that makes progress.", splitter.CheckUnexplainedError)
	}

	return fmt.Sprintf("the plan fails, and tfsplit does not know whether a stage would fix it\n\n%s\n\n%s",
		e.Diagnostics, advice)
}

// RefusedError says that a safety check refused the stages.
type RefusedError struct {
	// Diagnostics each say what would go wrong, and name the --allow that overrides the check.
	Diagnostics diag.List
	// Plan has the stages that were refused, so that their review can be shown. It may be nil. It must
	// not be run, nor written to a file.
	Plan *splitter.Plan
}

func (e *RefusedError) Error() string {
	return "refused as unsafe\n\n" + e.Diagnostics.String()
}

// obstacles are the causes for which a plan fails before it gets to the resources.
var obstacles = []struct {
	cause   planjson.Cause
	message string
}{
	{cause: planjson.InvalidWorkspace, message: "the workspace's name is not valid"},
	{cause: planjson.DamagedState, message: "the state cannot be read"},
	{cause: planjson.Locked, message: "the state could not be locked: another run may hold it"},
	{cause: planjson.NeedsInit, message: "the directory is not initialized"},
	{
		cause:   planjson.UndeclaredVariable,
		message: "a value was given for a variable that the root module does not declare",
	},
	{cause: planjson.MissingVariable, message: "a required variable has no value"},
}

// Obstacle returns an error if a plan failed before it could say anything about stages, for example
// on a locked state.
func (r Request) Obstacle(run *planjson.Run) error {
	planErrors := run.Errors()
	failedOn := func(cause planjson.Cause) bool {
		return slices.ContainsFunc(planErrors, planjson.Causes{cause}.Include)
	}

	if failedOn(planjson.RemoteExecution) {
		return cli.ErrRemote
	}

	for _, obstacle := range obstacles {
		if failedOn(obstacle.cause) {
			// All errors are shown, since another may be the reason: a variable file that does not parse
			// leaves its variables unset.
			return fmt.Errorf("%s\n\n%s", obstacle.message, r.Describe(planErrors))
		}
	}

	return nil
}

// configError is the error for a configuration that does not load. Terraform's own errors come first,
// if the plan has any.
func configError(loadErr error, planErrors []planjson.Diagnostic) error {
	if len(planErrors) > 0 {
		return unfixable(diag.ListFromTerraform(planErrors))
	}

	if _, isSyntax := errors.AsType[*config.SyntaxError](loadErr); isSyntax {
		// These are the parser's words, and they may quote the source.
		return unfixable(diag.List{{Summary: "Invalid syntax", Quote: loadErr.Error()}})
	}

	return loadErr
}

// destroyError is the error for a destroy plan that fails, and nil for one that does not.
func (a *Analysis) destroyError(ctx context.Context) error {
	planErrors := a.source.plan().Errors()
	if len(planErrors) == 0 {
		return nil
	}

	diagnosed, err := graph.DiagnoseDestroy(ctx, a.request.graphInput(ctx, a.config, a.source))
	if err != nil {
		// Whatever keeps tfsplit from reading the variables or the state, Terraform has reported too.
		return &UnexplainedError{Diagnostics: diag.ListFromTerraform(planErrors)}
	}
	if len(diagnosed.Unfixable) > 0 {
		return unfixable(slices.Concat(diagnosed.Unfixable, diagnosed.Unexplained))
	}

	return &UnexplainedError{Diagnostics: diagnosed.Unexplained}
}

// validate finds undeclared references and cycles, in place of Terraform's validation.
func validate(cfg *config.Config) diag.List {
	var diagnostics diag.List
	for _, reference := range cfg.UndeclaredReferences {
		diagnostics = append(diagnostics, diag.Diagnostic{
			Summary: reference.Name + " is not declared. Declare it, or correct the reference.",
			Range:   model.Location(reference.Range),
		})
	}

	if len(cfg.Cycle) > 0 {
		var names []string
		for _, node := range cfg.Cycle {
			names = append(names, fmt.Sprintf("%s (%s:%d)", node, node.Range.Filename, node.Range.Start.Line))
		}

		diagnostics = append(diagnostics, diag.Diagnostic{
			Summary: "Cycle: " + strings.Join(names, ", ") + ". Remove one of the references between them.",
		})
	}

	return diagnostics.Distinct()
}

// splitError adds the remedy to an error of [splitter.Split].
func splitError(err error, commands project.Commands) error {
	if cycle, ok := errors.AsType[*splitter.CycleError](err); ok {
		return unfixable(diag.List{{
			Summary: "Cycle through a barrier: " + cycle.Error(),
			Detail:  cycleRemedy(cycle, commands),
		}})
	}

	if blocked, ok := errors.AsType[*splitter.BlockedMoveError](err); ok {
		var moves strings.Builder
		for _, move := range blocked.Moves {
			from := shell.Quote(move.MovedFrom.String())
			to := shell.Quote(move.Address.String())
			fmt.Fprintf(&moves, "\n  %s %s %s", commands.OnState("state mv"), from, to)
		}

		return unfixable(diag.List{{
			Summary: blocked.Error() + ". Move it in the state first, and run tfsplit again:",
			Detail:  moves.String(),
			Range:   blocked.At,
		}})
	}

	return err
}

func cycleRemedy(cycle *splitter.CycleError, commands project.Commands) string {
	isOtherLink := func(link splitter.Link) bool { return link.Reason.Kind != splitter.BarrierHandover }
	if !slices.ContainsFunc(cycle.Links, isOtherLink) {
		return model.SwapRemedy(commands)
	}

	return "Remove one of these references or depends_on entries. " +
		"If something waits for the wrong resource, correct that with supplies or order in .tfsplit.yaml."
}
