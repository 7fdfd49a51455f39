package barrier

import (
	"slices"
	"sync"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// earlyLookups parts what makes a thing from what looks it up, with a reference between the two or
// only the same name. It has no way down, since a destroy reads nothing that is gone.
var earlyLookups = rule{up: func(f *facts, out *findings) {
	makers := sync.OnceValue(func() map[identity][]*member { return indexMakers(f) })
	for l := range f.lookups {
		s := best(
			func() found { return makersOnCluster(f, l, makers) },
			func() found { return namesakes(f, l) },
			func() found { return listedThings(f, l) },
			func() found { return installersBehind(f, l) },
			func() found { return importSources(f, l) },
		)
		reason := splitter.Reason{Kind: splitter.BarrierRead, Detail: readsAbsent}
		if l.Node.IsManaged() {
			reason.Detail = "imports something that is not there yet"
		}
		s = s.unless(func(i *eval.Instance) bool { return i == l.Instance || f.dependsOn(i.Node, l.Node) })
		if l.empty && len(s.suppliers) > 0 {
			reason.Observed = out.explain(failuresBehind(f, l.Node)...)
		}
		out.awaitRead(f, l.Instance, s, reason)
	}
}}

// failuresBehind returns the errors of expressions that an empty read feeds.
func failuresBehind(f *facts, data *config.Node) []*failure {
	return slices.DeleteFunc(slices.Clone(f.failures), func(failed *failure) bool {
		cause := failed.Class.Cause
		return cause != planjson.Unrecognized && (cause != planjson.Mistake || !failed.Address.IsZero()) ||
			!slices.ContainsFunc(failed.nodes, func(n *config.Node) bool { return f.dependsOn(n, data) })
	})
}

// indexMakers files what installs an object under its kind, and under its kind and name. An import makes nothing.
func indexMakers(f *facts) map[identity][]*member {
	makers := map[identity][]*member{}
	for _, m := range f.members {
		if !m.installs() || len(m.Node.Imports) > 0 {
			continue
		}
		objects, _ := madeWithNamespace(f, m)
		var ids []identity
		for _, o := range objects {
			ids = append(ids, identity{kind: o.GroupKind}, identity{kind: o.GroupKind, name: o.Name})
		}
		for _, id := range lists.Distinct(ids) {
			makers[id] = append(makers[id], m)
		}
	}
	return makers
}

// madeWithNamespace returns a member's objects, the namespace that a release creates among them, and that of those which name none.
func madeWithNamespace(f *facts, m *member) (objects []kubernetes.Object, namespace string) {
	objects = f.made(m)
	if release := m.after.release; release != nil {
		if namespace = release.Namespace; release.CreateNamespace {
			objects = append(slices.Clip(objects), kubernetes.Object{GroupKind: kubernetes.NamespaceKind, Name: namespace})
		}
	}
	return objects, namespace
}

// makersOnCluster finds the object among those of resources and charts.
func makersOnCluster(f *facts, l lookup, index func() map[identity][]*member) found {
	m := f.memberOf[l.Instance]
	if m == nil || len(m.after.objects) == 0 {
		return found{}
	}
	wanted := m.after.objects[0]
	makers := slices.DeleteFunc(slices.Clone(index()[identity{kind: wanted.GroupKind, name: wanted.Name}]), func(other *member) bool {
		objects, namespace := madeWithNamespace(f, other)
		finds := func(o kubernetes.Object) bool { return wanted.Finds(o, namespace) }
		isThere := !l.empty && !isNew(other.Instance) && (len(f.held(other)) == 0 || slices.ContainsFunc(f.held(other), finds))
		return isThere || f.isElsewhere(other.Instance, m) || !slices.ContainsFunc(objects, finds)
	})
	if !wanted.IsList {
		return f.oneOf(makers, m)
	}
	return proven(instancesOf(makers)...)
}

// installersBehind finds, for an object that no chart renders, the new code that its lookup refers to.
func installersBehind(f *facts, l lookup) found {
	m := f.memberOf[l.Instance]
	if m == nil || l.Node.IsManaged() {
		return found{}
	}
	return inferred(f.nearestTo(m, func(i *eval.Instance) bool {
		return isNew(i) && !f.isElsewhere(i, m) && !f.dependsOn(m.provider.node, i.Node) && (f.isOpaque(i) || f.startsOperator(i))
	})...)
}

// importSources finds the new things that a known id comes from or, once an import has failed, that its resource depends on.
func importSources(f *facts, l lookup) found {
	if slices.ContainsFunc(f.forecast.Waits(l.Node), eval.Wait.Defers) {
		return found{}
	}
	var sources []*config.Node
	for _, imported := range l.Node.Imports {
		if id := imported.Block.Body.Attributes["id"]; id != nil {
			sources = append(sources, imported.Module.References(id.Expr)...)
		}
	}
	if len(f.failuresOf(instanceConsumer(l.Instance), planjson.FailedImport)) > 0 {
		sources = append(sources, declaredDependencies(l.Node)...)
	}
	return inferred(f.newBehind(sources)...)
}
