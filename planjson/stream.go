package planjson

import (
	"bytes"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// message is a line of a -json stream. Type says which of the other fields are set.
// terraform-json has types for these lines, but they drop the payload of most.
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
	changeCounts
	Operation string `json:"operation"`
}

type streamDiagnostic struct {
	tfjson.Diagnostic
	Address string `json:"address"`
}

var streamActions = map[string]splitter.Action{
	"noop":    splitter.NoOp,
	"move":    splitter.NoOp,
	"import":  splitter.NoOp,
	"create":  splitter.Create,
	"update":  splitter.Update,
	"replace": splitter.Replace,
	"delete":  splitter.Delete,
	"read":    splitter.Read,
	"remove":  splitter.Forget,
	"forget":  splitter.Forget,
}

// looksLikeMessage reports whether a line is a message of a -json stream, even if it is cut
// off. Terraform sorts the keys, which puts "@level" first, but a filter such as jq may
// reorder them.
func looksLikeMessage(line []byte) bool {
	if bytes.HasPrefix(line, []byte(`{"@`)) {
		return true
	}

	return bytes.HasPrefix(line, []byte(`{`)) && bytes.Contains(line, []byte(`"@level"`))
}

// addMessage records a line for which looksLikeMessage is true.
func (t *transcript) addMessage(line []byte) error {
	var m message
	if err := json.Unmarshal(line, &m); err != nil {
		return fmt.Errorf("a JSON message is cut off, wrapped or mixed with other output (%w)", err)
	}

	// The lines that TF_LOG=json turns on have the same form, but no type.
	if m.Type == "" {
		return nil
	}
	t.streamMessages++

	switch m.Type {
	case "version":
		t.addVersionMessage(m)

	case "init_output":
		// The version message before this one came from init, and not from a plan.
		t.planBegun = false

	case "diagnostic":
		if m.Diagnostic != nil {
			t.addDiagnostic(m.Diagnostic.convert())
		}

	case "planned_change":
		return t.addPlannedChange(m.Change)

	case "resource_drift":
		return t.addDrift(m.Change)

	case "refresh_start", "refresh_complete":
		return t.addReadHook(m.Type, m.Hook)

	case "apply_start":
		// A plan prints this too, for a data source.
		switch m.Hook.Action {
		case "create", "update", "replace", "delete":
			t.applied = true
		}

	case "apply_complete":
		if m.Hook.Action == "read" {
			return t.addReadHook(m.Type, m.Hook)
		}

	case "change_summary":
		if m.Changes.Operation == "plan" {
			t.endPlan(&m.Changes.changeCounts)
		} else {
			t.applied = true
		}
	}

	return nil
}

func (t *transcript) addVersionMessage(m message) {
	t.hasVersionMessage = true
	t.beginNextPlan()

	if m.Tofu != "" {
		t.engine = "tofu"
		t.version = m.Tofu
	} else {
		t.engine = "terraform"
		t.version = m.Terraform
	}
}

// addReadHook records the start or the end of a refresh, or the end of the read of a data
// source.
func (t *transcript) addReadHook(messageType string, hook streamHook) error {
	address, err := addrs.ParseInstance(hook.Resource.Addr)
	if err != nil {
		return err
	}

	// For a resource that has no id, Terraform shows another attribute, such as its name.
	id := ""
	if hook.IDKey == "id" {
		id = hook.IDValue
	}

	if messageType == "refresh_start" {
		t.addRefresh(address, id, false)
	} else {
		t.addCompletedRead(address, id)
	}

	return nil
}

func (t *transcript) addDrift(drift streamChange) error {
	if drift.Action != "delete" {
		return nil
	}

	address, err := addrs.ParseInstance(drift.Resource.Addr)
	if err != nil {
		return err
	}
	t.addVanished(address)

	return nil
}

func (t *transcript) addPlannedChange(planned streamChange) error {
	address, err := addrs.ParseInstance(planned.Resource.Addr)
	if err != nil {
		return err
	}
	if isEphemeral(address) {
		return nil
	}

	action, ok := streamActions[planned.Action]
	if !ok {
		return unknownActionError(address, planned.Action)
	}

	change := Change{
		Address:   address,
		Action:    action,
		Importing: planned.Importing != nil || planned.Action == "import",
	}
	if planned.Previous.Addr != "" {
		change.MovedFrom, err = addrs.ParseInstance(planned.Previous.Addr)
		if err != nil {
			return err
		}
	}
	t.addChange(change, planned.Reason == "tainted")

	return nil
}

func (s *streamDiagnostic) convert() Diagnostic {
	d := Diagnostic{
		// The kubernetes provider also uses the severity "unknown", which does not fail a plan.
		Warning: s.Severity != tfjson.DiagnosticSeverityError,
		Summary: s.Summary,
		Detail:  s.Detail,
	}
	d.setSubject(s.Address)

	if s.Range != nil {
		d.Range = Range{
			File:   withForwardSlashes(s.Range.Filename),
			Line:   s.Range.Start.Line,
			Column: s.Range.Start.Column,
		}
	}

	if s.Snippet != nil {
		d.Code = s.Snippet.Code
		d.CodeLine = s.Snippet.StartLine
		if s.Snippet.Context != nil {
			d.Context = *s.Snippet.Context
		}
	}

	return d
}
