package cloud

import (
	"fmt"
	"regexp"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// OutsideSteps suggests a step if a new resource is of no use to its dependents until a person or a script has acted.
// For example, a new container registry holds no image for the service that refers to it. The rule adds no stage.
type OutsideSteps struct{}

// Name implements model.Rule.
func (OutsideSteps) Name() string { return "outside-steps" }

// Check implements model.Rule.
func (OutsideSteps) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, block := range m.ManagedBlocks() {
		need := providers.ForResource(block.Resource).Lacks
		if need == nil {
			continue
		}
		instance := firstIncompleteInstance(m, block)
		if instance == nil {
			continue
		}

		for _, user := range usersInNeed(m, block, need) {
			if isOrderDeclared(m, instance, user) {
				continue
			}

			stepName := need.Step + "-" + block.Resource.Name
			findings = append(findings, model.Warning{
				Kind:  splitter.WarnGuess,
				At:    model.Location(user.Range),
				Cause: fmt.Sprintf("%s is new and %s yet, so %s may fail.", block, need.Lack, user),
				Remedy: fmt.Sprintf("Unless something else takes care of that first, add this step to %s.",
					settings.FileName),
				Hint: settings.StepHint(stepName, block.String(), user.String(), need.Kind, need.Text),
			})
			break
		}
	}
	return findings
}

// firstIncompleteInstance returns a new instance whose arguments do not make the step unnecessary.
func firstIncompleteInstance(m *model.Model, block *config.Node) *eval.Instance {
	needsNoStep := providers.ForResource(block.Resource).Unless
	for _, instance := range m.InstancesOf(block) {
		if instance.Action() != splitter.Create {
			continue
		}
		if needsNoStep == nil || !needsNoStep(instance.After(block.Arguments())) {
			return instance
		}
	}
	return nil
}

// blocksThatWriteOut returns the blocks that name a new instance of a block in plain text, as the address of an image
// names its registry. It looks only at the types that have a part in the step.
func blocksThatWriteOut(m *model.Model, lacking *config.Node, need *providers.ManualStep) []*config.Node {
	written := providers.ForResource(lacking.Resource).WrittenAs

	var patterns []*regexp.Regexp
	for _, instance := range m.InstancesOf(lacking) {
		name := model.ArgumentText(instance, written.Argument)
		if name != "" && instance.Action() == splitter.Create {
			patterns = append(patterns, written.Pattern(name))
		}
	}
	if len(patterns) == 0 {
		return nil
	}

	namesLacking := func(instance *eval.Instance) bool {
		texts := eval.StringsIn(instance.After(instance.Node.Arguments()))
		return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool {
			return slices.ContainsFunc(texts, pattern.MatchString)
		})
	}

	return lists.Filter(m.Nodes(config.Resource), func(block *config.Node) bool {
		facts := providers.ForResource(block.Resource)
		hasPart := facts.Passes || facts.Fills == need || slices.Contains(facts.Needs, need)
		return hasPart && !m.DependsOn(lacking, block) && slices.ContainsFunc(m.InstancesOf(block), namesLacking)
	})
}

// usersInNeed returns the new blocks that need what a block lacks. It returns none if something in the configuration
// provides it.
func usersInNeed(m *model.Model, lacking *config.Node, need *providers.ManualStep) []*config.Node {
	var users []*config.Node
	isProvided := false

	nearest := slices.Concat(lacking.Dependents, blocksThatWriteOut(m, lacking, need))
	config.WalkDependents(nearest, func(node *config.Node) bool {
		if node.Kind != config.Resource {
			return node.Kind != config.Completion && node.Kind != config.Call && node.Kind != config.Provider
		}

		facts := providers.ForResource(node.Resource)
		isUser := false
		for _, instance := range m.InstancesOf(node) {
			isProvided = isProvided || provides(instance, lacking, need)
			isUser = isUser || model.IsNew(instance) || !node.IsManaged()
		}
		if isUser && slices.Contains(facts.Needs, need) {
			users = append(users, node)
		}
		return facts.Passes
	})

	if isProvided {
		return nil
	}
	return users
}

// provides reports whether a dependent of a block may give it what it lacks. A provisioner may do anything.
func provides(dependent *eval.Instance, lacking *config.Node, need *providers.ManualStep) bool {
	if dependent.Node.HasCreateProvisioner() {
		return true
	}

	facts := providers.ForResource(dependent.Address.Resource)
	if facts.Fills != need {
		return false
	}
	if facts.FillsFrom == "" {
		return true
	}

	return slices.ContainsFunc(dependent.ArgumentSources().Origins, func(origin eval.Origin) bool {
		return origin.Instance.Node == lacking && origin.Attribute == facts.FillsFrom
	})
}

func isOrderDeclared(m *model.Model, first *eval.Instance, then *config.Node) bool {
	namesFirst := func(ref settings.Address) bool { return ref.Target.Matches(first.Address) }
	namesThen := func(ref settings.Address) bool { return ref.Target.Touches(then.Address()) }

	return slices.ContainsFunc(m.Hints().Order, func(order settings.Order) bool {
		return slices.ContainsFunc(order.First, namesFirst) && slices.ContainsFunc(order.Then, namesThen)
	})
}
