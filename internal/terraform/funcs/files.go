package funcs

// The file functions of go-cty-funcs do not fit here. They block on a named pipe, read
// a file of any size, do not report a missing file in a form that a caller can test,
// and take the working directory and the home directory from the process.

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

// MissingFileError is returned by every function that reads a file if that file does
// not exist.
type MissingFileError struct {
	// Path is the path as the configuration gave it.
	Path string
}

func (e *MissingFileError) Error() string {
	return fmt.Sprintf("there is no file at %q", e.Path)
}

// Files reads the files that a configuration refers to.
type Files struct {
	// Dir is the directory that a relative path starts from: that of the root module.
	Dir string

	// Home is the directory that ~ means. If it is empty, such a path is an error.
	Home string
}

// Read returns the content of a regular file of at most MaxBytes.
func (f Files) Read(path string) ([]byte, error) {
	var content bytes.Buffer
	if err := f.copyTo(&content, path, MaxBytes); err != nil {
		return nil, err
	}

	return content.Bytes(), nil
}

func (f Files) functions() map[string]function.Function {
	return map[string]function.Function{
		"abspath":    stringFunc(f.absPath),
		"file":       stringFunc(f.readText),
		"filebase64": stringFunc(f.readBase64),
		"fileexists": define(f.fileExists, param("path", cty.String)),
		"fileset":    define(f.fileSet, param("path", cty.String), param("pattern", cty.String)),
		"pathexpand": stringFunc(f.expandHome),
	}
}

func (f Files) absPath(path string) (string, error) {
	absolute, err := filepath.Abs(resolvePath(f.Dir, path))

	return filepath.ToSlash(absolute), err
}

func (f Files) readText(path string) (string, error) {
	content, err := f.Read(path)
	if err != nil {
		return "", err
	}

	return utf8Text(content)
}

func (f Files) readBase64(path string) (string, error) {
	content, err := f.Read(path)

	return base64.StdEncoding.EncodeToString(content), err
}

func (f Files) fileExists(args []cty.Value) (cty.Value, error) {
	_, _, err := f.locate(args[0].AsString())
	if _, isMissing := errors.AsType[*MissingFileError](err); isMissing {
		return cty.False, nil
	}

	return cty.True, err
}

func (f Files) fileSet(args []cty.Value) (cty.Value, error) {
	return fileSet(f.Dir, args[0].AsString(), args[1].AsString(), MaxFileSetEntries)
}

// expandHome replaces a leading ~ with the home directory. As in Terraform, the form
// ~user is an error.
func (f Files) expandHome(path string) (string, error) {
	rest, startsWithTilde := strings.CutPrefix(path, "~")
	if !startsWithTilde {
		return path, nil
	}

	namesUser := rest != "" && rest[0] != '/' && rest[0] != '\\'
	if namesUser || f.Home == "" {
		return "", fmt.Errorf("the home directory of %q is not known", path)
	}

	return filepath.Join(f.Home, rest), nil
}

// resolvePath interprets a relative path from dir.
func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}

	return filepath.Join(dir, path)
}

// locate finds a regular file. It does not open the file, because opening a named
// pipe would block.
func (f Files) locate(path string) (location string, size int64, err error) {
	expanded, err := f.expandHome(path)
	if err != nil {
		return "", 0, err
	}

	location = resolvePath(f.Dir, expanded)

	info, err := os.Stat(location)
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, &MissingFileError{Path: path}
	}
	if err != nil {
		return "", 0, err
	}
	if !info.Mode().IsRegular() {
		return "", 0, fmt.Errorf("%q is not a regular file", path)
	}

	return location, info.Size(), nil
}

// copyTo writes the content of a regular file of at most limit bytes.
func (f Files) copyTo(w io.Writer, path string, limit int) error {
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
	defer file.Close()

	return copyAtMost(w, file, limit)
}

// copyAtMost is io.Copy, except that it fails if there are more than limit bytes.
func copyAtMost(w io.Writer, r io.Reader, limit int) error {
	copied, err := io.Copy(w, io.LimitReader(r, int64(limit)+1))
	if copied > int64(limit) {
		return tooLarge(limit, "bytes")
	}

	return err
}
