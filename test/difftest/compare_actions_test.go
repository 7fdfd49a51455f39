//go:build e2e

package difftest

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/test/lab"
)

// compareActions demands that each instance has the same actions and
// provisioners, as often. Where the single apply planned a change for a value that it
// did not know, the stages may know it, and then update the instance or leave it.
func (t *singleApply) compareActions() ([]difference, error) {
	var addresses []string
	for _, e := range slices.Concat(t.events, t.applied) {
		addresses = append(addresses, e.address)
	}
	slices.Sort(addresses)
	speculative := sync.OnceValues(t.speculativeChanges)
	var found []difference
	for _, address := range slices.Compact(addresses) {
		for _, d := range allOperations {
			e := event{address, d}
			staged, once := t.events.count(e), t.applied.count(e)
			if staged == once {
				continue
			}
			excused, err := speculative()
			if err != nil {
				return nil, err
			}
			lesser := staged < once && !t.events.has(address, opCreate) || staged == 1 && (d == opUpdate || d == opInvoke)
			if excused[address] && lesser && d != opImport {
				t.comparison = sameButLess
				continue
			}

			kind := otherActions
			if _, resource := splitAddress(address); staged > once && t.shape.changesInEveryPlan(resource) {
				kind = repeatedChange
			}
			found = append(found, difference{
				kind:      kind,
				text:      fmt.Sprintf("%s: %d times in stages, %d in one apply", e, staged, once),
				addresses: []string{address},
			})
		}
	}
	return found, nil
}

// valueArguments are those through which a generated resource takes a value.
var valueArguments = []string{"input", "triggers_replace", "triggers", "keepers", "content", "filename"}

// speculativeChanges returns the existing instances that the single apply changes for an
// unknown argument, or for a trigger. checkTriggers demands those that really fire.
func (t *singleApply) speculativeChanges() (map[string]bool, error) {
	shown := t.env.RunEngine("show", "-json", singlePlan)
	if err := shown.Err(); err != nil {
		return nil, err
	}
	var plan tfjson.Plan
	if err := json.Unmarshal([]byte(shown.Stdout), &plan); err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, c := range plan.ResourceChanges {
		unknown, _ := c.Change.AfterUnknown.(map[string]any)
		found[c.Address] = c.Change.Before != nil && slices.ContainsFunc(valueArguments, func(name string) bool { return holdsTrue(unknown[name]) })
	}
	for _, m := range t.planned {
		if m.Change.Reason == "replace_triggered_by" {
			found[m.Change.Resource.Addr] = true
		}
	}
	return found, nil
}

func holdsTrue(tree any) bool {
	switch tree := tree.(type) {
	case []any:
		return slices.ContainsFunc(tree, holdsTrue)
	case map[string]any:
		for _, branch := range tree {
			if holdsTrue(branch) {
				return true
			}
		}
	}
	return tree == true
}

// compareInstances finds what only one of the two states holds, such as an instance that was to be forgotten.
func (t *singleApply) compareInstances(stateAfter string) ([]difference, error) {
	staged, err := lab.ParseState([]byte(stateAfter))
	if err != nil {
		return nil, err
	}
	once, err := t.env.LocalState()
	if err != nil {
		return nil, err
	}
	var found []difference
	for _, address := range staged.Changed(once) {
		_, inStaged := staged[address]
		if _, inOnce := once[address]; inStaged != inOnce {
			found = append(found, difference{kind: otherActions, text: address + " is in only one of the two states"})
		}
	}
	return found, nil
}
