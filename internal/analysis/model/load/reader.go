package load

import (
	"context"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// reader implements model.Reader with the real file system, Helm and the backend.
type reader struct {
	// ctx is stored because rules ask for charts, and take no context.
	ctx   context.Context
	input Input

	// state is nil until it has been pulled.
	state    map[addrs.Instance]*planjson.Object
	stateErr error
}

func newReader(ctx context.Context, input Input) *reader { return &reader{ctx: ctx, input: input} }

func (r *reader) FileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *reader) ResolveConnection(connection kubernetes.Connection) kubernetes.Connection {
	return kubeconfig.Resolve(connection, r.input.Config.Dir, r.input.Evidence.Home)
}

func (r *reader) Chart(release kubernetes.Release) helm.Contents {
	return r.input.Charts.Read(r.ctx, release)
}

func (r *reader) PreloadCharts(releases []kubernetes.Release) {
	r.renderAll(releases, runtime.GOMAXPROCS(0))
}

func (r *reader) renderAll(releases []kubernetes.Release, concurrency int) {
	var group errgroup.Group
	group.SetLimit(concurrency)

	for _, release := range releases {
		group.Go(func() error {
			r.Chart(release)
			return nil
		})
	}
	_ = group.Wait()
}

func (r *reader) HasState() bool { return r.input.State != nil }

func (r *reader) State() map[addrs.Instance]*planjson.Object {
	if !r.HasState() || r.state != nil {
		return r.state
	}

	objects, err := r.input.State()
	r.stateErr = err
	r.state = make(map[addrs.Instance]*planjson.Object, len(objects))
	for i := range objects {
		r.state[objects[i].Address] = &objects[i]
	}
	return r.state
}
