package preview

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// mirror shows the whole file system below one folder, so that every relative
// path leads where it did. Only the folders that are written to, and those above
// them, are its own. All else in them is a symbolic link to the original.
type mirror struct {
	top string
	own map[string]bool
}

// at returns the place in the mirror of an absolute path.
func (m *mirror) at(path string) string {
	return filepath.Join(m.top, path[len(filepath.VolumeName(path)):])
}

// write puts a file in the mirror. It never writes through a link.
func (m *mirror) write(path string, content []byte) error {
	if err := m.remove(path); err != nil {
		return err
	}
	return os.WriteFile(m.at(path), content, 0o600)
}

// remove takes a file out of the mirror, so that what is written at its place stays in the mirror.
func (m *mirror) remove(path string) error {
	if err := m.adopt(filepath.Dir(path)); err != nil {
		return err
	}
	return unlink(m.at(path))
}

// adopt makes a folder the mirror's own.
func (m *mirror) adopt(dir string) error {
	if m.own[dir] {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := m.adopt(parent); err != nil {
			return err
		}
	}
	if err := errors.Join(unlink(m.at(dir)), os.Mkdir(m.at(dir), 0o700)); err != nil {
		return err
	}
	m.own[dir] = true
	// A folder may be new, or one that can be entered and not listed.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		original := filepath.Join(dir, entry.Name())
		if err := os.Symlink(original, m.at(original)); err != nil {
			return err
		}
	}
	return nil
}

func unlink(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
