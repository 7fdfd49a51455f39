package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tfsplit/internal/shell"
)

// Calls is a record of the calls that tfsplit and its generated files make to Terraform or OpenTofu.
type Calls struct {
	dir string
}

// watcher is a script that takes the place of Terraform on PATH. It ends in exec where it can, so that signals reach
// Terraform directly.
//
// It also keeps the state that the last targeted apply wrote. The apply of a saved plan names no targets, so a
// targeted plan leaves a marker file, and the call after the apply copies the state.
const watcher = `calls=%s
verb=
for word; do case $word in -*) ;; *) verb=$word; break ;; esac; done
echo "$verb" >>"$calls/verbs"
if [ -f "$calls/applied" ]; then cp %s "$calls/early.tfstate"; rm "$calls/applied"; fi
case "$verb $*" in
*" -target"*) : >"$calls/targeted" ;;
plan*) rm -f "$calls/targeted" ;;
esac
if [ "$verb" = apply ] && [ -f "$calls/targeted" ]; then mv "$calls/targeted" "$calls/applied"; fi
engine=%s
if [ -d "$calls/saved" ] && [ ! -e "$calls/saved/$verb" ]; then
	"$engine" "$@" >"$calls/saved/$verb"
	status=$?
	cat "$calls/saved/$verb"
	exit $status
fi
exec "$engine" "$@"
`

// Watch records each later call that finds Terraform or OpenTofu through PATH.
func (e *Env) Watch() (*Calls, error) {
	dir, err := os.MkdirTemp(e.Root, "calls")
	if err != nil {
		return nil, err
	}

	state := filepath.Join(e.Dir, "terraform.tfstate")
	script := fmt.Sprintf(watcher, shell.Quote(dir), shell.Quote(state), shell.Quote(e.EnginePath))

	return &Calls{dir: dir}, e.Script(e.Engine, script)
}

// Save keeps the standard output of the next call of each subcommand, in a file
// named for it, in the directory that it returns.
func (c *Calls) Save() (string, error) {
	dir := filepath.Join(c.dir, "saved")
	return dir, os.Mkdir(dir, 0o700)
}

// Count returns how often a subcommand, such as "plan", was called.
func (c *Calls) Count(verb string) int {
	verbs, _ := os.ReadFile(filepath.Join(c.dir, "verbs")) // Absent before the first call.
	count := 0
	for called := range strings.FieldsSeq(string(verbs)) {
		if called == verb {
			count++
		}
	}

	return count
}

// Early returns the local state as it was between the last targeted apply and
// the next call. It is nil where there was no such moment.
func (c *Calls) Early() (State, error) {
	path := filepath.Join(c.dir, "early.tfstate")
	if !exists(path) {
		return nil, nil
	}

	return readState(path)
}
