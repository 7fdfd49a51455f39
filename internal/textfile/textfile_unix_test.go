//go:build unix

package textfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tfsplit/internal/textfile"
)

func TestReadRefusesWhatWouldHang(t *testing.T) {
	dir := t.TempDir()
	pipe, loop := filepath.Join(dir, "pipe"), filepath.Join(dir, "loop")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(loop, loop); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		pipe:       "is a named pipe",
		os.DevNull: "is a device",
		loop:       "too many levels",
	} {
		if _, err := textfile.Read(path, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
