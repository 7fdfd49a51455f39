//go:build unix

package preview

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMirrorNeverWritesThroughALink(t *testing.T) {
	dir := t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "real"), 0o700))
	check(t, os.Symlink("real", filepath.Join(dir, "linked")))
	for _, name := range []string{"real/main.tf", "real/other.tf", "beside.txt"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("original"), 0o600))
	}
	m := newMirror(filepath.Join(t.TempDir(), "tree"))
	check(t, m.write(filepath.Join(dir, "linked", "main.tf"), []byte("copy")))
	check(t, m.write(filepath.Join(dir, "linked", "new", "state"), []byte("copy")))

	for path, want := range map[string]string{
		dir + "/real/main.tf":                   "original",
		dir + "/real/new/state":                 "",
		m.pathOf(dir) + "/linked/main.tf":       "copy",
		m.pathOf(dir) + "/linked/new/state":     "copy",
		m.pathOf(dir) + "/linked/other.tf":      "original",
		m.pathOf(dir) + "/linked/../beside.txt": "original",
	} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}
