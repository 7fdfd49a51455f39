package barrier

import (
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

func (s side) identities() []identity {
	var identities []identity
	if s.release != nil {
		identities = append(identities, identity{kube.GroupKind{Kind: "helm release"}, s.release.Namespace, s.release.Name})
	}
	for _, object := range s.objects {
		identities = append(identities, identityOf(object, ""))
	}
	return identities
}

// identityOf counts no namespace as the default one, where the providers put such an object.
func identityOf(object kube.Object, namespace string) identity {
	if object.Namespace != "" {
		namespace = object.Namespace
	}
	if namespace == "default" {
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
		if action := instance.Action(); action == planjson.Delete || action == planjson.Replace {
			if creates && action == planjson.Delete && b.memberOf[instance] != nil && instance.Before() == nil {
				b.warn(splitter.WarnInput, locate(instance), "", "A log does not say which object the delete of %s removes. If another address creates "+
					"the same one, the delete must go first: add the plan's JSON with --from-plan to find out.", instance.Address)
			}
			for _, id := range b.identitiesBefore(instance) {
				leaving[id] = append(leaving[id], instance)
			}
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
				// The engine orders a replacement before what depends on it.
				ordered := old.Action() == planjson.Replace && b.dependsOn(instance.Node, old.Node)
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
		return m.before.identities()
	}
	if isLocalFile(instance.Address.Resource) {
		return []identity{{name: b.filenameOf(instance.Before())}}
	}
	return nil
}

func (b *builder) identitiesAfter(instance *forecast.Instance) []identity {
	if m := b.memberOf[instance]; m != nil {
		identities := m.after.identities()
		if m.after.release != nil {
			// A chart may take over what was managed one by one.
			for _, object := range b.made(m) {
				identities = append(identities, identityOf(object, ""), identityOf(object, m.after.release.Namespace))
			}
		}
		return distinct(identities)
	}
	if isLocalFile(instance.Address.Resource) {
		return []identity{{name: b.filenameOf(instance.After([]string{"filename"}))}}
	}
	return nil
}
