package bench

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files is a generated configuration: contents by slash-separated path.
type Files map[string]*strings.Builder

// printf appends to a file.
func (f Files) printf(path, format string, args ...any) {
	if f[path] == nil {
		f[path] = new(strings.Builder)
	}

	fmt.Fprintf(f[path], format, args...)
}

// Write puts the files under dir.
func (f Files) Write(dir string) error {
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
			return err
		}
	}

	return nil
}

// Digest identifies the contents, so that a recording of other files is not reused.
func (f Files) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		hash.Write([]byte(name + "\x00" + f[name].String() + "\x00"))
	}

	return fmt.Sprintf("%.6x", hash.Sum(nil))
}
