// Package rules lists the rules. Each is defined in one of the packages below this one, and package model explains
// how to write another.
//
// Rules do not see each other's findings. Their order decides only the order of warnings, and which of two preferred
// barriers gives way if together they would form a cycle: the later one does.
package rules

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/rules/cloud"
	"tfsplit/internal/analysis/rules/kubernetes"
	"tfsplit/internal/analysis/rules/terraform"
)

// Apply returns the rules that run for every apply. They find its barriers, and what the review should warn of.
func Apply() []model.Rule {
	return []model.Rule{
		terraform.DeclaredOrder{},
		terraform.UnknownValues{},
		terraform.ImportTargets{},
		cloud.DefaultTags{},
		kubernetes.SchemalessValues{},
		terraform.UnconfiguredProviders{},
		kubernetes.MissingCRDs{},
		kubernetes.ChangingSchemas{},
		kubernetes.DroppedVersions{},
		kubernetes.Reinstalls{},
		kubernetes.MissingNamespaces{},
		terraform.FileFunctions{},
		terraform.DataSources{},
		kubernetes.UnwrittenCharts{},
		terraform.FailedReads{},
		terraform.FilledByUpdates{},
		kubernetes.ObjectLookups{},
		cloud.Lookups{},
		cloud.DisabledAPIs{},
		cloud.NamedParents{},
		kubernetes.Handovers{},
		kubernetes.StartingWebhooks{},
		cloud.Handovers{},
		kubernetes.LateNodes{},
		kubernetes.DuplicateObjects{},
		cloud.OutsideSteps{},
		terraform.FixedPaths{},
		terraform.UnwrittenFiles{},
		terraform.ListsAsKeys{},
		terraform.MissingModules{},
		kubernetes.ImplicitProviders{},
		terraform.UnknownBlocks{},
		terraform.UnsetVariables{},
		terraform.AssumedUnchanged{},
		kubernetes.UnreadableCharts{},
		terraform.FailingExpressions{},
		terraform.DeleteCycles{},
		// A single stage needs this too, because a retry plans it again.
		terraform.SharedValues{},
	}
}

// Ties returns the rules that run only for an apply that has a barrier. They find what a single apply gets right by
// itself, and a targeted one would not.
func Ties() []model.Rule {
	return []model.Rule{
		terraform.Moves{},
		terraform.Deletes{},
		terraform.Updates{},
		terraform.DeferredReads{},
		terraform.InheritedCreateBeforeDestroy{},
		terraform.Triggers{},
		terraform.RootOutputs{},
		kubernetes.ReleaseReadiness{},
		terraform.DeclaredTogether{},
	}
}

// Destroy returns the rules that run for a destroy. See model.Model.DestroyBarriers for the model that they get.
func Destroy() []model.Rule {
	return []model.Rule{
		terraform.DeclaredOrderOnDestroy{},
		terraform.ProvidersOnDestroy{},
		kubernetes.CRDsOnDestroy{},
		kubernetes.NamespacesOnDestroy{},
		kubernetes.ControllersOnDestroy{},
		terraform.MissingModules{},
	}
}

// FailedDestroy returns the rules that run if the plan of a destroy fails. They only diagnose its errors, and their
// model shows the plan as it is.
func FailedDestroy() []model.Rule {
	return []model.Rule{
		kubernetes.RemovedKinds{},
	}
}
