// Package textfile reads text files as editors and shells save them, which may
// be as UTF-16 or with a byte-order mark, and refuses those past a size limit.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is wrapped by the error for input that is longer than its limit.
var ErrTooLarge = errors.New("too large")

// Read returns the text of a regular file as Decode does. Its errors name the path.
func Read(path string, limit int64) ([]byte, error) {
	// Opening a named pipe blocks until it has a writer, so check the type first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %s, not a regular file", path, describeFileType(info.Mode()))
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is %w", path, tooLarge(limit))
	}

	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	text, err := Decode(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	return text, nil
}

// Decode reads at most limit bytes, and returns them as UTF-8 with no
// byte-order mark. Line ends are not changed, and neither is input that has no mark.
func Decode(r io.Reader, limit int64) ([]byte, error) {
	// One more byte shows whether the input is too long. Adding it may overflow.
	data, err := io.ReadAll(io.LimitReader(r, max(limit, limit+1)))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}

	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)

	return text, err
}

func tooLarge(limit int64) error {
	if limit >= 1<<20 {
		return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
	}
	return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
}

func describeFileType(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "a directory"
	case mode&fs.ModeNamedPipe != 0:
		return "a named pipe"
	case mode&fs.ModeSocket != 0:
		return "a socket"
	default:
		return "a device"
	}
}
