package terragrunt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// LinkPrefix starts the names under which tfsplit stands in for an engine, as in tfsplit-tofu.
const LinkPrefix = "tfsplit-"

const (
	// handoffLink is the name of the link that Handoff.Link makes, and handoffFile lies beside it.
	handoffLink = LinkPrefix + "engine"
	handoffFile = "handoff.json"
)

// Handoff is what one tfsplit, which calls Terragrunt, tells the other, which Terragrunt calls in place of Terraform.
//
// It is kept in a private file beside the link that Terragrunt is given. In the environment it would reach hooks and
// provisioners too.
type Handoff struct {
	// Engine is the real engine. It may be empty if there is a Run, and each unit then has its own.
	Engine string
	// Added are arguments for one command that is handed to the real engine.
	Added AddedArguments
	// Run describes the apply or destroy to run in stages, if any. Only the command that wrote it knows its form.
	Run json.RawMessage `json:",omitempty"`
}

// AddedArguments come after Terragrunt's own arguments for one subcommand, in one unit.
type AddedArguments struct {
	WorkDir string
	// Subcommand is written as in the name of its TF_CLI_ARGS variable, such as "state_pull".
	Subcommand string
	Arguments  []string
}

// Link creates a private directory with a link to the running program, and returns the path of the link. When the
// program is started through it, ReadHandoff returns h. The caller must remove the directory.
func (h Handoff) Link(dir string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find the tfsplit program, which Terragrunt is to call: %w", err)
	}

	content, err := json.Marshal(h)
	if err != nil {
		return "", err
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, handoffFile), content, 0o600); err != nil {
		return "", err
	}

	link := filepath.Join(dir, handoffLink)
	if runtime.GOOS != "windows" {
		return link, os.Symlink(self, link)
	}

	// On Windows, making a link takes a privilege.
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}

	return link + ".exe", os.WriteFile(link+".exe", program, 0o700)
}

// ReadHandoff returns the handoff for a program that was started by this path, or nil if it is not that of a Link.
func ReadHandoff(program string) (*Handoff, error) {
	if strings.TrimSuffix(filepath.Base(program), ".exe") != handoffLink {
		return nil, nil
	}

	content, err := os.ReadFile(filepath.Join(filepath.Dir(program), handoffFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the tfsplit that started Terragrunt has ended: run tfsplit again")
	}
	if err != nil {
		return nil, err
	}

	handoff := &Handoff{}

	return handoff, json.Unmarshal(content, handoff)
}
