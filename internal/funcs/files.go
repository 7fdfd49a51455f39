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

	"github.com/mitchellh/go-homedir"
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

// ReadFile reads a regular file of at most MaxBytes. A relative path resolves
// against dir, and a leading ~ is the home folder.
func ReadFile(dir, path string) ([]byte, error) {
	var content bytes.Buffer
	if err := copyFile(&content, dir, path, MaxBytes); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func fileFunctions(dir string) map[string]function.Function {
	return map[string]function.Function{
		"abspath": stringFunc(func(path string) (string, error) {
			absolute, err := filepath.Abs(within(dir, path))
			return filepath.ToSlash(absolute), err
		}),
		"file": stringFunc(func(path string) (string, error) { return utf8Text(ReadFile(dir, path)) }),
		"filebase64": stringFunc(func(path string) (string, error) {
			content, err := ReadFile(dir, path)
			return base64.StdEncoding.EncodeToString(content), err
		}),
		"fileexists": define(func(args []cty.Value) (cty.Value, error) {
			_, _, err := locate(dir, args[0].AsString())
			if _, missing := errors.AsType[*MissingFileError](err); missing {
				return cty.False, nil
			}
			return cty.True, err
		}, param("path", cty.String)),
		"fileset": define(func(args []cty.Value) (cty.Value, error) {
			return fileSet(dir, args[0].AsString(), args[1].AsString(), MaxFileSetEntries)
		}, param("path", cty.String), param("pattern", cty.String)),
	}
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// locate finds a regular file without opening it, since opening a FIFO blocks.
func locate(dir, path string) (location string, size int64, err error) {
	expanded, err := homedir.Expand(path)
	if err != nil {
		return "", 0, fmt.Errorf("expanding %q: %w", path, err)
	}
	location = within(dir, expanded)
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

func copyFile(w io.Writer, dir, path string, limit int) error {
	location, size, err := locate(dir, path)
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
