package barrier

import (
	"cmp"
	"slices"

	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// identity names an object outside Terraform: one on a cluster, a release, or a file.
type identity struct {
	kind            kube.GroupKind
	namespace, name string
}

// identitiesOf includes what a release renders: a chart may take over what was
// managed one by one, or give it up.
func (b *builder) identitiesOf(s side) []identity {
	var identities []identity
	if s.release != nil {
		identities = append(identities, identity{kube.GroupKind{Kind: "helm release"}, s.release.Namespace, s.release.Name})
		for _, object := range b.readChart(*s.release).Objects {
			identities = append(identities, identityOf(object, s.release.Namespace))
		}
	}
	for _, object := range s.objects {
		identities = append(identities, identityOf(object, ""))
	}
	return distinct(identities)
}

// identityOf puts an object that names no namespace in the one given. It counts
// none as the default one, where the providers put such an object.
func identityOf(object kube.Object, namespace string) identity {
	namespace = cmp.Or(object.Namespace, namespace)
	if namespace == "default" || kube.IsClusterWide(object.GroupKind) {
		namespace = ""
	}
	return identity{object.GroupKind, namespace, object.Name}
}

// handovers blocks the creation of an object that another address deletes. In
// one apply the delete could land last, and leave the state with a phantom.
func (b *builder) handovers() {
	leaving := map[identity][]*forecast.Instance{}
	creates := slices.ContainsFunc(b.members, func(m *member) bool { return m.Action() == planjson.Create })
	for instance := range b.allInstances {
		action, m := instance.Action(), b.memberOf[instance]
		if creates && action == planjson.Delete && m != nil && instance.Before() == nil {
			b.warn(splitter.WarnInput, locate(instance), "", "A log does not say which object the delete of %s removes. If another address creates "+
				"the same one, the delete must go first: add the plan's JSON with --from-plan to find out.", instance.Address)
		}
		var ids []identity
		switch {
		case action == planjson.Delete || action == planjson.Replace:
			ids = b.identitiesBefore(instance)
		case action == planjson.Update && creates && m != nil && m.after.release != nil && b.chartOf(m).Readable:
			// An upgrade deletes what the chart no longer renders.
			kept := b.identitiesAfter(instance)
			ids = slices.DeleteFunc(b.identitiesBefore(instance), func(id identity) bool { return slices.Contains(kept, id) })
		}
		for _, id := range ids {
			leaving[id] = append(leaving[id], instance)
		}
	}
	if len(leaving) == 0 {
		return
	}
	for instance := range b.allInstances {
		if !isNew(instance) {
			continue
		}
		for _, id := range b.identitiesAfter(instance) {
			for _, old := range leaving[id] {
				m := b.memberOf[instance]
				// The engine orders a replacement or upgrade before what depends on it.
				ordered := old.Action() != planjson.Delete && b.dependsOn(instance.Node, old.Node)
				if old == instance || id.name == "" || ordered || m != nil && b.isElsewhere(old, m) {
					continue
				}
				b.block(instanceConsumer(instance), []*forecast.Instance{old}, splitter.Reason{
					Kind: splitter.BarrierHandover, Evidence: splitter.Proven, Detail: "creates the very object that it deletes",
				})
			}
		}
	}
}

func (b *builder) identitiesBefore(instance *forecast.Instance) []identity {
	if m := b.memberOf[instance]; m != nil {
		return b.identitiesOf(m.before)
	}
	if isLocalFile(instance.Address.Resource) {
		return []identity{{name: b.filenameOf(instance.Before())}}
	}
	return nil
}

func (b *builder) identitiesAfter(instance *forecast.Instance) []identity {
	if m := b.memberOf[instance]; m != nil {
		return b.identitiesOf(m.after)
	}
	if isLocalFile(instance.Address.Resource) {
		return []identity{{name: b.filenameOf(instance.After([]string{"filename"}))}}
	}
	return nil
}
