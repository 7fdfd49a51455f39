package difftest

import (
	"fmt"
	"slices"
)

// sharedLog is the file to which each user of the shared value appends that value.
const sharedLog = "shared.log"

// sharedValue is a value that differs in each run of Terraform, and is the same
// for all its users within one apply.
type sharedValue struct {
	declaration string
	reference   string
}

var sharedValues = []sharedValue{
	{
		declaration: block("locals", "shared = uuid()"),
		reference:   "local.shared",
	},
	{
		declaration: block(`ephemeral "random_password" "shared"`, "length = 20", "special = false"),
		reference:   "ephemeral.random_password.shared.result",
	},
}

// addSharedValue adds two new resources that use one shared value. Something that
// may be in an early stage depends on the first. The second comes last, and may
// lie behind a barrier.
func (g *generator) addSharedValue() {
	g.withOne(g.root.ofKind(resource), func(dependent *node) {
		value := pick(g, sharedValues)
		g.root.preamble = value.declaration

		first := g.insert(g.root, slices.Index(g.root.nodes, dependent), resource)
		first.value = g.literal(str, 1)
		first.sharedValue = value.reference
		dependent.dependsOn = append(dependent.dependsOn, first)

		second := g.appendResource()
		second.sharedValue = value.reference
	})
}

// printSharedValue returns a provisioner, which may use an ephemeral value where
// no argument may.
func (n *node) printSharedValue() string {
	command := fmt.Sprintf(`command = "echo ${%s} >>%s"`, n.sharedValue, sharedLog)

	return nested(`provisioner "local-exec"`, command)
}
