package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-version"

	"tfsplit/internal/project"
)

// oldest is the first release that saves what a failed plan had got to. Every
// release of OpenTofu is later.
var oldest = version.Must(version.NewVersion("1.4.0"))

// probe asks for the version, which terraform-exec then keeps, and returns
// which engine answered. A program's name does not tell: OpenTofu is also
// installed as terraform.
func (e *Engine) probe(ctx context.Context) (name string, release *version.Version, err error) {
	var answer bytes.Buffer
	// `version` would wait for the network to hear of a newer release.
	in := invocation{verb: "version", env: map[string]string{"CHECKPOINT_DISABLE": "1"}, stdout: &answer}
	err = e.call(ctx, in, func(ctx context.Context) (err error) {
		release, _, err = e.tf.Version(ctx, false)
		return err
	})
	switch {
	case errors.Is(err, ErrInterrupted):
		return "", nil, err
	case err != nil:
		return "", nil, fmt.Errorf("%s did not tell its version: %w\nCheck that it is Terraform or OpenTofu, or name another with --terraform PATH", e.path, err)
	case bytes.Contains(answer.Bytes(), []byte(`"terraform_outdated"`)):
		// The answers differ in this alone: OpenTofu never looks for a newer release.
		return project.Terraform, release, nil
	}
	return project.Tofu, release, nil
}

// has reports whether the engine's release is one that does something.
func (e *Engine) has(since Since) bool {
	first, err := version.NewVersion(since[e.root.EngineName()])
	return err == nil && e.version.Core().GreaterThanOrEqual(first)
}
