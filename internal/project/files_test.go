package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestVariableFilesThatTheEngineCannotRead(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"terraform.tfvars", "\xff\xfea\x00", "terraform.tfvars is UTF-16"},
		{"a.auto.tfvars", "\xfe\xff\x00a", "a.auto.tfvars is UTF-16"},
		{"given.vars", "\xff\xfea\x00", "given.vars is UTF-16"},
		{"a.auto.tfvars.json", "\xef\xbb\xbf{}", "a.auto.tfvars.json starts with a byte-order mark"},
		{"terraform.tfvars", "\xef\xbb\xbfa = 1\r\n", ""},
		{"terraform.tfvars", "", ""},
		{"unused.tfvars", "\xff\xfea\x00", ""},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := checkVariableFiles(dir, []Variable{{File: "given.vars"}})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s holding %q: got %v, want %q", c.file, c.content, err, c.want)
		}
	}
}
