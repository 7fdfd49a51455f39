package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// destroyFailure is the error for a destroy plan that fails, or else nil.
func destroyFailure(errs []planjson.Diagnostic) error {
	if len(errs) == 0 || slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool { return d.Class.Cause.Final() }) {
		return unmendable(Describe(errs))
	}
	return &UnexplainedError{Problems: Describe(errs)}
}

// staticProblems stands in for the engine's validation where no engine runs.
func staticProblems(c *config.Config) []string {
	var problems []string
	for _, dangling := range c.Dangling {
		problem := fmt.Sprintf("%s:%d: %s is not declared. Declare it, or correct the reference.", dangling.Range.Filename, dangling.Range.Start.Line, dangling.Name)
		if len(problems) == 0 || problems[len(problems)-1] != problem {
			problems = append(problems, problem)
		}
	}
	if len(c.Cycle) > 0 {
		names := make([]string, len(c.Cycle))
		for i, node := range c.Cycle {
			names[i] = fmt.Sprintf("%s (%s:%d)", node, node.Range.Filename, node.Range.Start.Line)
		}
		problems = append(problems, "Cycle: "+strings.Join(names, ", ")+". Remove one of the references between them.")
	}
	return problems
}

func (a *Analysis) splitFailure(err error) error {
	var cycle *splitter.CycleError
	var blocked *splitter.BlockedMoveError
	switch {
	case errors.As(err, &cycle):
		return &UnmendableError{[]string{"Cycle through a barrier: " + cycle.Error() +
			"\n\nRemove one of these references or depends_on entries. If a supplier is wrong, name the right one in .tfsplit.yaml."}}
	case errors.As(err, &blocked):
		var text strings.Builder
		if blocked.At.File != "" {
			text.WriteString(blocked.At.String() + ": ")
		}
		text.WriteString(blocked.Error() + ". Move it in the state first, and run tfsplit again:\n")
		for _, move := range blocked.Moves {
			fmt.Fprintf(&text, "\n  %s state mv %s %s", a.request.EngineName(), shell.Quote(move.MovedFrom.String()), shell.Quote(move.Address.String()))
		}
		return &UnmendableError{[]string{text.String()}}
	default:
		return err
	}
}
