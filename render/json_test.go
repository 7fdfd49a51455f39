package render_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"tfsplit/render"
	"tfsplit/splitter"
)

func schemaCheck(t testing.TB) func(text string) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../docs/stage-plan.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

func TestSavedPlanFitsTheSchemaAndRendersTheSame(t *testing.T) {
	check := schemaCheck(t)
	for _, plan := range []*splitter.Plan{planOf(), operatorPlan(), destroyPlan(), awkwardPlan(), versionOne(t), savedPlan(t, 2)} {
		saved := written(t, render.JSON, plan)
		if err := check(saved); err != nil {
			t.Error(err)
		}
		read, err := render.ReadPlan(strings.NewReader(saved))
		if err != nil {
			t.Fatal(err)
		}
		for _, format := range render.Formats() {
			if diff := cmp.Diff(written(t, format, plan), written(t, format, read)); diff != "" {
				t.Errorf("%s differs once saved:\n%s", format, diff)
			}
		}
	}
}

// A field that is added to the plan must be added to the schema.
func TestSchemaNamesEveryField(t *testing.T) {
	schema := readFile(t, "../docs/stage-plan.schema.json")
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if typ.Kind() == reflect.Slice {
			visit(typ.Elem())
		} else if typ.Kind() == reflect.Struct {
			for field := range typ.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && !strings.Contains(schema, `"`+name+`": {`) {
					t.Errorf("the schema lacks %s.%s", typ.Name(), field.Name)
				}
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[splitter.Plan]())
}

func TestNoFormatLosesAnything(t *testing.T) {
	for version := 1; version <= splitter.FormatVersion; version++ {
		var want, got any
		if json.Unmarshal([]byte(readFile(t, fmt.Sprintf("testdata/version-%d.json", version))), &want) != nil ||
			json.Unmarshal([]byte(written(t, render.JSON, savedPlan(t, version))), &got) != nil {
			t.Fatal("not JSON")
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReadPlanRefusesWhatFormatTwoForbids(t *testing.T) {
	for _, test := range [][3]string{
		{`"cause": 2`, `"cause": 3`, "no such cause"},
		{`"depends_on"`, `"whim"`, "a cause's kind"},
		{`"kind": "chart"`, `"kind": "hole"`, "a gap's kind"},
		{`"triggered"`, `"bored"`, "not a reason to replace"},
		{`"confirmed": true`, `"confirmed": true, "forecast": true`, "both forecast and confirmed"},
		{`"name": "delegate"`, `"name": "push"`, "a name of its own"},
		{`"name": "push"`, `"name": "a\nb"`, "line break"},
		{`"kind": "run"`, `"kind": "jump"`, "its kind"},
		{`docker build`, `\u0000`, "not text"},
		{`"after_stage": 1`, `"after_stage": 3`, "no such stage"},
		{`"before": ["aws_ecs_service.app"]`, `"before": []`, "each have an address"},
		{`"before": ["aws_ecs_service.app"]`, `"before": ["a.b -destroy"]`, "not a Terraform address"},
		{`"destroy": false`, `"destroy": true`, "on the way down"},
	} {
		edited := strings.Replace(readFile(t, "testdata/version-2.json"), test[0], test[1], 1)
		if _, err := render.ReadPlan(strings.NewReader(edited)); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s: %v; want %q", test[1], err, test[2])
		}
	}
}

func TestReadPlanAsWindowsSavesIt(t *testing.T) {
	clean := written(t, render.JSON, awkwardPlan())
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, content := range [][]byte{[]byte(windows), wide} {
		plan, err := render.ReadPlan(bytes.NewReader(content))
		if err != nil || written(t, render.JSON, plan) != clean || !render.Generated(content) {
			t.Errorf("%.20q reads differently: %v", content, err)
		}
	}
}

func TestReadPlanNamesOtherFiles(t *testing.T) {
	sample := readFile(t, "testdata/version-1.json")
	for content, want := range map[string]string{
		"":                                 "it is empty",
		"PK\x03\x04\x14":                   "the engine's own saved plan",
		`{"@level":"info"}` + "\n{}":       "--from-log",
		`{"format_version":"1.2"}`:         "--from-plan",
		`{"version":4,"lineage":"x"}`:      "a state file",
		`{}`:                               "no format_version",
		`{"format_version":0}`:             "whole number",
		"#!/bin/sh":                        "not a JSON object",
		sample[:90]:                        "cut off, at line 6",
		sample + sample:                    "broken",
		`{"format_version":4,"stages":{}}`: "format_version 4, and this tfsplit reads up to 3: upgrade",
	} {
		if _, err := render.ReadPlan(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v; want %q", content, err, want)
		}
	}
}

func TestReadPlanRefusesWhatCouldNotBeRun(t *testing.T) {
	sample, check := readFile(t, "testdata/version-1.json"), schemaCheck(t)
	for _, test := range []struct {
		old, new, want string
		schemaToo      bool
	}{
		{`"targets": []`, `"targets": ["a.b"]`, "stage 4: it is the last", true},
		{`["helm_release.operator", "kubernetes_namespace_v1.team"]`, `[]`, "stage 2: it has no targets", true},
		{`["helm_release.operator",`, `["a.b -destroy",`, "not a Terraform address", false},
		{`["helm_release.operator",`, `["a.b[\"\nEND_OF_STAGES\n\"]",`, "line break", false},
		{`"incomplete": true,`, ``, "not marked incomplete", false},
		{`"complete": false`, `"complete": true`, "complete must be false", false},
		{`"tofu"`, `"tofu; id"`, "run.engine", true},
		{`{"name": "key"}`, `{"name": "k$(id)"}`, "not a name", false},
		{`{"name": "key"}`, `{"name": "a-b"}, {"name": "a_b"}`, "share one environment variable", false},
		{`{"name": "key"}`, `{}`, "either a file or a name", true},
		{`"5m"`, `"5m -destroy"`, "a duration", false},
		{`"infra/platform"`, `"a\nid"`, "line break", false},
		{`"workspace": "eu"`, `"workspace": ""`, "must be set", true},
		{`"kind": "Backup"`, `"kind": "a\nb"`, "line break", false},
		{`"consumer_stage": 2`, `"consumer_stage": 9`, "no such stage", false},
		{`"guessed"`, `"sure"`, "evidence", true},
		{`"undecided"`, `"explode"`, "not an action", true},
		{`"harm"`, `"Harm"`, "not a kind of warning", true},
		{`{"local": "ci/cloud.yml"}`, `{"project": "p"}`, "each include", true},
		{`"scope"`, `"dry_run": true, "scope"`, `unknown field "dry_run"`, true},
		{`"destroy": false,`, ``, "no destroy field", true},
		{`"destroy": false`, `"destroy": "no"`, "line 4: destroy cannot hold this string", true},
	} {
		edited := strings.Replace(sample, test.old, test.new, 1)
		if _, err := render.ReadPlan(strings.NewReader(edited)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v; want %q", test.new, err, test.want)
		}
		if test.schemaToo && check(edited) == nil {
			t.Errorf("the schema admits %s", test.new)
		}
	}
}

func FuzzReadPlan(f *testing.F) {
	f.Add(readFile(f, "testdata/version-1.json"))
	f.Add(readFile(f, "testdata/version-2.json"))
	f.Add(written(f, render.JSON, awkwardPlan()))
	f.Fuzz(func(t *testing.T, content string) {
		plan, err := render.ReadPlan(strings.NewReader(content))
		if err != nil {
			return
		}
		for _, format := range render.Formats() {
			if err := render.Write(io.Discard, format, render.Options{}, plan); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
		wantOnlyPrintable(t, written(t, render.Text, plan))
	})
}
