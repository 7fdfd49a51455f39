// Package settings reads .tfsplit.yaml, which holds hints, defaults for flags,
// and the environments and pipeline of a root module.
//
// Start at [Load], which returns a [File]. It checks the YAML syntax
// (syntax.go), decodes the file into tagged structs (parse.go and
// parse_hints.go), and converts those to the types of this package. The fields
// of the structs have small types that check their own values (values.go). Any
// mistake is an [Error] with its line.
//
// To add a key, add a tagged field to its struct, and copy it in that struct's
// convert method.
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

// FileName is the file that tfsplit looks for in the root module.
const FileName = ".tfsplit.yaml"

// Version is the newest version of the file that Load reads.
const Version = 1

const maxFileSize = 1 << 20

// File is the content of .tfsplit.yaml.
type File struct {
	Hints    Hints
	Defaults Defaults

	// Policy holds the commands that must accept the real plan of each stage.
	Policy []string

	// GitLab never has AutoApprove set. Only a flag removes the manual approvals.
	GitLab splitter.Pipeline

	// Environments are in the order of the file.
	Environments []Environment
}

// Defaults are the values of flags that are not given. A zero value means that
// there is no default. Paths are as written, relative to the root module.
type Defaults struct {
	Scope     splitter.Scope
	Terraform string
	VarFiles  []string

	// BackendConfig holds arguments of -backend-config. Each is a file, or KEY=VALUE.
	BackendConfig []string

	Parallelism int

	// LockTimeout is a valid duration, as the user wrote it.
	LockTimeout string

	// WaitTimeout is nil if it is not set, because zero turns waiting off.
	WaitTimeout *time.Duration

	Allow     []splitter.CheckName
	MaxStages int
}

// Environment is one of the states that a root module is applied to.
type Environment struct {
	Name          string
	Workspace     string
	VarFiles      []string
	BackendConfig []string
	// After names the environments that a pipeline applies first. Each is declared earlier in the file.
	After []string
}

// Error is a mistake in the file.
type Error struct {
	Path string

	// Line is 0 if the mistake concerns the whole file.
	Line int

	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Message
	}

	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// errorAtLine returns an Error whose Path is left for parse to fill in.
func errorAtLine(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// Load reads the file in the directory of a root module. If there is none, it
// returns an empty File.
func Load(dir string) (*File, error) {
	path := filepath.Join(dir, FileName)

	source, err := textfile.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{}, checkReallyAbsent(dir)
	}
	if err != nil {
		return nil, err
	}

	return parse(path, source)
}

// checkReallyAbsent returns an error for a broken link or a misnamed file.
// Otherwise tfsplit would silently ignore an order that the user has declared.
func checkReallyAbsent(dir string) error {
	path := filepath.Join(dir, FileName)
	if _, err := os.Lstat(path); err == nil {
		return &Error{Path: path, Message: "it links to a file that does not exist: fix or remove the link"}
	}

	for _, name := range []string{".tfsplit.yml", FileName + ".txt"} {
		misnamed := filepath.Join(dir, name)
		if _, err := os.Lstat(misnamed); err == nil {
			return &Error{Path: misnamed, Message: "tfsplit reads only " + FileName + ": rename the file"}
		}
	}

	return nil
}
