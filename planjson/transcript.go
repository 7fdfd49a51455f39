package planjson

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

// transcript gathers what a log says, whether it is JSON or human output.
type transcript struct {
	engine, version string
	diagnostics     []Diagnostic
	changes         []Change
	traces          map[Address]*trace
	order           []Address

	// messages counts the lines of a JSON stream, and started says that its first was there.
	messages int
	started  bool
	// plans counts the plans that came to an end, well or not. begun says that
	// the latest has shown any sign of itself, and ended that it is counted.
	plans        int
	begun, ended bool
	// summary is the engine's own count of the changes, where it gave one.
	summary *tally
	// Human output says whether the plan failed, apart from its errors.
	failed, succeeded bool
	// mixed is set when the log also holds another plan, in the other form.
	mixed bool
	// Each of these keeps a saved log from being that of one whole plan.
	targeted, applied, refreshOnly, crashed, truncated, unclosed bool
	// damage is the first line that could not be read.
	damage error
}

// trace is what a log lets on about one address in the state.
type trace struct {
	id string
	// current and deposed count the objects that were refreshed.
	current, deposed int
	gone, tainted    bool
}

// tally is the "N to add, N to change, N to destroy" of a plan.
type tally struct {
	Add    int `json:"add"`
	Change int `json:"change"`
	Remove int `json:"remove"`
}

func (t *transcript) trace(address Address) *trace {
	found := t.traces[address]
	if found == nil {
		if t.traces == nil {
			t.traces = map[Address]*trace{}
		}
		found = &trace{}
		t.traces[address] = found
		t.order = append(t.order, address)
	}
	return found
}

func (t *transcript) traceOf(address string) (*trace, error) {
	parsed, err := addrs.ParseInstance(address)
	if err != nil {
		return nil, err
	}
	t.begun = true
	return t.trace(parsed), nil
}

// seen notes an object that was read, or whose refresh has ended.
func (t *transcript) seen(address, id string) error {
	found, err := t.traceOf(address)
	if err == nil && found.id == "" {
		found.id = id
	}
	return err
}

func (t *transcript) refreshed(address, id string, deposed bool) error {
	found, err := t.traceOf(address)
	switch {
	case err != nil:
		return err
	case deposed:
		found.deposed++
	default:
		found.current++
		found.id = id
	}
	return nil
}

func (t *transcript) vanished(address string) error {
	found, err := t.traceOf(address)
	if err == nil {
		found.gone = true
	}
	return err
}

func (t *transcript) addChange(c Change, tainted bool) {
	t.begun = true
	t.changes = append(t.changes, c)
	switch {
	case c.Deposed:
	case c.Action == Create || c.Action == Read:
		// An object that was refreshed and is to be created no longer exists.
		if found := t.traces[c.Address]; found != nil {
			found.gone = true
		}
	default:
		// Under -refresh=false a change is the only sign of an object.
		t.trace(c.Address).tainted = tainted
	}
}

func (t *transcript) addDiagnostic(d Diagnostic) {
	if d.Class = classify(d); d.Class.Cause == FailedImport && d.Address.IsZero() {
		d.Address = importedAddress(d)
	}
	t.diagnostics = append(t.diagnostics, d)
	t.targeted = t.targeted || saysTargeted(d)
	if !d.Warning {
		t.concluded(nil)
	}
}

// concluded notes the end of a plan: its summary, or an error.
func (t *transcript) concluded(summary *tally) {
	if !t.ended {
		t.plans++
	}
	t.ended = true
	if summary != nil {
		t.summary = summary
	}
}

// nextCommand notes that what follows comes from another run of the engine.
func (t *transcript) nextCommand() { t.begun, t.ended = false, false }

func (t *transcript) run() *Run {
	t.markDeposed()
	classifyCompanions(t.diagnostics)
	run := &Run{Engine: t.engine, Version: t.version, Diagnostics: t.diagnostics, Changes: t.changes, Targeted: t.targeted}
	for _, address := range t.order {
		found := t.traces[address]
		if found.gone && found.current > 0 {
			run.Vanished = append(run.Vanished, Object{Address: address})
		}
		if found.gone || found.current == 0 && found.deposed > 0 {
			continue
		}
		object := Object{Address: address, Tainted: found.tainted}
		if found.id != "" {
			object.Values = Values{"id": found.id}
		}
		run.Prior = append(run.Prior, object)
	}
	// The engine works in parallel, so the order of these varies from run to run.
	sortObjects(run.Prior)
	sortObjects(run.Vanished)
	slices.SortStableFunc(run.Diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(strings.Compare(a.Range.File, b.Range.File), cmp.Compare(a.Range.Line, b.Range.Line),
			a.Address.Compare(b.Address), strings.Compare(a.Summary, b.Summary), strings.Compare(a.Detail, b.Detail))
	})
	return run
}

func sortObjects(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return a.Address.Compare(b.Address) })
}

// markDeposed makes up for the JSON stream, which gives a deposed object the
// address of the current one. An address that is refreshed n times has n
// objects, and the current one is deleted only if there are n deletes.
func (t *transcript) markDeposed() {
	if t.messages == 0 {
		return
	}
	deletes, others := map[Address]int{}, map[Address]bool{}
	for _, c := range t.changes {
		if c.Action == Delete {
			deletes[c.Address]++
		} else {
			others[c.Address] = true
		}
	}
	for i, c := range t.changes {
		if c.Action == Delete {
			t.changes[i].Deposed = others[c.Address] || deletes[c.Address] < t.trace(c.Address).current
			others[c.Address] = true
		}
	}
}
