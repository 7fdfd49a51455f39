package barrier

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agext/levenshtein"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// kindNeed is a kind, in one version, that a member uses.
type kindNeed struct {
	kubernetes.GroupKind
	version string
}

// kindsUsed returns the kinds, not built in, that a member needs from elsewhere.
func (f *facts) kindsUsed(m *member) []kindNeed {
	answered := m.Node != nil && f.forecast.Planned(m.Node) && len(m.provider.waitsOn) == 0 && m.Action() != planjson.Read
	if !m.IsConfigured() || !m.installs() && (answered || !m.checksAtPlan()) {
		return nil
	}
	objects := f.made(m)
	own := map[kubernetes.GroupKind]bool{}
	for _, object := range objects {
		if object.Defines != nil {
			own[object.Defines.GroupKind] = true
		}
	}
	var needs []kindNeed
	for _, object := range objects {
		if object.Kind != "" && !kubernetes.BuiltIn(object.GroupKind) && !own[object.GroupKind] {
			needs = append(needs, kindNeed{object.GroupKind, object.Version})
		}
	}
	return lists.Distinct(needs)
}

// kindSuppliers ranks what may install a kind. Without speculate, it stops at what is known.
func (f *facts) kindSuppliers(m *member, need kindNeed, speculate bool) found {
	tiers := []tier{
		f.declaredTier(m, need.isDeclaredBy),
		func() found {
			var candidates []*member
			for _, d := range f.definersOf(need.GroupKind) {
				if serves(d.definition.Versions, need.version) {
					candidates = append(candidates, d.member)
				}
			}
			return f.oneOf(candidates, m)
		},
		func() found { return found{suppliers: f.knownSuppliers(m, need), evidence: splitter.Known} },
	}
	if speculate {
		tiers = append(tiers, f.opaqueTiers(m, f.cannotSupply(m, need))...)
	}
	return best(tiers...)
}

// cannotSupply rules out a release that is known to fall short, an object of
// the same API group, whose kind comes with the one needed, and all that waits for such an object.
func (f *facts) cannotSupply(m *member, need kindNeed) func(*eval.Instance) bool {
	users := sync.OnceValue(func() (nodes []*config.Node) {
		for _, other := range f.members {
			if other.Address.Resource.Mode == addrs.Managed && !other.Exists() && !f.isElsewhere(other.Instance, m) &&
				slices.ContainsFunc(other.after.objects, func(o kubernetes.Object) bool { return o.GroupKind == need.GroupKind }) {
				nodes = append(nodes, other.Node)
			}
		}
		return lists.Distinct(nodes)
	})
	return func(instance *eval.Instance) bool {
		other := f.memberOf[instance]
		switch {
		case other == nil:
		case other.after.release != nil && !instance.Node.Provisions() && f.shortfall(other, need) != "":
			return true
		case slices.ContainsFunc(f.kindsUsed(other), func(used kindNeed) bool {
			return used.GroupKind == need.GroupKind || used.Group == need.Group && !instance.Node.Provisions()
		}):
			return true
		}
		return slices.ContainsFunc(users(), func(user *config.Node) bool { return f.dependsOn(instance.Node, user) })
	}
}

func (need kindNeed) isDeclaredBy(supply settings.Supply) bool {
	return slices.ContainsFunc(supply.Kinds, need.fits)
}

func (need kindNeed) fits(p settings.KindPattern) bool { return p.Matches(need.Group, need.Kind) }

// suppliedAlready reports whether a declared or well-known supplier of a kind is in the state.
func (f *facts) suppliedAlready(m *member, need kindNeed) bool {
	var suppliers []*eval.Instance
	for _, supply := range f.Hints.Supplies {
		if need.isDeclaredBy(supply) {
			suppliers = append(suppliers, f.matching(supply.By.Target)...)
		}
	}
	for _, other := range f.releases {
		if kubernetes.KnownToSupply(other.after.release.Chart, need.GroupKind) {
			suppliers = append(suppliers, other.Instance)
		}
	}
	return slices.ContainsFunc(suppliers, func(s *eval.Instance) bool { return s.Exists() && !f.isElsewhere(s, m) })
}

// knownSuppliers finds well-known charts and add-ons that cannot be read, and
// charts that hold the CRD behind a value that is not known yet.
func (f *facts) knownSuppliers(m *member, need kindNeed) []*eval.Instance {
	var suppliers []*eval.Instance
	for _, other := range f.releases {
		if !other.installs() {
			continue
		}
		contents := f.chartOf(other)
		withheld := slices.ContainsFunc(contents.Withheld, func(d kubernetes.Definition) bool { return d.GroupKind == need.GroupKind })
		famous := kubernetes.KnownToSupply(other.after.release.Chart, need.GroupKind) && (!contents.Readable || contents.RunsCode)
		if withheld && contents.Unsure || famous && f.shortfall(other, need) == "" {
			suppliers = append(suppliers, other.Instance)
		}
	}
	for _, node := range f.Config.Nodes {
		argument := providers.For(node.Resource).AddOnName
		if argument == "" {
			continue
		}
		for _, instance := range f.forecast.Instances(node) {
			if instance.IsPending() && kubernetes.KnownToSupply(argumentText(instance, argument), need.GroupKind) {
				suppliers = append(suppliers, instance)
			}
		}
	}
	return slices.DeleteFunc(suppliers, func(s *eval.Instance) bool {
		return s == m.Instance || f.isElsewhere(s, m) || f.dependsOn(s.Node, m.Node)
	})
}

// shortfall says how a pending member comes close to supplying a kind and yet
// does not, which rules it out. It returns "" if it does not come close.
func (f *facts) shortfall(m *member, need kindNeed) string {
	isNeeded := func(d *kubernetes.Definition) bool { return d != nil && d.GroupKind == need.GroupKind }
	for _, object := range f.made(m) {
		switch d := object.Defines; {
		case d == nil:
		case isNeeded(d) && !serves(d.Versions, need.version):
			return fmt.Sprintf("installs %s in %s, not in %s", d, strings.Join(d.Versions, " and "), need.version)
		case !isNeeded(d) && isMisspelling(d.GroupKind, need.GroupKind):
			return fmt.Sprintf("installs %s, which is spelt almost the same", d)
		}
	}
	if m.after.release == nil {
		return ""
	}
	contents := f.chartOf(m)
	switch {
	case slices.ContainsFunc(contents.Withheld, func(d kubernetes.Definition) bool { return isNeeded(&d) }) && !contents.Unsure:
		return "has a chart that holds the CRD, but does not render it with these values"
	case !isNew(m.Instance) && slices.ContainsFunc(contents.CRDs, func(o kubernetes.Object) bool { return isNeeded(o.Defines) }):
		return "has the CRD in its chart's crds folder, which Helm does not apply on an upgrade"
	default:
		return ""
	}
}

func isMisspelling(a, b kubernetes.GroupKind) bool {
	return levenshtein.Distance(strings.ToLower(a.String()), strings.ToLower(b.String()), nil) <= 2
}

func (f *facts) nearMisses(m *member, need kindNeed) []string {
	var misses []string
	for _, other := range f.members {
		switch {
		case other == m:
		case other.installs():
			if shortfall := f.shortfall(other, need); shortfall != "" {
				misses = append(misses, describe(other.Instance)+" "+shortfall+".")
			}
		case other.after.release != nil:
			if slices.ContainsFunc(f.readChart(*other.after.release).Withheld, func(d kubernetes.Definition) bool { return d.GroupKind == need.GroupKind }) {
				misses = append(misses, describe(other.Instance)+" has a chart that holds the CRD, but does not render it with these values.")
			}
		}
	}
	for _, d := range f.definersOf(need.GroupKind) {
		if f.isElsewhere(d.Instance, m) {
			misses = append(misses, describe(d.Instance)+" installs it, but on another cluster.")
		}
	}
	return misses
}

// removedCRDNotes names the applied resources that have installed a kind. Call it only for a kind
// that the plan found missing, which shows that someone has removed the CRD since.
func (f *facts) removedCRDNotes(m *member, need kindNeed) []string {
	definesKind := func(o kubernetes.Object) bool {
		return o.Defines != nil && o.Defines.GroupKind == need.GroupKind && serves(o.Defines.Versions, need.version)
	}

	var notes []string
	for _, other := range f.members {
		if other == m || other.installs() || !other.IsConfigured() || !other.Exists() || f.isElsewhere(other.Instance, m) {
			continue
		}
		if !slices.ContainsFunc(f.held(other), definesKind) {
			continue
		}

		notes = append(notes, fmt.Sprintf("%s installed this CRD, so it was removed outside Terraform. Put the CRD back with kubectl apply. "+
			"Do not replace %s for that: uninstalling it can delete its other CRDs, and every object of those kinds.",
			describe(other.Instance), other.Address))
	}

	return notes
}

// isSchemaless says whether the CRD of a custom resource lacks a schema, if it can be read.
func (f *facts) isSchemaless(m *member) (schemaless, known bool) {
	object := m.after.objects[0]
	for _, d := range f.definersOf(object.GroupKind) {
		if !f.isElsewhere(d.Instance, m) {
			return slices.Contains(d.definition.Schemaless, object.Version), true
		}
	}
	for _, p := range f.presenceOf(m.provider, object.GroupKind, object.Version) {
		if p.definition != nil {
			return slices.Contains(p.definition.Schemaless, object.Version), true
		}
	}
	return false, false
}
