// Package terragrunt asks Terragrunt about its units, and says how to call the
// engine through it. It never evaluates a terragrunt.hcl itself.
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
)

// IsUnit reports whether dir has a configuration of Terragrunt's.
func IsUnit(dir string) bool { return configFile(dir) != "" }

func configFile(dir string) string {
	for _, name := range []string{"terragrunt.hcl", "terragrunt.hcl.json"} {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

// IsCache reports whether dir is the copy of a module that Terragrunt runs the engine in.
func IsCache(dir string) bool {
	absolute, _ := filepath.Abs(dir) // Without a working directory, the manifest still tells.
	return slices.Contains(strings.Split(filepath.ToSlash(absolute), "/"), ".terragrunt-cache") ||
		exists(filepath.Join(dir, ".terragrunt-module-manifest"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ErrNoOutputs says that a unit needs the outputs of one that has not been applied.
var ErrNoOutputs = errors.New("cannot be planned yet: a dependency has no outputs")

var noOutputs = regexp.MustCompile(`(?m)([^\n:]+)[/\\]terragrunt\.hcl\S* is a dependency of .* but detected no outputs`)

// Unapplied returns an ErrNoOutputs if that is what Terragrunt failed on, and else nil.
func Unapplied(stderr string) error {
	match := noOutputs.FindStringSubmatch(stderr)
	if match == nil {
		return nil
	}
	return fmt.Errorf("the unit %w\nApply %s first, or run `tfsplit apply --all` in a folder above both", ErrNoOutputs, strings.TrimSpace(match[1]))
}

// Program is Terragrunt in one folder.
type Program struct {
	path, dir string
	env       []string
	// engine is the path that the user gave in place of Terragrunt's own choice.
	engine string
}

// Find looks for Terragrunt on PATH. engine may be empty.
func Find(dir, engine string, env []string) (Program, error) {
	path, err := exec.LookPath("terragrunt")
	if err != nil {
		return Program{}, errors.New("this takes Terragrunt, and there is no terragrunt on PATH\n" +
			"Install it: it gives a unit its module, backend and inputs, so the engine alone would plan something else")
	}
	p := Program{env: env, engine: engine}
	if p.path, err = filepath.Abs(path); err == nil {
		p.dir, err = filepath.Abs(dir)
	}
	return p, err
}

// Dir is the folder, as an absolute path.
func (p Program) Dir() string { return p.dir }

// Command returns the words that run the engine's arguments after them. Under
// verbatim all that the engine prints is left as it is, an automatic init's too.
// Otherwise only results are, such as those of `output`.
func (p Program) Command(verbatim bool) []string {
	command := append([]string{p.path, "run"}, p.flags("error")...)
	if verbatim {
		command = append(command, "--tf-forward-stdout")
	}
	return append(command, "--")
}

func (p Program) flags(logLevel string) []string {
	flags := []string{"--working-dir", p.dir, "--non-interactive", "--no-color", "--log-level", logLevel}
	if p.engine != "" {
		flags = append(flags, "--tf-path", p.engine)
	}
	return flags
}

// ask runs a command of Terragrunt's own, and decodes its answer. It returns the warnings.
func (p Program) ask(ctx context.Context, answer any, command []string, arguments ...string) (log string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.path, slices.Concat(command, p.flags("warn"), arguments)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &stdout, &stderr
	if err = cmd.Run(); err == nil {
		err = json.Unmarshal(Document(stdout.Bytes()), answer)
	}
	if err != nil {
		err = fmt.Errorf("terragrunt %s failed (%w)\n\n%s", strings.Join(command, " "), err, strings.TrimSpace(stderr.String()))
	}
	return stderr.String(), err
}

var documentStart = regexp.MustCompile(`(?m)^[{\[]`)

// Document returns the longest JSON document that starts a line. Hooks, run_cmd
// and an automatic init print around the answer of a command.
func Document(stdout []byte) []byte {
	var longest json.RawMessage
	for _, at := range documentStart.FindAllIndex(stdout, -1) {
		var document json.RawMessage
		if json.NewDecoder(bytes.NewReader(stdout[at[0]:])).Decode(&document) == nil && len(document) > len(longest) {
			longest = document
		}
	}
	return longest
}

// Units lists the units below the folder, relative to it, in the order in which
// Terragrunt would run the engine's command in them.
func (p Program) Units(ctx context.Context, command string) ([]string, error) {
	var found []struct{ Type, Path string }
	p.engine = ""
	if _, err := p.ask(ctx, &found, []string{"find"}, "--dag", "--json", "--queue-construct-as", command); err != nil {
		return nil, err
	}
	var units []string
	for _, component := range found {
		if component.Type == "unit" {
			units = append(units, filepath.FromSlash(component.Path))
		}
	}
	return units, nil
}
