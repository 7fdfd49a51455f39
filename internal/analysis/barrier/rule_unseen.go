package barrier

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// unseen names what could not be seen, and may hide a barrier.
var unseen = rule{up: func(f *facts, out *findings) {
	missingModules(f, out)
	unconfiguredBesideCluster(f, out)
	assumedUnchanged(f, out)
	if f.Evidence.Run == nil {
		unreadCharts(f, out)
		for _, failed := range f.forecast.Failures() {
			out.warnUnsure("whether "+failed.Node.String()+" can be planned", []eval.Doubt{failed.Doubt})
		}
	}
}, down: missingModules}

func missingModules(f *facts, out *findings) {
	for _, module := range f.Config.Modules() {
		if module.Missing && f.forecast.IsCalled(module) {
			out.gap(splitter.GapModule, location(module.Call.Range), "%s is not installed. %q installs it, and needs no backend.", module.Call, f.Engine+" get")
		}
	}
}

func unconfiguredBesideCluster(f *facts, out *findings) {
	clusters := slices.DeleteFunc(slices.Clone(f.Config.Nodes), func(n *config.Node) bool {
		return !n.IsManaged() || providers.For(n.Resource).Cluster == nil || !slices.ContainsFunc(f.forecast.Instances(n), isNew)
	})
	for _, node := range f.Config.Nodes {
		if len(clusters) == 0 || node.Kind != config.Provider || node.IsConfigured() {
			continue
		}
		users := f.usersOf(node)
		if i := slices.IndexFunc(users, func(n *config.Node) bool { return providers.TalksToCluster(n.Resource) }); i >= 0 {
			out.gap(splitter.GapProvider, location(users[i].Range), "%s has no configuration, so only the environment says which cluster %s goes to. "+
				"If that is %s, it takes a further stage: configure the provider from it.", node, users[i], clusters[0])
		}
	}
}

// assumedUnchanged says where the forecast could not have seen a removed argument.
func assumedUnchanged(f *facts, out *findings) {
	var assumed []*eval.Instance
	for instance := range f.allInstances {
		if instance.Node != nil && !f.forecast.Planned(instance.Node) && instance.AssumedUnchanged() {
			assumed = append(assumed, instance)
		}
	}
	if len(assumed) > 0 {
		out.warn(splitter.WarnUnsure, locate(assumed[0]), "", "Skipped instances that are taken to be unchanged: %d, such as %s. "+
			"The arguments that they set match the state, but only their provider could tell of one that was removed.", len(assumed), assumed[0].Address)
	}
}

// unreadCharts passes over a release that is alone on its cluster: whatever it holds, it has nothing to wait for.
func unreadCharts(f *facts, out *findings) {
	for _, m := range f.releases {
		matters := func(other *member) bool {
			return other != m && !f.isElsewhere(other.Instance, m) && (other.after.release != nil || !other.Node.IsManaged() || len(f.kindsUsed(other)) > 0 ||
				slices.ContainsFunc(other.after.objects, func(o kubernetes.Object) bool { return o.Defines != nil }))
		}
		if !slices.ContainsFunc(f.members, matters) || f.chartOf(m).Readable {
			continue
		}
		remedy := ""
		if f.chartOf(m).Fetchable {
			remedy = ` "tfsplit check --fetch" downloads it.`
		}
		out.warn(splitter.WarnUnsure, locate(m.Instance), "", "Could not read the chart of %s: %s.%s", m.Node, f.chartOf(m).Why, remedy)
		out.gap(splitter.GapChart, splitter.Location{}, "A chart that could not be read may install a kind, or need one.")
	}
}

// forecastGaps comes after the rules, since it holds the limits that their questions passed.
func (out *findings) forecastGaps(f *facts) {
	for _, d := range f.forecast.Gaps() {
		if d.Kind == eval.NoValue {
			out.gap(splitter.GapVariable, location(d.Variable.Range), "%s has no value, and a barrier hangs on it. Give it with --var or --var-file.", d.Variable)
		} else {
			out.gap(splitter.GapExpression, location(d.At), "An expression could not be evaluated: %s.", d.Why)
		}
	}
}
