// Package preview asks Terraform what a failed plan hides.
//
// When a plan fails on one block, Terraform skips all that depends on it, and says nothing of that.
// A skipped database may be due for replacement, and a skipped output may have a mistake. So this
// package plans a copy of the root module in which all that cannot be planned yet is unknown or left
// out. Such a substitute is a placeholder.
//
// The copy only ever knows less than the original. An object that its plan leaves unchanged is
// therefore unchanged in the original too, and a change is real unless a placeholder causes it.
//
// [Run] is the place to start reading. It takes these steps:
//
//  1. Find the blocks that the failed plan skipped, and that are worth a second plan (preview.go).
//  2. Choose a placeholder for each failure (placeholders.go), and those that these call for in turn
//     (propagate.go).
//  3. Turn the placeholders into edits of the source text (rewrite.go, with expressions.go, keys.go
//     and gate.go for the details, and edits.go to apply them).
//  4. Lay out the copy as a tree of links to the original (write.go, mirror.go), and cut the state
//     down to what is planned (state.go).
//  5. Plan the copy, and keep the changes (result.go) and errors (errors.go) that hold for the original.
//
// # What the copy changes
//
//   - A count, for_each or enabled that is not known gets the keys in the state, in just those module
//     instances where it is not known. x["a"] is then that instance, and any other use of x is unknown.
//   - A manifest with no CRD, a read that fails and the users of an unknown provider are left out, of
//     the state too. So is a block that may write files while it is planned, such as archive_file.
//     References to them are unknown.
//   - A file that is still to be written, or a value that fails, is unknown. An import whose id is not
//     known is dropped.
//   - prevent_destroy is off, so that it hides nothing further. It is applied to the result instead.
//   - abspath, path.cwd and the paths of file functions name the original directory.
//   - The backend, check blocks, actions, and all that nothing hidden depends on are dropped.
//   - The state has only the objects that are planned. It lies outside the copy, where only the user
//     can read it, and OpenTofu encrypts it as it does the original.
//
// Edits keep the number of each line, so an error can be shown with the original's text.
//
// # What it cannot confirm
//
// Whatever both plans reach must come out the same. Where it does not, or where a value holds the
// path of the copy, nothing that is made from it is confirmed. Nor is a change that comes only from a
// placeholder, such as triggers = { n = length(x) }, because the value may turn out to be the old one.
//
// A block with no count or for_each is left out in every call of its module's source, even if it
// fails in only one. A replacement that is forced by an unknown argument is confirmed, as one apply
// would plan it, although its stage may later find the value unchanged.
package preview

import (
	"context"
	"errors"
	"slices"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/diag"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Terraform runs a preview plan.
type Terraform interface {
	// PullState returns the state file as the backend holds it.
	PullState(ctx context.Context) ([]byte, error)

	// PlanCopy plans the copy that write lays out in an empty, private directory.
	PlanCopy(ctx context.Context, write func(scratch string) (cli.Copy, error)) (*planjson.Run, error)
}

// Input is the first plan, and what has been computed from it.
type Input struct {
	Config   *config.Config
	Run      *planjson.Run
	Forecast *eval.Forecast

	// Blocked is what the barriers keep from being planned.
	Blocked []graph.Blocked
	// MovedFrom gives the address in the state of each skipped instance that moves.
	MovedFrom map[addrs.Instance]addrs.Instance
	// Replace are the addresses given to --replace.
	Replace []string
	// Untargeted holds the nodes that the user's targets leave out.
	Untargeted map[*config.Node]bool
}

// Result is what a preview plan says about the original.
type Result struct {
	Confirmed eval.PreviewResult
	// Refusals are the errors with which a single apply would fail before it changed anything.
	Refusals diag.List
	// Doubts say why the preview could not rule out such an error.
	Doubts []checks.Doubt
	// Warnings name what stays forecast because it must wait for an earlier stage.
	Warnings []splitter.Warning
}

// ConfirmsAnything reports whether the preview has anything to add to the forecast.
func (r Result) ConfirmsAnything() bool {
	c := r.Confirmed

	return len(c.Changes)+len(c.IfConfigured)+len(c.NoKnownChange)+len(c.Kept)+len(c.Read) > 0
}

// Run runs a preview plan, if one could tell more than the first plan did.
//
// It fails only on an interrupt. If the preview cannot be run, or has to leave out what one apply would
// plan, the result has a doubt that says so.
func Run(ctx context.Context, terraform Terraform, root *project.Root, input Input) (Result, error) {
	p := prepare(input)
	if p == nil {
		return Result{}, nil
	}
	if len(p.hidden) == 0 {
		return Result{Doubts: p.doubtWithheld()}, nil
	}

	run, err := terraform.PlanCopy(ctx, func(scratch string) (cli.Copy, error) {
		state, err := terraform.PullState(ctx)
		if err != nil {
			return cli.Copy{}, err
		}

		return p.write(scratch, root, state)
	})
	if errors.Is(err, cli.ErrInterrupted) {
		return Result{}, err
	}
	if err != nil {
		return p.couldNotRun(root.Mask.Error(err)), nil
	}

	return p.read(run), nil
}

// preview is one preview plan.
type preview struct {
	Input
	placeholders

	// hidden are the nodes that the first plan skipped, and that the preview is for.
	hidden []*config.Node
	// planned holds those, and all that they depend on in the copy.
	planned nodeSet

	// The remaining fields are set when the copy is written.

	// scratch is the directory that holds the copy.
	scratch string
	// inCopiedState holds the instances that have an object in the copy's state.
	inCopiedState map[addrs.Instance]bool
	// originals has the original text of each file that the copy edits.
	originals map[string][]byte
}

// prepare decides what to plan, and with which placeholders. It returns nil if there is no call for a
// second plan, and leaves hidden empty if the copy could tell nothing.
//
// There is a call for one if the first plan skipped an existing object or a condition, or if it changes
// an existing object: a mistake in anything that it skipped must then be found before that change is made.
// There is also one if the forecast sees such a mistake, which only Terraform can confirm.
func prepare(input Input) *preview {
	if len(input.Run.Errors()) == 0 {
		return nil
	}

	p := &preview{Input: input, placeholders: newPlaceholders(), planned: nodeSet{}}

	hasObjects := slices.ContainsFunc(input.Run.Prior, func(object planjson.Object) bool {
		return object.Address.Resource.Mode == addrs.Managed
	})
	isNeeded := slices.ContainsFunc(input.Run.Changes, changesExistingObject) || p.foreseesMistake()
	if !isNeeded && (!hasObjects || !slices.ContainsFunc(input.Config.Nodes, p.hidesObjectOrCondition)) {
		return nil
	}

	p.choosePlaceholders()

	for _, node := range input.Config.Nodes {
		switch {
		case p.hidesObjectOrCondition(node) && p.isWorthPlanning(node):
			isNeeded = true
			p.hidden = append(p.hidden, node)
		case p.mayHideMistake(node):
			p.hidden = append(p.hidden, node)
		}
	}
	if !isNeeded {
		p.hidden = nil
	}

	config.WalkDependencies(p.hidden, func(node *config.Node) bool {
		p.planned[node] = !p.removed[node.Declaration]
		return p.planned[node]
	})

	return p
}

func changesExistingObject(change planjson.Change) bool {
	return change.Action == splitter.Update || change.Action == splitter.Replace || change.Action == splitter.Delete
}

// foreseesMistake reports whether the forecast expects an error in something that the first plan skipped.
func (p *preview) foreseesMistake() bool {
	// Looking at the outputs evaluates them, and so adds to the failures.
	return slices.ContainsFunc(p.Forecast.RevealingOutputs(), p.wasSkipped) ||
		slices.ContainsFunc(p.Forecast.Failures(), func(failure eval.Failure) bool { return p.wasSkipped(failure.Node) })
}

// hidesObjectOrCondition reports whether Terraform skipped a node that could harm an object, or fail a
// condition.
func (p *preview) hidesObjectOrCondition(node *config.Node) bool {
	if p.Forecast.Planned(node) || p.Untargeted[node] {
		return false
	}
	if node.Kind == config.Resource {
		return len(p.skippedInstances(node)) > 0
	}

	return len(conditionsOf(node)) > 0
}

// mayHideMistake reports whether the first plan never got to a block, a local value or an output that
// the copy can plan. An ephemeral resource is opened only if one of those needs it.
func (p *preview) mayHideMistake(node *config.Node) bool {
	if !p.wasSkipped(node) || p.removed[node.Declaration] {
		return false
	}
	if node.Kind == config.Resource {
		return node.Resource.Mode != addrs.Ephemeral
	}

	return node.Kind == config.Local || node.Kind == config.Output
}

// wasSkipped reports whether the first plan never got to a node that a later stage plans.
func (p *preview) wasSkipped(node *config.Node) bool {
	return !p.Forecast.Planned(node) && !p.Forecast.Reached(node) && !p.Untargeted[node]
}

// skippedInstances returns the instances of a block that the first plan skipped, and that are in the
// state, are imported or have conditions.
func (p *preview) skippedInstances(node *config.Node) []*eval.Instance {
	matterIfNew := len(node.Conditions()) > 0 || len(node.Imports) > 0

	var skipped []*eval.Instance
	for _, instance := range p.Forecast.Instances(node) {
		if instance.Change != nil {
			continue
		}
		if matterIfNew || (node.IsManaged() && instance.Exists()) {
			skipped = append(skipped, instance)
		}
	}

	return skipped
}

// isWorthPlanning reports whether the copy can tell anything about a hidden object or condition.
//
// It cannot if none of the skipped instances is in the copy. Nor can it for objects whose keys are
// not known, which may be deleted whatever a plan says, unless the plan could refuse them, or could
// confirm that they stay unchanged.
func (p *preview) isWorthPlanning(node *config.Node) bool {
	if node.Kind != config.Resource {
		return true
	}
	if p.removed[node.Declaration] {
		return false
	}

	canRefuse := checks.HasPreventDestroy(node) || len(node.Conditions()) > 0
	for _, instance := range p.skippedInstances(node) {
		if !p.isInCopy(instance) {
			continue
		}
		if canRefuse || instance.IsConfigured() || !p.failedItself(node) || instance.SeemsUnchanged() {
			return true
		}
	}

	return false
}

// isInCopy reports whether the copy has an instance under an address that is known.
func (p *preview) isInCopy(instance *eval.Instance) bool {
	return !p.omitted[instance] && !instance.Address.HasUnknownKey()
}

// failedItself reports whether the first plan failed on a node, and not on something before it.
func (p *preview) failedItself(node *config.Node) bool {
	return p.Forecast.Reached(node) && !p.Forecast.Planned(node)
}
