package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// shareInstalled prepares an isolated data directory to use the providers and
// modules of the user's own, so that nothing is downloaded twice.
func (e *Engine) shareInstalled(ctx context.Context) error {
	for _, dir := range []string{e.root.DataPath("providers"), e.root.RunDataPath("modules")} {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return fmt.Errorf("cannot create a data directory: %w", err)
		}
	}

	// The link is there after the first run. Where links are not allowed, as
	// they may not be on Windows, init installs the providers again.
	_ = os.Symlink(filepath.Join("..", "..", "providers"), e.root.RunDataPath("providers"))

	if c, err := e.root.Config(); err == nil && len(c.Modules()) == 1 {
		return nil
	}

	// Modules are installed where a plain init puts them, because path.module
	// ends up in the state, and must not depend on who ran the plan.
	in := invocation{verb: "get", words: e.staticWords(), inUsersDataDir: true}
	err := e.call(ctx, in, func(ctx context.Context) error { return e.tf.Get(ctx, tfexec.Update(false)) })
	if err != nil {
		return err
	}

	manifest, err := os.ReadFile(e.root.DataPath("modules", "modules.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	return os.WriteFile(filepath.Join(e.root.RunDataPath("modules"), "modules.json"), manifest, 0o600)
}
