package diag_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"tfsplit/internal/diag"
)

func TestText(t *testing.T) {
	m := &diag.Mask{}
	m.Add("hunter2", "dev", "")
	m.Add("hunter2-and-more")
	if got, want := m.Text("device: hunter2-and-more, hunter2"), "device: (hidden), (hidden)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecrets(t *testing.T) {
	m := &diag.Mask{}
	m.AddSecret("prod", "1", "pass\"word", "s3cr3t-key\n")
	for text, want := range map[string]string{
		`the namespace "prod", and prod.pem`:      `the namespace "(hidden)", and (hidden).pem`,
		"module.prod is in stage 1 of production": "module.prod is in stage 1 of production",
		`the file "pass\"word"`:                   `the file "(hidden)"`,
		"s3cr3t-key":                              "(hidden)",
	} {
		if got := m.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestErrorKeepsItsCause(t *testing.T) {
	m := &diag.Mask{}
	m.Add("hunter2")
	err := m.Error(fmt.Errorf("hunter2: %w", fs.ErrExist))
	if err.Error() != "(hidden): file already exists" || !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if err := m.Error(nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}

func TestAddressesAreKept(t *testing.T) {
	m := &diag.Mask{}
	m.Add("production", "t.production_db-password")
	m.Keep("t.production_db", `t.app["production"]`)

	got := m.Text(`t.production_db and t.app["production"]: no production_key in t.production_db-password`)
	if want := `t.production_db and t.app["production"]: no (hidden)_key in (hidden)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretsOnlySeesLaterSecrets(t *testing.T) {
	m := &diag.Mask{}
	view := m.SecretsOnly()
	m.Add("production", "hunter2")
	if got := view.Text("production hunter2"); got != "production hunter2" {
		t.Errorf("a given value was hidden: %q", got)
	}

	m.AddSecret("hunter2")
	m.Add("hunter2")
	if got, want := view.Text("production hunter2"), "production (hidden)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriterHidesValuesHoweverTheyAreSplit(t *testing.T) {
	const key = "-----BEGIN-----\nbody\n-----END-----\n"
	const text = "a hunter2 b\r\n" + key + "-----BEGIN-----\nother\nzq7x"
	const want = "a (hidden) b\r\n(hidden)-----BEGIN-----\nother\n(hidden)"
	m := &diag.Mask{}
	m.AddSecret("hunter2", key, "zq7x")

	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		writer := m.Writer(&out)
		for start := 0; start < len(text); start += size {
			fmt.Fprint(writer, text[start:min(start+size, len(text))])
		}
		if !strings.HasPrefix(out.String(), "a (hidden) b\r\n") {
			t.Errorf("writes of %d bytes: a finished line was held back: %q", size, out.String())
		}

		if err := writer.Close(); err != nil || out.String() != want {
			t.Errorf("writes of %d bytes: got %q and %v, want %q", size, out.String(), err, want)
		}
	}
}
