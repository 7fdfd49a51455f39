package barrier

import (
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// schemalessValues blocks a custom resource with no schema until all of its manifest is known.
// The provider takes the types from the values, and an unknown has none yet.
var schemalessValues = rule{up: func(f *facts, out *findings) {
	for _, m := range f.members {
		if !m.IsConfigured() || !m.mayDryRun() {
			continue
		}
		sources := m.ArgumentSources(m.Manifest)
		if len(sources.Origins) == 0 || neverSettles(sources) != "" {
			continue
		}
		reason := splitter.Reason{Kind: splitter.BarrierUnknown, Detail: "has no schema, and a value that is not known yet"}
		failures := f.failuresOf(m.consumer(), planjson.Unrecognized)
		switch schemaless, known := f.isSchemaless(m); {
		case schemaless:
			reason.Observed = out.explain(failures...)
			out.block(m.consumer(), proven(sources.Instances()...), reason)
		case !known:
			for _, failed := range failures {
				reason.Observed = out.fallback(failed).explain(failed)
				out.fallback(failed).block(m.consumer(), inferred(sources.Instances()...), reason)
			}
		}
	}
}}
