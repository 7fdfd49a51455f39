package barrier

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// withErrorsPlaced returns the facts with an address on each error that the engine gives with
// neither that nor a line. Until then what failed, and all behind it, passes for unchanged.
func (f *facts) withErrorsPlaced(ctx context.Context) (*facts, error) {
	if len(f.failuresAt[nil]) == 0 {
		return f, nil
	}
	in, run := f.Input, *f.Evidence.Run
	in.Evidence.Run, run.Diagnostics = &run, nil
	for _, d := range f.Evidence.Run.Diagnostics {
		var suspects []addrs.Instance
		if !d.Warning && d.Address.IsZero() && d.Range.File == "" && d.Provider.Type == "" {
			suspects = append(f.failedRefreshes(d.Class), f.namedIn(d.Detail)...)
		}
		if len(suspects) == 0 {
			run.Diagnostics = append(run.Diagnostics, d)
		}
		for _, d.Address = range lists.Distinct(suspects) {
			run.Diagnostics = append(run.Diagnostics, d)
		}
	}
	return newFacts(ctx, in, f.stored)
}

// failedRefreshes returns the manifests whose refresh may have failed in this way: the first of those that the plan is silent on.
func (f *facts) failedRefreshes(class planjson.Class) (suspects []addrs.Instance) {
	if class.Cause != planjson.MissingKind && !class.DroppedVersion {
		return nil
	}
	silent := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool {
		refreshed := !f.Evidence.Run.HasValues && m.Prior != nil
		return m.ImportID == nil || m.Change != nil || refreshed || m.Node != nil && !f.forecast.Planned(m.Node)
	})
	fits := func(o kubernetes.Object) bool {
		return class.Kind == "" || class.Kind == o.Kind && class.Group == o.Group
	}
	for _, m := range silent {
		if slices.ContainsFunc(slices.Concat(m.before.objects, m.after.objects), fits) &&
			!slices.ContainsFunc(silent, func(other *member) bool { return f.dependsOn(m.Node, other.Node) }) {
			suspects = append(suspects, m.Address)
		}
	}
	return suspects
}

// attributePath finds what may be an address with the path of an attribute after it.
var attributePath = regexp.MustCompile(`(?:[\w-]+(?:\[[^\]]+\])?\.){2,}`)

// namedIn returns the instance of the configuration whose attribute a text speaks of, if there is one.
func (f *facts) namedIn(text string) []addrs.Instance {
	for _, path := range attributePath.FindAllString(text, -1) {
		for end := len(path) - 1; end > 0; end = strings.LastIndex(path[:end], ".") {
			if address, err := addrs.ParseInstance(path[:end]); err == nil && f.Config.Block(address.Block()) != nil {
				return []addrs.Instance{address}
			}
		}
	}
	return nil
}
