package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// MissingCRDs installs a CRD before the objects of its kind. A kubernetes_manifest cannot even be planned until then.
// Other resources need the kind only during the apply, so they need a barrier only if nothing else orders them.
type MissingCRDs struct{}

// Name implements model.Rule.
func (MissingCRDs) Name() string { return "missing-crds" }

// Check implements model.Rule.
func (MissingCRDs) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	spellings := newSpellingIndex(m)

	// What the plan found missing is missing, whatever the state suggests.
	missingFor := map[neededKind][]*model.Provider{}
	hasFailed := map[*model.ClusterResource]bool{}
	for _, failure := range m.ClusterErrors(planjson.MissingKind) {
		kind := kindInError(failure)
		missingFor[kind] = append(missingFor[kind], failure.Resource.Provider)
		hasFailed[failure.Resource] = true
		findings = append(findings, explainMissingKind(m, spellings, failure, kind)...)
	}

	// A release on its own has nothing to wait for, so its chart need not be rendered.
	installers := lists.Filter(m.ClusterResources(), (*model.ClusterResource).Installs)
	releaseIsAlone := len(installers) == 1 && len(m.Hints().Supplies) == 0

	for _, resource := range m.ClusterResources() {
		isLoneRelease := resource.IsRelease() && releaseIsAlone
		if resource.Type.WaitsByItself || resource.WasAccepted() || isLoneRelease {
			continue
		}
		// A release may need more kinds than the one that it failed on.
		if hasFailed[resource] && !resource.IsRelease() {
			continue
		}

		if hasUnknownKind(resource) {
			findings = append(findings, awaitAnyCRD(m, resource)...)
		}
		for _, kind := range neededKinds(m, resource) {
			if isUnaccountedFor(m, resource, kind) {
				diagnosis, isMisspelled := spellings.diagnose(resource, kind)
				if isMisspelled {
					findings = append(findings, diagnosis)
					continue
				}
			}

			isMissing := mayShareCluster(m, resource, missingFor[kind])
			findings = append(findings, predictMissingKind(m, resource, kind, isMissing)...)
		}
	}
	return findings
}

// isUnaccountedFor reports whether nothing shows that a new resource's cluster has a kind, or will get it.
func isUnaccountedFor(m *model.Model, resource *model.ClusterResource, kind neededKind) bool {
	if resource.MayExist() || kind.isDeclaredInstalled(m) || comesWithCluster(m, resource, kind) {
		return false
	}
	if slices.ContainsFunc(m.Hints().Supplies, kind.isDeclaredBy) || len(m.PendingCRDs(kind.GroupKind)) > 0 {
		return false
	}
	return knownKindSuppliers(m, resource, kind).IsEmpty() &&
		len(m.ServedKinds(resource.Provider, kind.GroupKind, "")) == 0
}

// kindInError returns the kind that an error is about. The resource fills in what the message does not say.
func kindInError(failure model.ClusterError) neededKind {
	reported := neededKind{
		GroupKind: kubernetes.GroupKind{Group: failure.Class.Group, Kind: failure.Class.Kind},
		version:   failure.Class.Version,
	}

	for _, object := range slices.Concat(failure.Resource.Desired.Objects, failure.Resource.Stored.Objects) {
		isOtherKind := reported.Kind != "" && reported.GroupKind != object.GroupKind
		if object.Kind == "" || isOtherKind {
			continue
		}

		kind := kindOf(object)
		if reported.version != "" {
			kind.version = reported.version
		}
		return kind
	}
	return reported
}

func crdBarrier(resource *model.ClusterResource, kind neededKind, suppliers model.Suppliers) model.Barrier {
	return model.Barrier{
		Consumer:  resource.Consumer(),
		Suppliers: suppliers,
		Kind:      splitter.BarrierCRD,
		Cause:     "needs the kind " + kind.String(),
		Awaits:    splitter.Awaited{Group: kind.Group, Kind: kind.Kind},
	}
}

func warnOfGuessedCRD(resource *model.ClusterResource, kind neededKind, suppliers model.Suppliers) []model.Finding {
	return warnOfGuess(resource, suppliers, "the kind "+kind.String(), kind.asSupply())
}

func explainMissingKind(
	m *model.Model, spellings spellingIndex, failure model.ClusterError, kind neededKind,
) []model.Finding {
	resource := failure.Resource
	suppliers := likelyKindSuppliers(m, resource, kind)

	// An error about a built-in kind is most likely a wrong apiVersion, so it takes strong evidence.
	isDefinite := suppliers.Evidence == splitter.Declared || suppliers.Evidence == splitter.Proven
	if kubernetes.IsBuiltIn(kind.GroupKind) && !isDefinite {
		suppliers = model.Suppliers{}
	}

	// What is known about the kind comes before a supplier that is only likely.
	if suppliers.IsEmpty() || !suppliers.IsCertain() {
		diagnosis, isMisspelled := spellings.diagnose(resource, kind)
		if isMisspelled {
			diagnosis.Errors = []*model.PlanError{failure.PlanError}
			diagnosis.At = splitter.Location{}
			return []model.Finding{diagnosis}
		}
	}
	if suppliers.IsEmpty() {
		return []model.Finding{diagnoseMissingKind(m, failure, kind)}
	}

	barrier := crdBarrier(resource, kind, suppliers)
	barrier.Explains = []*model.PlanError{failure.PlanError}
	return append(warnOfGuessedCRD(resource, kind, suppliers), barrier)
}

// diagnoseMissingKind says what to do about a missing kind that no pending change installs.
func diagnoseMissingKind(m *model.Model, failure model.ClusterError, kind neededKind) model.Diagnosis {
	resource := failure.Resource
	removedClues := removedCRDClues(m, resource, kind)
	nearMisses := nearMissClues(m, resource, kind)

	stored := lists.Filter(manifestsInState(m, kind.GroupKind), func(manifest *model.ClusterResource) bool {
		return !m.OnOtherCluster(manifest.Instance, resource)
	})
	// An error that names no kind is about a version, and the objects are then still there.
	if failure.Class.Kind != "" && slices.Contains(stored, resource) {
		diagnosis := diagnoseRemovedKind(m, failure.PlanError, kind.GroupKind, stored)
		diagnosis.Clues = slices.Concat(removedClues, nearMisses)
		return diagnosis
	}

	diagnosis := model.Diagnosis{
		Errors: []*model.PlanError{failure.PlanError},
		Clues:  slices.Concat(removedClues, nearMisses),
		Cause:  fmt.Sprintf("%s needs the kind %s, and no pending change installs it.", resource.Address, kind),
	}
	switch {
	case hasSkippedCRDUpgrade(m, resource, kind):
		diagnosis.Remedy = applyCRDsRemedy
		diagnosis.IsFinal = true
	case len(diagnosis.Clues) > 0:
		// The clues say what to correct. A hint to paste would lead away from that.
		diagnosis.Remedy = "If another resource installs it, list that under supplies in " + settings.FileName + "."
		diagnosis.IsFinal = true
	default:
		diagnosis.Clues = relatedKindClues(m, resource, kind)
		diagnosis.Remedy = "Check its apiVersion and kind. " + kind.asSupply().remedy()
	}
	return diagnosis
}

// removedCRDClues names the applied resources that have installed a kind. It is only for a kind that the plan found
// missing, which shows that someone has removed the CRD since.
func removedCRDClues(m *model.Model, consumer *model.ClusterResource, kind neededKind) []string {
	servesKind := func(object kubernetes.Object) bool {
		return kind.isDefinedBy(object) && model.IncludesVersion(object.Defines.Versions, kind.version)
	}

	var clues []string
	for _, resource := range m.ClusterResources() {
		isApplied := resource.IsConfigured() && resource.Exists() && !resource.Installs()
		if resource == consumer || !isApplied || m.OnOtherCluster(resource.Instance, consumer) {
			continue
		}
		if !slices.ContainsFunc(m.ExistingObjects(resource), servesKind) {
			continue
		}

		clues = append(clues, fmt.Sprintf("%s installed this CRD, so it was removed outside Terraform. Put the CRD "+
			"back with kubectl apply, from the chart or the manifest that holds it. Do not replace %s for that: "+
			"uninstalling it can delete its other CRDs, and every object of those kinds.", model.Describe(resource.Instance), resource.Address))
	}
	return clues
}

func hasUnknownKind(resource *model.ClusterResource) bool {
	if resource.Type.ManifestArgument == "" || !resource.IsConfigured() {
		return false
	}

	return slices.ContainsFunc(resource.Desired.Objects, func(object kubernetes.Object) bool {
		return object.Kind == "" || object.Version == ""
	})
}

// awaitAnyCRD delays a manifest whose kind is not known until all CRDs that it depends on are installed.
func awaitAnyCRD(m *model.Model, resource *model.ClusterResource) []model.Finding {
	installers := nearestDependencies(m, resource, func(instance *eval.Instance) bool {
		dependency := m.ClusterResource(instance)
		if dependency == nil || !dependency.Installs() || m.OnOtherCluster(instance, resource) {
			return false
		}
		return m.IsOpaque(instance) || slices.ContainsFunc(m.AppliedObjects(dependency), isCRD)
	})

	return []model.Finding{
		model.Warning{
			Kind: splitter.WarnUnsure,
			At:   model.InstanceLocation(resource.Instance),
			Cause: fmt.Sprintf("Could not tell which kind %s has, so it waits only for the CRDs that it depends on.",
				resource.Node),
		},
		model.Barrier{
			Consumer:  resource.Consumer(),
			Suppliers: model.Inferred(installers...),
			Kind:      splitter.BarrierCRD,
			Cause:     "has a kind that is not known yet, and may need a CRD",
		},
	}
}

// predictMissingKind handles a kind that a resource needs, where the plan gave no answer for this resource.
// isMissing is set if another resource failed on that kind.
func predictMissingKind(
	m *model.Model, resource *model.ClusterResource, kind neededKind, isMissing bool,
) []model.Finding {
	if !isMissing && kind.isDeclaredInstalled(m) {
		return nil
	}

	// A guess is worth a stage only if the plan would fail without the kind.
	mayFailPlan := resource.NeedsKindAtPlan() && !comesWithCluster(m, resource, kind)
	search := knownKindSuppliers
	if mayFailPlan {
		search = likelyKindSuppliers
	}
	candidates := search(m, resource, kind)

	suppliers := m.NotAwaitedBy(resource.Instance, candidates)
	if !resource.NeedsKindAtPlan() {
		suppliers = unordered(m, resource, suppliers)
	}
	lacksSupplier := mayFailPlan && candidates.IsEmpty()
	if suppliers.IsEmpty() && !lacksSupplier {
		return nil
	}

	// The state says nothing about a kind whose supplier has to install it again.
	mustReinstall := slices.ContainsFunc(candidates.Instances, func(supplier *eval.Instance) bool {
		return isGoneFromCluster(m, supplier)
	})
	if !isMissing && !mustReinstall && isInstalledAlready(m, resource, kind, suppliers) {
		return nil
	}

	if lacksSupplier {
		return []model.Finding{warnOfNoSupplier(m, resource, kind)}
	}

	barrier := crdBarrier(resource, kind, suppliers)
	if !resource.NeedsKindAtPlan() {
		barrier.Kind = splitter.BarrierOrder
		barrier.Cause += " during apply, but does not depend on its CRD"
		return []model.Finding{barrier}
	}
	return append(warnOfGuessedCRD(resource, kind, suppliers), barrier)
}

func warnOfNoSupplier(m *model.Model, resource *model.ClusterResource, kind neededKind) model.Warning {
	assumption := fmt.Sprintf("Could not tell what supplies the kind %s, "+
		"so tfsplit assumes that the cluster already has it.", kind)

	clues := nearMissClues(m, resource, kind)
	if len(clues) > 0 {
		// The clues say what to correct. A hint to paste would lead away from that.
		return model.Warning{Kind: splitter.WarnGuess, Cause: assumption + " " + strings.Join(clues, " ")}
	}

	related := relatedKindClues(m, resource, kind)
	if len(related) > 0 {
		return model.Warning{
			Kind:   splitter.WarnGuess,
			Cause:  assumption + " " + strings.Join(related, " "),
			Remedy: checkKindRemedy,
		}
	}
	return model.Warning{Kind: splitter.WarnGuess, Cause: assumption, Hint: kind.asSupply().hint("ADDRESS")}
}

// isGoneFromCluster reports whether the state held an instance that its cluster no longer has, or will not have.
func isGoneFromCluster(m *model.Model, instance *eval.Instance) bool {
	if instance.IsLost() {
		return true
	}

	return m.Plan() != nil && slices.ContainsFunc(m.Plan().Vanished, func(object planjson.Object) bool {
		return object.Address == instance.Address
	})
}

// isInstalledAlready reports whether the state shows that a resource's cluster has a kind. A declared or well-known
// supplier in the state counts too, unless a pending supplier is certain.
func isInstalledAlready(
	m *model.Model, resource *model.ClusterResource, kind neededKind, pending model.Suppliers,
) bool {
	if len(m.ServedKinds(resource.Provider, kind.GroupKind, kind.version)) > 0 {
		return true
	}
	if pending.IsCertain() {
		return false
	}

	var suppliers []*eval.Instance
	for _, entry := range m.Hints().Supplies {
		if kind.isDeclaredBy(entry) {
			suppliers = append(suppliers, m.Matching(entry.By.Target)...)
		}
	}
	for _, release := range m.Releases() {
		if kubernetes.KnownToSupply(release.Desired.Release.Chart, kind.GroupKind) {
			suppliers = append(suppliers, release.Instance)
		}
	}

	return slices.ContainsFunc(suppliers, func(supplier *eval.Instance) bool {
		return supplier.Exists() && !m.OnOtherCluster(supplier, resource)
	})
}
