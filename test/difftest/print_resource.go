package difftest

import (
	"fmt"
	"strings"
)

func (n *node) header() string { return fmt.Sprintf("resource %q %q", n.typ.name, n.name) }

// printResource returns a resource block, with the action and import blocks that belong to it.
func (n *node) printResource(keys, dependsOn string) string {
	written := *n
	if n.overridden {
		written.value = expr{text: `"overridden"`}
	}
	lines := append([]string{keys}, n.typ.arguments(&written)...)
	if n.hasOption {
		lines = append(lines, n.typ.option)
	}
	if n.provisions {
		lines = append(lines, nested(`provisioner "local-exec"`, `command = "true"`))
	}
	if n.sharedValue != "" {
		lines = append(lines, n.printSharedValue())
	}
	var text string
	if n.acts {
		text = block(fmt.Sprintf(`action "local_command" %q`, n.firstName()),
			nested("config", `command = "true"`, "arguments = [md5("+n.actionInput.text+")]")) + "\n"
	}
	text += block(n.header(), append(lines, dependsOn, n.lifecycle())...)
	if n.imported {
		text += "\n" + block("import", "to = "+n.address(), fmt.Sprintf("id = %q", "imported-"+n.name))
	}
	return text
}

// printOverride returns the block of an override file that gives a resource its real value.
func (n *node) printOverride() string { return block(n.header(), n.typ.arguments(n)[0]) }

func (n *node) lifecycle() string {
	var lines []string
	add := func(when bool, line string) {
		if when {
			lines = append(lines, line)
		}
	}
	add(n.createsFirst, "create_before_destroy = true")
	add(n.protected, "prevent_destroy = true")
	add(n.ignoresInput, "ignore_changes = [input]")
	if n.triggeredBy != nil {
		lines = append(lines, "replace_triggered_by = ["+n.triggeredBy.address()+n.triggerAttribute+"]")
	}
	const message = `error_message = "The condition does not hold."`
	add(n.precondition.text != "", nested("precondition", "condition = "+n.precondition.text, message))
	add(n.postcondition, nested("postcondition", `condition = self.id != ""`, message))
	add(n.acts, nested("action_trigger", "events = [after_create, after_update]", "actions = [action.local_command."+n.firstName()+"]"))
	if len(lines) == 0 {
		return ""
	}
	return nested("lifecycle", lines...)
}

func nested(header string, lines ...string) string {
	return strings.TrimSuffix(block(header, lines...), "\n")
}
