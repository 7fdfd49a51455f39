package rollout

import (
	"fmt"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/engine"
	"tfsplit/internal/planner"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// surprise is how a stage's real plan differs from its forecast.
type surprise struct {
	stage   int
	errs    []planjson.Diagnostic
	changes []splitter.Change
	// fatal is set when the plan cannot be applied as it is: it failed, or it
	// destroys something in a targeted stage without its ties.
	fatal bool
}

func (s *surprise) String() string {
	if len(s.errs) > 0 {
		text := fmt.Sprintf("The plan of stage %d failed where the forecast saw no barrier", s.stage)
		if address := s.errs[0].Address; !address.IsZero() {
			return text + ", on " + address.String()
		} else if place := s.errs[0].Range; place.File != "" {
			return fmt.Sprintf("%s, at %s:%d", text, place.File, place.Line)
		}
		return text
	}
	names := make([]string, len(s.changes))
	for i, c := range s.changes {
		names[i] = fmt.Sprintf("%s %s", c.Action, c.Address)
	}
	return fmt.Sprintf("The plan of stage %d holds what was not forecast: %s", s.stage, planner.Some(names))
}

// surprise returns nil if the plan is as forecast.
func (r *rollout) surprise(stage splitter.Stage, plan *engine.Plan) *surprise {
	if plan.Failed() {
		return &surprise{stage: r.number(), errs: plan.Run.Errors(), fatal: true}
	}
	// The analysis was made from this very plan.
	if plan == r.full {
		return nil
	}
	changes := unexpected(slices.Concat(r.shown, stage.Changes), plan.Run)
	if len(changes) == 0 {
		return nil
	}
	destroys := slices.ContainsFunc(changes, func(c splitter.Change) bool { return c.Action.Destroys() })
	// On the way down the engine takes a target's dependents along itself.
	return &surprise{stage: r.number(), changes: changes, fatal: destroys && len(stage.Targets) > 0 && !r.destroy}
}

// unexpected returns the real changes that no forecast one covers. A forecast
// change that does not happen is no surprise.
func unexpected(forecast []splitter.Change, run *planjson.Run) []splitter.Change {
	type pattern struct {
		address addrs.Instance
		action  splitter.Action
	}
	exact, open := map[addrs.Instance][]splitter.Action{}, map[addrs.Block][]pattern{}
	for _, c := range forecast {
		address, err := addrs.ParseInstance(c.Address)
		switch {
		case err != nil:
		case address.Key.IsUnknown() || !address.Module.IsKnown():
			open[address.Block()] = append(open[address.Block()], pattern{address, c.Action})
		default:
			exact[address] = append(exact[address], c.Action)
		}
	}
	var changes []splitter.Change
	for _, c := range run.Changes {
		action := actionOf(c)
		// Reading changes nothing.
		if action == splitter.NoOp || c.Address.Resource.Mode != addrs.Managed {
			continue
		}
		if !slices.ContainsFunc(exact[c.Address], func(expected splitter.Action) bool { return covers(expected, action) }) &&
			!slices.ContainsFunc(open[c.Address.Block()], func(p pattern) bool { return p.address.MayEqual(c.Address) && covers(p.action, action) }) {
			changes = append(changes, splitter.Change{Address: c.Address.String(), Action: action})
		}
	}
	return changes
}

// covers reports whether the stages were worked out with this action in mind.
// Only one that destroys needs ties, so any other may stand for another.
func covers(expected, actual splitter.Action) bool {
	return expected == splitter.Undecided || expected.Destroys() || !actual.Destroys()
}

// actions returns what a plan does to each instance that it does anything to.
func actions(run *planjson.Run) map[addrs.Instance]splitter.Action {
	found := map[addrs.Instance]splitter.Action{}
	for _, c := range run.Changes {
		if action := actionOf(c); action != splitter.NoOp && !found[c.Address].Destroys() {
			found[c.Address] = action
		}
	}
	return found
}

func actionOf(c planjson.Change) splitter.Action {
	switch {
	case c.Action != planjson.NoOp:
		return splitter.Action(c.Action)
	case c.Importing:
		return splitter.Import
	case !c.MovedFrom.IsZero():
		return splitter.Move
	}
	return splitter.NoOp
}
