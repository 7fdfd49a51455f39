package barrier

var rules = []rule{
	declaredOrder, unknownValues, unknownDefaults, schemalessValues,
	unconfiguredProviders, missingKinds, changingSchemas, droppedVersions, missingNamespaces,
	failingReads, earlyLookups, cloudAPIs, handovers,
	pendingMoves, deletes, updates, inheritedCreateBeforeDestroy, triggers, rootOutputs, readiness, declaredTogether,
	duplicateObjects, outsideSteps, fixedPaths, unseen,
}

// A rule is one reason to part changes or to keep them together. It sees the
// facts and its own findings, and nothing of any other rule.
type rule struct {
	// up finds the barriers of an apply, and down those of a destroy. ties finds
	// what matters only where an apply has more than one stage. Any may be nil.
	up, down, ties judge
}

type judge func(*facts, *findings)
