package helm

// Go cannot stop a running template, and cannot recover from a full stack or
// heap. So each release is rendered in a child process.
//
// The parent writes a renderRequest to the child's standard input, which keeps
// secret values off the command line. The child writes Contents to its standard
// output: first with the CRDs alone, so that they survive runaway templates,
// and then in full.

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/metrics"
	"time"

	"tfsplit/internal/kubernetes"
)

// These limits apply to each release, and are far above real use.
const (
	maxRenderTime   = 15 * time.Second
	maxRenderMemory = 1 << 30
)

// exitOutOfMemory is the child's exit code at its memory limit. The Go runtime
// uses the same code when an allocation fails or the stack overflows.
const exitOutOfMemory = 2

type renderRequest struct {
	Location  string
	Release   kubernetes.Release
	MaxMemory uint64
}

// InChildProcess returns a Renderer that runs this program again with the given
// arguments, which must make it call ServeRender. A chart that passes the limit
// on time or memory is not readable. The child has an empty environment.
func InChildProcess(args ...string) Renderer {
	return childRenderer{args: args, maxTime: maxRenderTime, maxMemory: maxRenderMemory}.render
}

type childRenderer struct {
	args      []string
	maxTime   time.Duration
	maxMemory uint64
}

func (r childRenderer) render(location string, release kubernetes.Release) Contents {
	ctx, cancel := context.WithTimeout(context.Background(), r.maxTime)
	defer cancel()

	contents, err := r.run(ctx, renderRequest{Location: location, Release: release, MaxMemory: r.maxMemory})
	if err == nil {
		return contents
	}

	if ctx.Err() != nil {
		return contents.withError(errTimeLimit)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitOutOfMemory {
		return contents.withError(errMemoryLimit)
	}

	return contents.withError(errChildProcess)
}

// run returns the last Contents that the child wrote, even if the child then failed.
func (r childRenderer) run(ctx context.Context, request renderRequest) (Contents, error) {
	program, err := os.Executable()
	if err != nil {
		return Contents{}, err
	}

	// Standard error is discarded, because Helm logs warnings that quote values.
	child := exec.CommandContext(ctx, program, r.args...)
	child.Env = []string{}

	// The input stays open until Wait, because the child stops when it is closed.
	stdin, err := child.StdinPipe()
	if err != nil {
		return Contents{}, err
	}
	stdout, err := child.StdoutPipe()
	if err != nil {
		return Contents{}, err
	}
	if err := child.Start(); err != nil {
		return Contents{}, err
	}

	sendErr := gob.NewEncoder(stdin).Encode(request)
	contents, receiveErr := receiveLast(stdout)

	return contents, errors.Join(sendErr, receiveErr, child.Wait())
}

// receiveLast reads to the end of the child's output, which must hold at least one Contents.
func receiveLast(output io.Reader) (Contents, error) {
	decoder := gob.NewDecoder(output)

	var last Contents
	if err := decoder.Decode(&last); err != nil {
		return Contents{}, err
	}

	for {
		var next Contents

		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return last, nil
		}
		if err != nil {
			return last, err
		}

		last = next
	}
}

// ServeRender is the child's side of InChildProcess. It renders one release,
// and the program must exit when it returns. At the memory limit, it ends the
// process itself.
func ServeRender(stdin io.Reader, stdout io.Writer) error {
	var request renderRequest
	if err := gob.NewDecoder(stdin).Decode(&request); err != nil {
		return fmt.Errorf("reading the request to render a chart: %w", err)
	}

	go exitAtMemoryLimit(request.MaxMemory)

	done := make(chan error, 2)

	// The parent enforces the time limit. If the parent ends first, its pipe
	// closes, and a runaway chart must not be left running.
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		done <- errInterrupted
	}()

	go func() {
		encoder := gob.NewEncoder(stdout)
		contents := renderRelease(request.Location, request.Release, func(crdsOnly Contents) {
			// If this write fails, so does the next.
			_ = encoder.Encode(crdsOnly)
		})
		done <- encoder.Encode(contents)
	}()

	return <-done
}

// exitAtMemoryLimit watches the memory that the Go runtime has mapped, which
// includes stacks. Unlike a resource limit, this works on every platform.
func exitAtMemoryLimit(limit uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}

	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64() > limit {
			os.Exit(exitOutOfMemory)
		}
	}
}
