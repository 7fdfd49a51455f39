//go:build e2e

package difftest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// deed is something that an apply does to an instance.
type deed string

const (
	creates    deed = "create"
	updates    deed = "update"
	deletes    deed = "delete"
	imports    deed = "import"
	provisions deed = "provisioner"
	invokes    deed = "action"
	// ends is the end of an apply, and has no instance.
	ends deed = "end"
)

var allDeeds = []deed{creates, updates, deletes, imports, provisions, invokes}

type event struct {
	address string
	deed    deed
}

func (e event) String() string { return "the " + string(e.deed) + " of " + e.address }

// events are in the order in which they started.
type events []event

var (
	progressLine = regexp.MustCompile(`(?m)^(\S+?)(?: \(deposed object \w+\))?: (Creating|Modifying|Destroying|Importing|Provisioning with)[. ]`)
	actionLine   = regexp.MustCompile(`^Action started: \S+ \(triggered by (\S+)\)`)
	progressVerb = map[string]deed{"Creating": creates, "Modifying": updates, "Destroying": deletes, "Importing": imports, "Provisioning with": provisions}
)

// readEvents reads what applies printed, for people or as JSON.
func readEvents(output string) events {
	var all events
	for line := range strings.Lines(output) {
		if m, ok := readMessage(line); ok {
			line = m.Text
		}
		if match := progressLine.FindStringSubmatch(line); match != nil {
			all = append(all, event{match[1], progressVerb[match[2]]})
		} else if match := actionLine.FindStringSubmatch(line); match != nil {
			all = append(all, event{match[1], invokes})
		} else if strings.HasPrefix(line, "Apply complete!") {
			all = append(all, event{deed: ends})
		}
	}
	return all
}

func (all events) has(address string, d deed) bool { return slices.Contains(all, event{address, d}) }

func (all events) replaces(address string) bool {
	return all.has(address, creates) && all.has(address, deletes)
}

func (all events) createsFirst(address string) bool {
	return all.replaces(address) && slices.Index(all, event{address, creates}) < slices.Index(all, event{address, deletes})
}

// applyOf returns how many applies ended before an event.
func (all events) applyOf(e event) int { return all[:slices.Index(all, e)].count(event{deed: ends}) }

func (all events) count(e event) int {
	return len(filter(all, func(other event) bool { return other == e }))
}

// message is a line of the engine's -json output.
type message struct {
	Text   string `json:"@message"`
	Type   string
	Change struct {
		Action, Reason string
		Resource       struct{ Addr string }
		Previous       struct{ Addr string } `json:"previous_resource"`
	}
	Outputs    map[string]struct{ Action string }
	Diagnostic struct {
		Severity, Summary, Detail string
		Snippet                   struct{ Context, Code string }
	}
}

func readMessage(line string) (message, bool) {
	var m message
	err := json.Unmarshal([]byte(line), &m)
	return m, err == nil
}

// messagesOf returns the messages of one type.
func messagesOf(stream, kind string) []message {
	var found []message
	for line := range strings.Lines(stream) {
		if m, ok := readMessage(line); ok && m.Type == kind {
			found = append(found, m)
		}
	}
	return found
}

func errorsOf(stream string) []message {
	return filter(messagesOf(stream, "diagnostic"), func(m message) bool { return m.Diagnostic.Severity == "error" })
}
