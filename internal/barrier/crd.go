package barrier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/addrs"
	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/internal/settings"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// kindNeed is a kind, in one version, that a member uses.
type kindNeed struct {
	kube.GroupKind
	version string
}

// missingKinds blocks what uses a kind that its cluster lacks.
func (b *builder) missingKinds() {
	// What the plan found missing is missing, whatever the state suggests.
	lacking := map[kindNeed][]*provider{}
	observed := map[*member]bool{}
	for _, f := range b.failures {
		if f.Class.Cause != planjson.MissingKind {
			continue
		}
		m := b.failingMember(f)
		if m == nil {
			continue
		}
		need := kindNeed{kube.GroupKind{Group: f.Class.Group, Kind: f.Class.Kind}, f.Class.Version}
		for _, object := range slices.Concat(m.after.objects, m.before.objects) {
			if object.Kind != "" && (need.Kind == "" || need.GroupKind == object.GroupKind) {
				need = kindNeed{object.GroupKind, cmp.Or(need.version, object.Version)}
				break
			}
		}
		observed[m], lacking[need] = true, append(lacking[need], m.provider)
		b.awaitObservedKind(m, need, f)
	}
	installers := 0
	for _, m := range b.members {
		if m.installs() {
			installers++
		}
	}
	for _, m := range b.members {
		// A release on its own has nothing to race, and its chart need not be read.
		alone := m.after.release != nil && installers == 1 && len(b.Hints.Supplies) == 0
		if alone || m.plannedWell() || observed[m] && m.after.release == nil {
			continue
		}
		if m.Address.Resource.Type == manifestType && m.IsConfigured() &&
			slices.ContainsFunc(m.after.objects, func(o kube.Object) bool { return o.Kind == "" || o.Version == "" }) {
			b.awaitAnyKind(m)
		}
		for _, need := range b.kindsUsed(m) {
			lacks := slices.ContainsFunc(lacking[need], func(p *provider) bool { return b.likeness(p, m.provider) != kube.Different })
			b.forecastKind(m, need, lacks)
		}
	}
}

// failingMember returns the member that an error is about. Where the forecast
// could not tell a block's keys, that is the instance that stands for all.
func (b *builder) failingMember(f *failure) *member {
	if m := b.memberOf[b.instanceOf(f)]; m != nil {
		return m
	}
	for _, m := range b.members {
		if m.Address.MayEqual(f.Address) {
			return m
		}
	}
	return nil
}

// checksAtPlan reports whether a missing kind fails the member's plan, and not only its apply.
func (m *member) checksAtPlan() bool {
	return m.Address.Resource.Type == manifestType || m.Address.Resource.Mode == addrs.Data || m.after.release != nil && kube.DryRunsReleases(m.provider.Settings)
}

// kindsUsed returns the kinds, not built in, that a member needs from elsewhere.
func (b *builder) kindsUsed(m *member) []kindNeed {
	answered := m.Node != nil && b.forecast.Planned(m.Node) && len(m.provider.waitsOn) == 0 && m.Action() != planjson.Read
	if !m.IsConfigured() || !m.installs() && (answered || !m.checksAtPlan()) {
		return nil
	}
	objects := b.made(m)
	own := map[kube.GroupKind]bool{}
	for _, object := range objects {
		if object.Defines != nil {
			own[object.Defines.GroupKind] = true
		}
	}
	var needs []kindNeed
	for _, object := range objects {
		if object.Kind != "" && !kube.BuiltIn(object.GroupKind) && !own[object.GroupKind] {
			needs = append(needs, kindNeed{object.GroupKind, object.Version})
		}
	}
	return distinct(needs)
}

// awaitAnyKind blocks a manifest whose kind is not known until the CRDs that it depends on are there.
func (b *builder) awaitAnyKind(m *member) {
	b.warn(splitter.WarnUnsure, locate(m.Instance), "", "Could not tell which kind %s has, so it waits only for the CRDs that it depends on.", m.Node)
	installers := b.nearestTo(m, func(instance *forecast.Instance) bool {
		other := b.memberOf[instance]
		return other != nil && other.installs() && !b.isElsewhere(instance, m) &&
			(b.isOpaque(instance) || slices.ContainsFunc(b.made(other), func(o kube.Object) bool { return o.Defines != nil }))
	})
	b.block(instanceConsumer(m.Instance), installers, splitter.Reason{
		Kind: splitter.BarrierCRD, Evidence: splitter.Inferred, Detail: "has a kind that is not known yet, and may need a CRD",
	})
}

func (need kindNeed) reason(kind splitter.BarrierKind, f found) splitter.Reason {
	detail := "needs the kind " + need.String()
	if kind == splitter.BarrierOrder {
		detail += " at apply, and nothing orders it after its CRD"
	}
	return splitter.Reason{Kind: kind, Evidence: f.evidence, Detail: detail, Awaits: splitter.Awaited{Group: need.Group, Kind: need.Kind}}
}

func (b *builder) awaitObservedKind(m *member, need kindNeed, failed *failure) {
	f := b.kindSuppliers(m, need, true)
	if len(f.suppliers) == 0 || kube.BuiltIn(need.GroupKind) && f.evidence != splitter.Declared && f.evidence != splitter.Proven {
		failed.notes = append(b.nearMisses(m, need), fmt.Sprintf("%s needs the kind %s, and nothing that is still to be applied installs it. "+
			"Check its apiVersion and kind. %s", m.Address, need, noSupplierHint([]string{need.String()}, nil)))
		return
	}
	reason := need.reason(splitter.BarrierCRD, f)
	reason.Observed, failed.explained = true, true
	b.block(instanceConsumer(m.Instance), f.suppliers, reason)
	b.warnGuess(m, f, "the kind "+need.String(), []string{need.String()}, nil)
}

func (b *builder) forecastKind(m *member, need kindNeed, lacks bool) {
	atPlan := m.checksAtPlan()
	f := b.kindSuppliers(m, need, atPlan)
	unsupplied := len(f.suppliers) == 0
	if f.suppliers = b.notAwaitedBy(m.Instance, f.suppliers); !atPlan {
		f.suppliers = b.unordered(m, f.suppliers)
	}
	switch {
	case len(f.suppliers) == 0 && (!atPlan || !unsupplied):
	case !lacks && len(b.presenceOf(m.provider, need.GroupKind, need.version)) > 0:
	case !lacks && !f.isSure() && b.suppliedAlready(m, need):
	case !atPlan:
		b.block(instanceConsumer(m.Instance), f.suppliers, need.reason(splitter.BarrierOrder, f))
	case len(f.suppliers) == 0:
		b.warn(splitter.WarnGuess, splitter.Location{}, settings.SupplyHint("ADDRESS", []string{need.String()}, nil),
			"%s", strings.Join(append([]string{fmt.Sprintf("Could not tell what supplies the kind %s, so it is taken to be on the cluster already.", need)},
				b.nearMisses(m, need)...), " "))
	default:
		b.block(instanceConsumer(m.Instance), f.suppliers, need.reason(splitter.BarrierCRD, f))
		b.warnGuess(m, f, "the kind "+need.String(), []string{need.String()}, nil)
	}
}

// unordered keeps the suppliers that a member would race: those with no dependency either way.
func (b *builder) unordered(m *member, suppliers []*forecast.Instance) []*forecast.Instance {
	return slices.DeleteFunc(slices.Clone(suppliers), func(s *forecast.Instance) bool {
		return b.dependsOn(m.Node, s.Node) || b.dependsOn(s.Node, m.Node)
	})
}
