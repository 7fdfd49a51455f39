package textfile_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"tfsplit/internal/textfile"
)

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestDecode(t *testing.T) {
	const text = "╷\r\n│ naïve 🙂 = 1\n"
	const zip = "PK\x03\x04\x14\x00\x08\x00\x08\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff"
	for name, c := range map[string]struct{ input, want string }{
		"empty":                 {"", ""},
		"UTF-8":                 {text, text},
		"UTF-8 with a mark":     {"\uFEFF" + text, text},
		"only a mark":           {"\xff\xfe", ""},
		"UTF-16LE":              {wide(binary.LittleEndian, "\uFEFF"+text), text},
		"UTF-16BE":              {wide(binary.BigEndian, "\uFEFF"+text), text},
		"half a UTF-16 unit":    {"\xff\xfea\x00b", "a\uFFFD"},
		"no mark is no guess":   {"a\x00b\x00", "a\x00b\x00"},
		"Latin-1 is left alone": {"\xe9t\xe9", "\xe9t\xe9"},
		"binary is left alone":  {zip, zip},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := textfile.Decode(strings.NewReader(c.input), math.MaxInt64)
			if err != nil || string(got) != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, "yyyyyyyy"), nil }

func TestDecodeStopsAtTheLimit(t *testing.T) {
	_, err := textfile.Decode(endless{}, 1<<20)
	if !errors.Is(err, textfile.ErrTooLarge) || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "four")
	if err := os.WriteFile(path, []byte("\uFEFFa"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := textfile.Read(path, 4); err != nil || string(got) != "a" {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
	if _, err := textfile.Read(path, 3); !errors.Is(err, textfile.ErrTooLarge) || !strings.Contains(err.Error(), path) {
		t.Errorf("past the limit: got %v", err)
	}
	if _, err := textfile.Read(path+"s", 4); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: got %v", err)
	}
	if _, err := textfile.Read(dir, 4); err == nil || err.Error() != dir+" is a directory, not a regular file" {
		t.Errorf("a directory: got %v", err)
	}
}
