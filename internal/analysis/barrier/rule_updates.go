package barrier

import (
	"slices"

	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// updates holds a delete to a change that the engine makes only afterwards, because the one used the other.
var updates = rule{ties: func(f *facts, out *findings) {
	if len(byBlock(f.allInstances, mayDestroy)) == 0 {
		return
	}
	users := f.changingUsers()
	// A dependent goes before what it used is updated. Else a role loses a right that the delete needs.
	for _, used := range byBlock(f.allInstances, func(i *eval.Instance) bool { return i.Action() == planjson.Update }) {
		gone := slices.DeleteFunc(append(users.of(used), users.unplaced...), func(user *eval.Instance) bool { return !mayDestroy(user) || deletesLast(user) })
		tieByModule(out, splitter.TieUpdate, used, gone)
		// Under create_before_destroy it goes afterwards. While it still depends on what it used, a target sees to this.
		for _, former := range byBlock(slices.Values(users.inState(used)), mayDestroy) {
			if !f.dependsOn(former[0].Node, used[0].Node) && comeLast(former) {
				tieByModule(out, splitter.TieUpdate, former, used)
			}
		}
	}
	// What was used goes before its user changes. While that still depends on it, a target sees to this.
	for _, used := range byBlock(f.allInstances, func(i *eval.Instance) bool { return mayDestroy(i) && !deletesLast(i) }) {
		former := byBlock(slices.Values(users.inState(used)), func(user *eval.Instance) bool {
			return (user.Action() == planjson.Update || mayReplace(user)) && !f.dependsOn(user.Node, used[0].Node)
		})
		for _, changing := range former {
			tieByModule(out, splitter.TieUpdate, changing, used)
		}
	}
}}

// deletesLast reports whether create_before_destroy puts a replacement's delete after the other change anyway.
func deletesLast(i *eval.Instance) bool { return i.Change != nil && i.Change.CreatesFirst }
