package engine

import (
	"context"
	"errors"
	"os"

	"tfsplit/planjson"
)

// Copy is a root module that is ready to plan with no init. It has a state of its own, and no backend.
type Copy struct {
	Dir, DataDir string
	Targets      []string
}

// PlanCopy plans what write lays out in a private folder, with the variables of
// the root module. It takes no lock, and leaves neither the folder nor a saved plan.
func (e *Engine) PlanCopy(ctx context.Context, write func(scratch string) (Copy, error)) (_ *planjson.Run, err error) {
	scratch, err := e.privatePath(".copy")
	if err == nil {
		err = os.Mkdir(scratch, 0o700)
	}
	if err != nil {
		return nil, err
	}
	// Close removes it too, and reports a failure.
	defer func() { _ = os.RemoveAll(scratch) }()
	c, err := write(scratch)
	if err != nil {
		return nil, err
	}
	root := e.root.In(c.Dir)
	root.Env["TF_DATA_DIR"], root.Args.Plan.Lock = c.DataDir, false
	delete(root.Env, "TF_ENCRYPTION")
	other, err := connect(root, e.path, e.progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, other.Close()) }()
	plan, err := other.Plan(ctx, Request{Targets: c.Targets, Title: "Confirming what the failed plan hides"})
	if err != nil {
		return nil, err
	}
	return plan.Run, nil
}
