//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// overtaking is two events that the stages had the other way round.
type overtaking struct {
	first, then event
	// firstUsedThen is set where the instance of the first event used that of the second.
	firstUsedThen bool
}

// compareOrder reports each overtaking that is not a mere consequence of another.
func (t *singleApply) compareOrder() ([]difference, error) {
	all, err := t.overtakings()
	turned := func(e event) bool { return t.applied.createsFirst(e.address) != t.events.createsFirst(e.address) }
	parted := func(o overtaking) bool { return t.events.applyOf(o.first) != t.events.applyOf(o.then) }
	var found []difference
	for _, o := range all {
		d := difference{
			kind:      otherOrder,
			text:      fmt.Sprintf("%s overtook %s", o.then, o.first),
			addresses: []string{o.first.address, o.then.address},
		}
		switch {
		case o.first.address == o.then.address:
			d.kind = deletedFirst
		case o.first.operation == opDelete && turned(o.first), o.then.operation == opDelete && turned(o.then):
			continue
		// Within one apply the order is Terraform's, and is lost only with something in between that a later stage has.
		case !parted(o) && slices.ContainsFunc(all, func(other overtaking) bool { return other.then == o.then && parted(other) }):
			continue
		case o.firstUsedThen && o.first.operation == opDelete && t.keepsOldObject(o.then):
			d.kind = updateBeforeDelete
		}
		found = append(found, d)
	}
	return found, err
}

// keepsOldObject reports whether an event is an update, or the create that starts a
// replacement under create_before_destroy. Neither takes away what a user still has.
func (t *singleApply) keepsOldObject(e event) bool {
	createsFirst := t.applied.createsFirst(e.address) && t.events.createsFirst(e.address)

	return e.operation == opUpdate || (e.operation == opCreate && createsFirst)
}

// overtakings looks where a delete is related to another change: both are of
// one instance, or one instance used the other. Only an order that the single apply's
// apply graph holds counts, since any other was chance.
func (t *singleApply) overtakings() ([]overtaking, error) {
	used, err := t.usage()
	if err != nil {
		return nil, err
	}
	graph := sync.OnceValues(t.applyGraph)
	changes := filter(t.applied, func(e event) bool {
		return (e.operation == opCreate || e.operation == opUpdate || e.operation == opDelete) && t.events.count(e) == 1
	})
	var found []overtaking
	for i, first := range changes {
		for _, then := range changes[i+1:] {
			related := first.address == then.address || used(first.address, then.address) || used(then.address, first.address)
			if !related || first.operation != opDelete && then.operation != opDelete || slices.Index(t.events, first) < slices.Index(t.events, then) {
				continue
			}
			g, err := graph()
			if err != nil {
				return nil, err
			}
			if g.waits(then, first, map[event]bool{}) {
				found = append(found, overtaking{first: first, then: then, firstUsedThen: used(first.address, then.address)})
			}
		}
	}
	return found, nil
}

// usage returns whether one instance used another in the state before or, if it is new, uses it
// in the single apply's. It takes their addresses after any move.
func (t *singleApply) usage() (func(dependent, dependency string) bool, error) {
	environment, err := t.environment()
	before, beforeErr := readStored(t.before[stateFile])
	after, afterErr := readStored(environment[stateFile])
	formerly := map[string]string{}
	for address := range before {
		formerly[address] = address
	}
	for _, m := range t.planned {
		if m.Change.Previous.Addr != "" {
			formerly[m.Change.Resource.Addr] = m.Change.Previous.Addr
		}
	}
	return func(dependent, dependency string) bool {
		// The state names only blocks, but an instance of a module uses nothing in its siblings.
		if a, b := moduleOf(dependent), moduleOf(dependency); a != b && blockOf(a) == blockOf(b) {
			return false
		}
		if formerly[dependent] == "" {
			return slices.Contains(after[dependent].Dependencies, blockOf(dependency))
		}
		return slices.Contains(before[formerly[dependent]].Dependencies, blockOf(formerly[dependency]))
	}, errors.Join(err, beforeErr, afterErr)
}

func moduleOf(address string) string {
	module, _ := splitAddress(address)
	return module
}

// applyGraph lists what each node waits for. A node that deletes nothing is taken as a create.
type applyGraph map[event][]event

var graphEdge = regexp.MustCompile(`"\[root\] (.*)" -> "\[root\] (.*)"`)

// applyGraph puts the earlier state back, since Terraform reads no plan that is stale.
func (t *singleApply) applyGraph() (applyGraph, error) {
	if err := writeFiles(t.env.Dir, t.before); err != nil {
		return nil, err
	}
	drawn := t.env.RunEngine("graph", "-plan="+singlePlan)
	node := func(label string) event {
		label = strings.ReplaceAll(label, `\"`, `"`)
		if address, _, ok := strings.Cut(label, " (destroy"); ok {
			return event{address, opDelete}
		}
		return event{label, opCreate}
	}
	graph := applyGraph{}
	for _, edge := range graphEdge.FindAllStringSubmatch(drawn.Stdout, -1) {
		graph[node(edge[1])] = append(graph[node(edge[1])], node(edge[2]))
	}
	return graph, drawn.Err()
}

func (g applyGraph) waits(later, earlier event, seen map[event]bool) bool {
	for _, e := range []*event{&later, &earlier} {
		if e.operation == opUpdate {
			e.operation = opCreate
		}
	}
	if seen[later] {
		return false
	}
	seen[later] = true
	return slices.ContainsFunc(g[later], func(next event) bool { return next == earlier || g.waits(next, earlier, seen) })
}
