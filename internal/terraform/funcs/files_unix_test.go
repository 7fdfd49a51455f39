//go:build unix

package funcs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestReadsOnlyRegularFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	for _, name := range []string{"file", "filebase64", "filesha256", "fileexists"} {
		if _, err := call(dir, name, "fifo"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
	if found, err := fileSet(".", dir, "*/*", MaxFileSetEntries); err != nil || found.LengthInt() != 0 {
		t.Errorf("fileset gave %#v, %v; want nothing", found, err)
	}
}

func TestFileSetAndLinks(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"), nil, 0o600))
	must(t, os.Symlink(".", filepath.Join(dir, "loop")))
	found, err := fileSet(".", dir, "*/a", MaxFileSetEntries)
	if want := cty.SetVal([]cty.Value{cty.StringVal("loop/a")}); err != nil || !found.RawEquals(want) {
		t.Errorf("got %#v, %v; want %#v", found, err, want)
	}
	if _, err := fileSet(".", dir, "**", MaxFileSetEntries); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got error %v, want ErrTooLarge", err)
	}
}
