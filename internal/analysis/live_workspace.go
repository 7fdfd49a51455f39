package analysis

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tfsplit/internal/project"
	"tfsplit/splitter"
)

// checkWorkspace catches a misspelt workspace, which a plan would create in silence.
func (s *Session) checkWorkspace(ctx context.Context, progress io.Writer) error {
	name := s.request.CurrentWorkspace()
	if name == project.DefaultWorkspace {
		return nil
	}
	// Of a backend that cannot list them, the plan says what is wrong.
	existing, _ := s.engine.Workspaces(ctx)
	if len(existing) == 0 || slices.Contains(existing, name) {
		return nil
	}
	if s.request.Destroy {
		return fmt.Errorf("there is no workspace %q to destroy\nThese exist: %s", name, strings.Join(existing, ", "))
	}
	message := fmt.Sprintf("The workspace %q is new, so all of it is to be created. These exist: %s.", name, Some(existing))
	s.warnings = append(s.warnings, splitter.Warning{Kind: splitter.WarnInput, Message: message})
	fmt.Fprintln(progress, message)
	return nil
}
