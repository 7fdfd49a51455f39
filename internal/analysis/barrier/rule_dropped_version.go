package barrier

import (
	"fmt"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/shell"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// droppedVersions gives the way out for a manifest in the state whose API version is no longer
// served, or is about not to be. The provider refreshes it by that version, so no stage helps.
var droppedVersions = rule{up: func(f *facts, out *findings) {
	for failed, m := range f.failingMembers(planjson.Mistake) {
		if failed.Class.DroppedVersion && m.ImportID != nil && len(m.after.objects) > 0 {
			out.refuse(failed, "The state holds "+m.Address.String()+" in an API version that the cluster no longer serves. "+reimport(f, m))
		}
	}
	for _, m := range f.members {
		if m.ImportID == nil || !m.IsConfigured() || len(m.before.objects) == 0 || kubernetes.BuiltIn(m.before.objects[0].GroupKind) {
			continue
		}
		stored := m.before.objects[0]
		for _, d := range f.definersOf(stored.GroupKind) {
			if !serves(d.definition.Versions, stored.Version) && !f.isElsewhere(d.Instance, m) {
				out.warn(splitter.WarnHarm, locate(m.Instance), "", "%s stops serving %s in %s, in which the state holds %s. No plan works from then on. %s",
					d.Address, stored.GroupKind, stored.Version, m.Address, reimport(f, m))
			}
		}
	}
}}

func reimport(f *facts, m *member) string {
	object := m.after.objects[0]
	for text, unknown := range map[*string]string{&object.Name: "NAME", &object.Namespace: "NAMESPACE"} {
		if *text != "" && f.forecast.IsSecret(*text) {
			*text = unknown
		}
	}
	address := shell.Quote(m.Address.String())
	return fmt.Sprintf("Take it out of the state, and import it in a version that is served. The object itself stays as it is:\n\n  %[1]s state rm %[2]s\n  %[1]s import %[2]s %[3]s",
		f.Engine, address, shell.Quote(m.ImportID(object)))
}
