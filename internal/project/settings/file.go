// Package settings reads .tfsplit.yaml: hints, defaults for flags, and the
// environments and pipeline of a root module.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tfsplit/internal/textfile"
	"tfsplit/splitter"
)

// Version is the newest version of the file that Load reads.
const Version = 1

const maxSize = 1 << 20

// File is the content of .tfsplit.yaml.
type File struct {
	Hints    Hints
	Defaults Defaults
	// GitLab never has AutoApprove set: only a flag removes the gates.
	GitLab splitter.Pipeline
	// Environments are in the order of the file.
	Environments []Environment
}

// Defaults stand in for flags that are not given. A zero value is not set.
// Paths are as written, and are relative to the root module.
type Defaults struct {
	Scope     splitter.Scope
	Terraform string
	VarFiles  []string
	// BackendConfig holds arguments of -backend-config: each a file, or KEY=VALUE.
	BackendConfig []string
	Parallelism   int
	// LockTimeout is a valid duration, in the user's spelling.
	LockTimeout string
	// WaitTimeout is nil when it is not set, since zero turns waiting off.
	WaitTimeout *time.Duration
	Allow       []splitter.CheckName
	MaxStages   int
}

// Environment is one of the states that a root module is applied to.
type Environment struct {
	Name          string
	Workspace     string
	VarFiles      []string
	BackendConfig []string
}

// Error is a fault at a line of the file.
type Error struct {
	Path    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// Load reads the file in the root module dir. Where there is none, the File is empty.
func Load(dir string) (*File, error) {
	path := filepath.Join(dir, FileName)
	text, err := textfile.Read(path, maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{}, checkAbsent(dir)
	}
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

// checkAbsent keeps a declared order from being dropped in silence because of
// the file's name.
func checkAbsent(dir string) error {
	if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
		return &Error{Path: filepath.Join(dir, FileName), Message: "it links to a file that does not exist"}
	}
	for _, name := range []string{".tfsplit.yml", FileName + ".txt"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return &Error{Path: filepath.Join(dir, name), Message: "tfsplit reads only " + FileName + ": rename the file"}
		}
	}
	return nil
}
