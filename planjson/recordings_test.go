package planjson

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fixtures = "../fixtures/diagnostics"

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func recordings(t testing.TB, pattern string) []string {
	t.Helper()
	name, file, _ := strings.Cut(pattern, "/")
	paths, err := filepath.Glob(filepath.Join(fixtures, name, "recorded", file))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recording matches %s (%v)", pattern, err)
	}
	return paths
}

// recorded returns the one recording that "CASE/FILE" names.
func recorded(t testing.TB, name string) string {
	t.Helper()
	return string(readFile(t, recordings(t, name)[0]))
}

func caseOf(path string) string { return filepath.Base(filepath.Dir(filepath.Dir(path))) }

func mustStream(t testing.TB, output []byte) *Run {
	t.Helper()
	run, err := ReadStream(bytes.NewReader(output))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// describe writes a class as the "# want" comments do.
func describe(c Class) string {
	text := string(c.Cause)
	if c.Cause == Unrecognized {
		text = "unrecognized"
	}
	fields := [][2]string{{"group", c.Group}, {"version", c.Version}, {"kind", c.Kind}, {"namespace", c.Namespace}}
	for _, field := range fields {
		if field[1] != "" {
			text += " " + field[0] + "=" + field[1]
		}
	}
	return text
}

// checkWants holds each error to the "# want" comment above its place in the
// case's main.tf, or to the first where it has no place, and demands an error for each comment.
func checkWants(t *testing.T, name string, output []byte) {
	t.Helper()
	wants, above, first := map[int]string{}, []int{0}, 0
	for line := range strings.Lines(string(readFile(t, filepath.Join(fixtures, name, "main.tf")))) {
		nearest := above[len(above)-1]
		if want, ok := strings.CutPrefix(strings.TrimSpace(line), "# want "); ok {
			nearest = len(above)
			wants[nearest] = want
			if first == 0 {
				first = nearest
			}
		}
		above = append(above, nearest)
	}
	met := map[int]bool{}
	for _, d := range mustStream(t, output).Errors() {
		at := first
		if d.Range.File == "main.tf" {
			at = above[d.Range.Line]
		}
		met[at] = true
		if got := describe(d.Class); got != wants[at] {
			t.Errorf("got %q, want %q for\n%s", got, wants[at], d)
		}
		if d.Class.Cause != Unrecognized && d.Class.Remedy == "" {
			t.Errorf("no remedy for\n%s", d)
		}
	}
	for line, want := range wants {
		if !met[line] {
			t.Errorf("main.tf:%d wants %s, and got no error", line, want)
		}
	}
}

func TestRecordedErrorsAreClassified(t *testing.T) {
	for _, path := range append(recordings(t, "*/*.jsonl"), recordings(t, "*/*.txt")...) {
		t.Run(caseOf(path)+"/"+filepath.Base(path), func(t *testing.T) {
			checkWants(t, caseOf(path), readFile(t, path))
		})
	}
}
