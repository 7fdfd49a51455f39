package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"

	"tfsplit/internal/project"
)

// backendRecord is the file of a data directory in which init records the backend.
const backendRecord = "terraform.tfstate"

// backend is what the last init recorded. Its Type is empty if there is none.
type backend struct {
	Type   string
	Config map[string]any
}

func readBackend(path string) backend {
	content, err := os.ReadFile(path)
	if err != nil {
		return backend{}
	}

	var record struct{ Backend backend }
	if err := json.Unmarshal(content, &record); err != nil {
		return backend{}
	}

	return record.Backend
}

// stateLocation says which state Terraform would read and write.
type stateLocation struct {
	backend   backend
	workspace string
}

func (e *Engine) locateState() *stateLocation {
	return &stateLocation{
		backend:   readBackend(e.root.RunDataPath(backendRecord)),
		workspace: e.root.CurrentWorkspace(),
	}
}

// checkSameState fails if the directory no longer points at the state that the
// run began with. That happens when someone runs `init -reconfigure` or
// `workspace select` there while a stage is being applied.
func (e *Engine) checkSameState() error {
	if e.location == nil {
		return nil
	}

	now := e.locateState()
	if now.workspace != e.location.workspace {
		return fmt.Errorf("the run began in the workspace %q, and %q has been selected since\n"+
			"Select %[1]q again, or give --workspace %[1]s, which no other command can change",
			e.location.workspace, now.workspace)
	}
	if !reflect.DeepEqual(now.backend, e.location.backend) {
		return errors.New("another init has changed the backend since the run began\n" +
			"Initialize the first backend again, or give --backend-config or --environment, " +
			"which no other command can change")
	}

	return nil
}

// checkAgainstUsersBackend fails if the user's own init shows that the state is
// not where an isolated data directory looks for it. A plan would otherwise
// find no state, and create everything a second time.
func (e *Engine) checkAgainstUsersBackend() error {
	users := readBackend(e.root.DataPath(backendRecord))
	isolated := readBackend(e.root.RunDataPath(backendRecord))

	if users.Type == "" {
		return nil
	}
	if users.Type != isolated.Type {
		return fmt.Errorf("%s was initialized for a backend of the type %q, which the configuration no longer has\n"+
			"tfsplit never migrates a state. Run `%s init` yourself first, with -migrate-state or -reconfigure",
			project.Describe(e.root.Dir), users.Type, e.root.EngineName())
	}

	// With backend arguments, the user's init may well be for another environment.
	if len(e.root.Args.BackendConfig) > 0 || e.root.OthersHaveBackendConfig {
		return nil
	}
	if !reflect.DeepEqual(users.Config, isolated.Config) {
		return fmt.Errorf("%s was initialized with backend settings that the environment %q does not have\n"+
			"Put them under backend_config in .tfsplit.yaml. If they are out of date, run `%s init -reconfigure`",
			project.Describe(e.root.Dir), e.root.Environment, e.root.EngineName())
	}

	return nil
}
