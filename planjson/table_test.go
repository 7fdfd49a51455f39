package planjson

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the list in fixtures/diagnostics/known-errors.md again")

func recordedDiagnostics(t *testing.T) []Diagnostic {
	var all []Diagnostic
	for _, path := range recordings(t, "*/*.jsonl") {
		all = append(all, mustStream(t, readFile(t, path)).Diagnostics...)
	}
	return all
}

func diagnosticsFromSource(t *testing.T) []Diagnostic {
	var entries []struct{ Source, Summary, Detail, Want string }
	if err := json.Unmarshal(readFile(t, filepath.Join(fixtures, "from-source.json")), &entries); err != nil {
		t.Fatal(err)
	}
	var all []Diagnostic
	for _, entry := range entries {
		d := Diagnostic{Summary: entry.Summary, Detail: entry.Detail}
		if d.Class = classify(d); describe(d.Class) != entry.Want || entry.Source == "" {
			t.Errorf("%+v is classified as %s", entry, describe(d.Class))
		}
		all = append(all, d)
	}
	return all
}

// shows reports whether the row decides one of the diagnostics, and that holds the text.
func shows(diagnostics []Diagnostic, r row, text string) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool {
		found, _ := findRow(d)
		_, flat := d.normalizedText()
		return found.name == r.name && strings.Contains(flat, text)
	})
}

func TestEveryPhraseHasARecording(t *testing.T) {
	all := append(recordedDiagnostics(t), diagnosticsFromSource(t)...)
	for _, r := range table {
		for _, text := range r.texts() {
			if !shows(all, r, text) {
				t.Errorf("%s: nothing in fixtures/diagnostics has %q", r.name, text)
			}
		}
	}
	for _, d := range all {
		_, flat := d.normalizedText()
		cause := classify(d).Cause
		if cause != Unrecognized &&
			!slices.ContainsFunc(ErrorTexts(cause), func(w string) bool { return strings.Contains(flat, w) }) {
			t.Errorf("ErrorTexts(%s) has nothing for\n%s", cause, d)
		}
	}
}

func TestLookalikesAreNotClassified(t *testing.T) {
	for _, d := range []Diagnostic{
		{Summary: `namespaces "web" is forbidden: User "ci" cannot get resource "namespaces"`},
		{Summary: `namespaces "web" already exists`},
		{Summary: `namespaces "web" is forbidden: role "ci" not found`},
		{Summary: `admission webhook "policy.example.com" denied the request`},
		{
			Summary: "Resource postcondition failed",
			Context: `data "a_b" "c"`,
			Detail:  "This cannot be determined until apply.",
		},
		{Summary: "Invalid function argument", Detail: `Invalid value for "list" parameter: it must not be empty.`},
		{Summary: "Provider produced inconsistent final plan", Detail: "When expanding the plan for aws_instance.a"},
		{Summary: `Get "http://localhost:8200/v1/auth": connection refused`},
	} {
		if class := classify(d); class.Cause != Unrecognized {
			t.Errorf("%s is classified as %+v", d, class)
		}
	}
}

func TestWhatADiagnosticSaysBesideItsCause(t *testing.T) {
	first := func(name string) Diagnostic { return mustStream(t, []byte(recorded(t, name))).Errors()[0] }
	imported := first("import-absent/terraform-1.15.5.txt")
	same(t, "import", "kubernetes_namespace_v1.absent", imported.Address.String())
	same(t, "keyed import", `a.b["c d"]`,
		importedAddress(Diagnostic{Detail: beforeImportedAddress + `"a.b[\"c d\"]", the provider`}).String())
	same(t, "dropped version", []bool{true, false}, []bool{
		first("dropped-version/terraform-1.15.5.jsonl").Class.DroppedVersion, imported.Class.DroppedVersion,
	})
	refused := classify(Diagnostic{Summary: "dial tcp 127.0.0.1:8200: connect: connection refused"})
	same(t, "no answer", []bool{true, false}, []bool{refused.Unreachable, imported.Class.Unreachable})
}

func TestUnknownSeverityDoesNotFailAPlan(t *testing.T) {
	run := mustStream(t, []byte(recorded(t, "providers/terraform-1.15.5.jsonl")))
	d := run.Diagnostics[slices.IndexFunc(run.Diagnostics,
		func(d Diagnostic) bool { return d.Provider.Alias == "no_file" })]
	if !d.Warning || d.Class.Cause != ProviderUnconfigured || d.Provider.Type != "kubernetes" {
		t.Errorf("got %+v", d)
	}
}

var sections = []struct {
	title  string
	causes []Cause
}{
	{
		"Errors that an earlier stage can fix",
		[]Cause{
			MissingKind, SchemaMismatch, FailedImport, MissingNamespace, UnknownValue, ProviderUnconfigured,
			MissingFile, MissingImportTarget,
		},
	},
	{"Errors that waiting can fix", []Cause{WebhookDown, Companion}},
	{"Errors that stages cannot fix", []Cause{Mistake, Protected, FailedCondition}},
	{
		"Errors that keep a plan from running",
		[]Cause{
			MissingVariable, UndeclaredVariable, InvalidWorkspace, DamagedState, Locked, NeedsInit, RemoteExecution,
			Unrecognized,
		},
	},
}

func TestManualListsTheTable(t *testing.T) {
	const path = "../fixtures/diagnostics/known-errors.md"
	const marker = "<!-- go test ./planjson -update writes the rest from planjson/table.go. -->\n"
	seen := recordedDiagnostics(t)
	var list strings.Builder
	rows := 0
	for _, section := range sections {
		fmt.Fprintf(&list, "\n## %s\n\n| Error | The message holds | Remedy |\n| --- | --- | --- |\n", section.title)
		for _, r := range table {
			if !slices.Contains(section.causes, r.cause) {
				continue
			}
			var texts []string
			for _, text := range r.texts() {
				shown := "`" + strings.TrimSpace(text) + "`"
				if r.ending != "" {
					shown = "`" + text + "NAME" + r.ending + "`"
				}
				if !shows(seen, r, text) {
					shown += " †"
				}
				texts = append(texts, shown)
			}
			if len(r.summaries) == 1 && r.phrases != nil {
				texts[0] = "`" + r.summaries[0] + "`, with " + texts[0]
			}
			fmt.Fprintf(&list, "| %s | %s | %s |\n", r.name, strings.Join(texts, "<br>"), r.remedy)
			rows++
		}
	}
	same(t, "rows that have a section", len(table), rows)
	head, have, _ := strings.Cut(strings.ReplaceAll(string(readFile(t, path)), "\r\n", "\n"), marker)
	if !*update {
		same(t, path+" (run go test ./planjson -update)", list.String(), have)
	} else if err := os.WriteFile(path, []byte(head+marker+list.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}
