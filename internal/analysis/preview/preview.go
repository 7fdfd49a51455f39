// Package preview asks the engine what a failed plan hides. It writes a copy of
// the root module in which all that cannot be planned yet is unknown or left
// out, and reads from a plan of that copy whatever holds for the original too.
//
// The copy only ever knows less than the original. So what its plan leaves as
// it is stays as it is, and a change is real unless an added unknown causes it.
package preview

import (
	"context"
	"errors"
	"slices"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// Input is a failed plan, with what has been worked out from it.
type Input struct {
	Config   *config.Config
	Run      *planjson.Run
	Forecast *eval.Forecast
	Blocked  []barrier.Blocked
	// MovedFrom gives the address in the state of each skipped instance that moves.
	MovedFrom map[addrs.Instance]addrs.Instance
}

// Plan is a confirming plan: Write lays its folder out, and Read judges what the engine made of that.
type Plan struct {
	Input
	standIns
	// hidden is what the plan is for, and planned adds all that this depends on.
	hidden  []*config.Node
	planned map[*config.Node]bool

	// Write sets the rest. copied is what the copy's state holds, and originals the files that it rewrote.
	scratch   string
	copied    map[addrs.Instance]bool
	originals map[string][]byte
}

// Prepare returns nil where a second plan could tell nothing more.
func Prepare(in Input) *Plan {
	isManaged := func(o planjson.Object) bool { return o.Address.Resource.Mode == addrs.Managed }
	if len(in.Run.Errors()) == 0 || !slices.ContainsFunc(in.Run.Prior, isManaged) {
		return nil
	}
	p := &Plan{Input: in, planned: map[*config.Node]bool{}}
	for _, node := range in.Config.Nodes {
		if p.isHidden(node) {
			p.hidden = append(p.hidden, node)
		}
	}
	if len(p.hidden) == 0 {
		return nil
	}
	p.chooseStandIns()
	if p.hidden = slices.DeleteFunc(p.hidden, func(node *config.Node) bool { return !p.isWorthPlanning(node) }); len(p.hidden) == 0 {
		return nil
	}
	config.Upstream(p.hidden, func(node *config.Node) bool {
		p.planned[node] = !p.removed[node.Declaration]
		return p.planned[node]
	})
	return p
}

// isHidden reports whether the engine skipped a node that could harm something, or could refuse.
func (p *Plan) isHidden(node *config.Node) bool {
	switch {
	case p.Forecast.Planned(node):
		return false
	case node.Kind == config.Resource:
		return len(p.skipped(node)) > 0
	default:
		return len(conditionsOf(node)) > 0
	}
}

// skipped returns the instances that are in the state, are imported or have conditions, and were not planned.
func (p *Plan) skipped(node *config.Node) []*eval.Instance {
	always := len(node.Conditions()) > 0 || len(node.Imports) > 0
	return slices.DeleteFunc(slices.Clone(p.Forecast.Instances(node)), func(i *eval.Instance) bool {
		return i.Change != nil || !always && (!node.IsManaged() || !i.Exists())
	})
}

// isWorthPlanning is false where nothing that was skipped is in the copy. It is
// false too for objects whose keys are not known, which may be deleted whatever
// a plan says, unless the plan could refuse them.
func (p *Plan) isWorthPlanning(node *config.Node) bool {
	if node.Kind != config.Resource {
		return true
	}
	canRefuse := checks.HasPreventDestroy(node) || len(node.Conditions()) > 0
	return !p.removed[node.Declaration] && slices.ContainsFunc(p.skipped(node), func(i *eval.Instance) bool {
		return !p.leftOut[i] && isKnown(i.Address) && (canRefuse || i.IsConfigured() || !p.isObserved(node))
	})
}

// isObserved reports whether the failure is on the node itself, and not on something before it.
func (p *Plan) isObserved(node *config.Node) bool {
	return p.Forecast.Reached(node) && !p.Forecast.Planned(node)
}

func isKnown(address addrs.Instance) bool {
	return address.Module.IsKnown() && !address.Key.IsUnknown()
}

// Terraform runs a preview plan.
type Terraform interface {
	// PullState returns the state file as the backend holds it.
	PullState(ctx context.Context) ([]byte, error)

	// PlanCopy plans the copy that write lays out in an empty, private directory.
	PlanCopy(ctx context.Context, write func(scratch string) (cli.Copy, error)) (*planjson.Run, error)
}

// Run runs a preview plan, if one could tell more than the failed plan did.
//
// It fails only on an interrupt. If the preview cannot be run, the forecast stands, with a warning.
func Run(ctx context.Context, terraform Terraform, root *project.Root, input Input) (Result, error) {
	p := Prepare(input)
	if p == nil {
		return Result{}, nil
	}

	run, err := terraform.PlanCopy(ctx, func(scratch string) (cli.Copy, error) {
		state, err := terraform.PullState(ctx)
		if err != nil {
			return cli.Copy{}, err
		}

		return p.Write(scratch, root, state)
	})
	if errors.Is(err, cli.ErrInterrupted) {
		return Result{}, err
	}
	if err != nil {
		return p.Failed(root.Mask.Error(err)), nil
	}

	return p.Read(run), nil
}

// ConfirmsAnything reports whether the preview has anything to add to the forecast.
func (r Result) ConfirmsAnything() bool {
	return len(r.Confirmed.Changes)+len(r.Confirmed.IfConfigured)+len(r.Confirmed.Read) > 0
}
