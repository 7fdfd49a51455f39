package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// changingSchemas parts an upgrade that changes a CRD's schema from the objects that change under it.
// The provider plans a manifest by the old schema: a new field fails the plan, and any other change the apply.
var changingSchemas = rule{up: func(f *facts, out *findings) {
	observed := map[*member][]*failure{}
	for failed, m := range f.failingMembers(planjson.SchemaMismatch) {
		observed[m] = append(observed[m], failed)
	}
	for _, m := range f.members {
		if !m.IsConfigured() || m.after.release != nil || m.WaitsByItself || !m.installs() && observed[m] == nil {
			continue
		}
		for _, need := range f.kindsUsed(m) {
			reason := splitter.Reason{Kind: splitter.BarrierSchema, Detail: "changes while the schema of the kind " + need.String() + " does"}
			switch s := schemaChanges(f, m, need); {
			case observed[m] != nil && len(s.suppliers) == 0:
				for _, failed := range observed[m] {
					awaitUnseenSchema(f, out, m, need, failed, reason)
				}
			case observed[m] != nil:
				reason.Observed = out.explain(observed[m]...)
				out.block(m.consumer(), s, reason)
			case m.Manifest != "":
				out.prefer(m.consumer(), s, reason)
			default:
				out.prefer(m.consumer(), f.unordered(m, s), reason)
			}
		}
	}
}}

// schemaChanges finds the upgrades that change the schema of a kind, or may.
func schemaChanges(f *facts, m *member, need kindNeed) found {
	var sure, unsure []*eval.Instance
	for _, other := range f.members {
		if other == m || !other.installs() || !other.Exists() || f.Evidence.Gone[other.Address] || f.isElsewhere(other.Instance, m) || f.dependsOn(other.Node, m.Node) {
			continue
		}
		held := f.held(other)
		after, makes := schemaIn(f.made(other), need)
		before, holds := schemaIn(held, need)
		switch old, next := other.before.release, other.after.release; {
		case makes && holds && before != after:
			sure = append(sure, other.Instance)
		case makes && other.Before() == nil:
			// A log does not say what changes.
			unsure = append(unsure, other.Instance)
		case old == nil || next == nil || old.Chart == next.Chart && old.Version == next.Version:
		case makes && len(held) == 0, !f.chartOf(other).Readable && kubernetes.KnownToSupply(next.Chart, need.GroupKind):
			// One of the two charts cannot be read, as is usual for the old one.
			unsure = append(unsure, other.Instance)
		}
	}
	return best(func() found { return proven(sure...) }, func() found { return inferred(unsure...) })
}

func schemaIn(objects []kubernetes.Object, need kindNeed) (kubernetes.SchemaDigest, bool) {
	for _, o := range objects {
		if d := o.Defines; d != nil && d.GroupKind == need.GroupKind && slices.Contains(d.Versions, need.version) {
			return d.Schemas[slices.Index(d.Versions, need.version)], true
		}
	}
	return 0, false
}

// awaitUnseenSchema looks, for a field that the cluster does not know, among what cannot be read.
func awaitUnseenSchema(f *facts, out *findings, m *member, need kindNeed, failed *failure, reason splitter.Reason) {
	s := f.kindSuppliers(m, need, true).unless(func(i *eval.Instance) bool {
		other := f.memberOf[i]
		if other == nil || !other.Exists() {
			return false
		}
		// Its schema can be read, and stays as it is.
		_, makes := schemaIn(f.made(other), need)
		return makes && len(f.held(other)) > 0
	})
	if len(s.suppliers) == 0 || s.evidence == splitter.Guessed {
		out.note(failed, append(f.nearMisses(m, need), fmt.Sprintf("Nothing that is still to be applied is known to change the schema of %s. Check the fields of %s.", need, m.Address))...)
		return
	}
	reason.Observed = out.explain(failed)
	out.block(m.consumer(), s, reason)
}
