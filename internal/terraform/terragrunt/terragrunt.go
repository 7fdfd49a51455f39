// Package terragrunt calls Terragrunt. It never evaluates a terragrunt.hcl itself.
//
// There are two ways to work on a unit. To apply or destroy it, [Program.Run] has Terragrunt run its own command, with
// tfsplit in place of Terraform. Terragrunt then does all that it would for one apply, once: its hooks, exclusions,
// stacks and extra_arguments. A [Handoff] tells that second tfsplit what the first one was asked to do.
//
// To look at a unit, [Program.Inspect] asks where its module is and which inputs it gets, and [Program.Command]
// says how to plan it.
package terragrunt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
)

// cacheName is the directory in a unit to which Terragrunt copies the module, unless it is given another.
const cacheName = ".terragrunt-cache"

// IsUnit reports whether a directory has a Terragrunt configuration.
func IsUnit(dir string) bool {
	return configFile(dir) != ""
}

func configFile(dir string) string {
	for _, name := range []string{"terragrunt.hcl", "terragrunt.hcl.json"} {
		path := filepath.Join(dir, name)
		if exists(path) {
			return path
		}
	}

	return ""
}

// IsCache reports whether a directory is the copy of a module in which Terragrunt runs the engine.
func IsCache(dir string) bool {
	// If there is no working directory, the manifest still tells.
	absolute, _ := filepath.Abs(dir)

	return slices.Contains(strings.Split(filepath.ToSlash(absolute), "/"), cacheName) ||
		exists(filepath.Join(dir, ".terragrunt-module-manifest"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Program is Terragrunt in one directory.
type Program struct {
	path string
	dir  string
	env  []string
	// engine is the path that the user gave in place of Terragrunt's own choice, if any.
	engine string
}

// Find looks for Terragrunt on PATH, and refuses one that is too old. engine may be empty.
func Find(ctx context.Context, dir, engine string, env []string) (Program, error) {
	path, err := exec.LookPath("terragrunt")
	if err != nil {
		return Program{}, errors.New("this needs Terragrunt, and there is no terragrunt on PATH\n" +
			"Install it: it gives a unit its module, backend and inputs, so Terraform alone would plan something else")
	}

	path, err = filepath.Abs(path)
	if err != nil {
		return Program{}, err
	}

	dir, err = filepath.Abs(dir)
	if err != nil {
		return Program{}, err
	}

	program := Program{path: path, dir: dir, env: env, engine: engine}

	return program, program.checkVersion(ctx)
}

// oldestVersion is the oldest release of Terragrunt that tfsplit is known to work with.
var oldestVersion = version.Must(version.NewVersion("0.85.1"))

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

func (p Program) checkVersion(ctx context.Context) error {
	// A version manager chooses the release by the directory.
	cmd := exec.CommandContext(ctx, p.path, "--version")
	cmd.Dir = p.dir
	cmd.Env = p.env

	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("terragrunt --version failed (%w)\n\n%s", err, bytes.TrimSpace(output))
	}

	return refuseOldVersion(string(output))
}

func refuseOldVersion(output string) error {
	_, line, _ := strings.Cut(output, "terragrunt version ")

	// Builds from source, such as conda-forge's, call themselves "latest". An old one fails on a flag that it lacks.
	release, err := version.NewVersion(versionNumber.FindString(line))
	if err != nil || !release.LessThan(oldestVersion) {
		return nil //nolint:nilerr // As above.
	}

	return fmt.Errorf("terragrunt %s is too old: tfsplit needs %s or later\nUpgrade it", release, oldestVersion)
}

// Dir returns the directory, as an absolute path.
func (p Program) Dir() string {
	return p.dir
}

// Command returns a command that runs the engine with the arguments that are appended to it, and leaves all that the
// engine prints as it is. Terragrunt calls the given program as the engine.
func (p Program) Command(engine string) []string {
	p.engine = engine

	return slices.Concat([]string{p.path, "run"}, p.flags("error"), []string{"--tf-forward-stdout", "--"})
}

func (p Program) flags(logLevel string) []string {
	flags := []string{"--working-dir", p.dir, "--non-interactive", "--no-color", "--log-level", logLevel}
	if p.engine != "" {
		flags = append(flags, "--tf-path", p.engine)
	}

	return flags
}

// ask runs one of Terragrunt's own commands, and decodes its JSON into answer unless that is nil. It returns what
// Terragrunt logged, which includes its warnings.
func (p Program) ask(ctx context.Context, answer any, command []string, arguments ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.path, slices.Concat(command, p.flags("warn"), arguments)...)
	cmd.Dir = p.dir
	cmd.Env = p.env
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	name := "terragrunt " + strings.Join(command, " ")
	began := time.Now()
	err := cmd.Run()
	p.logCall(ctx, name, began, err)

	if err == nil && answer != nil {
		err = json.Unmarshal(JSONDocument(stdout.Bytes()), answer)
	}
	if err != nil {
		return stderr.String(), fmt.Errorf("%s failed (%w)\n\n%s", name, err, strings.TrimSpace(stderr.String()))
	}

	return stderr.String(), nil
}

// Units lists the units below the directory, relative to it, in the order in which Terragrunt would run a command of
// the engine in them. Like `run --all`, it generates the units of stacks first.
func (p Program) Units(ctx context.Context, command string) ([]string, error) {
	p.engine = ""

	if _, err := p.ask(ctx, nil, []string{"stack", "generate"}); err != nil {
		return nil, err
	}

	var components []struct{ Type, Path string }
	_, err := p.ask(ctx, &components, []string{"find"}, "--dag", "--json", "--queue-construct-as", command)
	if err != nil {
		return nil, err
	}

	var units []string
	for _, component := range components {
		if component.Type == "unit" {
			units = append(units, filepath.FromSlash(component.Path))
		}
	}

	return units, nil
}

var documentStart = regexp.MustCompile(`(?m)^[{\[]`)

// JSONDocument returns the longest JSON document that starts a line. Hooks, run_cmd and an automatic init print their
// own text around the answer of a command.
func JSONDocument(stdout []byte) []byte {
	var longest json.RawMessage
	for _, start := range documentStart.FindAllIndex(stdout, -1) {
		var document json.RawMessage
		err := json.NewDecoder(bytes.NewReader(stdout[start[0]:])).Decode(&document)
		if err == nil && len(document) > len(longest) {
			longest = document
		}
	}

	return longest
}

// ErrNoOutputs says that a unit needs the outputs of another that has not been applied.
var ErrNoOutputs = errors.New("cannot be planned yet: a dependency has no outputs")

var noOutputs = regexp.MustCompile(`(?m)([^\n:]+)[/\\]terragrunt\.hcl\S* is a dependency of .* but detected no outputs`)

// MissingOutputs returns an error that wraps ErrNoOutputs if that is why Terragrunt failed, and otherwise nil.
func MissingOutputs(stderr string) error {
	match := noOutputs.FindStringSubmatch(stderr)
	if match == nil {
		return nil
	}

	return fmt.Errorf("the unit %w\nApply %s first, or run `tfsplit apply --all` in a directory above both",
		ErrNoOutputs, strings.TrimSpace(match[1]))
}

// failureReport starts Terragrunt's own account of a failure, which repeats all that the engine said.
var failureReport = regexp.MustCompile(`(?m)^[\d:.]+ ERROR .*$`)

// EngineErrors returns the part of Terragrunt's standard error that the engine wrote, if the engine reported an
// error. Otherwise it returns all of it.
func EngineErrors(stderr string) string {
	report := failureReport.FindStringIndex(stderr)
	if report == nil || !strings.Contains(stderr[:report[0]], "Error: ") {
		return stderr
	}

	return strings.TrimSpace(stderr[:report[0]])
}
