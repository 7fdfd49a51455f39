package analysis

import (
	"strings"

	"tfsplit/internal/analysis/checks"
	"tfsplit/splitter"
)

// UnmendableError holds errors in the configuration that no staging mends.
type UnmendableError struct {
	// Problems are each a complete message: what, where, and the remedy.
	Problems []string
}

func (e *UnmendableError) Error() string {
	return "no staging mends this configuration\n\n" + strings.Join(e.Problems, "\n\n")
}

// unmendable returns nil where there is no problem.
func unmendable(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return &UnmendableError{problems}
}

// UnexplainedError holds errors that no rule explains, and that are not known to be final.
type UnexplainedError struct {
	// Problems are each a complete message.
	Problems []string
	// Hint is an order for .tfsplit.yaml, with the likely suppliers. It may be empty.
	Hint string
	// Plan has the stages that hold if the errors are set aside, where there are any.
	Plan *splitter.Plan
	// HeldBack are the changes that must not be applied while the errors last.
	HeldBack []string
}

func (e *UnexplainedError) Error() string {
	parts := append([]string{"the plan fails, and tfsplit does not know whether a stage would mend it"}, e.Problems...)
	advice := "If that is a mistake in the configuration, or a fault outside it, mend it and run tfsplit again."
	if e.Hint != "" {
		advice += " If something must be applied first, say so in .tfsplit.yaml. The likeliest is:\n\n" + strings.TrimRight(e.Hint, "\n")
	}
	parts = append(parts, advice)
	if e.Plan != nil {
		parts = append(parts, "Or run `tfsplit apply --allow "+string(checks.UnexplainedError)+"`. It applies what did plan, and plans again for as long as that makes progress.")
	}
	return strings.Join(parts, "\n\n")
}

// RefusedError says that a guard found a stage unsafe.
type RefusedError struct {
	// Refusals each say what would go wrong, and name the --allow that overrides it.
	Refusals []string
}

func (e *RefusedError) Error() string {
	return "refused as unsafe\n\n" + strings.Join(e.Refusals, "\n\n")
}
