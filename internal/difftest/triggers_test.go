//go:build e2e

package difftest

import (
	"fmt"
	"regexp"
	"strings"

	"tfsplit/internal/lab"
)

// instanceAddress splits off the module instance and the resource's name.
var instanceAddress = regexp.MustCompile(`^(.*)terraform_data\.([\w-]+)(\[.*\])?$`)

// checkTriggers demands that no follower outlived a change to its source. An
// empty plan does not show that: a lost replacement is never planned again.
// Objects are followed by id, since they may have moved.
func (tr *trial) checkTriggers(shape *outline, stateAfter string) error {
	before, err := lab.ParseState([]byte(tr.stateBefore))
	if err != nil {
		return err
	}
	after, err := lab.ParseState([]byte(stateAfter))
	if err != nil {
		return err
	}
	byID := map[string]lab.Fingerprint{}
	for _, object := range before {
		byID[object.ID] = object
	}
	for _, address := range after.Addresses() {
		parts := instanceAddress.FindStringSubmatch(address)
		if parts == nil {
			continue
		}
		for _, trigger := range shape.triggers[shape.dirOf(parts[1])][parts[2]] {
			source := parts[1] + "terraform_data." + trigger.source
			old, survived := byID[after[source].ID]
			_, existed := before[source]
			replaced := existed && !survived
			updated := survived && old.Input != after[source].Input && trigger.attribute != "id"
			if !replaced && !updated {
				continue
			}
			if _, kept := byID[after[address].ID]; kept {
				return fmt.Errorf("%s was not replaced, although %s changed", address, source)
			}
			if _, ok := before[address]; ok {
				tr.triggered++
			}
		}
	}
	return nil
}

var moduleStep = regexp.MustCompile(`module\.([\w-]+)(\[[^\]]*\])?\.`)

// dirOf returns the folder of a module instance, given as the start of an address.
func (o *outline) dirOf(prefix string) string {
	return o.dirs[strings.TrimSuffix(moduleStep.ReplaceAllString(prefix, "$1."), ".")]
}
