package funcs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar"
	"github.com/zclconf/go-cty/cty"
)

// fileSet returns the regular files under base that match a pattern, as paths relative
// to base. A relative base starts from dir. Terraform treats base as a part of the
// pattern, so it may contain wildcards too.
//
// It walks the directories itself, because doublestar.Glob has no limit on their
// entries and does not detect a loop of symbolic links.
func fileSet(dir, base, pattern string, maxEntries int) (cty.Value, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return cty.NilVal, err
	}

	start, pattern := splitPattern(dir, base, pattern)

	walk := fileWalk{
		base:       resolvePath(dir, base),
		pattern:    pattern,
		maxDepth:   strings.Count(pattern, "/"),
		maxEntries: maxEntries,
	}
	if strings.Contains(pattern, "**") {
		walk.maxDepth = unlimitedDepth
	}

	if info, err := os.Stat(start); err == nil && info.IsDir() {
		if err := walk.visitDirectory(start, "", []fs.FileInfo{info}); err != nil {
			return cty.NilVal, err
		}
	}

	if len(walk.matches) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}

	return cty.SetVal(walk.matches), nil
}

// splitPattern joins base and pattern, and splits the result into the directory that
// comes before the first wildcard and the pattern below that directory.
func splitPattern(dir, base, pattern string) (start, remaining string) {
	start = dir
	if filepath.IsAbs(base) {
		volume := filepath.VolumeName(base)
		start = volume + string(filepath.Separator)
		base = base[len(volume):]
	}

	remaining = path.Join(".", filepath.ToSlash(base), pattern)
	for {
		name, rest, isDirectory := strings.Cut(remaining, "/")
		if !isDirectory || strings.ContainsAny(name, `*?[{\`) {
			return start, remaining
		}

		start = filepath.Join(start, name)
		remaining = rest
	}
}

const unlimitedDepth = math.MaxInt

// fileWalk is the state of one call of fileset. It follows symbolic links, as
// Terraform does.
type fileWalk struct {
	// base is the directory that the results are relative to.
	base string

	// pattern is relative to the directory in which the walk starts.
	pattern string

	maxDepth   int
	maxEntries int

	entries int
	matches []cty.Value
}

// visitDirectory visits each entry of a directory. The prefix is the directory's path
// from the start of the walk. The ancestors include the directory itself.
func (w *fileWalk) visitDirectory(location, prefix string, ancestors []fs.FileInfo) error {
	names, err := w.readNames(location)
	if err != nil {
		return err
	}

	for _, name := range names {
		if err := w.visitEntry(filepath.Join(location, name), prefix+name, ancestors); err != nil {
			return err
		}
	}

	return nil
}

func (w *fileWalk) visitEntry(location, name string, ancestors []fs.FileInfo) error {
	// An entry that cannot be examined, such as a broken link, is not a match.
	info, err := os.Stat(location)
	exists := err == nil

	if exists && info.IsDir() {
		if len(ancestors) > w.maxDepth {
			return nil
		}
		if w.maxDepth == unlimitedDepth && isAmong(info, ancestors) {
			return fmt.Errorf("%w: the symbolic link %q makes a loop", ErrTooLarge, name)
		}

		return w.visitDirectory(location, name+"/", append(ancestors, info))
	}

	isMatch, err := doublestar.Match(w.pattern, name)
	if err != nil {
		return err
	}
	if !isMatch || !exists || !info.Mode().IsRegular() {
		return nil
	}

	relative, err := filepath.Rel(w.base, location)
	if err != nil {
		return err
	}
	w.matches = append(w.matches, cty.StringVal(filepath.ToSlash(relative)))

	return nil
}

func isAmong(directory fs.FileInfo, others []fs.FileInfo) bool {
	for _, other := range others {
		if os.SameFile(directory, other) {
			return true
		}
	}

	return false
}

// readNames lists a directory, and counts its entries against the limit. A directory
// that may not be read counts as empty.
func (w *fileWalk) readNames(location string) ([]string, error) {
	const batchSize = 1024

	directory, err := os.Open(location)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer directory.Close()

	var names []string
	for {
		batch, err := directory.Readdirnames(batchSize)
		if errors.Is(err, io.EOF) {
			return names, nil
		}
		if err != nil {
			return nil, err
		}

		w.entries += len(batch)
		if w.entries > w.maxEntries {
			return nil, tooLarge(w.maxEntries, "files and directories")
		}

		names = append(names, batch...)
	}
}
