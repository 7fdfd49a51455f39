package analysis

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/splitter"
)

// TestForecasts analyses each archive in testdata/analysis with no plan. The
// lines of its comment that start with one of these words say what is expected:
//
//	minimal:, safe:, eager:  the targeted stages under that scope, separated by " | "
//	says:                    text in a reason, a warning or the error
//	quiet:                   no warning at all
//	fails:                   the type of the error
//	engine:                  tofu
func TestForecasts(t *testing.T) {
	files, err := filepath.Glob("testdata/analysis/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	t.Setenv("HELM_REPOSITORY_CACHE", t.TempDir())
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			checkExpectations(t, dir, string(archive.Comment))
		})
	}
}

func forecastOf(t *testing.T, dir, engine string, scope splitter.Scope) (*splitter.Plan, error) {
	t.Helper()
	file, err := settings.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	root, err := project.Resolve(project.Options{Dir: dir, Engine: engine}, project.Environ{})
	if err != nil {
		t.Fatal(err)
	}
	analysis, err := Check(t.Context(), Request{Root: root, Scope: scope, Hints: file.Hints})
	if err != nil {
		return nil, err
	}
	return analysis.Plan, nil
}

func checkExpectations(t *testing.T, dir, comment string) {
	t.Helper()
	engine := "terraform"
	if strings.Contains(comment, "engine: tofu") {
		engine = "tofu"
	}
	plan, failure := forecastOf(t, dir, engine, splitter.Safe)
	said := fmt.Sprintf("%+v %v", plan, failure)

	checked := false
	for line := range strings.Lines(comment) {
		word, want, _ := strings.Cut(strings.TrimSpace(line), ":")
		want = strings.TrimSpace(want)
		switch word {
		case "minimal", "safe", "eager":
			scoped, err := forecastOf(t, dir, engine, splitter.Scope(word))
			if err != nil {
				t.Fatal(err)
			}
			var stages []string
			for _, stage := range scoped.Stages[:len(scoped.Stages)-1] {
				stages = append(stages, strings.Join(stage.Targets, " "))
			}
			if diff := cmp.Diff(want, strings.Join(stages, " | ")); diff != "" {
				t.Errorf("%s (-want +got):\n%s\n%+v", word, diff, scoped)
			}
		case "says":
			if !strings.Contains(said, want) {
				t.Errorf("nothing says %q:\n%s", want, said)
			}
			continue
		case "quiet":
			if plan == nil || len(plan.Warnings) > 0 {
				t.Errorf("not quiet: %s", said)
			}
			continue
		case "fails":
			if got := errorKind(failure); got != want {
				t.Errorf("the error is %s: %s", got, said)
			}
		default:
			continue
		}
		checked = true
	}
	if !checked {
		t.Fatal("the case expects neither stages nor an error")
	}
}

func errorKind(err error) string {
	switch {
	case err == nil:
		return "none"
	case errors.As(err, new(*UnfixableError)):
		return "unfixable"
	case errors.As(err, new(*UnexplainedError)):
		return "unexplained"
	case errors.As(err, new(*RefusedError)):
		return "refused"
	default:
		return "input"
	}
}

func TestInputPastTheLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	counted := func(expr string) string { return `resource "terraform_data" "a" { count = ` + expr + " }\n" }
	doubling := func(step string) string {
		var text strings.Builder
		text.WriteString("locals {\n  v0 = \"0123456789\"\n")
		for i := range 60 {
			fmt.Fprintf(&text, "  v%d = %s\n", i+1, strings.ReplaceAll(step, "X", fmt.Sprint("local.v", i)))
		}
		return text.String() + "}\n" + counted("length(jsonencode(local.v60)) > 0 ? 1 : 0")
	}
	const couldNotTell = "safe:\nsays: Could not tell"
	for name, c := range map[string]struct{ text, want string }{
		"count": {text: counted("1e9"), want: couldNotTell},
		"range": {text: counted("length(range(1e9))"), want: couldNotTell},
		"setproduct": {
			text: counted("length(setproduct(range(1000), range(1000), range(1000)))"),
			want: couldNotTell,
		},
		"nested for": {
			text: counted("length([for a in range(1000) : [for b in range(1000) : " +
				"[for c in range(1000) : a + b + c]]])"),
			want: couldNotTell,
		},
		"number":           {text: counted(`length("n${1e99999}")`), want: couldNotTell},
		"doubling text":    {text: doubling(`"${X}${X}"`), want: couldNotTell},
		"doubling lists":   {text: doubling(`[X, X]`), want: couldNotTell},
		"endless template": {text: counted(`length(templatefile("self.tftpl", {}))`), want: couldNotTell},
		"brackets": {
			text: counted(strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)),
			want: "fails: input\nsays: past tfsplit's limit",
		},
		"operators": {
			text: counted(strings.Repeat("!", 2_000_000) + "true"),
			want: "fails: input\nsays: past tfsplit's limit",
		},
		"module loop": {
			text: `module "self" { source = "./" }`,
			want: "fails: input\nsays: does a module call itself",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			files := map[string]string{"main.tf": c.text, "self.tftpl": `x${templatefile("self.tftpl", {})}`}
			for file, text := range files {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			checkExpectations(t, dir, c.want)
		})
	}
}

func TestCheckNamesTheEnvironmentsIfNoneWasChosen(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "terraform_data" "a" {}`), 0o600); err != nil {
		t.Fatal(err)
	}

	for chosen, want := range map[string]bool{"": true, "staging": false} {
		options := project.Options{
			Dir: dir, Engine: "terraform", Environment: chosen, Environments: []string{"staging", "production"},
		}
		root, err := project.Resolve(options, project.Environ{})
		if err != nil {
			t.Fatal(err)
		}
		analysis, err := Check(t.Context(), Request{Root: root, Scope: splitter.Safe})
		if err != nil {
			t.Fatal(err)
		}

		warnings := fmt.Sprint(analysis.Plan.Warnings)
		if strings.Contains(warnings, "--environment NAME: staging, production.") != want {
			t.Errorf("with the environment %q, the warnings are %s", chosen, warnings)
		}
	}
}
