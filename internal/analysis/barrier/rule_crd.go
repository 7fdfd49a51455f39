package barrier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// missingKinds parts what uses a kind from what installs it.
var missingKinds = rule{up: awaitKinds, down: kindsOutliveObjects}

func awaitKinds(f *facts, out *findings) {
	// What the plan found missing is missing, whatever the state suggests.
	lacking := map[kindNeed][]*provider{}
	observed := map[*member]bool{}
	for failed, m := range f.failingMembers(planjson.MissingKind) {
		need := kindNeed{kubernetes.GroupKind{Group: failed.Class.Group, Kind: failed.Class.Kind}, failed.Class.Version}
		for _, object := range slices.Concat(m.after.objects, m.before.objects) {
			if object.Kind != "" && (need.Kind == "" || need.GroupKind == object.GroupKind) {
				need = kindNeed{object.GroupKind, cmp.Or(need.version, object.Version)}
				break
			}
		}
		observed[m], lacking[need] = true, append(lacking[need], m.provider)
		awaitObservedKind(f, out, m, need, failed)
	}
	installers := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool { return !m.installs() })
	for _, m := range f.members {
		// A release on its own has nothing to race, and its chart need not be read.
		alone := m.after.release != nil && len(installers) == 1 && len(f.Hints.Supplies) == 0
		if alone || m.WaitsByItself || m.plannedWell() || observed[m] && m.after.release == nil {
			continue
		}
		if m.Manifest != "" && m.IsConfigured() && slices.ContainsFunc(m.after.objects, func(o kubernetes.Object) bool { return o.Kind == "" || o.Version == "" }) {
			awaitAnyKind(f, out, m)
		}
		for _, need := range f.kindsUsed(m) {
			forecastKind(f, out, m, need, f.sharesCluster(m, lacking[need]))
		}
	}
}

// awaitAnyKind blocks a manifest whose kind is not known until the CRDs that it depends on are there.
func awaitAnyKind(f *facts, out *findings, m *member) {
	out.warn(splitter.WarnUnsure, locate(m.Instance), "", "Could not tell which kind %s has, so it waits only for the CRDs that it depends on.", m.Node)
	installers := f.nearestTo(m, func(instance *eval.Instance) bool {
		other := f.memberOf[instance]
		return other != nil && other.installs() && !f.isElsewhere(instance, m) &&
			(f.isOpaque(instance) || slices.ContainsFunc(f.made(other), func(o kubernetes.Object) bool { return o.Defines != nil }))
	})
	out.block(m.consumer(), inferred(installers...), splitter.Reason{Kind: splitter.BarrierCRD, Detail: "has a kind that is not known yet, and may need a CRD"})
}

func (need kindNeed) reason(kind splitter.BarrierKind, observed bool) splitter.Reason {
	detail := "needs the kind " + need.String()
	if kind == splitter.BarrierOrder {
		detail += " at apply, and nothing orders it after its CRD"
	}
	return splitter.Reason{Kind: kind, Observed: observed, Detail: detail, Awaits: splitter.Awaited{Group: need.Group, Kind: need.Kind}}
}

func awaitObservedKind(f *facts, out *findings, m *member, need kindNeed, failed *failure) {
	s := f.kindSuppliers(m, need, true)
	if len(s.suppliers) == 0 || kubernetes.BuiltIn(need.GroupKind) && s.evidence != splitter.Declared && s.evidence != splitter.Proven {
		out.note(failed, f.removedCRDNotes(m, need)...)
		out.note(failed, append(f.nearMisses(m, need), fmt.Sprintf("%s needs the kind %s, and nothing that is still to be applied installs it. "+
			"Check its apiVersion and kind. %s", m.Address, need, noSupplierHint([]string{need.String()}, nil)))...)
		return
	}
	out.block(m.consumer(), s, need.reason(splitter.BarrierCRD, out.explain(failed)))
	out.warnGuess(m, s, "the kind "+need.String(), []string{need.String()}, nil)
}

func forecastKind(f *facts, out *findings, m *member, need kindNeed, lacks bool) {
	if !lacks && slices.ContainsFunc(f.Hints.Installed.Kinds, need.fits) {
		return
	}
	atPlan, builtIn := m.checksAtPlan(), f.comesWithCluster(m, need.GroupKind)
	s := f.kindSuppliers(m, need, atPlan && !builtIn)
	unsupplied := len(s.suppliers) == 0 && !builtIn
	// The state says nothing of a kind whose supplier has to install it again.
	lacks = lacks || slices.ContainsFunc(s.suppliers, f.isGone)
	if s = f.notAwaitedBy(m.Instance, s); !atPlan {
		s = f.unordered(m, s)
	}
	switch {
	case len(s.suppliers) == 0 && (!atPlan || !unsupplied):
	case !lacks && len(f.presenceOf(m.provider, need.GroupKind, need.version)) > 0:
	case !lacks && !s.isSure() && f.suppliedAlready(m, need):
	case !atPlan:
		out.block(m.consumer(), s, need.reason(splitter.BarrierOrder, false))
	case len(s.suppliers) == 0:
		out.warn(splitter.WarnGuess, splitter.Location{}, settings.SupplyHint("ADDRESS", []string{need.String()}, nil),
			"%s", strings.Join(append([]string{fmt.Sprintf("Could not tell what supplies the kind %s, so it is taken to be on the cluster already.", need)},
				f.nearMisses(m, need)...), " "))
	default:
		out.block(m.consumer(), s, need.reason(splitter.BarrierCRD, false))
		out.warnGuess(m, s, "the kind "+need.String(), []string{need.String()}, nil)
	}
}

func kindsOutliveObjects(f *facts, out *findings) {
	for _, m := range f.members {
		for _, need := range f.kindsUsed(m) {
			s := f.kindSuppliers(m, need, m.after.release == nil && !f.comesWithCluster(m, need.GroupKind) && !slices.ContainsFunc(f.Hints.Installed.Kinds, need.fits))
			// Any of them may be the one whose removal takes the CRD along.
			for _, d := range f.definersOf(need.GroupKind) {
				if s.evidence == splitter.Proven && !f.isElsewhere(d.Instance, m) {
					s.suppliers = append(s.suppliers, d.Instance)
				}
			}
			out.outlive(f, s, m.Instance, splitter.BarrierCRD, "must still serve the kind "+need.String()+" while that is deleted")
		}
	}
}
