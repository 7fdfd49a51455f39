package barrier

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/eval"
)

// namespaces is what the inventory says of namespaces, by name.
type namespaces struct {
	// makers are pending changes that are the namespace, and bringers are
	// releases that create it on the side.
	makers, bringers map[string][]*member
	// inUse holds the providers on whose cluster the state has it, or something in it.
	inUse map[string][]*provider
	// unnamed are makers whose name is not known yet.
	unnamed []*member
}

func (f *facts) indexNamespaces() *namespaces {
	index := &namespaces{makers: map[string][]*member{}, bringers: map[string][]*member{}, inUse: map[string][]*provider{}}
	for _, m := range f.members {
		if m.Exists() && !isNew(m.Instance) {
			for _, name := range lists.Distinct(append(m.before.namespaces(), namespacesAmong(m.before.objects)...)) {
				if !slices.Contains(index.inUse[name], m.provider) {
					index.inUse[name] = append(index.inUse[name], m.provider)
				}
			}
		}
		if !m.installs() || !isNew(m.Instance) || len(m.Node.Imports) > 0 && m.Change == nil {
			continue
		}
		for _, name := range namespacesAmong(m.after.objects) {
			index.makers[name] = append(index.makers[name], m)
		}
		if slices.ContainsFunc(m.after.objects, func(o kubernetes.Object) bool { return o.GroupKind == kubernetes.NamespaceKind && o.Name == "" }) {
			index.unnamed = append(index.unnamed, m)
		}
		if release := m.after.release; release != nil && release.CreateNamespace {
			index.bringers[release.Namespace] = append(index.bringers[release.Namespace], m)
		}
	}
	return index
}

// namespacesAmong returns the names of the objects that are namespaces.
func namespacesAmong(objects []kubernetes.Object) []string {
	var names []string
	for _, object := range objects {
		if object.GroupKind == kubernetes.NamespaceKind && object.Name != "" {
			names = append(names, object.Name)
		}
	}
	return names
}

// namespaces returns those that the release or the objects are in.
func (s side) namespaces() []string {
	var names []string
	if s.release != nil {
		names = append(names, s.release.Namespace)
	}
	for _, object := range s.objects {
		names = append(names, object.Namespace)
	}
	return slices.DeleteFunc(lists.Distinct(names), func(name string) bool { return name == "" || kubernetes.SystemNamespace(name) })
}

// namespaceSuppliers ranks what may create a namespace. Unless it is known to
// be missing, it stops at what is proven, and trusts the state.
func (f *facts) namespaceSuppliers(index *namespaces, m *member, name string, missing bool) found {
	if !missing && (f.sharesCluster(m, index.inUse[name]) || slices.Contains(f.Hints.Installed.Namespaces, name)) {
		// Only a namespace that is replaced goes away for a while.
		return f.oneOf(slices.DeleteFunc(slices.Clone(index.makers[name]), func(maker *member) bool { return !maker.Exists() }), m)
	}
	tiers := []tier{
		f.declaredTier(m, func(supply settings.Supply) bool { return slices.Contains(supply.Namespaces, name) }),
		func() found { return f.oneOf(index.makers[name], m) },
		func() found {
			renderers := slices.DeleteFunc(slices.Clone(f.releases), func(other *member) bool {
				return other == m || !other.installs() || !slices.Contains(namespacesAmong(f.made(other)), name)
			})
			return f.oneOf(append(renderers, index.bringers[name]...), m)
		},
	}
	if missing {
		tiers = append(tiers, f.opaqueTiers(m, func(*eval.Instance) bool { return false })...)
	}
	return best(tiers...)
}

// unnamedMakersFor matches namespaces whose name is not known yet by where it comes from.
func (f *facts) unnamedMakersFor(index *namespaces, m *member) []*eval.Instance {
	named := m.after.release != nil && m.after.release.Namespace != "" ||
		slices.ContainsFunc(m.after.objects, func(o kubernetes.Object) bool { return o.Namespace != "" || kubernetes.IsClusterWide(o.GroupKind) })
	if len(index.unnamed) == 0 || named {
		return nil
	}
	originsOf := func(m *member) []eval.Origin { return m.ArgumentSources(m.Reads...).Origins }
	own := originsOf(m)
	var makers []*eval.Instance
	for _, maker := range index.unnamed {
		shared := slices.ContainsFunc(originsOf(maker), func(o eval.Origin) bool { return slices.Contains(own, o) })
		if shared && maker != m && !f.isElsewhere(maker.Instance, m) && !f.dependsOn(maker.Node, m.Node) {
			makers = append(makers, maker.Instance)
		}
	}
	return makers
}

// namespacesNeeded returns those that must be there before a member is applied.
func (f *facts) namespacesNeeded(m *member) []string {
	if m.after.release == nil {
		return m.after.namespaces()
	}
	made := f.made(m)
	own := namespacesAmong(made)
	if m.after.release.CreateNamespace {
		own = append(own, m.after.release.Namespace)
	}
	return slices.DeleteFunc(side{made, m.after.release}.namespaces(), func(name string) bool { return slices.Contains(own, name) })
}
