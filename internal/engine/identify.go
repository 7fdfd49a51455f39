package engine

import "context"

// Identify refuses an engine that is wrong or too old. It asks only once.
func (e *Engine) Identify(ctx context.Context) error {
	if e.asked {
		return e.refusal
	}
	e.asked = true
	name, err := e.probe(ctx)
	if err == nil {
		err = e.root.UseEngine(name)
	}
	if err == nil {
		err = e.keepLogging()
	}
	e.refusal = err
	return err
}

// mustAnswerFirst reports whether no call may start before the engine is identified.
func (e *Engine) mustAnswerFirst() bool {
	return !e.root.Expects(e.path) ||
		e.root.Unit != nil || // Terragrunt's hooks may change anything.
		e.logs() || // terraform-exec passes TF_LOG on only once it has the version.
		isScript(e.path) // A version manager's installs the engine on first use, and must not do so twice at once.
}

func isScript(path string) bool { return string(head(path, 2)) == "#!" }

// whileIdentifying starts a call that changes nothing, and returns once the engine is identified:
// to tell its version takes it a twentieth of a short plan. If it is refused, the call is interrupted.
func (e *Engine) whileIdentifying(ctx context.Context, call func(context.Context, *Engine) error) (wait func() error, err error) {
	if e.asked || e.mustAnswerFirst() {
		return func() error { return call(ctx, e) }, e.Identify(ctx)
	}
	// The two calls share neither terraform-exec nor the root, which Identify changes.
	other, err := connect(new(*e.root), e.path, e.progress)
	if err != nil {
		return nil, err
	}
	calling, interrupt := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		defer interrupt()
		ended <- call(calling, other)
	}()
	if err := e.Identify(ctx); err != nil {
		interrupt()
		<-ended
		return nil, err
	}
	return func() error { return <-ended }, nil
}
