package cli

import (
	"bytes"
	"context"
	"fmt"

	"github.com/hashicorp/go-version"

	"tfsplit/internal/project"
	"tfsplit/planjson"
)

// Identify refuses an engine that is wrong or too old. It asks one that has not said yet which it is.
func (e *Engine) Identify(ctx context.Context) error {
	if !e.identified() {
		name, release, err := e.probe(ctx)
		if err == nil {
			err = e.accept(name, release)
		}
		if err == nil {
			err = e.keepLogging()
		}
		e.refusal = err
	}
	return e.refusal
}

func (e *Engine) identified() bool { return e.version != nil || e.refusal != nil }

// accept takes the engine's word on which it is.
func (e *Engine) accept(name string, release *version.Version) error {
	e.version = release
	if release.Core().LessThan(oldest) {
		return fmt.Errorf("%s %s is too old: tfsplit reads what a failed plan had got to, which is saved since %s\n"+
			"Upgrade it, or name a newer one with --terraform PATH", project.Terraform, release, oldest)
	}
	return e.root.UseEngine(name)
}

// mayPlanUnasked reports whether a plan may start before the engine is identified. The first
// line of its stream tells as much as `version`, which takes a twentieth of a short plan.
func (e *Engine) mayPlanUnasked() bool {
	// A wrapper may change anything around a plan, and terraform-exec passes TF_LOG on only once it has the version.
	isWrapped := e.root.Unit != nil || string(head(e.path, 2)) == "#!"
	return e.root.Expects(e.path) && !isWrapped && !e.logs()
}

// introduction is written a plan's stream, line by line, and identifies the engine by the first.
// A plan by an engine that it refuses is left to end: on an interrupt the engine may save a state.
type introduction struct {
	engine *Engine
	status *progress
	heard  bool
}

func (i *introduction) Write(line []byte) (int, error) {
	if !i.heard && !i.engine.identified() {
		i.hear(line)
	}
	i.heard = true
	return len(line), nil
}

// hear leaves an engine that does not introduce itself to Identify.
func (i *introduction) hear(line []byte) {
	run, err := planjson.ReadStream(bytes.NewReader(line))
	if err != nil {
		return
	}
	if release, err := version.NewVersion(run.Version); err == nil {
		i.engine.refusal = i.engine.accept(run.Engine, release)
		i.status.announce(i.engine)
	}
}
