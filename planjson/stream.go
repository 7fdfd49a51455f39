package planjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
)

// message is a line of the -json stream. terraform-json's types for these
// drop the payload of most.
type message struct {
	Type       string            `json:"type"`
	Terraform  string            `json:"terraform"`
	Tofu       string            `json:"tofu"`
	Diagnostic *streamDiagnostic `json:"diagnostic"`
	Change     streamChange      `json:"change"`
	Hook       streamHook        `json:"hook"`
	Changes    streamSummary     `json:"changes"`
}

type streamResource struct {
	Addr string `json:"addr"`
}

type streamChange struct {
	Resource  streamResource `json:"resource"`
	Previous  streamResource `json:"previous_resource"`
	Action    string         `json:"action"`
	Reason    string         `json:"reason"`
	Importing *struct{}      `json:"importing"`
}

type streamHook struct {
	Resource streamResource `json:"resource"`
	Action   string         `json:"action"`
	IDKey    string         `json:"id_key"`
	IDValue  string         `json:"id_value"`
}

type streamSummary struct {
	tally
	Operation string `json:"operation"`
}

type streamDiagnostic struct {
	tfjson.Diagnostic
	Address string `json:"address"`
}

var streamActions = map[string]Action{
	"noop": NoOp, "move": NoOp, "import": NoOp,
	"create": Create, "update": Update, "replace": Replace, "delete": Delete, "read": Read,
	"remove": Forget, "forget": Forget,
}

// looksLikeMessage also holds for a message that is cut off. The engines sort
// the keys, but a filter such as jq may not keep them so.
func looksLikeMessage(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`{"@`)) ||
		bytes.HasPrefix(line, []byte(`{`)) && bytes.Contains(line, []byte(`"@level"`))
}

// addMessage takes a line for which looksLikeMessage holds.
func (t *transcript) addMessage(line []byte) error {
	var m message
	if err := json.Unmarshal(line, &m); err != nil {
		return fmt.Errorf("a JSON message is cut off, wrapped or mixed with other output (%w)", err)
	}
	// The log that TF_LOG=json turns on has the same form, but no type.
	if m.Type == "" {
		return nil
	}
	t.messages++
	switch m.Type {
	case "version":
		t.started = true
		t.engine, t.version = "terraform", m.Terraform
		if m.Tofu != "" {
			t.engine, t.version = "tofu", m.Tofu
		}
		t.nextCommand()
		t.begun = true
	case "init_output":
		t.begun = false
	case "diagnostic":
		if m.Diagnostic != nil {
			t.addDiagnostic(m.Diagnostic.convert())
		}
	case "planned_change":
		return t.addStreamChange(m.Change)
	case "resource_drift":
		if m.Change.Action == "delete" {
			return t.vanished(m.Change.Resource.Addr)
		}
	case "refresh_start":
		return t.refreshed(m.Hook.Resource.Addr, m.Hook.id(), false)
	case "refresh_complete":
		return t.seen(m.Hook.Resource.Addr, m.Hook.id())
	case "apply_start":
		t.applied = t.applied || slices.Contains([]string{"create", "update", "replace", "delete"}, m.Hook.Action)
	case "apply_complete":
		if m.Hook.Action == "read" {
			return t.seen(m.Hook.Resource.Addr, m.Hook.id())
		}
	case "change_summary":
		if m.Changes.Operation == "plan" {
			t.concluded(&m.Changes.tally)
		} else {
			t.applied = true
		}
	}
	return nil
}

func (h streamHook) id() string {
	if h.IDKey != "id" {
		return ""
	}
	return h.IDValue
}

func (t *transcript) addStreamChange(c streamChange) error {
	address, err := addrs.ParseInstance(c.Resource.Addr)
	if err != nil || isEphemeral(address) {
		return err
	}
	action, known := streamActions[c.Action]
	if !known {
		return unknownAction(c.Resource.Addr, c.Action)
	}
	change := Change{Address: address, Action: action, Importing: c.Importing != nil || c.Action == "import"}
	if c.Previous.Addr != "" {
		if change.MovedFrom, err = addrs.ParseInstance(c.Previous.Addr); err != nil {
			return err
		}
	}
	t.addChange(change, c.Reason == "tainted")
	return nil
}

// isEphemeral tells what OpenTofu lists among its changes and its prior state,
// although it is opened anew in each run and never stored.
func isEphemeral(address Address) bool { return address.Resource.Mode == addrs.Ephemeral }

func unknownAction(address, action string) error {
	return fmt.Errorf("the plan would %q %s, an action that this version of tfsplit does not know", action, address)
}

func (s *streamDiagnostic) convert() Diagnostic {
	// The kubernetes provider also gives the severity "unknown", which does not fail a plan.
	d := Diagnostic{Warning: s.Severity != tfjson.DiagnosticSeverityError, Summary: s.Summary, Detail: s.Detail}
	d.setSubject(s.Address)
	if s.Range != nil {
		d.Range = Range{File: slashed(s.Range.Filename), Line: s.Range.Start.Line, Column: s.Range.Start.Column}
	}
	if s.Snippet != nil {
		d.Code, d.CodeLine = s.Snippet.Code, s.Snippet.StartLine
		if s.Snippet.Context != nil {
			d.Context = *s.Snippet.Context
		}
	}
	return d
}
