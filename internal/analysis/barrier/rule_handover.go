package barrier

import (
	"cmp"
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// identity names an object outside Terraform: one on a cluster, a release, or a file.
type identity struct {
	kind            kubernetes.GroupKind
	namespace, name string
}

// identitiesOf includes what a release renders: a chart may take over what was
// managed one by one, or give it up.
func identitiesOf(f *facts, s side) []identity {
	var identities []identity
	if s.release != nil {
		identities = append(identities, identity{kubernetes.GroupKind{Kind: "helm release"}, s.release.Namespace, s.release.Name})
		for _, object := range f.readChart(*s.release).Objects {
			identities = append(identities, identityOf(object, s.release.Namespace))
		}
	}
	for _, object := range s.objects {
		identities = append(identities, identityOf(object, ""))
	}
	return lists.Distinct(identities)
}

// identityOf puts an object that names no namespace in the one given. It counts
// none as the default one, where the providers put such an object.
func identityOf(object kubernetes.Object, namespace string) identity {
	namespace = cmp.Or(object.Namespace, namespace)
	if namespace == "default" || kubernetes.IsClusterWide(object.GroupKind) {
		namespace = ""
	}
	return identity{object.GroupKind, namespace, object.Name}
}

// handovers blocks the creation of an object that another address deletes. In
// one apply the delete could land last, and leave the state with a phantom.
var handovers = rule{up: awaitDeletes}

func awaitDeletes(f *facts, out *findings) {
	leaving := map[identity][]*eval.Instance{}
	creates := slices.ContainsFunc(f.members, func(m *member) bool { return m.Action() == planjson.Create })
	for instance := range f.allInstances {
		action, m := instance.Action(), f.memberOf[instance]
		if creates && action == planjson.Delete && m != nil && instance.Before() == nil {
			out.warn(splitter.WarnInput, locate(instance), "", "A log does not say which object the delete of %s removes. If another address creates "+
				"the same one, the delete must go first: add the plan's JSON with --from-plan to find out.", instance.Address)
		}
		var ids []identity
		switch {
		case action == planjson.Delete || action == planjson.Replace:
			ids = identitiesBefore(f, instance)
		case action == planjson.Update && creates && m != nil && m.after.release != nil && f.chartOf(m).Readable:
			// An upgrade deletes what the chart no longer renders.
			kept := identitiesAfter(f, instance)
			ids = slices.DeleteFunc(identitiesBefore(f, instance), func(id identity) bool { return slices.Contains(kept, id) })
		}
		for _, id := range ids {
			if id.name != "" {
				leaving[id] = append(leaving[id], instance)
			}
		}
	}
	if len(leaving) == 0 {
		return
	}
	for instance := range f.allInstances {
		if !isNew(instance) {
			continue
		}
		for _, id := range identitiesAfter(f, instance) {
			for _, old := range leaving[id] {
				m := f.memberOf[instance]
				// The engine orders a replacement or upgrade before what depends on it.
				ordered := old.Action() != planjson.Delete && f.dependsOn(instance.Node, old.Node)
				if old == instance || ordered || m != nil && f.isElsewhere(old, m) {
					continue
				}
				out.block(instanceConsumer(instance), proven(old), splitter.Reason{Kind: splitter.BarrierHandover, Detail: "creates the very object that it deletes"})
			}
		}
	}
}

func identitiesBefore(f *facts, instance *eval.Instance) []identity {
	if m := f.memberOf[instance]; m != nil {
		return identitiesOf(f, m.before)
	}
	return []identity{{name: f.cleanPath(kubernetes.Text(instance.Before(), providers.For(instance.Address.Resource).File))}}
}

func identitiesAfter(f *facts, instance *eval.Instance) []identity {
	if m := f.memberOf[instance]; m != nil {
		return identitiesOf(f, m.after)
	}
	return []identity{{name: f.fileOf(instance)}}
}
