package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-shellwords"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
)

// These tests pin what this package relies on in terraform-exec, so that an
// upgrade that changes it fails without any engine installed. The test binary
// is a fake engine, and writes down how it was called.
const callsVariable = "ENGINE_TEST_CALLS"

type recordedCall struct {
	// Args has the words of TF_CLI_ARGS where an engine puts them.
	Args []string
	// CommandLine is what other users of the machine can read.
	CommandLine []string
	Env         []string
}

func TestMain(m *testing.M) {
	if IsLauncher() {
		panic(Launch(os.Args[1:]))
	}
	if path := os.Getenv(callsVariable); path != "" {
		if err := fakeEngine(path); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func fakeEngine(path string) error {
	subcommand := os.Args[1]
	words, err := shellwords.Parse(os.Getenv("TF_CLI_ARGS_"+subcommand) + " " + os.Getenv("TF_CLI_ARGS"))
	if err != nil {
		return err
	}
	record, _ := json.Marshal(recordedCall{
		Args:        slices.Concat(words, os.Args[2:]),
		CommandLine: os.Args,
		Env:         os.Environ(),
	})
	switch subcommand {
	case "version":
		fmt.Printf(`{"terraform_version":%q,"terraform_outdated":false}`, os.Getenv("ENGINE_TEST_VERSION"))
	case "plan":
		fmt.Print(os.Getenv("ENGINE_TEST_OUTPUT"))
		i := slices.IndexFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-out=") })
		err = os.WriteFile(strings.TrimPrefix(os.Args[i], "-out="), []byte(os.Getenv("ENGINE_TEST_PLAN")), 0o644)
	case "show":
		fmt.Println(`{"format_version":"1.2","planned_values":{},` + os.Getenv("ENGINE_TEST_CHANGES") +
			`"variables":{"big":{"value":12345678901234567890123},"password":{"value":"planted-secret"}}}`)
	case "apply":
		if os.Getenv("ENGINE_TEST_AWAIT_INTERRUPT") != "" {
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			fmt.Println("Listening")
			<-interrupts
		}
		fmt.Print(strings.Repeat("Still creating...\n", 100_000))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(path, subcommand), record, 0o600))
}

// withFakeEngine completes options so that the test binary is the engine.
func withFakeEngine(t *testing.T, options Options) Options {
	t.Helper()

	options.Env = map[string]string{
		callsVariable:         t.TempDir(),
		"ENGINE_TEST_VERSION": "1.9.8",
		"ENGINE_TEST_PLAN":    "PK",
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		options.Env[name] = value
	}

	var err error
	options.Program, err = os.Executable()
	check(t, err)

	options.Dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(options.Dir, "main.tf"), nil, 0o600))
	options.ShellDir = options.Dir
	options.DataDir = ".terraform"
	options.Config = config.RootModule{Dir: options.Dir}.Load
	options.AfterInit = func() {}
	options.Mask = &diag.Mask{}
	options.Progress.Out = io.Discard

	return options
}

// open returns an Engine on the fake, and a function that returns its last call of a subcommand.
func open(t *testing.T, options Options) (*Engine, func(subcommand string) recordedCall) {
	t.Helper()

	options = withFakeEngine(t, options)
	e, err := Open(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })

	return e, func(subcommand string) (call recordedCall) {
		content, err := os.ReadFile(filepath.Join(options.Env[callsVariable], subcommand))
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

func TestEnvironmentReachesTheEngine(t *testing.T) {
	t.Setenv("TF_VAR_with-dash", "kept")
	t.Setenv("TF_LOG", "debug")
	t.Setenv("TF_LOG_PATH", "engine.log")
	t.Setenv("TF_CLI_ARGS", "-lock-timeout=1s")
	e, called := open(t, Options{Workspace: "staging", Arguments: Arguments{Plan: Operation{LockTimeout: "5s"}}})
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
	if !slices.Contains(plan.Args, "-lock-timeout=5s") || slices.Contains(plan.Args, "-lock-timeout=1s") {
		t.Errorf("the lock timeout is lost in %q", plan.Args)
	}
	if exists(e.dataPath()) {
		t.Error("the workspace was selected in the user's directory")
	}
}

// A wrapper may pass on arguments and no variables.
func TestPlanAsksForJSONByArgument(t *testing.T) {
	e, called := open(t, Options{})
	_, err := e.Plan(t.Context(), Request{})
	check(t, err)
	if args := called("plan").Args; args[len(args)-1] != "-json" {
		t.Errorf("plan was given %q", args)
	}
}

func TestOpenRefusesAnOldEngine(t *testing.T) {
	t.Setenv("ENGINE_TEST_VERSION", "0.14.0")

	_, err := Open(t.Context(), withFakeEngine(t, Options{}))
	if err == nil || !strings.Contains(err.Error(), "0.14.0 is too old") {
		t.Errorf("got %v", err)
	}
}

func TestVersionDoesNotWaitForTheNetwork(t *testing.T) {
	t.Setenv("CHECKPOINT_DISABLE", "")

	_, called := open(t, Options{})
	if !slices.Contains(called("version").Env, "CHECKPOINT_DISABLE=1") {
		t.Error("the checkpoint call is on")
	}
}

func TestVariablesKeepTheirOrder(t *testing.T) {
	const awkward = "it's \"$HOME\" `id` \\ \n;"
	variables := []Variable{{Name: "a", Value: awkward}, {File: "my vars.tfvars"}, {Name: "b", Value: "2"}}
	e, called := open(t, Options{Arguments: Arguments{Variables: variables}})

	_, err := e.Plan(t.Context(), Request{})
	check(t, err)

	want := []string{"-var=a=" + awkward, "-var-file=my vars.tfvars", "-var=b=2"}
	if diff := cmp.Diff(want, called("plan").Args[:3]); diff != "" {
		t.Error(diff)
	}
}

func TestValuesAreNeitherOnACommandLineNorInTheLog(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))

	t.Setenv("ENGINE_TEST_VERSION", "1.15.0")
	e, called := open(t, Options{Arguments: Arguments{
		Variables:     []Variable{{Name: "password", Value: "planted"}},
		BackendConfig: []string{"token=planted"},
	}})

	check(t, e.Prepare(t.Context(), false))
	plan, err := e.Plan(t.Context(), Request{})
	check(t, err)
	check(t, e.Apply(t.Context(), plan, true, io.Discard))

	for _, subcommand := range []string{"init", "plan", "show", "apply"} {
		call := called(subcommand)
		if !slices.Contains(call.Args, "-var=password=planted") ||
			strings.Contains(fmt.Sprint(call.CommandLine), "planted") {
			t.Errorf("%s was given %q, on the command line %q", subcommand, call.Args, call.CommandLine)
		}
		if !strings.Contains(log.String(), `command="terraform `+subcommand+`"`) {
			t.Errorf("the log lacks %s", subcommand)
		}
	}
	if !slices.Contains(called("init").Args, "-backend-config=token=planted") {
		t.Error("init lacks the backend argument")
	}
	if strings.Contains(log.String(), "planted") {
		t.Errorf("the log holds a value:\n%s", &log)
	}
}

// The fake engine always exits 0, as one behind a wrapper may.
func TestChangesAreFoundWithoutTheExitCode(t *testing.T) {
	const resource = `"resource_changes":[{"address":"a.b","mode":"managed","type":"a","name":"b",%s}],`
	for changes, want := range map[string]bool{
		"": false,
		fmt.Sprintf(resource, `"change":{"actions":["no-op"]}`):                          false,
		fmt.Sprintf(resource, `"change":{"actions":["create"]}`):                         true,
		fmt.Sprintf(resource, `"change":{"actions":["no-op"],"importing":{"id":"x"}}`):   true,
		fmt.Sprintf(resource, `"previous_address":"a.a","change":{"actions":["no-op"]}`): true,
		`"output_changes":{"o":{"actions":["no-op"]}},`:                                  false,
		`"output_changes":{"o":{"actions":["update"]}},`:                                 true,
	} {
		t.Setenv("ENGINE_TEST_CHANGES", changes)
		e, _ := open(t, Options{})

		plan, err := e.Plan(t.Context(), Request{})
		check(t, err)
		if plan.HasChanges != want {
			t.Errorf("%s: got %t", changes, plan.HasChanges)
		}
	}
}

func TestTextPlanIsShownWithoutAnotherCall(t *testing.T) {
	const changes = "Terraform will perform the following actions:\n\n" +
		"  # a.b will be created\n      Warning: a value\n\n" +
		"Plan: 1 to add, 0 to change, 0 to destroy."
	for _, epilogue := range []string{
		"\n\nWarning: Deprecated\n\nUse another.\n",
		"\n\n──────\n\nSaved the plan to: 1.tfplan\n",
	} {
		t.Setenv("ENGINE_TEST_OUTPUT", "a.c: Refreshing state... [id=1]\n\n"+changes+epilogue)
		e, called := open(t, Options{})

		plan, err := e.Plan(t.Context(), Request{Text: true})
		check(t, err)
		text, err := e.Show(t.Context(), plan)
		check(t, err)

		if text != changes || slices.Contains(called("plan").Args, "-json") {
			t.Errorf("got %q from a plan with %q", text, called("plan").Args)
		}
		if want := strings.Count(epilogue, "Warning"); len(plan.Run.Diagnostics) != want {
			t.Errorf("got the diagnostics %v", plan.Run.Diagnostics)
		}
	}
}

func TestPlanIsPrivateAndExact(t *testing.T) {
	var progress, applied bytes.Buffer
	e, _ := open(t, Options{})
	e.options.Progress.Out = &progress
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
	e, called := open(t, Options{})
	plan, err := e.Plan(t.Context(), Request{})
	check(t, err)
	check(t, e.Apply(t.Context(), plan, false, io.Discard))
	if args := called("apply").Args; args[len(args)-1] != plan.path {
		t.Errorf("apply was given %q", args)
	}
}

func TestNothingStartsAfterAnInterrupt(t *testing.T) {
	e, _ := open(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Plan(ctx, Request{}); !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestPlanThatRanRemotely(t *testing.T) {
	t.Setenv("ENGINE_TEST_PLAN", `{"remote_plan_format":1,"run_id":"run-1","hostname":"tfe.example.com"}`)
	e, _ := open(t, Options{})
	if _, err := e.Plan(t.Context(), Request{}); !errors.Is(err, ErrRemote) {
		t.Errorf("got %v", err)
	}
}

func TestPlanThatLeftNothingIsNoEmptyPlan(t *testing.T) {
	t.Setenv("ENGINE_TEST_PLAN", "")
	e, _ := open(t, Options{})
	_, err := e.Plan(t.Context(), Request{})
	if err == nil || !strings.Contains(err.Error(), "neither a saved plan nor an error") {
		t.Errorf("got %v", err)
	}
}
