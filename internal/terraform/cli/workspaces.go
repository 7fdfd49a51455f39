package cli

import (
	"bytes"
	"context"
	"regexp"
)

// listed matches a name in `workspace list`. terraform-exec also takes the note on TF_WORKSPACE for names.
var listed = regexp.MustCompile(`(?m)^[* ] (\S+)\r?$`)

// Workspaces lists those that the backend has. Unlike a plan, that creates none.
func (e *Engine) Workspaces(ctx context.Context) ([]string, error) {
	if err := e.Identify(ctx); err != nil {
		return nil, err
	}
	var stdout bytes.Buffer
	in := invocation{verb: "workspace_list", stdout: &stdout}
	if e.has(VariablesToListState) {
		in.words = e.staticWords()
	}
	err := e.call(ctx, in, func(ctx context.Context) error {
		_, _, err := e.tf.WorkspaceList(ctx)
		return err
	})
	var names []string
	for _, match := range listed.FindAllStringSubmatch(stdout.String(), -1) {
		names = append(names, match[1])
	}
	return names, err
}
