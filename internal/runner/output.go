package runner

import (
	"fmt"
	"io"
)

// output remembers that standard output has failed. The apply that is running
// goes on, and the run stops before anything that nobody would see.
type output struct {
	w   io.Writer
	err error
}

func (o *output) Write(p []byte) (int, error) {
	if o.err == nil {
		_, o.err = o.w.Write(p)
	}
	return len(p), nil
}

func (o *output) printf(format string, args ...any) { fmt.Fprintf(o, format, args...) }

func (o *output) failure() error {
	if o.err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to standard output: %w", o.err)
}
