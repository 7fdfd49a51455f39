//go:build e2e

package difftest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// operation is something that an apply does to an instance.
type operation string

const (
	opCreate    operation = "create"
	opUpdate    operation = "update"
	opDelete    operation = "delete"
	opImport    operation = "import"
	opProvision operation = "provisioner"
	opInvoke    operation = "action"
	// ends is the end of an apply, and has no instance.
	opEnd operation = "end"
)

var allOperations = []operation{opCreate, opUpdate, opDelete, opImport, opProvision, opInvoke}

type event struct {
	address   string
	operation operation
}

func (e event) String() string { return "the " + string(e.operation) + " of " + e.address }

// events are in the order in which they started.
type events []event

var (
	progressLine = regexp.MustCompile(`(?m)^(\S+?)(?: \(deposed object \w+\))?: (Creating|Modifying|Destroying|Importing|Provisioning with)[. ]`)
	actionLine   = regexp.MustCompile(`^Action started: \S+ \(triggered by (\S+)\)`)
	progressVerb = map[string]operation{"Creating": opCreate, "Modifying": opUpdate, "Destroying": opDelete, "Importing": opImport, "Provisioning with": opProvision}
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
			all = append(all, event{match[1], opInvoke})
		} else if strings.HasPrefix(line, "Apply complete!") {
			all = append(all, event{operation: opEnd})
		}
	}
	return all
}

func (all events) has(address string, d operation) bool {
	return slices.Contains(all, event{address, d})
}

func (all events) replaces(address string) bool {
	return all.has(address, opCreate) && all.has(address, opDelete)
}

func (all events) createsFirst(address string) bool {
	return all.replaces(address) && slices.Index(all, event{address, opCreate}) < slices.Index(all, event{address, opDelete})
}

// applyOf returns how many applies ended before an event.
func (all events) applyOf(e event) int {
	return all[:slices.Index(all, e)].count(event{operation: opEnd})
}

func (all events) count(e event) int {
	return len(filter(all, func(other event) bool { return other == e }))
}

// message is a line of Terraform's -json output.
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
