package cli

import (
	"bytes"
	"fmt"
	"io"
	"sync"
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

// progress tells what a long call is doing. Written the lines of a plan's
// stream, it counts them.
type progress struct {
	Progress
	began time.Time
	quit  chan struct{}
	done  sync.WaitGroup

	mu            sync.Mutex
	title         string
	read, changes int
}

func (e *Engine) startProgress(title string) *progress {
	p := &progress{Progress: e.progress, began: time.Now(), quit: make(chan struct{}), title: title}
	interval := terminalInterval
	if !p.Terminal {
		interval = logInterval
	}
	if e.identified() {
		p.announce(e)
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

// announce starts the account in a log. It names the engine, and so must wait until that is identified.
func (p *progress) announce(e *Engine) {
	if !p.Terminal {
		fmt.Fprintf(p.Out, "%s (%s %s)...\n", p.title, e.root.EngineName(), e.version)
	}
}

// Write looks for a message's type and decodes nothing: the stream is read once, afterwards.
func (p *progress) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case bytes.Contains(line, []byte(`"type":"planned_change"`)):
		p.changes++
	case bytes.Contains(line, []byte(`"type":"refresh_complete"`)), bytes.Contains(line, []byte(`"type":"apply_complete"`)):
		p.read++
	}
	return len(line), nil
}

func (p *progress) rename(title string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.title = title
}

func (p *progress) tell() {
	p.mu.Lock()
	line := fmt.Sprintf("%s... %s", p.title, time.Since(p.began).Truncate(time.Second))
	if p.read > 0 {
		line += fmt.Sprintf(", %d refreshed", p.read)
	}
	if p.changes > 0 {
		line += fmt.Sprintf(", %d to change", p.changes)
	}
	p.mu.Unlock()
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
