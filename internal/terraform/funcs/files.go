package funcs

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// MissingFileError is the error of every function that reads a file which does
// not exist.
type MissingFileError struct {
	// Path is the path as the configuration gave it.
	Path string
}

func (e *MissingFileError) Error() string { return fmt.Sprintf("there is no file at %q", e.Path) }

// Files says where paths lead: a relative one from Dir, and one that starts with ~ from Home.
type Files struct {
	Dir, Home string
}

// Read reads a regular file of at most MaxBytes.
func (f Files) Read(path string) ([]byte, error) {
	var content bytes.Buffer
	if err := f.copy(&content, path, MaxBytes); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func (f Files) functions() map[string]function.Function {
	return map[string]function.Function{
		"abspath": stringFunc(func(path string) (string, error) {
			absolute, err := filepath.Abs(within(f.Dir, path))
			return filepath.ToSlash(absolute), err
		}),
		"pathexpand": stringFunc(f.expand),
		"file":       stringFunc(func(path string) (string, error) { return utf8Text(f.Read(path)) }),
		"filebase64": stringFunc(func(path string) (string, error) {
			content, err := f.Read(path)
			return base64.StdEncoding.EncodeToString(content), err
		}),
		"fileexists": define(func(args []cty.Value) (cty.Value, error) {
			_, _, err := f.locate(args[0].AsString())
			if _, missing := errors.AsType[*MissingFileError](err); missing {
				return cty.False, nil
			}
			return cty.True, err
		}, param("path", cty.String)),
		"fileset": define(func(args []cty.Value) (cty.Value, error) {
			return fileSet(f.Dir, args[0].AsString(), args[1].AsString(), MaxFileSetEntries)
		}, param("path", cty.String), param("pattern", cty.String)),
	}
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (f Files) expand(path string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~")
	switch {
	case !inHome:
		return path, nil
	case f.Home == "" || rest != "" && rest[0] != '/' && rest[0] != '\\':
		return "", fmt.Errorf("the home folder of %q is not known", path)
	}
	return filepath.Join(f.Home, rest), nil
}

// locate finds a regular file without opening it, since opening a FIFO blocks.
func (f Files) locate(path string) (location string, size int64, err error) {
	expanded, err := f.expand(path)
	if err != nil {
		return "", 0, err
	}
	location = within(f.Dir, expanded)
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", 0, &MissingFileError{Path: path}
	case err != nil:
		return "", 0, err
	case !info.Mode().IsRegular():
		return "", 0, fmt.Errorf("%q is not a regular file", path)
	}
	return location, info.Size(), nil
}

func (f Files) copy(w io.Writer, path string, limit int) error {
	location, size, err := f.locate(path)
	if err != nil {
		return err
	}
	if size > int64(limit) {
		return fmt.Errorf("%q is %w", path, tooLarge(limit, "bytes"))
	}
	file, err := os.Open(location)
	if err != nil {
		return err
	}
	return errors.Join(copyAtMost(w, file, limit), file.Close())
}

func copyAtMost(w io.Writer, r io.Reader, limit int) error {
	n, err := io.Copy(w, io.LimitReader(r, int64(limit)+1))
	if n > int64(limit) {
		return tooLarge(limit, "bytes")
	}
	return err
}
