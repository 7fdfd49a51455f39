package explain

import (
	"fmt"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

const separateRootModule = "move the resources that use the provider to a separate root module."

// traceToSupplier takes the supplier itself as the root cause. It creates something that the consumer
// needs, and that no value leads to, such as a CRD or a file.
func (t *tracer) traceToSupplier(b barrier) finding {
	if b.Kind == splitter.BarrierProvider && b.consumer != nil && !b.NeedsFile {
		provider := providerOf(b.consumer)

		return finding{
			cause:    cause{kind: splitter.CauseSupplier, subject: provider.String(), at: declaredAt(provider)},
			describe: describeMissingServer,
		}
	}

	found := finding{
		cause: cause{
			kind:     splitter.CauseSupplier,
			subject:  b.supplier.Address.Block().String(),
			at:       declaredAt(b.supplier.Node),
			supplies: b.Kind,
		},
		describe: t.describeSupplier,
	}
	if b.Kind == splitter.BarrierSchema {
		return found
	}

	// A missing CRD or namespace that would fail only during apply is a barrier of the kind "order". It
	// has the same cause as one that fails the plan.
	if b.Awaits.Kind != "" {
		found.cause.supplies = splitter.BarrierCRD
		found.names = []string{b.Awaits.Kind}
	} else if b.Awaits.Namespace {
		found.cause.supplies = splitter.BarrierNamespace
	}

	return found
}

func describeMissingServer(findings []finding) (detail, remedy string) {
	servers := waitsFor(findings)
	detail = fmt.Sprintf("%s cannot connect until %s %s applied",
		findings[0].cause.subject, joinNames(servers), singularOrPlural(servers, "is", "are"))

	return detail, providerRemedy(findings)
}

func (t *tracer) describeSupplier(findings []finding) (detail, remedy string) {
	first := findings[0].barrier
	supplier := findings[0].cause.subject
	supplies := findings[0].cause.supplies
	kinds := namesOf(findings)
	onlyDataSources := !anyBarrier(findings, func(b barrier) bool { return !isDataSource(b.consumer) })

	switch {
	case first.NeedsFile:
		return describeFileWriter(supplier, first)

	case supplies == splitter.BarrierCRD && len(kinds) > 0:
		who, verb := crdSupplier(findings)
		what := singularOrPlural(kinds, "the CRD of", "the CRDs of")

		return fmt.Sprintf("%s %s %s %s", who, verb, what, joinNames(kinds)), t.sharedStageRemedy(findings)

	case first.Kind == splitter.BarrierSchema:
		who, _ := crdSupplier(findings)

		return who + " changes the schema of a CRD",
			"upgrade the CRD in one apply, and change its objects in a later one."

	case supplies == splitter.BarrierNamespace:
		return supplier + " creates a namespace", t.sharedStageRemedy(findings)

	case first.Kind == splitter.BarrierRead && onlyDataSources:
		return supplier + " creates something that a data source reads, and the data source does not depend on it",
			"add a depends_on to the data source, unless a count, a for_each or a provider needs its result."

	case first.Kind == splitter.BarrierRead:
		return supplier + " creates something that is looked up or imported during the plan", ""

	case first.Kind == splitter.BarrierUnknown && first.supplier.Action() == splitter.Update:
		return supplier + " must be updated before a value that the plan needs is known", ""

	case first.Kind == splitter.BarrierHandover:
		return supplier + " deletes an object that another resource creates", handoverRemedy(first)

	default:
		return supplier + " must be applied first", ""
	}
}

// handoverRemedy says how to keep the object. A moved block can do so only within one type of resource.
func handoverRemedy(b barrier) string {
	isRename := b.supplier.Action() == splitter.Delete && b.consumer != nil &&
		b.consumer.Resource.Type == b.supplier.Address.Resource.Type
	if isRename {
		return fmt.Sprintf("keep the object, with a moved block that has from = %s and to = %s.",
			b.supplier.Address, b.Consumer)
	}

	return "keep the object, with a moved block or with removed and import blocks."
}

func describeFileWriter(supplier string, b barrier) (detail, remedy string) {
	if b.Kind != splitter.BarrierRead {
		return supplier + " writes a file that a provider is configured from", ""
	}

	if b.consumer != nil && isRelease(b.consumer.Resource) {
		return supplier + " writes a file that a Helm release reads during the plan", ""
	}

	return supplier + " writes a file that is read during the plan",
		"refer to the attribute that holds the content, instead of reading the file."
}

// crdSupplier returns the subject and the verb of a sentence about what supplies a CRD. The verb
// says so if the supplier is only a guess.
func crdSupplier(findings []finding) (who, verb string) {
	supplier := findings[0].cause.subject
	isCertain := anyBarrier(findings, func(b barrier) bool {
		return b.Evidence == splitter.Proven || b.Evidence == splitter.Declared
	})

	switch {
	case !isCertain:
		return supplier, "probably installs"
	case isRelease(findings[0].barrier.supplier.Address.Resource):
		return "the chart of " + supplier, "installs"
	default:
		return supplier, "creates"
	}
}

// sharedStageRemedy says how objects could be in one stage with the CRD or namespace that they need.
// It returns "" if there is no way.
func (t *tracer) sharedStageRemedy(findings []finding) string {
	if anyBarrier(findings, func(b barrier) bool { return b.consumer == nil || b.consumer.Kind != config.Resource }) {
		return ""
	}

	isManifest := func(b barrier) bool { return providers.ForResource(b.consumer.Resource).ManifestArgument != "" }
	if anyBarrier(findings, isManifest) {
		successor := successorOf(findings)
		if successor == nil {
			return "install these manifests with a Helm chart, and give its release a depends_on. " +
				"Unlike a manifest, a release is not checked against the cluster during the plan."
		}

		return fmt.Sprintf("put these manifests in a Helm chart or, with %s, in a %s, and add a depends_on. "+
			"Neither is checked against the cluster during the plan.", successor.Since, successor.Type)
	}

	// A depends_on orders only the apply, so it does not help what fails during the plan.
	if anyBarrier(findings, func(b barrier) bool { return b.Observed || t.dryRunsWhilePlanning(b.consumer) }) {
		return ""
	}

	return "add a depends_on to the resources that need it."
}

// providerRemedy says how to do without the stage that a provider waits for.
func providerRemedy(findings []finding) string {
	successor := successorOf(findings)
	if successor == nil {
		return separateRootModule
	}

	return fmt.Sprintf("%s Or, with %s, use %s, which needs no cluster to plan a new object.",
		separateRootModule, successor.Since, successor.Type)
}

// successorOf returns the type that could replace all waiting resources, or nil if there is none.
func successorOf(findings []finding) *providers.Successor {
	var successor *providers.Successor
	for _, found := range findings {
		consumer := found.barrier.consumer
		if consumer == nil {
			return nil
		}

		if isAddedByScope(found.barrier) {
			continue
		}

		successor = providers.ForResource(consumer.Resource).Successor
		if successor == nil {
			return nil
		}
	}

	return successor
}

// isAddedByScope reports whether a barrier delays a whole provider only because one of its resources must
// wait, and not because the provider itself would fail.
func isAddedByScope(b barrier) bool {
	if b.consumer.Kind != config.Provider || b.Observed || b.NeedsFile {
		return false
	}

	return providers.ForProvider(b.consumer.ProviderType).ConnectsOnConfigure == providers.VersionRange{}
}

func (t *tracer) dryRunsWhilePlanning(node *config.Node) bool {
	dryRuns := providers.ForResource(node.Resource).DryRuns
	if dryRuns == nil || node.Resource.Mode != addrs.Managed || node.Provider == nil {
		return false
	}

	return dryRuns(t.Forecast.Provider(node.Provider).Settings)
}

func isRelease(resource addrs.Resource) bool {
	return providers.ForResource(resource).Release != nil
}

func isDataSource(node *config.Node) bool {
	return node != nil && node.Kind == config.Resource && node.Resource.Mode == addrs.Data
}

// traceDestroy finds the root cause of a barrier in a destroy. There the supplier is what must be
// deleted first, and the consumer is what must still exist at that time.
func traceDestroy(b barrier) finding {
	node := b.supplier.Node
	if b.Kind != splitter.BarrierProvider || node == nil || node.Provider == nil {
		return finding{
			cause:    cause{kind: splitter.CauseSupplier, subject: addrs.BlockOf(b.Consumer), at: b.ConsumerAt},
			describe: describeDeletedLater,
		}
	}

	server := addrs.BlockOf(b.Consumer)
	if b.consumer != nil && !b.consumer.Module.Path.IsRoot() {
		server = b.consumer.Module.Path.Ancestor(1).String()
	}

	return finding{
		cause:    cause{kind: splitter.CauseSupplier, subject: node.Provider.String(), at: declaredAt(node.Provider)},
		names:    []string{server},
		describe: describeServerDeletedLater,
	}
}

func describeDeletedLater(findings []finding) (detail, remedy string) {
	return findings[0].cause.subject + " must be deleted after " + joinNames(waitsFor(findings)), ""
}

func describeServerDeletedLater(findings []finding) (detail, remedy string) {
	return fmt.Sprintf("%s needs %s in order to delete its resources",
		findings[0].cause.subject, joinNames(namesOf(findings))), ""
}
