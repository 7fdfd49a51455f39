package cli

import (
	"errors"

	"tfsplit/internal/project"
)

// ErrRemote says that the backend runs its plans on another machine.
var ErrRemote = errors.New("this workspace runs its plans remotely, where tfsplit can neither read them nor apply them in stages\n" +
	"What works there: `tfsplit check`, which needs no backend, and `tfsplit plan --from-log`, on the log of a remote plan. " +
	"For the rest, set its execution mode to local, or set TF_FORCE_LOCAL_BACKEND=1 for this run")

// isRemote reports whether a type of backend can run plans itself. Each workspace chooses whether it does.
func isRemote(backend string) bool { return backend == "cloud" || backend == "remote" }

// planParallelism keeps a plan from starting a remote run. Only the engine has
// the credentials to ask where a workspace runs. For a remote one it refuses any
// parallelism but the default before it creates the run, and a local one plans as usual.
func (e *Engine) planParallelism() int {
	given := e.root.Args.Plan.Parallelism
	// On mocks, no init has recorded the backend yet.
	if given == project.DefaultParallelism && (e.onMocks() || isRemote(readBackend(e.root.RunDataPath(backendRecord)).Type)) {
		return given - 1
	}
	return given
}
