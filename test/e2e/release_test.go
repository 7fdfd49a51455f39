//go:build e2e && unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/internal/shell"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// release is an archive on loopback, from which the CI examples install tfsplit.
type release struct {
	url, checksum string
}

// fillIn names the release in the text of a CI example, as its user would.
func (r release) fillIn(example string) string {
	return strings.NewReplacer(
		`TFSPLIT_ARCHIVE_URL: ""`, fmt.Sprintf("TFSPLIT_ARCHIVE_URL: %q", r.url),
		`TFSPLIT_ARCHIVE_SHA256: ""`, fmt.Sprintf("TFSPLIT_ARCHIVE_SHA256: %q", r.checksum),
	).Replace(example)
}

// serveRelease takes tfsplit off PATH, and serves an archive instead. To keep the archive small, its tfsplit is a
// script that calls the real one and then runs the shell commands in afterwards, with the exit code in $status.
func serveRelease(t *testing.T, env *lab.Env, afterwards string) release {
	t.Helper()

	binary, err := lab.Binary()
	labtest.Check(t, err)
	labtest.Check(t, os.Remove(filepath.Join(env.Root, "path", "tfsplit")))

	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n%s \"$@\"\nstatus=$?\n%s\nexit $status\n", shell.Quote(binary), afterwards)
	labtest.Check(t, os.WriteFile(filepath.Join(dir, "tfsplit"), []byte(script), 0o755))
	labtest.Must(t, env, "tar", "-czf", filepath.Join(dir, "tfsplit.tar.gz"), "-C", dir, "tfsplit")

	archive, err := os.ReadFile(filepath.Join(dir, "tfsplit.tar.gz"))
	labtest.Check(t, err)

	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)

	return release{url: server.URL + "/tfsplit.tar.gz", checksum: fmt.Sprintf("%x", sha256.Sum256(archive))}
}
