package barrier

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// member is an instance that is a Kubernetes object or a Helm release.
type member struct {
	*eval.Instance
	providers.Resource
	provider *provider
	// after is what the configuration asks for, and before what the state holds.
	after, before side
}

type side struct {
	objects []kubernetes.Object
	release *kubernetes.Release
}

// inventory is all that the configuration and the state have in clusters.
type inventory struct {
	members  []*member
	memberOf map[*eval.Instance]*member
	// releases are the members that are configured as a Helm release.
	releases []*member
	// The rest is filled when first needed, since it takes reading charts.
	definers    map[kubernetes.GroupKind][]definer
	presentKind map[kubernetes.GroupKind][]presence
	chartsRead  bool
}

// definer is a pending change that installs a CRD.
type definer struct {
	*member
	definition *kubernetes.Definition
}

// presence is evidence that a cluster has a kind.
type presence struct {
	provider *provider
	// versions is empty where they are not known.
	versions   []string
	definition *kubernetes.Definition
}

func (f *facts) takeInventory() {
	f.memberOf = map[*eval.Instance]*member{}
	for instance := range f.allInstances {
		resource := instance.Address.Resource
		known := providers.For(resource)
		if known.Reads == nil {
			continue
		}
		m := &member{Instance: instance, Resource: known, provider: f.providerAt(f.providerOf(instance), instance.ProviderKey())}
		if after := instance.After(m.Reads); instance.IsConfigured() || len(after) > 0 {
			m.after = m.read(after)
		}
		if before := instance.Before(); before != nil && resource.Mode == addrs.Managed {
			m.before = m.read(before)
		} else if instance.Exists() && instance.Action() == planjson.NoOp {
			m.before = m.after
		}
		f.members, f.memberOf[instance] = append(f.members, m), m
		if m.after.release != nil {
			f.releases = append(f.releases, m)
		}
	}
}

func (m *member) read(attributes kubernetes.Attributes) side {
	if m.Release != nil {
		return side{release: new(m.Release(attributes, m.provider.Settings))}
	}
	return side{objects: []kubernetes.Object{m.Object(attributes)}}
}

func (m *member) consumer() consumer { return instanceConsumer(m.Instance) }

// installs reports whether applying the member puts something on its cluster.
func (m *member) installs() bool {
	return m.IsPending() && (m.after.release != nil || len(m.after.objects) > 0)
}

// made returns the objects that applying a member puts on its cluster.
func (f *facts) made(m *member) []kubernetes.Object {
	if m.after.release == nil {
		return m.after.objects
	}
	contents := f.chartOf(m)
	if isNew(m.Instance) || f.Evidence.Gone[m.Address] {
		return slices.Concat(contents.Objects, contents.CRDs)
	}
	// An upgrade leaves the crds folder alone.
	return contents.Objects
}

// held returns the objects that a member has on its cluster now.
func (f *facts) held(m *member) []kubernetes.Object {
	before, after := m.before.release, m.after.release
	if before == nil {
		return m.before.objects
	}
	// A local chart that was changed in place no longer shows what it installed.
	if after != nil && m.IsPending() && before.Repository == "" && before.Chart == after.Chart && before.Version != after.Version {
		return nil
	}
	contents := f.readChart(*before)
	return slices.Concat(contents.Objects, contents.CRDs)
}

// chartOf returns the contents of a pending release. The first call reads the
// charts of all of them side by side.
func (f *facts) chartOf(m *member) helm.Contents {
	if !f.chartsRead {
		f.readCharts(runtime.GOMAXPROCS(0))
	}
	return f.readChart(*m.after.release)
}

func (f *facts) readCharts(atOnce int) {
	f.chartsRead = true
	var readers errgroup.Group
	readers.SetLimit(atOnce)
	for _, m := range f.releases {
		if m.installs() {
			readers.Go(func() error { f.readChart(*m.after.release); return nil })
		}
	}
	_ = readers.Wait()
}

// definersOf returns the pending changes, on any cluster, that install a kind.
func (f *facts) definersOf(kind kubernetes.GroupKind) []definer {
	if f.definers == nil {
		f.definers = map[kubernetes.GroupKind][]definer{}
		for _, m := range f.members {
			if !m.installs() {
				continue
			}
			for _, object := range f.made(m) {
				if d := object.Defines; d != nil {
					f.definers[d.GroupKind] = append(f.definers[d.GroupKind], definer{m, d})
				}
			}
		}
	}
	return f.definers[kind]
}

// presenceOf returns what shows that the cluster of a provider has a kind: it
// is in the state there, as an object or a CRD, or a manifest of it planned well.
func (f *facts) presenceOf(p *provider, kind kubernetes.GroupKind, version string) []presence {
	if f.presentKind == nil {
		f.presentKind = map[kubernetes.GroupKind][]presence{}
		note := func(m *member, objects []kubernetes.Object) {
			for _, object := range objects {
				if !kubernetes.BuiltIn(object.GroupKind) {
					f.presentKind[object.GroupKind] = append(f.presentKind[object.GroupKind], presence{provider: m.provider, versions: []string{object.Version}})
				}
			}
		}
		for _, m := range f.members {
			if m.plannedWell() {
				note(m, m.after.objects)
			}
			if !m.Exists() || m.Action() == planjson.Delete || f.Evidence.Gone[m.Address] {
				continue
			}
			held := f.held(m)
			note(m, held)
			for _, object := range held {
				if d := object.Defines; d != nil {
					f.presentKind[d.GroupKind] = append(f.presentKind[d.GroupKind], presence{m.provider, d.Versions, d})
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f.presentKind[kind]), func(found presence) bool {
		return !serves(found.versions, version) || f.likeness(p, found.provider) == kubeconfig.Different
	})
}

func serves(versions []string, version string) bool {
	return version == "" || len(versions) == 0 || slices.Contains(versions, version)
}

// plannedWell reports whether the member's own cluster accepted its kind in the plan.
func (m *member) plannedWell() bool {
	return m.Address.Resource.Mode == addrs.Managed && m.checksAtPlan() && m.Change != nil && len(m.provider.waitsOn) == 0
}

// checksAtPlan reports whether a missing kind fails the member's plan, and not only its apply.
func (m *member) checksAtPlan() bool {
	return m.Manifest != "" || m.Address.Resource.Mode == addrs.Data || m.after.release != nil && m.DryRuns(m.provider.Settings)
}

// mayDryRun reports whether the member is a custom resource that the plan has yet to accept.
func (m *member) mayDryRun() bool {
	return m.Manifest != "" && !m.plannedWell() && len(m.after.objects) == 1 &&
		m.after.objects[0].Kind != "" && !kubernetes.BuiltIn(m.after.objects[0].GroupKind)
}
