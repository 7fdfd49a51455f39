package barrier

import (
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// cloudAPIs parts what enables a cloud's API from the data sources that call it.
var cloudAPIs = rule{up: func(f *facts, out *findings) {
	var enablers []*eval.Instance
	for instance := range f.allInstances {
		if instance.Action() == planjson.Create && providers.For(instance.Address.Resource).Enables != "" {
			enablers = append(enablers, instance)
		}
	}
	if len(enablers) == 0 {
		return
	}
	for l := range f.lookups {
		needsAPI := f.provider(l.Node.Provider).known.NeedsAPI
		if l.answered || needsAPI == nil {
			continue
		}
		scope := providers.Identity{Within: identityArguments(l.Instance).Within}
		s := found{suppliers: enablers, evidence: splitter.Known}.unless(func(enabler *eval.Instance) bool {
			service := argumentText(enabler, providers.For(enabler.Address.Resource).Enables)
			return !needsAPI(l.Address.Resource.Type, service) || scope.Excludes(identityArguments(enabler))
		})
		out.awaitRead(f, l.Instance, s, splitter.Reason{Kind: splitter.BarrierRead, Detail: "calls an API that is not enabled yet"})
	}
}}
