package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// usersDataPath returns the path of a file in the user's own data directory.
func (e *Engine) usersDataPath(names ...string) string {
	return filepath.Join(config.ResolvePath(e.options.Dir, e.options.DataDir), filepath.Join(names...))
}

// dataPath returns the path of a file in the data directory that the engine is given.
func (e *Engine) dataPath(names ...string) string {
	dataDir := cmp.Or(e.options.IsolatedDataDir, e.options.DataDir)
	return filepath.Join(config.ResolvePath(e.options.Dir, dataDir), filepath.Join(names...))
}

// SelectedWorkspace returns the workspace that `workspace select` has recorded in a data directory.
func SelectedWorkspace(dataDir string) string {
	// The engine, too, takes a file that it cannot read for no selection.
	content, _ := os.ReadFile(filepath.Join(dataDir, "environment"))

	return cmp.Or(strings.TrimSpace(string(content)), DefaultWorkspace)
}

// HasBackend reports whether init has recorded a backend in a data directory.
func HasBackend(dataDir string) bool {
	return readBackend(dataDir).Type != ""
}

// backend is what the last init recorded. Its Type is empty if there is none.
type backend struct {
	Type   string
	Config map[string]any
}

func readBackend(dataDir string) backend {
	content, err := os.ReadFile(filepath.Join(dataDir, "terraform.tfstate"))
	if err != nil {
		return backend{}
	}

	var record struct{ Backend backend }
	if err := json.Unmarshal(content, &record); err != nil {
		return backend{}
	}

	return record.Backend
}

// canRunRemotely reports whether a type of backend can run plans itself. Each workspace chooses whether it does.
func canRunRemotely(backendType string) bool {
	return backendType == "cloud" || backendType == "remote"
}

// stateLocation says which state the engine would read and write.
type stateLocation struct {
	backend   backend
	workspace string
}

func (e *Engine) locateState() *stateLocation {
	return &stateLocation{
		backend:   readBackend(e.dataPath()),
		workspace: cmp.Or(e.options.Workspace, SelectedWorkspace(e.dataPath())),
	}
}

// rememberState notes the state that checkSameState expects from now on.
func (e *Engine) rememberState() {
	// Terragrunt runs init by itself whenever it sees fit, with the unit's own backend.
	if e.options.Unit == nil {
		e.location = e.locateState()
	}
}

// checkSameState fails if the directory no longer points at the state that the run began with. That happens when
// someone runs `init -reconfigure` or `workspace select` there while a long apply is running.
func (e *Engine) checkSameState() error {
	if e.location == nil {
		return nil
	}

	now := e.locateState()
	if now.workspace != e.location.workspace {
		return fmt.Errorf("the run began in the workspace %q, and %q has been selected since\n"+
			"Select %[1]q again, or pass --workspace %[1]s so that other commands cannot switch it",
			e.location.workspace, now.workspace)
	}

	if !reflect.DeepEqual(now.backend, e.location.backend) {
		return errors.New("another init has changed the backend since the run began\n" +
			"Initialize the first backend again, or give --backend-config or --environment, " +
			"so that other commands cannot switch it")
	}

	return nil
}

// checkAgainstUsersBackend fails if the user's own init shows that the state is not where an isolated data directory
// looks for it. A plan would otherwise find no state, and create everything a second time.
func (e *Engine) checkAgainstUsersBackend() error {
	users := readBackend(e.usersDataPath())
	isolated := readBackend(e.dataPath())

	if users.Type == "" {
		return nil
	}

	if users.Type != isolated.Type {
		return fmt.Errorf("%s was initialized for a backend of the type %q, which the configuration no longer has\n"+
			"tfsplit never migrates a state. Run `%s init` yourself first, with -migrate-state or -reconfigure",
			e.usersDataPath(), users.Type, e.name)
	}

	if e.options.ExpectsUsersBackend && !reflect.DeepEqual(users.Config, isolated.Config) {
		return fmt.Errorf("%s was initialized with backend settings that this environment does not have\n"+
			"Put them under backend_config in .tfsplit.yaml. If they are out of date, run `%s init -reconfigure`",
			e.usersDataPath(), e.name)
	}

	return nil
}

// PullState returns the state file as the backend holds it. The engine is asked once between applies.
func (e *Engine) PullState(ctx context.Context) ([]byte, error) {
	e.stateMutex.Lock()
	defer e.stateMutex.Unlock()

	if e.state != nil {
		return e.state, nil
	}

	var stdout string
	in := invocation{subcommand: "state_pull", arguments: e.loadArguments()}
	err := e.read(ctx, in, func(ctx context.Context, tf *tfexec.Terraform) (err error) {
		stdout, err = tf.StatePull(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}

	// An empty state is an answer too, so the result is never nil.
	e.state = append([]byte{}, e.jsonDocument(stdout)...)

	return e.state, nil
}

// State returns the objects in the result of PullState.
func (e *Engine) State(ctx context.Context) ([]planjson.Object, error) {
	state, err := e.PullState(ctx)
	if err != nil {
		return nil, err
	}

	return planjson.ReadState(bytes.NewReader(state))
}

// forgetState makes the next PullState ask the engine again.
func (e *Engine) forgetState() {
	e.stateMutex.Lock()
	defer e.stateMutex.Unlock()

	e.state = nil
}
