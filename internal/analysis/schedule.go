package analysis

import (
	"context"
	"log/slog"

	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// findSchedule splits the graph. It keeps a refresh-only stage only if Terraform can plan and apply it.
//
// The splitter foresees most ways in which that plan fails, but not all. For example, a for_each that was
// edited may no longer give the keys in the state. The stage comes first, so its plan can be tried now.
func (a *Analysis) findSchedule(ctx context.Context) (*splitter.Schedule, error) {
	a.graph.Graph.TriesRefresh = a.source.terraform != nil

	for {
		schedule, err := splitter.Split(a.graph.Graph, a.request.Scope)
		if err != nil {
			return nil, splitError(err, a.request.Commands())
		}

		targets := schedule.RefreshTargets()
		if targets == nil || !a.graph.Graph.TriesRefresh {
			return schedule, nil
		}

		request := cli.Request{RefreshOnly: true, Targets: targets, Title: "Trying the stage that records the moves"}
		plan, err := a.source.terraform.Plan(ctx, request)
		if err != nil {
			return nil, err
		}
		plan.Discard()

		if !plan.Failed() && !plan.IsUnusable {
			return schedule, nil
		}
		if err := a.request.Obstacle(plan.Run); err != nil {
			return nil, err
		}

		slog.DebugContext(ctx, "the refresh-only stage does not work", "targets", targets)
		a.graph.Graph.RuleOutRefresh(targets)
	}
}
