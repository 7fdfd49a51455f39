package lab

import (
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
)

// Env is a scratch directory and the whole environment of the commands run in it:
// its own HOME, TMPDIR, PATH, kubeconfig and CLI configuration.
type Env struct {
	// Root holds everything. Dir, inside it, is the root module, where commands run.
	Root, Dir string
	// Engine is terraform or tofu. Only that one of the two is on PATH.
	Engine string
	// EnginePath is the real program behind Engine.
	EnginePath string
	// KeepHashes leaves the lock file as Init writes it. Tests run faster without its checksums.
	KeepHashes bool

	versions Versions
	vars     map[string]string
	cleanups []func() error
}

// onPath are the pinned programs that an Env's PATH holds, where they are installed.
var onPath = []string{
	"kubectl", "helm", "dash", "busybox", "shellcheck", "node", "rsync", "gitlab-ci-local", "vault", "terragrunt",
	"act", "actionlint", "jq", "curl", "conftest",
}

// cliConfig makes Terraform take its providers from a mirror, and never from a registry.
const cliConfig = `disable_checkpoint = true
provider_installation {
  filesystem_mirror {
    path = %q
  }
}
`

// NewEnv sets an environment up in an empty directory. Close it to stop what is started in it.
func NewEnv(root string, versions Versions) (*Env, error) {
	enginePath, err := versions.EnginePath()
	if err != nil {
		return nil, err
	}

	in := func(name string) string { return filepath.Join(root, name) }
	e := &Env{Root: root, Dir: in("work"), Engine: versions.engine(), EnginePath: enginePath, versions: versions}
	e.vars = map[string]string{
		"PATH":               in("path") + ":/usr/bin:/bin",
		"HOME":               in("home"),
		"TMPDIR":             in("tmp"),
		"LANG":               "C.UTF-8",
		"KUBECONFIG":         in("kubeconfig"),
		"TF_CLI_CONFIG_FILE": in("terraformrc"),
		"CHECKPOINT_DISABLE": "1",
		// A provider's socket goes here, and its path must stay under about 100 bytes.
		"PLUGIN_UNIX_SOCKET_DIR": os.TempDir(),
		// Terraform and its providers run for about a second, so garbage collection is mostly wasted.
		"GOGC": "400",
	}

	for _, name := range []string{"work", "path", "home", "tmp"} {
		if err := os.MkdirAll(in(name), 0o755); err != nil {
			return nil, err
		}
	}

	for _, name := range onPath {
		if path, err := Tool(name); err == nil {
			if err := e.Link(name, path); err != nil {
				return nil, err
			}
		}
	}

	return e, errors.Join(
		e.Link(e.Engine, enginePath),
		linkMirror(in("mirror"), versions.Providers),
		os.WriteFile(in("terraformrc"), fmt.Appendf(nil, cliConfig, in("mirror")), 0o644),
		os.WriteFile(in("kubeconfig"), []byte("apiVersion: v1\nkind: Config\n"), 0o600),
	)
}

// Close stops the servers that were started through the environment. It leaves the directory.
func (e *Env) Close() error {
	var errs []error
	for _, cleanup := range slices.Backward(e.cleanups) {
		errs = append(errs, cleanup())
	}

	e.cleanups = nil

	return errors.Join(errs...)
}

// closeLater makes Close stop a server.
func (e *Env) closeLater(server *httptest.Server) {
	e.cleanups = append(e.cleanups, func() error {
		server.Close()
		return nil
	})
}

// Setenv sets a variable for later commands.
func (e *Env) Setenv(name, value string) { e.vars[name] = value }

// Unsetenv removes a variable.
func (e *Env) Unsetenv(name string) { delete(e.vars, name) }

// Getenv returns a variable's value.
func (e *Env) Getenv(name string) string { return e.vars[name] }

// Environ returns the variables as NAME=value, sorted.
func (e *Env) Environ() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e.vars)) {
		list = append(list, name+"="+e.vars[name])
	}

	return list
}

// Link puts a program on PATH, in place of any of that name.
func (e *Env) Link(name, program string) error {
	link := filepath.Join(e.Root, "path", name)
	if err := os.RemoveAll(link); err != nil {
		return err
	}

	return os.Symlink(program, link)
}

// LinkTfsplit puts the built tfsplit on PATH.
func (e *Env) LinkTfsplit() error {
	path, err := Binary()
	if err != nil {
		return err
	}

	return e.Link("tfsplit", path)
}

// Script puts a shell script on PATH, in place of any program of that name.
func (e *Env) Script(name, body string) error {
	path := filepath.Join(e.Root, "path", name)
	if err := os.RemoveAll(path); err != nil {
		return err
	}

	return writeProgram(path, "#!/bin/sh\n"+body)
}

// Write writes a file below Dir.
func (e *Env) Write(name, content string) error {
	path := filepath.Join(e.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}

	return os.WriteFile(path, []byte(content), 0o644)
}

// Read returns a file below Dir.
func (e *Env) Read(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(e.Dir, name))
	return string(content), err
}
