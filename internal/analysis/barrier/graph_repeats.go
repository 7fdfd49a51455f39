package barrier

import (
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// everyPlan returns what each later plan does to an instance again. That matters only with several stages.
func (g *graph) everyPlan(instance *eval.Instance) splitter.Action {
	if len(g.barriers) == 0 || !instance.IsPending() {
		return splitter.NoOp
	}
	switch function, replaces := instance.ChangesOnEveryPlan(); {
	case function == "":
		return splitter.NoOp
	case replaces:
		return splitter.Replace
	default:
		return splitter.Update
	}
}
