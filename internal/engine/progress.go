package engine

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// How often progress is told: a terminal's line is rewritten, a log only grows.
const (
	terminalInterval = 250 * time.Millisecond
	logInterval      = 15 * time.Second
)

const clearLine = "\r\x1b[K"

// Progress gets word of what the engine is doing. Terminal makes that one line that is rewritten.
type Progress struct {
	Out      io.Writer
	Terminal bool
}

// tally counts the messages of a plan's stream, which is written to it line by line.
type tally struct{ read, changes atomic.Int64 }

// Write looks for a message's type and decodes nothing: the stream is read once, afterwards.
func (t *tally) Write(line []byte) (int, error) {
	switch {
	case bytes.Contains(line, []byte(`"type":"planned_change"`)):
		t.changes.Add(1)
	case bytes.Contains(line, []byte(`"type":"refresh_complete"`)), bytes.Contains(line, []byte(`"type":"apply_complete"`)):
		t.read.Add(1)
	}
	return len(line), nil
}

// progress tells what a long call is doing.
type progress struct {
	Progress
	seen  *tally
	began time.Time
	quit  chan struct{}
	done  sync.WaitGroup

	mu    sync.Mutex
	title string
}

func (e *Engine) startProgress(title string, seen *tally) *progress {
	p := &progress{Progress: e.progress, seen: seen, began: time.Now(), quit: make(chan struct{}), title: title}
	interval := terminalInterval
	if !p.Terminal {
		interval = logInterval
		fmt.Fprintf(p.Out, "%s (%s %s)...\n", title, e.root.EngineName(), e.version)
	}
	p.done.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-p.quit:
				return
			case <-ticker.C:
				p.tell()
			}
		}
	})
	return p
}

func (p *progress) rename(title string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.title = title
}

func (p *progress) tell() {
	p.mu.Lock()
	line := fmt.Sprintf("%s... %s", p.title, time.Since(p.began).Truncate(time.Second))
	p.mu.Unlock()
	if n := p.seen.read.Load(); n > 0 {
		line += fmt.Sprintf(", %d refreshed", n)
	}
	if n := p.seen.changes.Load(); n > 0 {
		line += fmt.Sprintf(", %d to change", n)
	}
	if p.Terminal {
		fmt.Fprint(p.Out, clearLine, line)
	} else {
		fmt.Fprintln(p.Out, line)
	}
}

func (p *progress) stop() {
	close(p.quit)
	p.done.Wait()
	if p.Terminal {
		fmt.Fprint(p.Out, clearLine)
	}
}
