//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/lists"
)

const stateFile = "terraform.tfstate"

// writeRevision replaces the working directory with these files and the environment before the revision.
func (tr *trial) writeRevision(files Files) error { return tr.writeRevisionOver(tr.before, files) }

// writeRevisionOver keeps what init installed, and the directory itself, in which the providers run.
func (tr *trial) writeRevisionOver(environment, files Files) error {
	entries, err := os.ReadDir(tr.env.Dir)
	errs := []error{err, os.RemoveAll(callsFile(tr.env))}
	for _, entry := range entries {
		if entry.Name() != ".terraform" && entry.Name() != lockFile {
			errs = append(errs, os.RemoveAll(filepath.Join(tr.env.Dir, entry.Name())))
		}
	}
	manifest, err := tr.shape.manifest()
	return errors.Join(append(errs, err,
		tr.env.Write(".terraform/modules/modules.json", manifest), writeFiles(tr.env.Dir, files), writeFiles(tr.env.Dir, environment))...)
}

// environment returns the state, and the files that its resources wrote.
func (tr *trial) environment() (Files, error) {
	written, err := filepath.Glob(filepath.Join(tr.env.Dir, writtenDir, "*"))
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, file := range append(written, filepath.Join(tr.env.Dir, stateFile)) {
		name := strings.TrimPrefix(file, tr.env.Dir+"/")
		if files[name], err = tr.env.Read(name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// checkSharedValue demands that all users of the shared value got the same one.
func (tr *trial) checkSharedValue() error {
	log, err := tr.env.Read(sharedLog)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	if values := lists.SortedSet(strings.Fields(log)); len(values) > 1 {
		return fmt.Errorf("the users of one shared value got %d different ones", len(values))
	}

	return nil
}

// takePins reads the pins of the revision that has just been applied. It fails if anything is left to do.
func (tr *trial) takePins(files Files) (string, error) {
	applied, err := tr.environment()
	if err != nil {
		return "", err
	}
	if err := tr.writeRevisionOver(applied, withPinsOutput(files, tr.shape)); err != nil {
		return "", err
	}
	if err := tr.checkSettled(); err != nil {
		return "", err
	}
	state, err := tr.env.Read(stateFile)
	if err != nil {
		return "", err
	}
	return readPins(state)
}

// checkSettled applies a plain plan, which must hold nothing but what every plan changes.
func (tr *trial) checkSettled() error {
	result := tr.engine("apply", "-auto-approve", "-json")
	if result.Exit != 0 {
		return fmt.Errorf("a plain plan afterwards fails\n%s", result)
	}
	var left []string
	for _, m := range messagesOf(result.Stdout, "planned_change") {
		if _, resource := splitAddress(m.Change.Resource.Addr); !tr.shape.changesInEveryPlan(resource) {
			left = append(left, m.Text)
		}
	}
	for _, m := range messagesOf(result.Stdout, "outputs") {
		for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
			if action := m.Outputs[name].Action; action != "" && action != "noop" && name != pinsOutput {
				left = append(left, "output "+name+": "+action)
			}
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("a plain plan afterwards is not empty\n%s", strings.Join(left, "\n"))
	}
	return nil
}
