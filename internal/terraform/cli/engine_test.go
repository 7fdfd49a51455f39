package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-shellwords"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/config"
)

// These tests pin what this package relies on in terraform-exec, so that an
// upgrade that changes it fails without any engine installed. The test binary
// stands in for the engine, and writes down how it was called.
const callsVariable = "ENGINE_TEST_CALLS"

type recordedCall struct {
	// Args has the words of TF_CLI_ARGS where an engine puts them.
	Args []string
	Env  []string
}

func TestMain(m *testing.M) {
	if path := os.Getenv(callsVariable); path != "" {
		if err := standIn(path); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func standIn(path string) error {
	verb := os.Args[1]
	words, err := shellwords.Parse(os.Getenv("TF_CLI_ARGS_"+verb) + " " + os.Getenv("TF_CLI_ARGS"))
	if err != nil {
		return err
	}
	record, _ := json.Marshal(recordedCall{slices.Concat(words, os.Args[2:]), os.Environ()})
	switch verb {
	case "version":
		fmt.Printf(`{"terraform_version":%q,"terraform_outdated":false}`, os.Getenv("ENGINE_TEST_VERSION"))
	case "plan":
		if os.Getenv("ENGINE_TEST_UNINTRODUCED") == "" {
			fmt.Printf(`{"@level":"info","@message":"Terraform %s","@module":"terraform.ui","terraform":%[1]q,"type":"version","ui":"1.2"}`+"\n", os.Getenv("ENGINE_TEST_VERSION"))
		}
		i := slices.IndexFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-out=") })
		err = os.WriteFile(strings.TrimPrefix(os.Args[i], "-out="), []byte(os.Getenv("ENGINE_TEST_PLAN")), 0o644)
	case "show":
		fmt.Println(`{"format_version":"1.2","planned_values":{},"variables":{"big":{"value":12345678901234567890123},"password":{"value":"planted-secret"}}}`)
	case "apply":
		if os.Getenv("ENGINE_TEST_AWAIT_INTERRUPT") != "" {
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			fmt.Println("Listening")
			<-interrupts
		}
		fmt.Print(strings.Repeat("Still creating...\n", 100_000))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(path, verb), record, 0o600))
}

// open returns an Engine on the stand-in, and a way to read its last call of a subcommand.
func open(t *testing.T, opts project.Options) (*Engine, func(verb string) recordedCall) {
	t.Helper()
	calls := t.TempDir()
	t.Setenv(callsVariable, calls)
	if os.Getenv("ENGINE_TEST_VERSION") == "" {
		t.Setenv("ENGINE_TEST_VERSION", "1.9.8")
	}
	if _, ok := os.LookupEnv("ENGINE_TEST_PLAN"); !ok {
		t.Setenv("ENGINE_TEST_PLAN", "PK")
	}
	opts.Dir, opts.Engine = writeFiles(t, map[string]string{"main.tf": "", "my vars.tfvars": ""}), os.Args[0]
	root, err := project.Resolve(opts, project.ProcessEnviron())
	check(t, err)
	e, err := Find(root, Progress{Out: io.Discard})
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	return e, func(verb string) (call recordedCall) {
		content, err := os.ReadFile(filepath.Join(calls, verb))
		check(t, err)
		check(t, json.Unmarshal(content, &call))
		return call
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// load resolves a root module of these files, and loads it.
func load(t *testing.T, files map[string]string) (*project.Root, *config.Config) {
	t.Helper()
	root, err := project.Resolve(project.Options{Dir: writeFiles(t, files)}, project.Environ{})
	check(t, err)
	c, err := root.Config()
	check(t, err)
	return root, c
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func TestEnvironmentReachesTheEngine(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "staging")
	t.Setenv("TF_VAR_with-dash", "kept")
	t.Setenv("TF_LOG", "debug")
	t.Setenv("TF_LOG_PATH", "engine.log")
	t.Setenv("TF_CLI_ARGS", "-lock-timeout=5s")
	e, called := open(t, project.Options{})
	_, err := e.Plan(t.Context(), Request{})
	check(t, err)

	if args := called("version").Args; !slices.Equal(args, []string{"-json"}) {
		t.Errorf("version was given %q", args)
	}
	plan := called("plan")
	for _, want := range []string{"TF_WORKSPACE=staging", "TF_VAR_with-dash=kept", "TF_LOG=debug"} {
		if !slices.ContainsFunc(plan.Env, func(entry string) bool { return strings.EqualFold(entry, want) }) {
			t.Errorf("plan lacks %s", want)
		}
	}
	if slices.ContainsFunc(plan.Env, func(entry string) bool { return strings.HasPrefix(entry, "TFSPLIT_LAUNCH") }) {
		t.Error("a tfsplit that a provisioner starts would take itself for the launcher")
	}
	if !slices.Contains(plan.Args, "-lock-timeout=5s") || slices.Contains(plan.Args, "-lock-timeout=0s") {
		t.Errorf("the lock timeout is lost in %q", plan.Args)
	}
	if exists(e.root.DataPath()) {
		t.Error("the workspace was selected in the user's folder")
	}
}

// A wrapper may pass on arguments and no variables.
func TestPlanAsksForJSONByArgument(t *testing.T) {
	e, called := open(t, project.Options{})
	_, err := e.Plan(t.Context(), Request{})
	check(t, err)
	if args := called("plan").Args; args[len(args)-1] != "-json" {
		t.Errorf("plan was given %q", args)
	}
}

func TestPlanThatNamesNoEngineIsFollowedByTheQuestion(t *testing.T) {
	t.Setenv("ENGINE_TEST_UNINTRODUCED", "1")
	t.Setenv("ENGINE_TEST_VERSION", "0.14.0")
	e, _ := open(t, project.Options{})
	if _, err := e.Plan(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), "0.14.0 is too old") {
		t.Errorf("got %v", err)
	}
}

func TestVersionIsAskedOnlyOnceInitNeedsIt(t *testing.T) {
	t.Setenv("CHECKPOINT_DISABLE", "")
	e, called := open(t, project.Options{})
	_, err := e.Plan(t.Context(), Request{})
	check(t, err)
	if exists(filepath.Join(os.Getenv(callsVariable), "version")) {
		t.Error("the plan had told the version")
	}
	check(t, e.Init(t.Context()))
	if !slices.Contains(called("version").Env, "CHECKPOINT_DISABLE=1") {
		t.Error("version would wait for the network")
	}
}

func TestVariablesKeepTheirOrder(t *testing.T) {
	const awkward = "it's \"$HOME\" `id` \\ \n;"
	e, called := open(t, project.Options{Variables: []project.Variable{{Name: "a", Value: awkward}, {File: "my vars.tfvars"}, {Name: "b", Value: "2"}}})
	_, err := e.Plan(t.Context(), Request{})
	check(t, err)
	got := slices.DeleteFunc(called("plan").Args, func(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "-var") })
	if diff := cmp.Diff([]string{"-var=a=" + awkward, "-var-file=my vars.tfvars", "-var", "b=2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPlanIsPrivateAndExact(t *testing.T) {
	var progress, applied bytes.Buffer
	e, _ := open(t, project.Options{})
	e.progress.Out = &progress
	plan, err := e.Plan(t.Context(), Request{})
	check(t, err)
	if got := plan.Run.Variables["big"]; got != json.Number("12345678901234567890123") {
		t.Errorf("the number became %v", got)
	}
	for path, want := range map[string]os.FileMode{plan.path: 0o600, filepath.Dir(plan.path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
	check(t, e.Apply(t.Context(), plan, false, &applied))
	_, err = e.Show(t.Context(), plan)
	check(t, err)
	if strings.Contains(progress.String()+applied.String(), "planted-secret") {
		t.Error("the output of show went to an earlier call's writer")
	}
	check(t, e.Close())
	if exists(filepath.Dir(plan.path)) {
		t.Error("the saved plan is left")
	}
}

func TestApplyIsGivenTheSavedPlan(t *testing.T) {
	e, called := open(t, project.Options{})
	plan, err := e.Plan(t.Context(), Request{})
	check(t, err)
	check(t, e.Apply(t.Context(), plan, false, io.Discard))
	if args := called("apply").Args; args[len(args)-1] != plan.path {
		t.Errorf("apply was given %q", args)
	}
}

func TestNothingStartsAfterAnInterrupt(t *testing.T) {
	e, _ := open(t, project.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Plan(ctx, Request{}); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestPlanThatRanRemotely(t *testing.T) {
	t.Setenv("ENGINE_TEST_PLAN", `{"remote_plan_format":1,"run_id":"run-1","hostname":"tfe.example.com"}`)
	e, _ := open(t, project.Options{})
	if _, err := e.Plan(t.Context(), Request{}); !errors.Is(err, ErrRemote) {
		t.Errorf("got %v", err)
	}
}

func TestPlanThatLeftNothingIsNoEmptyPlan(t *testing.T) {
	t.Setenv("ENGINE_TEST_PLAN", "")
	e, _ := open(t, project.Options{})
	if _, err := e.Plan(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), "neither a saved plan nor an error") {
		t.Errorf("got %v", err)
	}
}
