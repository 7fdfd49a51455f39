package barrier

import (
	"cmp"
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
)

// needs knows what the objects on a cluster need in order to become ready.
type needs struct {
	*facts
	// offered holds every configured object, by kind.
	offered map[string][]offer
	// controllers are the pending releases and add-ons, each under the names that it is published by.
	controllers []controller
}

type offer struct {
	kubernetes.Object
	by *member
}

type controller struct {
	*eval.Instance
	names []string
}

func (f *facts) indexNeeds() needs {
	n := needs{facts: f, offered: map[string][]offer{}}
	for _, m := range f.members {
		if !m.IsConfigured() || !m.Node.IsManaged() || m.after.release != nil && !m.installs() {
			continue
		}
		for _, object := range f.made(m) {
			if m.after.release != nil {
				object.Namespace = cmp.Or(object.Namespace, m.after.release.Namespace)
			}
			kind := object.Kind
			if kubernetes.IsAddressPool(object.GroupKind) {
				kind, object.IsDefault = kubernetes.LoadBalancerClass, true
			}
			n.offered[kind] = append(n.offered[kind], offer{object, m})
		}
		if m.after.release != nil {
			n.controllers = append(n.controllers, controller{m.Instance, []string{m.after.release.Chart, f.chartOf(m).Name}})
		}
	}
	for instance := range f.allInstances {
		if argument := providers.For(instance.Address.Resource).AddOnName; argument != "" && instance.IsPending() {
			n.controllers = append(n.controllers, controller{instance, []string{argumentText(instance, argument)}})
		}
	}
	return n
}

// of returns the changes that give a member's objects what they name, and those that serve them.
func (n needs) of(m *member) (named, serving []*eval.Instance) {
	type need struct {
		kubernetes.Reference
		namespace string
	}
	var queue []need
	want := func(object kubernetes.Object) {
		for _, r := range object.Uses {
			queue = append(queue, need{r, object.Namespace})
		}
	}
	for _, object := range n.made(m) {
		if m.after.release != nil {
			object.Namespace = cmp.Or(object.Namespace, m.after.release.Namespace)
		}
		// A class needs its driver only for a claim.
		if object.Kind != kubernetes.StorageClass {
			want(object)
		}
	}
	for seen := map[need]bool{}; len(queue) > 0; queue = queue[1:] {
		wanted, isOffered := queue[0], false
		if seen[wanted] {
			continue
		}
		seen[wanted] = true
		for _, o := range n.offered[wanted.Kind] {
			elsewhere := n.isElsewhere(o.by.Instance, m) || !kubernetes.IsClusterWide(o.GroupKind) && wanted.Kind != kubernetes.LoadBalancerClass &&
				o.Namespace != "" && wanted.namespace != "" && o.Namespace != wanted.namespace
			if elsewhere || o.Name != wanted.Name && (wanted.Name != "" || !o.IsDefault) {
				continue
			}
			want(o.Object)
			// A release that brings a class or a driver is its controller.
			if isOffered, named = true, append(named, o.by.Instance); o.by.after.release != nil && (wanted.Kind == kubernetes.IngressClass || wanted.Kind == kubernetes.CSIDriver) {
				serving = append(serving, o.by.Instance)
			}
		}
		if wanted.Kind == kubernetes.StorageClass && !isOffered {
			// A class from elsewhere may have any driver.
			queue = append(queue, need{Reference: kubernetes.Reference{Kind: kubernetes.CSIDriver}})
		}
		for _, c := range n.controllers {
			if slices.ContainsFunc(c.names, func(name string) bool { return kubernetes.KnownToServe(name, wanted.Reference) }) && !n.isElsewhere(c.Instance, m) {
				serving = append(serving, c.Instance)
			}
		}
	}
	other := func(i *eval.Instance) bool { return i == m.Instance || !i.IsPending() }
	return slices.DeleteFunc(lists.Distinct(named), other), slices.DeleteFunc(lists.Distinct(serving), other)
}
