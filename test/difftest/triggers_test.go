//go:build e2e

package difftest

import (
	"fmt"
	"regexp"
	"strings"

	"tfsplit/test/lab"
)

// checkTriggers demands that no triggered resource outlived a change to its source. An
// empty plan does not show that: a lost replacement is never planned again.
func (tr *trial) checkTriggers(shape *outline, stateAfter string) error {
	after, err := lab.ParseState([]byte(stateAfter))
	if err != nil {
		return err
	}
	for _, address := range after.Addresses() {
		module, resource := splitAddress(address)
		for _, trigger := range shape.triggers[shape.dirOf(module)][resource] {
			source := module + trigger.source
			updated := tr.events.has(source, opUpdate) && trigger.attribute != "id"
			if !updated && !tr.events.replaces(source) {
				continue
			}
			if !tr.events.has(address, opCreate) {
				return fmt.Errorf("%s was not replaced, although %s changed", address, source)
			}
			if tr.events.replaces(address) {
				tr.triggered++
			}
		}
	}
	return nil
}

// Addresses are taken apart as text, so that tfsplit is not checked by its own parser.
var (
	addressParts = regexp.MustCompile(`^((?:module\.[\w-]+(?:\[[^\]]*\])?\.)*)([\w.-]+)`)
	instanceKey  = regexp.MustCompile(`\[[^\]]*\]`)
)

// splitAddress returns an instance's module, with a dot at its end, and its resource without the key.
func splitAddress(address string) (module, resource string) {
	parts := addressParts.FindStringSubmatch(address)
	return parts[1], parts[2]
}

func blockOf(address string) string { return instanceKey.ReplaceAllString(address, "") }

// dirOf returns the directory of a module instance, given as the start of an address.
func (o *outline) dirOf(module string) string {
	return o.dirs[strings.TrimSuffix(strings.ReplaceAll(blockOf(module), "module.", ""), ".")]
}
