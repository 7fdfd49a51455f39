package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Refused returns the errors by which a plan protects something. No stage or hint may get round them.
func Refused(run *planjson.Run) (problems []string) {
	for _, d := range run.Errors() {
		if d.Class.Cause == planjson.Protected || d.Class.Cause == planjson.FailedCondition {
			problems = append(problems, barrier.Problem(d))
		}
	}
	return problems
}

// Foresee holds all that no plan reached to its prevent_destroy and its preconditions.
// What the engine is sure to refuse is a problem, and what it may refuse is a warning.
func Foresee(c *config.Config, f *eval.Forecast) (result Result) {
	for _, node := range c.Nodes {
		if node.Kind == config.Resource && !f.Planned(node) {
			result.foreseeDestroys(node, f)
			result.foreseeConditions(node, f)
		}
	}
	for _, failure := range f.FailingChecks() {
		// The engine validates a root variable before all else, and check may lack its real value.
		if node := failure.Node; node.Kind != config.Variable || node.Module.Parent != nil {
			result.conditionFails(node, failure.At, node.String(), !withinCall(node, func(call *config.Node) bool { return hasUnknownKeys(f, call) }))
		}
	}
	return result
}

func (r *Result) foreseeDestroys(node *config.Node, f *eval.Forecast) {
	if !isProtected(node) {
		return
	}
	var destroyed, undecided []addrs.Instance
	for _, i := range f.Instances(node) {
		switch {
		case i.Change != nil || !i.Exists():
		case destroys(i.Action()):
			destroyed = append(destroyed, i.Address)
		case i.Action() == eval.Undecided:
			undecided = append(undecided, i.Address)
		}
	}
	if len(destroyed) > 0 {
		r.Problems = append(r.Problems, protectedProblem(node, destroyed))
	}
	if len(undecided) > 0 {
		r.warnOfRefusal(node.Range, "%s has prevent_destroy, and no plan can tell yet whether it is kept.", summarize(undecided))
	}
}

func (r *Result) foreseeConditions(node *config.Node, f *eval.Forecast) {
	if len(node.Conditions()) == 0 {
		return
	}
	told := map[hcl.Range]bool{}
	for _, i := range f.Instances(node) {
		for _, at := range i.FailingConditions() {
			if !told[at] {
				r.conditionFails(node, at, i.Address.String(), isKnown(i.Address))
			}
			told[at] = isKnown(i.Address) || told[at]
		}
	}
}

func hasUnknownKeys(f *eval.Forecast, call *config.Node) bool {
	for _, keys := range f.Keys(call) {
		if slices.ContainsFunc(keys, addrs.Key.IsUnknown) {
			return true
		}
	}
	return false
}

func (r *Result) conditionFails(node *config.Node, at hcl.Range, what string, isSureToExist bool) {
	if !isSureToExist {
		r.warnOfRefusal(at, "A condition of %s fails, unless that turns out to have no instance.", what)
		return
	}
	r.Problems = append(r.Problems, fmt.Sprintf("%s: a precondition or validation of %s fails, so one apply would change nothing.%s\n\n"+
		"Correct the values that the condition tests.", locate(at), what, errorMessage(node, at)))
}

// errorMessage returns the message of the condition at a place, unless that is made from values.
func errorMessage(node *config.Node, condition hcl.Range) (message string) {
	each([]hclsyntax.Node{node.Body}, func(block *hclsyntax.Block) {
		test, text := block.Body.Attributes["condition"], block.Body.Attributes["error_message"]
		if test != nil && text != nil && test.Expr.Range() == condition && !gohcl.DecodeExpression(text.Expr, nil, &message).HasErrors() {
			message = "\n\n" + strings.TrimSpace(message)
		}
	})
	return message
}

func (r *Result) warnOfRefusal(at hcl.Range, format string, args ...any) {
	r.Warnings = append(r.Warnings, splitter.Warning{
		Kind: splitter.WarnHarm, At: locate(at),
		Message: fmt.Sprintf(format, args...) + " The engine may refuse its stage after earlier ones have been applied.",
	})
}

func destroys(action planjson.Action) bool {
	return action == planjson.Delete || action == planjson.Replace
}

func protectedProblem(node *config.Node, instances []addrs.Instance) string {
	return fmt.Sprintf("%s: %s cannot be destroyed: it has lifecycle.prevent_destroy set, and the changes call for its destruction. "+
		"The failed plan did not get that far.\n\nUndo the change that replaces or deletes it or, if it is meant to go, remove prevent_destroy.",
		locate(lifecycle(node, "prevent_destroy").SrcRange), summarize(instances))
}

func summarize(instances []addrs.Instance) string {
	if len(instances) == 1 {
		return instances[0].String()
	}
	return fmt.Sprintf("%s (and %d more of its block)", instances[0], len(instances)-1)
}

func locate(at hcl.Range) splitter.Location {
	return splitter.Location{File: at.Filename, Line: at.Start.Line}
}
