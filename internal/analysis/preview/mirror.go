package preview

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// mirror shows the whole file system below one directory, so that every relative path in the copy
// leads where it does in the original, even one that leaves the root module.
//
// Only the directories that are written to, and those above them, are real. All else in them is a
// symbolic link to the original. The mirror never writes through such a link.
type mirror struct {
	top string
	// isReal holds the original paths of the directories that are real in the mirror.
	isReal map[string]bool
}

func newMirror(top string) *mirror {
	return &mirror{top: top, isReal: map[string]bool{}}
}

// pathOf returns where the mirror shows an absolute path.
func (m *mirror) pathOf(original string) string {
	return filepath.Join(m.top, original[len(filepath.VolumeName(original)):])
}

// write gives a file other content in the mirror.
func (m *mirror) write(original string, content []byte) error {
	if err := m.remove(original); err != nil {
		return err
	}

	return os.WriteFile(m.pathOf(original), content, 0o600)
}

// remove takes a file out of the mirror, so that what is written in its place stays in the mirror.
func (m *mirror) remove(original string) error {
	if err := m.makeReal(filepath.Dir(original)); err != nil {
		return err
	}

	return removeIfExists(m.pathOf(original))
}

// makeReal replaces the link to a directory with a directory of links.
func (m *mirror) makeReal(dir string) error {
	if m.isReal[dir] {
		return nil
	}

	if parent := filepath.Dir(dir); parent != dir {
		if err := m.makeReal(parent); err != nil {
			return err
		}
	}

	if err := removeIfExists(m.pathOf(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(m.pathOf(dir), 0o700); err != nil {
		return err
	}
	m.isReal[dir] = true

	// The original may not exist, or may be a directory that can be entered and not listed.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		original := filepath.Join(dir, entry.Name())
		if err := os.Symlink(original, m.pathOf(original)); err != nil {
			return err
		}
	}

	return nil
}

func removeIfExists(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	return err
}
