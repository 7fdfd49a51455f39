// Package lab runs real Terraform, OpenTofu, providers and servers for the tests,
// the recordings and the demo. Its servers listen on loopback only, and its
// commands see nothing of the user's environment.
//
// The programs come from scripts/install-tools, which `make tools` runs.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// Path returns the absolute path of a file in the repository.
func Path(elem ...string) string {
	return filepath.Join(append([]string{repository()}, elem...)...)
}

var repository = sync.OnceValue(func() string {
	// A test or `go run` starts inside the repository. The source's own path
	// serves where a caller has left it, unless the build trimmed paths.
	_, source, _, _ := runtime.Caller(0)
	cwd, _ := os.Getwd()
	for _, dir := range []string{cwd, filepath.Dir(source)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, "scripts", "install-tools")) {
				return dir
			}
		}
	}

	return cwd
})

// Tool returns the path of a pinned program, such as "kubectl" or "busybox".
func Tool(name string) (string, error) {
	path := Path(".tools", "env", "bin", name)
	if !exists(path) {
		return "", fmt.Errorf("%s is not installed: run `make tools`", name)
	}

	return path, nil
}

// prefixOf returns the directory in which this version of a package is installed.
func prefixOf(pkg, version string) (string, error) {
	for _, prefix := range []string{Path(".tools", "env"), Path(".tools", "versions", pkg+"-"+version)} {
		if found, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", pkg+"-"+version+"-*.json")); len(found) > 0 {
			return prefix, nil
		}
	}

	return "", fmt.Errorf("%s %s is not installed: run `scripts/install-tools %[1]s=%[2]s`", pkg, version)
}

// Binary returns the path of tfsplit: the one that TFSPLIT_BINARY names, or
// else one that is built from the source, once for each process.
func Binary() (string, error) { return binary() }

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("TFSPLIT_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	if err := noteSources(); err != nil {
		return "", err
	}

	// At a fixed path, go build does not link again what is up to date.
	path := Path(".tools", "build", "tfsplit")
	build := exec.Command("go", "build", "-buildvcs=false", "-tags=kustomize_disable_go_plugin_support",
		"-ldflags=-s -w", "-o", path, "./cmd/tfsplit")
	build.Dir = Path()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tfsplit: %w\n%s", err, out)
	}

	return path, nil
})

// noteSources lists the source directories, so that go test runs the test again when they change. go test caches a
// result until something that the test read changes, and does not see what a child process reads.
func noteSources() error {
	for _, dir := range []string{"go.mod", "cmd", "internal", "planjson", "render", "splitter"} {
		if err := filepath.Walk(Path(dir), func(_ string, _ os.FileInfo, err error) error { return err }); err != nil {
			return err
		}
	}

	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}
