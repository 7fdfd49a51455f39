package engine

import (
	"context"
	"strings"
)

// programFor spells TF_WORKSPACE in lower case: terraform-exec drops only the
// usual spelling, and Windows ignores case.
func programFor(path, workspace string) (program, error) {
	if workspace == "" {
		return program{path: path}, nil
	}
	return program{path: path, env: map[string]string{strings.ToLower(workspaceVariable): workspace}}, nil
}

// engineContext hides a cancel from terraform-exec, which here would answer it
// by killing the engine. The console gives the engine Ctrl-C itself.
func engineContext(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }
