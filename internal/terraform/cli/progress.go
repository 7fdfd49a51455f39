package cli

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress is reported more often on a terminal, where one line is rewritten, than in a log, which only grows.
const (
	terminalInterval = 250 * time.Millisecond
	logInterval      = 15 * time.Second
)

const clearLine = "\r\x1b[K"

// Progress says where to report what the engine is doing.
type Progress struct {
	Out io.Writer
	// Terminal makes the report one line that is rewritten.
	Terminal bool
}

// progressReport reports on one long call. It is also a writer, which counts the resources in a plan's output.
type progressReport struct {
	Progress
	began   time.Time
	quit    chan struct{}
	running sync.WaitGroup

	mutex     sync.Mutex
	title     string
	refreshed int
	changes   int
}

// startProgress starts a report. The caller must stop it.
func (e *Engine) startProgress(title string) *progressReport {
	p := &progressReport{Progress: e.options.Progress, began: time.Now(), quit: make(chan struct{}), title: title}

	interval := terminalInterval
	if !p.Terminal {
		interval = logInterval
		fmt.Fprintf(p.Out, "%s (%s %s)...\n", title, e.name, e.version)
	}

	p.running.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()

		for {
			select {
			case <-p.quit:
				return
			case <-ticker.C:
				p.print()
			}
		}
	})

	return p
}

// Write takes one line of a plan's output. It decodes nothing, because the output is read once the plan has ended.
func (p *progressReport) Write(line []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	switch {
	case has(`"type":"planned_change"`):
		p.changes++
	case has(": Refreshing state..."), has(": Read complete after "):
		// The JSON stream has the same sentences as the text, in its messages.
		p.refreshed++
	}

	return len(line), nil
}

func (p *progressReport) rename(title string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.title = title
}

func (p *progressReport) line() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	line := fmt.Sprintf("%s... %s", p.title, time.Since(p.began).Truncate(time.Second))
	if p.refreshed > 0 {
		line += fmt.Sprintf(", %d refreshed", p.refreshed)
	}
	if p.changes > 0 {
		line += fmt.Sprintf(", %d planned", p.changes)
	}

	return line
}

func (p *progressReport) print() {
	if p.Terminal {
		fmt.Fprint(p.Out, clearLine, p.line())
	} else {
		fmt.Fprintln(p.Out, p.line())
	}
}

func (p *progressReport) stop() {
	close(p.quit)
	p.running.Wait()

	if p.Terminal {
		fmt.Fprint(p.Out, clearLine)
	}
}
