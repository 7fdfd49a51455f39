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
	plans := []*splitter.Plan{planOf(), operatorPlan(), destroyPlan(), awkwardPlan(), versionOne(t), savedPlan(t, 2)}
	for _, plan := range plans {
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
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name != "-" && !strings.Contains(schema, `"`+name+`": {`) {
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
		{`"depends_on"`, `"whim"`, `causes[0].kind is "whim", and must be one of [depends_on reference`},
		{`"kind": "chart"`, `"kind": "hole"`, `gaps[0].kind is "hole"`},
		{`"triggered"`, `"bored"`, `.because is "bored"`},
		{`"confirmed": true`, `"confirmed": true, "forecast": true`, "both forecast and confirmed"},
		{`"name": "delegate"`, `"name": "push"`, "a name of its own"},
		{`"name": "push"`, `"name": "a\nb"`, "line break"},
		{`"kind": "run"`, `"kind": "jump"`, `steps[0].kind is "jump"`},
		{`docker build`, `\u0000`, "not text"},
		{`"after_stage": 1`, `"after_stage": 3`, "no such stage"},
		{`"before": ["aws_ecs_service.app"]`, `"before": []`, "steps[0].before must not be empty"},
		{`"before": ["aws_ecs_service.app"]`, `"before": ["a.b -destroy"]`, "not a Terraform address"},
		{`"destroy": false`, `"destroy": true`, "do not run in a destroy"},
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
		"PK\x03\x04\x14":                   "a plan file of Terraform",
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
		{`"workspace": "eu"`, `"workspace": ""`, "run.workspace must not be empty", true},
		{`"kind": "Backup"`, `"kind": "a\nb"`, "line break", false},
		{`"consumer_stage": 2`, `"consumer_stage": 9`, "no such stage", false},
		{`"guessed"`, `"sure"`, "evidence", true},
		{`"undecided"`, `"explode"`, `.action is "explode"`, true},
		{`"harm"`, `"Harm"`, `].kind is "Harm"`, true},
		{`{"local": "ci/cloud.yml"}`, `{"project": "p"}`, "run.pipeline.include[0] must have one of local", true},
		{`{"local": "ci/cloud.yml"}`, `{"local": "a", "ref": "main"}`, "include[0] must have one of local", true},
		{`{"local": "ci/cloud.yml"}`, `{"local": "a", "project": "p"}`, "include[0] must have one of local", true},
		{`{"local": "ci/cloud.yml"}`, `{"local": "a", "remote": "b"}`, "include[0] must have one of local", true},
		{`{"name": "key"}`, `{"name": "key", "value": "from a flag"}`, "a value only with", true},
		{`"consumer_stage": 2`, `"consumer_stage": -1`, "consumer_stage is -1, and must be at least 1", true},
		{`"scope"`, `"dry_run": true, "scope"`, `unknown field "dry_run"`, true},
		{`"destroy": false,`, ``, "no destroy field", true},
		{`"destroy": false`, `"destroy": "no"`, "line 4: destroy cannot hold this string", true},
	} {
		edited := strings.Replace(sample, test.old, test.new, 1)
		_, err := render.ReadPlan(strings.NewReader(edited))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v; want %q", test.new, err, test.want)
		}
		if test.schemaToo && check(edited) == nil {
			t.Errorf("the schema admits %s", test.new)
		}
	}
}

func TestWriteChecksAPlanAgainstTheSchema(t *testing.T) {
	plan := operatorPlan()
	plan.Run.Engine = "terraform; id"
	plan.Scope = "widest"

	// With two problems, the message must be about the same one every time.
	const want = `the stage plan is not valid: run.engine is "terraform; id", and must be one of [terraform tofu]`
	for range 20 {
		var out bytes.Buffer
		err := render.Write(&out, render.Shell, render.Options{}, plan)
		if err == nil || err.Error() != want || out.Len() > 0 {
			t.Fatalf("got %v, and %d bytes", err, out.Len())
		}
	}
}

func BenchmarkWriteJSON(b *testing.B) {
	plan := hugePlan(10_000)
	for b.Loop() {
		if err := render.Write(io.Discard, render.JSON, render.Options{}, plan); err != nil {
			b.Fatal(err)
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
