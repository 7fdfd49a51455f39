package checks

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// checkResourceConditions checks the conditions of a block that no plan reached. A condition is
// refused once, for the first instance that is sure to exist.
func (r *Protections) checkResourceConditions(node *config.Node, forecast *eval.Forecast) {
	if len(node.Conditions()) == 0 {
		return
	}

	refused := map[hcl.Range]bool{}
	for _, instance := range forecast.Instances(node) {
		address := instance.Address
		isSureToExist := !address.HasUnknownKey()

		for _, condition := range instance.FailingConditions() {
			if refused[condition] {
				continue
			}

			if isSureToExist {
				r.refuseCondition(node, condition, address.String())
				refused[condition] = true
			} else {
				r.doubtCondition(condition, address.String(), failsInGuess(instance, condition, forecast.Guess()))
			}
		}
	}
}

// checkValueConditions checks the validations of variables and the preconditions of outputs.
func (r *Protections) checkValueConditions(skipped Skipped) {
	guessed := sync.OnceValue(func() []eval.FailingCheck { return skipped.Forecast.Guess().FailingChecks() })

	for _, failure := range skipped.Forecast.FailingChecks() {
		node := failure.Node
		if skipped.Untargeted[node] {
			continue
		}

		// Terraform validates a root variable before all else, and "tfsplit check" may lack its real value.
		if node.Kind == config.Variable && node.Module.Parent == nil {
			continue
		}

		if failure.IsSure {
			r.refuseCondition(node, failure.At, node.String())
			continue
		}

		isLikely := slices.ContainsFunc(guessed(), func(other eval.FailingCheck) bool {
			return other.IsSure && other.Node == node
		})
		r.doubtCondition(failure.At, node.String(), isLikely)
	}
}

// failsInGuess reports whether a guess gives an address with an unknown key an instance that fails a condition.
func failsInGuess(instance *eval.Instance, condition hcl.Range, guess *eval.Forecast) bool {
	return slices.ContainsFunc(guess.Instances(instance.Node), func(guessed *eval.Instance) bool {
		isMatch := !guessed.Address.HasUnknownKey() && guessed.Address.MayEqual(instance.Address)
		return isMatch && slices.Contains(guessed.FailingConditions(), condition)
	})
}

func (r *Protections) doubtCondition(condition hcl.Range, address string, isLikely bool) {
	r.Doubts = append(r.Doubts, Doubt{
		At:       model.Location(condition),
		Reason:   fmt.Sprintf("A condition of %s will fail, unless count or for_each turns out to be empty.", address),
		Remedy:   "Correct the values that the condition tests.",
		IsLikely: isLikely,
	})
}

func (r *Protections) refuseCondition(node *config.Node, condition hcl.Range, address string) {
	detail := "Correct the values that the condition tests."
	if message := constantErrorMessage(node.Body, condition); message != "" {
		detail = message + "\n" + detail
	}

	r.Refusals = append(r.Refusals, diag.Diagnostic{
		Summary: fmt.Sprintf("a precondition or validation of %s fails, so one apply would change nothing.", address),
		Detail:  detail,
		Range:   model.Location(condition),
	})
}

// constantErrorMessage returns the error_message of a condition. It returns "" for a message that is
// made from values, because those may be secret.
func constantErrorMessage(body *hclsyntax.Body, condition hcl.Range) string {
	for _, block := range body.Blocks {
		if message := constantErrorMessage(block.Body, condition); message != "" {
			return message
		}
	}

	test := body.Attributes["condition"]
	text := body.Attributes["error_message"]
	if test == nil || text == nil || test.Expr.Range() != condition {
		return ""
	}

	var message string
	if gohcl.DecodeExpression(text.Expr, nil, &message).HasErrors() {
		return ""
	}

	return strings.TrimSpace(message)
}
