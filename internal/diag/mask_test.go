package diag_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"tfsplit/internal/diag"
)

func TestText(t *testing.T) {
	var m diag.Mask
	m.Add("hunter2", "dev", "")
	m.Add("hunter2-and-more")
	if got, want := m.Text("device: hunter2-and-more, hunter2"), "device: (hidden), (hidden)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecrets(t *testing.T) {
	var m diag.Mask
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
	var m diag.Mask
	m.Add("hunter2")
	if err := m.Error(fmt.Errorf("hunter2: %w", fs.ErrExist)); err.Error() != "(hidden): file already exists" || !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	if err := m.Error(nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}
