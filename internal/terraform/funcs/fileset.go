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
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar"
	"github.com/zclconf/go-cty/cty"
)

// fileSet lists the regular files that match pattern, relative to base. The
// engines take base for a part of the pattern, so it may hold wildcards too.
func fileSet(dir, base, pattern string, maxEntries int) (cty.Value, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return cty.NilVal, err
	}
	root := within(start, base)
	if filepath.IsAbs(base) {
		volume := filepath.VolumeName(base)
		start, base = volume+string(filepath.Separator), base[len(volume):]
	}
	// The walk starts below the folders that the pattern names outright.
	pattern = path.Join(".", filepath.ToSlash(base), pattern)
	for {
		folder, rest, more := strings.Cut(pattern, "/")
		if !more || strings.ContainsAny(folder, `*?[{\`) {
			break
		}
		start, pattern = filepath.Join(start, folder), rest
	}
	w := fileWalk{root: root, pattern: pattern, maxEntries: maxEntries, maxDepth: strings.Count(pattern, "/")}
	if strings.Contains(pattern, "**") {
		w.maxDepth = math.MaxInt
	}
	if info, err := os.Stat(start); err == nil && info.IsDir() {
		if err := w.folder(start, "", []fs.FileInfo{info}); err != nil {
			return cty.NilVal, err
		}
	}
	if len(w.found) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(w.found), nil
}

type fileWalk struct {
	root, pattern        string
	maxDepth, maxEntries int
	entries              int
	found                []cty.Value
}

// folder follows symbolic links, as the engines do. The trail holds the folder
// and those that led to it.
func (w *fileWalk) folder(location, prefix string, trail []fs.FileInfo) error {
	names, err := w.list(location)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := w.entry(filepath.Join(location, name), prefix+name, trail); err != nil {
			return err
		}
	}
	return nil
}

func (w *fileWalk) entry(location, name string, trail []fs.FileInfo) error {
	info, statErr := os.Stat(location)
	if statErr == nil && info.IsDir() {
		if len(trail) > w.maxDepth {
			return nil
		}
		if w.maxDepth == math.MaxInt && slices.ContainsFunc(trail, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
			return fmt.Errorf("%w: the symbolic link %q makes a loop", ErrTooLarge, name)
		}
		return w.folder(location, name+"/", append(trail, info))
	}
	matches, err := doublestar.Match(w.pattern, name)
	if err != nil || !matches || statErr != nil || !info.Mode().IsRegular() {
		return err
	}
	relative, err := filepath.Rel(w.root, location)
	w.found = append(w.found, cty.StringVal(filepath.ToSlash(relative)))
	return err
}

// list takes a folder that it may not read for an empty one.
func (w *fileWalk) list(location string) (names []string, err error) {
	folder, err := os.Open(location)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	for {
		batch, err := folder.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		if w.entries += len(batch); w.entries > w.maxEntries {
			return nil, tooLarge(w.maxEntries, "files and folders")
		}
		names = append(names, batch...)
	}
}
