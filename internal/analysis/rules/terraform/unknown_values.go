package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// UnknownValues delays what Terraform cannot plan until a value is known: a count, a for_each, an import id, the
// kind of a manifest, or an argument that the provider needs.
//
// It has no counterpart for destroy, because these barriers follow dependencies, which Terraform reverses itself.
type UnknownValues struct{}

// Name implements model.Rule.
func (UnknownValues) Name() string { return "unknown-values" }

// Check implements model.Rule.
func (UnknownValues) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, node := range m.Config().Nodes {
		if node.Kind != config.Resource && node.Kind != config.Call && node.Kind != config.Action {
			continue
		}

		findings = append(findings, unknownExpansions(m, node)...)
		if !m.Forecast().Planned(node) {
			findings = append(findings, unknownManifests(m, node)...)
			findings = append(findings, unknownArguments(m, node)...)
		}
	}

	explained := explainedBy(findings)
	for _, planError := range m.Errors() {
		if planError.Class.Cause == planjson.UnknownValue && !explained[planError] {
			findings = append(findings, unpredictedUnknown(m, planError)...)
		}
	}
	return findings
}

// expansionCauses holds the cause of the barrier for each value of eval.RequiredArgument.Argument.
var expansionCauses = map[string]string{
	"count":    "has a count that is not known yet",
	"for_each": "has a for_each whose keys are not known yet",
	"enabled":  "has an enabled argument that is not known yet",
	"import":   "is imported by an id that is not known yet",
	"provider": "picks its provider by a key that is not known yet",
}

// argumentNames holds what a message calls each value of eval.RequiredArgument.Argument.
var argumentNames = map[string]string{
	"count":    "count",
	"for_each": "for_each",
	"enabled":  "enabled argument",
	"import":   "import id",
	"provider": "provider key",
}

func unknownExpansions(m *model.Model, node *config.Node) []model.Finding {
	consumer := model.NodeConsumer(node)

	var findings []model.Finding
	for _, wait := range m.Forecast().RequiredArguments(node) {
		argument := fmt.Sprintf("the %s of %s", argumentNames[wait.Argument], node)
		if wait.Secret {
			findings = append(findings, model.Diagnosis{
				Errors: m.ErrorsOf(consumer, planjson.Mistake, planjson.UnknownValue),
				At:     model.Location(wait.At),
				Cause: argument + " is made from a sensitive or ephemeral value, " +
					"which is an error in every stage.",
				Remedy: "Take it from a value that is not secret. " +
					"If the value is sensitive and not ephemeral, you can also wrap it in nonsensitive().",
				IsFinal: true,
			})
			continue
		}

		planErrors := m.ErrorsOf(consumer, planjson.UnknownValue)
		if gap, isUnsure := unknownFunctionGap(wait, argument); isUnsure && m.Plan() == nil {
			findings = append(findings, gap)
			continue
		}
		if wait.IsUnknownInPlan() {
			findings = append(findings, awaitValue(wait.Sources, model.Barrier{
				Consumer: consumer,
				Cause:    expansionCauses[wait.Argument],
				At:       model.Location(wait.At),
				Explains: planErrors,
			}))
		}
		if len(planErrors) == 0 && len(wait.Doubts) > 0 {
			findings = append(findings, model.OpenQuestion{Question: argument, Reason: wait.Doubts[0]})
		}
	}
	return findings
}

// unknownFunctionGap reports whether an argument passes through a function that may make it known. Only a plan can
// tell then whether it needs a stage.
func unknownFunctionGap(wait eval.RequiredArgument, argument string) (gap model.Gap, found bool) {
	for _, doubt := range wait.Doubts {
		if doubt.Kind != eval.MayBeKnown {
			continue
		}

		return model.Gap{
			Kind:   splitter.GapExpression,
			At:     model.Location(doubt.At),
			Cause:  fmt.Sprintf("Could not tell whether %s is known during the plan: %s.", argument, doubt.Reason),
			Remedy: `Run "tfsplit plan" to find out.`,
		}, true
	}
	return model.Gap{}, false
}

// unknownManifests delays a manifest whose apiVersion or kind is not known.
func unknownManifests(m *model.Model, block *config.Node) []model.Finding {
	manifest := providers.ForResource(block.Resource).ManifestArgument
	if manifest == "" {
		return nil
	}

	var findings []model.Finding
	for _, instance := range m.InstancesOf(block) {
		if instance.Change != nil || !instance.IsConfigured() {
			continue
		}

		consumer := model.InstanceConsumer(instance)
		for _, attribute := range []string{"apiVersion", "kind"} {
			sources := instance.PathSources(manifest, attribute)
			if !sources.IsUnknownInPlan() {
				continue
			}

			findings = append(findings, awaitValue(sources, model.Barrier{
				Consumer: consumer,
				Cause:    "has a manifest that is not known yet",
				At:       model.Location(block.Range),
				Explains: m.ErrorsOf(consumer, planjson.UnknownValue),
			}))
		}
	}
	return findings
}

// unknownArguments delays an instance whose provider cannot plan it without an argument, such as a release's chart.
func unknownArguments(m *model.Model, block *config.Node) []model.Finding {
	facts := providers.ForResource(block.Resource)
	if facts.NeedsKnown == nil || !facts.NeedsKnownIn.Include(m.ProviderVersion(block.Provider.ProviderType)) {
		return nil
	}

	var findings []model.Finding
	for _, instance := range m.InstancesOf(block) {
		consumer := model.InstanceConsumer(instance)
		for _, argument := range facts.NeedsKnown {
			sources := instance.ArgumentSources(argument)
			if instance.Change != nil || !sources.IsUnknownInPlan() {
				continue
			}

			findings = append(findings, awaitValue(sources, model.Barrier{
				Consumer: consumer,
				Cause:    "has a " + argument + " that is not known yet",
				At:       model.Location(block.ArgumentRange(argument)),
				Explains: m.ErrorsOf(consumer, planjson.Unrecognized, planjson.UnknownValue),
			}))
		}
	}
	return findings
}

// awaitValue completes a barrier with the sources of an unknown value. If no stage can make the value known, it
// returns a final diagnosis instead.
func awaitValue(sources eval.Sources, barrier model.Barrier) model.Finding {
	unknowable := model.NeverKnown(sources)
	if unknowable != nil {
		return model.Diagnosis{
			Errors: barrier.Explains,
			Cause: fmt.Sprintf("%s (%s) %s, and no stage can make it known: %s",
				barrier.Consumer, barrier.At, barrier.Cause, unknowable.Cause),
			Remedy:  unknowable.Remedy,
			IsFinal: true,
		}
	}

	barrier.Kind = splitter.BarrierUnknown
	barrier.Suppliers = model.Proven(sources.Instances()...)
	if len(sources.Doubts) > 0 {
		barrier.Suppliers.Evidence = splitter.Inferred
	}

	// The old object that a replacement leaves behind makes no value unknown, and defers no read.
	barrier.NeedsValue = true
	return barrier
}

func explainedBy(findings []model.Finding) map[*model.PlanError]bool {
	explained := map[*model.PlanError]bool{}
	for _, finding := range findings {
		barrier, _ := finding.(model.Barrier)
		for _, planError := range barrier.Explains {
			explained[planError] = true
		}
	}
	return explained
}

// unpredictedUnknown handles a value that Terraform found unknown although the prediction did not.
func unpredictedUnknown(m *model.Model, planError *model.PlanError) []model.Finding {
	suspects := m.Suspects(planError)

	// If one of the suspects has a barrier already, the error is most likely about that one.
	if planError.Address.IsZero() && slices.ContainsFunc(slices.Concat(suspects[:]...), m.HasUnknownExpansion) {
		return []model.Finding{model.TransientErrors{Errors: []*model.PlanError{planError}, Priority: model.Fallback}}
	}

	return fallbackBarriers(m, planError, func(node *config.Node) model.Barrier {
		return unpredictedUnknownBarrier(m, planError, node)
	})
}

// unpredictedUnknownBarrier trusts Terraform, and so looks further than the prediction did: first at all that is
// unknown anywhere in the value, and then at the nearest pending changes that the value refers to.
func unpredictedUnknownBarrier(m *model.Model, planError *model.PlanError, node *config.Node) model.Barrier {
	barrier := model.Barrier{
		Consumer: model.NodeConsumer(node),
		Kind:     splitter.BarrierUnknown,
		Cause:    "has a value that is not known yet",
	}
	var suppliers []*eval.Instance
	references := node.Dependencies

	instance := m.FailedInstance(planError)
	if instance != nil {
		barrier.Consumer = model.InstanceConsumer(instance)
		suppliers = instance.ArgumentSources().Instances()
	}

	if planError.Address.IsZero() {
		for _, wait := range m.Forecast().RequiredArguments(node) {
			barrier.Cause = expansionCauses[wait.Argument]
			suppliers = append(suppliers, wait.AllSources().Instances()...)
		}

		_, repetition := node.Repetition()
		if repetition != nil && len(node.Imports) == 0 {
			references = node.Module.References(repetition)
		}
	}

	if len(suppliers) == 0 && m.Forecast().IsCalled(node.Module) {
		suppliers = m.Forecast().NearestPending(references)
	}

	barrier.Suppliers = model.Inferred(suppliers...).Without(func(supplier *eval.Instance) bool {
		return supplier.Node == node
	})
	return barrier
}
