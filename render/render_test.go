package render_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"tfsplit/render"
	"tfsplit/splitter"
)

func TestFormatFor(t *testing.T) {
	for name, want := range map[string]render.Format{
		"apply.sh": render.Shell, "a/Makefile": render.Make, `a\GNUmakefile`: render.Make, "x.mk": render.Make,
		"a.gitlab-ci.yml": render.GitLab, "A.JSON": render.JSON, "a.md": render.Markdown, "a.mmd": render.Mermaid,
		"a.yml": "", "a.sh/b": "", "": "",
	} {
		if got, ok := render.FormatFor(name); got != want || ok != (want != "") {
			t.Errorf("FormatFor(%q) = %q, %v", name, got, ok)
		}
	}
}

func TestGenerated(t *testing.T) {
	for _, format := range render.Formats() {
		text := written(t, format, operatorPlan())
		if !render.Generated([]byte(text)) || !render.Generated([]byte(strings.ReplaceAll(text, "\n", "\r\n"))) {
			t.Errorf("%s is not known as generated", format)
		}
		if render.Generated([]byte("all: mine\n" + text)) {
			t.Errorf("a user's file that holds %s is taken for generated", format)
		}
	}
	texts := []string{
		"", "#!/bin/sh\ntfsplit plan\n", `{"format_version":"1.2","basis":"x","stages":[1]}`, `{"stages":[]}`,
	}
	for _, text := range texts {
		if render.Generated([]byte(text)) {
			t.Errorf("%q is taken for generated", text)
		}
	}
}

func TestWriteWritesNothingOnAnError(t *testing.T) {
	for want, test := range map[string]struct {
		format render.Format
		plans  []*splitter.Plan
	}{
		"no format":         {"pdf", []*splitter.Plan{planOf()}},
		"no stage plan":     {render.Text, nil},
		"holds one":         {render.Shell, []*splitter.Plan{planOf(), planOf()}},
		"it has no targets": {render.Text, []*splitter.Plan{planOf(), planOf(nil)}},
		"on one state":      {render.GitLab, []*splitter.Plan{planOf(), planOf()}},
	} {
		var out bytes.Buffer
		err := render.Write(&out, test.format, render.Options{}, test.plans...)
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%v after %d bytes; want %q", err, out.Len(), want)
		}
	}
}

func wantOnlyPrintable(t *testing.T, text string) {
	t.Helper()
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
		t.Errorf("a control character at %.40q", text[i:])
	}
}

func TestControlCharactersReachNoTerminal(t *testing.T) {
	const bad = "\x1b]0;x\a\r\u009b\u202e\xff"
	plan := versionOne(t)
	stage := &plan.Stages[0]
	stage.Changes[3].Address, stage.Changes[3].MovedFrom = "a.b[\"\x1b\u202e\"]", bad
	reason := &stage.Reasons[0]
	reason.Supplier, reason.Consumer, reason.Detail, reason.SupplierAt.File, reason.ConsumerAt.File = bad, bad, bad, bad, bad
	stage.Additions[0] = splitter.Addition{Kind: splitter.TieDelete, Address: bad, With: bad, At: at(bad, 1)}
	plan.Causes, reason.Cause = []splitter.Cause{{Kind: splitter.CauseSupplier, Subject: bad, Detail: bad, Remedy: bad,
		At: at(bad, 1)}}, 1
	plan.Gaps = []splitter.Gap{{Kind: splitter.GapChart, Message: bad, At: at(bad, 1)}}
	stage.Changes[3].Attributes = []string{bad}
	for i := range plan.Warnings {
		warning := &plan.Warnings[i]
		warning.Message, warning.Hint, warning.At.File = bad, bad, bad
	}
	for _, format := range []render.Format{render.Text, render.Markdown, render.Mermaid, render.Shell, render.GitLab} {
		wantOnlyPrintable(t, written(t, format, plan))
	}
}

func TestColorOnlyAddsColor(t *testing.T) {
	var out bytes.Buffer
	if err := render.Write(&out, render.Text, render.Options{Color: true}, versionOne(t)); err != nil {
		t.Fatal(err)
	}
	plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(out.String(), "")
	if plain == out.String() || plain != written(t, render.Text, versionOne(t)) || !render.Generated(out.Bytes()) {
		t.Errorf("got:\n%q", out.String())
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	wordy := awkwardPlan()
	long := strings.Repeat("`🚀|", 400)
	for range 70 {
		wordy.Warnings = append(wordy.Warnings, splitter.Warning{
			Kind:    splitter.WarnHarm,
			Message: long,
			Hint:    long,
			At:      at(long, 1),
		})
	}
	for i := range 600 {
		wordy.Stages[1].Changes = append(wordy.Stages[1].Changes,
			changes(splitter.Delete, keyed(fmt.Sprint("a.b", i), long[:600]))...)
	}
	var many []*splitter.Plan
	for i := range 300 {
		plan := versionOne(t)
		plan.Run.Environment = fmt.Sprint("e", i)
		many = append(many, plan)
	}
	for name, test := range map[string]struct {
		plans []*splitter.Plan
		says  []string
	}{
		"many changes": {
			[]*splitter.Plan{hugePlan(10_000)},
			[]string{"Destroys or replaces 2000 objects", "Long lists are shortened"},
		},
		"long texts": {
			[]*splitter.Plan{wordy},
			[]string{"Destroys or replaces 600 objects", "more cautions", "Long texts are cut"},
		},
		"many plans": {
			many,
			[]string{"225 more stage plans, which destroy or replace 450 objects and have 225 cautions", "are cut"},
		},
	} {
		text := written(t, render.Markdown, test.plans...)
		if len(text) >= 65_536 || strings.Count(text, "<details>") != strings.Count(text, "\n</details>") {
			t.Errorf("%s: %d bytes, or a fold is left open", name, len(text))
		}
		for _, words := range test.says {
			if !strings.Contains(text, words) {
				t.Errorf("%s: no %q in %d bytes that end:\n%s", name, words, len(text), text[len(text)-300:])
			}
		}
	}
}
