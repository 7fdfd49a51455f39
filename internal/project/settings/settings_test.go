package settings

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

var targets = cmpopts.EquateComparable(addrs.Target{})

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func load(t *testing.T, name, content string) (*File, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir)
}

func ref(t *testing.T, address string, line int) Address {
	t.Helper()
	target, err := addrs.ParseTarget(address)
	if err != nil {
		t.Fatal(err)
	}
	return Address{Target: target, Line: line}
}

func utf16le(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestVersion1AsEveryEditorSavesIt(t *testing.T) {
	want := &File{
		Hints: Hints{
			Supplies: []Supply{
				{
					By: ref(t, "helm_release.crossplane", 5),
					Kinds: []KindPattern{
						{Kind: "*", Group: "aws.upbound.io"},
						{Kind: "Composition", Group: "apiextensions.crossplane.io"},
					},
				},
				{By: ref(t, `module.tenants["blue"]`, 7), Namespaces: []string{"blue", "2024"}},
			},
			Order: []Order{{
				First: []Address{ref(t, "terraform_data.database", 10)},
				Then: []Address{
					ref(t, "module.app.postgresql_role.app[0]", 12),
					ref(t, "data.postgresql_schemas.all", 13),
				},
			}},
		},
		Defaults: Defaults{
			Scope: splitter.Minimal, Terraform: "tofu", VarFiles: []string{"common.tfvars"},
			BackendConfig: []string{"backend.hcl", "region=eu-west-1"}, Parallelism: 20, LockTimeout: "90s",
			WaitTimeout: new(10 * time.Minute), Allow: []splitter.CheckName{splitter.CheckLostTrigger}, MaxStages: 3,
		},
		GitLab: splitter.Pipeline{
			Image: "registry.example.com/terraform:1",
			Include: []splitter.Include{
				{Local: "ci/base.yml"}, {Remote: "https://example.com/ci.yml"},
				{Project: "platform/ci", Ref: "1.10", File: "/oidc.yml"},
				{Project: "platform/ci", Ref: "1.10", File: "/tags.yml"},
				{Template: "Terraform/Base.gitlab-ci.yml"}, {Component: "example.com/ci/login@1"},
			},
			Extends: []string{".terraform"},
		},
		Environments: []Environment{
			{
				Name:          "staging",
				Workspace:     "staging",
				VarFiles:      []string{"shared.tfvars"},
				BackendConfig: []string{"key=staging.tfstate"},
			},
			{
				Name:          "production",
				Workspace:     "production",
				VarFiles:      []string{"shared.tfvars"},
				BackendConfig: []string{"key=staging.tfstate"},
			},
			{Name: "bare"},
		},
	}
	clean := read(t, "testdata/version-1.yaml")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, content := range map[string]string{
		"clean": clean, "CRLF": crlf, "Notepad": "\uFEFF" + crlf, "PowerShell": utf16le("\uFEFF" + crlf),
		"no last newline": strings.TrimSpace(clean), "closing marker": clean + "---\n",
	} {
		got, err := load(t, FileName, content)
		if diff := cmp.Diff(want, got, targets); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestMergedKeysFollowTheOthers(t *testing.T) {
	got, err := load(t, FileName, `---
---
defaults:
  backend_config: &shared {region: a, key: b}
  var_files:
environments:
  <<: {z: {}, 2024: {workspace: merged}}
  2024:
    backend_config: {<<: [*shared], key: c, encrypt: true}
`)

	want := &File{
		Defaults: Defaults{BackendConfig: []string{"region=a", "key=b"}},
		Environments: []Environment{
			{Name: "2024", BackendConfig: []string{"key=c", "encrypt=true", "region=a"}},
			{Name: "z"},
		},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestNothingSet(t *testing.T) {
	for name, content := range map[string]string{"other.yaml": "a: b", FileName: "# only a comment\n"} {
		got, err := load(t, name, content)
		if diff := cmp.Diff(&File{}, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestMisnamedFileIsNotIgnored(t *testing.T) {
	if _, err := load(t, ".tfsplit.yml", "version: 1"); err == nil || !strings.Contains(err.Error(), "rename") {
		t.Errorf("got %v", err)
	}
}

// bomb merges 9^12 mappings.
func bomb() string {
	text := "environments:\n  a0: &a0 {workspace: w}\n"
	for i := 1; i <= 12; i++ {
		text += fmt.Sprintf("  a%d: &a%[1]d {<<: [%s]}\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

var mistakes = []struct {
	text string
	line int
	want string
}{
	{"suplies: []", 1, `unknown key "suplies" in the file: did you mean "supplies"?`},
	{"defaults:\n  var-files: [a]", 2, `did you mean "var_files"?`},
	{"order:\n  - frist: a.b", 2, `did you mean "first"?`},
	{"scope: safe", 1, `"scope" belongs under defaults`},
	{"gitlab:\n  runner: x", 2, "use one of extends, image, include"},
	{"order: []\norder: []", 2, `"order" is set twice in the file: it is also on line 1`},
	{"environments:\n  a: {}\n  a: {}", 3, "set twice"},
	{"novelty: 1\nversion: 2", 2, "upgrade tfsplit"},
	{"version: one", 1, `version must be a whole number from 1 up, not "one"`},
	{"- a", 1, "the file must be a mapping of keys to values, not a list"},
	{"defaults:\n  scope: egaer", 2, `did you mean "eager"?`},
	{"defaults:\n  scope:", 2, "scope is empty"},
	{"defaults:\n  allow: [lost_trigger]", 2, `did you mean "lost-trigger"?`},
	{
		"environments:\n  live: {after: test}\n  test: {}", 2,
		`"test", which must be an environment that is declared above`,
	},
	{"defaults:\n  parallelism: 0", 2, "whole number"},
	{"defaults:\n  max_stages: [1]", 2, "not a list"},
	{"defaults:\n  wait_timeout: 300", 2, "with its unit"},
	{"defaults:\n  lock_timeout: -1s", 2, "with its unit"},
	{"defaults:\n  var_files: [{a: b}]", 2, "an entry of var_files must be text, not a mapping"},
	{"steps:\n  - {name: é, after: a.b, before: c.d, until: ! ping host}", 2, "put it in quotes"},
	{"defaults:\n  terraform: !env TF", 2, "YAML tag !env"},
	{"supplies:\n  - kinds: [A.b.io]", 2, `needs "by"`},
	{"supplies:\n  - by: a.b", 2, `needs "kinds" or "namespaces"`},
	{"supplies:\n  - by: helm_release\n    kinds: A.b.io", 2, "not a Terraform address"},
	{"supplies:\n  - by: a.b\n    kinds: [cert-manager.io/v1]", 3, "write KIND.GROUP"},
	{"supplies:\n  - by: a.b\n    kinds: [Certificate]", 3, "write KIND.GROUP"},
	{"supplies:\n  - by: a.b\n    kinds: [cert-manager.io]", 3, "write KIND.GROUP"},
	{"supplies:\n  - by: a.b\n    kinds: [*.b.io]", 3, "single quotes"},
	{"supplies:\n  - by: a.b\n    namespaces: [Web]", 3, "not a namespace"},
	{"order:\n  - first: a.b", 2, `needs both "first" and "then"`},
	{"order:\n  - first: a.b\n    then: a.b[c]", 3, "double quotes"},
	{"order:\n  - first: a.b\n    then: [a.b[0]]", 3, "single quotes"},
	{"together:\n  - [a.b, c.d]\n  - []", 3, "addresses that share a stage"},
	{"installed:\n  kinds: [Certificate]", 2, "write KIND.GROUP"},
	{"steps:\n  - {after: a.b, before: c.d, run: x}", 2, `needs a "name"`},
	{"steps:\n  - {name: s, after: a.b, run: x}", 2, `needs both "after" and "before"`},
	{"steps:\n  - {name: s, after: a.b, before: c.d}", 2, "needs one of run, until and pause"},
	{"steps:\n  - name: s\n    run: x\n    pause: y", 2, "both run and pause"},
	{"steps:\n  - name: \"a\\nb\"", 2, "on one line"},
	{
		"steps:\n  - {name: s, after: a.b, before: c.d, run: x}\n  - {name: s, after: a.b, before: c.d, run: y}",
		3,
		"the other is on line 2",
	},
	{"steps:\n  - {name: s, after: module.m, before: module.m.c.d, run: x}", 2, "makes a cycle"},
	{
		"steps:\n  - {name: s, after: a.b, before: c.d, run: x}\n  - {name: t, after: 'c.d[0]', before: a.b, run: y}",
		3,
		`"t" makes a cycle`,
	},
	{"environments:\n  ../up: {}", 2, "cannot name an environment"},
	{"environments: [a]", 1, "not a list"},
	{"gitlab:\n  include: {local: a, remote: b}", 2, "exactly one of"},
	{"gitlab:\n  include: {project: a}", 2, `needs "file"`},
	{"gitlab:\n  include: {local: a, ref: b}", 2, `needs "project"`},
	{"defaults:\n\tscope: safe", 2, "spaces, not tabs"},
	{"```yaml\nversion: 1\n```", 1, "remove the Markdown fences"},
	{"defaults:\n  terraform: \"C:\\Users\\tf\"", 2, "forward slashes"},
	{"order: []\n---\norder: []", 2, "second YAML document"},
	{"version: 1\n# caf\xe9", 2, "save the file as UTF-8"},
	{"version:\u00a01\norder: []", 2, "no-break space"},
	{"defaults: &d\n  <<: *d", 1, "defaults contains itself"},
	{"defaults:\n  scope: safe\n  max_stages: 1\n allow: []\norder: []", 4, "not valid YAML"},
	{"version: 1\norder: *absent\nsupplies: []", 2, "unknown anchor"},
	{"order: &o [*o]", 1, "order contains itself"},
	{"order: [[a.b]]", 1, "an entry of order must be a mapping of keys to values, not a list"},
	{"environments:\n  a:\n    workspace:", 3, "workspace is empty"},
	{"environments:\n  a:\n    workspce: b", 3, `unknown key "workspce" in environment a: did you mean "workspace"?`},
	{"environments:\n  a:\n    <<: {workspce: b}", 3, `did you mean "workspace"?`},
	{"defaults:\n  var_files:\n    - a\n    -", 4, "an entry of var_files is empty"},
	{"defaults:\n  backend_config:\n    key:", 3, "key is empty"},
	{"gitlab:\n  include:\n    - locl: a", 3, `did you mean "local"?`},
	{bomb(), 0, "aliases are expanded"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		_, err := load(t, FileName, c.text)
		mistake, ok := errors.AsType[*Error](err)
		if !ok {
			t.Errorf("%q\n got %v, which is not an *Error", c.text, err)
			continue
		}

		wrongLine := c.line != 0 && mistake.Line != c.line
		if wrongLine || !strings.Contains(mistake.Message, c.want) || filepath.Base(mistake.Path) != FileName {
			t.Errorf("%q\n got %v\nwant line %d: %s", c.text, err, c.line, c.want)
		}
	}
}

func TestSupplyHintLoads(t *testing.T) {
	const by = `module.a["x: #y"].helm_release.b`
	got, err := load(t, FileName, SupplyHint(by, []string{"*.a.io", "B.b.io"}, []string{"null", "007"}))
	want := &File{
		Hints: Hints{
			Supplies: []Supply{
				{
					By:         ref(t, by, 2),
					Kinds:      []KindPattern{{Kind: "*", Group: "a.io"}, {Kind: "B", Group: "b.io"}},
					Namespaces: []string{"null", "007"},
				},
			},
		},
	}
	if diff := cmp.Diff(want, got, targets); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestManual(t *testing.T) {
	page := read(t, "../../../docs/configuration.md")
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(page)[1]
	file, err := parse(FileName, []byte(example))
	if err != nil {
		t.Fatal(err)
	}
	if len(file.Hints.Supplies) != 2 || len(file.Hints.Order[0].Then) != 2 || len(file.Environments) != 2 {
		t.Errorf("the example loads as %+v", file)
	}
	if _, err := parse(FileName, []byte("defaults:\n  paralelism: 1")); !strings.Contains(page, err.Error()) {
		t.Errorf("the page does not show %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(read(f, "testdata/version-1.yaml"))
	for _, c := range mistakes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(FileName, []byte(text))
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || file != nil {
				t.Fatalf("got %v with an error of type %T", file, err)
			}
			return
		}
		for _, s := range file.Hints.Supplies {
			if s.By.Line == 0 || s.By.Target == (addrs.Target{}) || len(s.Kinds)+len(s.Namespaces) == 0 {
				t.Fatalf("accepted %+v", s)
			}
		}
		for _, o := range file.Hints.Order {
			if len(o.First) == 0 || len(o.Then) == 0 {
				t.Fatalf("accepted %+v", o)
			}
		}
	})
}
