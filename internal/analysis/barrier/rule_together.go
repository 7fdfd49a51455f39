package barrier

import "tfsplit/splitter"

// declaredTogether holds each group under together in .tfsplit.yaml to one stage.
var declaredTogether = rule{ties: func(f *facts, out *findings) {
	for _, group := range f.Hints.Together {
		if members := f.pendingIn(group...); len(members) > 1 {
			out.ties = append(out.ties, tie{kind: splitter.TieTogether, sources: members, followers: members})
		}
	}
}}
