package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func call(dir, name, argument string) (cty.Value, error) {
	return Library(Files{Dir: dir})[name].Call([]cty.Value{cty.StringVal(argument)})
}

func TestEveryReaderNamesAMissingFile(t *testing.T) {
	for name := range Library(Files{}) {
		if !strings.HasPrefix(name, "file") || name == "fileexists" || name == "fileset" {
			continue
		}
		_, err := call(t.TempDir(), name, "out/kubeconfig")
		if missing, ok := errors.AsType[*MissingFileError](err); !ok || missing.Path != "out/kubeconfig" {
			t.Errorf("%s: got error %v, want a MissingFileError", name, err)
		}
	}
}

func TestFileSizeLimits(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "sparse")
	must(t, os.WriteFile(file, nil, 0o600))
	must(t, os.Truncate(file, MaxBytes+1))
	if _, err := (Files{Dir: dir}).Read("sparse"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("reading: got error %v, want ErrTooLarge", err)
	}
	if _, err := call(dir, "filemd5", "sparse"); err != nil {
		t.Errorf("hashing a file that is too large to read: %v", err)
	}
	must(t, os.Truncate(file, MaxHashedBytes+1))
	if _, err := call(dir, "filemd5", "sparse"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("hashing: got error %v, want ErrTooLarge", err)
	}
}

func TestGunzipLimit(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(make([]byte, MaxBytes+1))
	must(t, errors.Join(err, w.Close()))
	if _, err := base64Gunzip(base64.StdEncoding.EncodeToString(packed.Bytes())); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got error %v, want ErrTooLarge", err)
	}
}

func TestFileSetLimits(t *testing.T) {
	if _, err := fileSet(".", "testdata/files", "**", 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("too many entries: got error %v, want ErrTooLarge", err)
	}
	if _, err := fileSet(".", "testdata/files", "sub/*", 3); err != nil {
		t.Errorf("entries that the pattern cannot reach must not count: %v", err)
	}
}

func TestTildeIsTheGivenHome(t *testing.T) {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "note"), []byte("at home"), 0o600))
	if got, err := (Files{Dir: ".", Home: home}).Read("~/note"); err != nil || string(got) != "at home" {
		t.Errorf("got %q, %v", got, err)
	}
}
