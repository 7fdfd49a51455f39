package planjson

import (
	"fmt"
	"slices"

	"tfsplit/splitter"
)

// transcript collects what a log says, whether it is a -json stream or output for people.
type transcript struct {
	engine      string
	version     string
	diagnostics []Diagnostic
	changes     []Change
	// objects holds what the log reveals about each address in the state.
	objects map[Address]*loggedObject
	// summary is Terraform's own count of the changes, if it gave one.
	summary *changeCounts
	// parseError is about the first line that could not be read.
	parseError error

	// streamMessages counts the lines of a -json stream. The version message is the first
	// of a whole stream.
	streamMessages    int
	hasVersionMessage bool

	// A job log can hold several plans. endedPlans counts those that reached a summary or
	// an error. planBegun is set once the latest has printed anything, and planEnded once
	// it has been counted.
	endedPlans int
	planBegun  bool
	planEnded  bool

	// Output for people says in so many words whether the plan failed.
	saysFailed    bool
	saysSucceeded bool

	// Each of these means that the log is not that of one whole, untargeted plan.
	targeted           bool
	applied            bool
	refreshOnly        bool
	crashed            bool
	truncatedByCI      bool
	endsInDiagnostic   bool
	hasOtherPlanAsText bool
}

// loggedObject is what a log reveals about one address in the state.
type loggedObject struct {
	id string
	// These count the refreshes. A -json stream does not mark deposed objects, so it counts
	// them all as current.
	currentRefreshes int
	deposedRefreshes int

	gone    bool
	tainted bool
}

// changeCounts is the "N to add, N to change, N to destroy" of a plan.
type changeCounts struct {
	Add    int `json:"add"`
	Change int `json:"change"`
	Remove int `json:"remove"`
}

func countChanges(changes []Change) changeCounts {
	var counts changeCounts
	for _, change := range changes {
		switch change.Action {
		case splitter.Create:
			counts.Add++
		case splitter.Update:
			counts.Change++
		case splitter.Delete:
			counts.Remove++
		case splitter.Replace:
			counts.Add++
			counts.Remove++
		}
	}

	return counts
}

func (c changeCounts) String() string {
	return fmt.Sprintf("%d to add, %d to change and %d to destroy", c.Add, c.Change, c.Remove)
}

func (t *transcript) isStream() bool {
	return t.streamMessages > 0
}

func (t *transcript) hasErrors() bool {
	return slices.ContainsFunc(t.diagnostics, func(d Diagnostic) bool { return !d.Warning })
}

// object returns the record of an address, which it creates if there is none.
func (t *transcript) object(address Address) *loggedObject {
	if t.objects == nil {
		t.objects = map[Address]*loggedObject{}
	}
	if t.objects[address] == nil {
		t.objects[address] = &loggedObject{}
	}

	return t.objects[address]
}

// addRefresh records the start of a refresh. The id may be empty.
func (t *transcript) addRefresh(address Address, id string, deposed bool) {
	t.planBegun = true

	object := t.object(address)
	if deposed {
		object.deposedRefreshes++
		return
	}

	object.currentRefreshes++
	object.id = id
}

// addCompletedRead records the end of a refresh, or of the read of a data source.
func (t *transcript) addCompletedRead(address Address, id string) {
	t.planBegun = true

	object := t.object(address)
	if object.id == "" {
		object.id = id
	}
}

// addVanished records an object that the refresh did not find.
func (t *transcript) addVanished(address Address) {
	t.planBegun = true
	t.object(address).gone = true
}

func (t *transcript) addChange(change Change, tainted bool) {
	t.planBegun = true
	t.changes = append(t.changes, change)

	if change.Deposed {
		return
	}

	if change.Action == splitter.Create || change.Action == splitter.Read {
		// If an object was refreshed and is now to be created, it no longer exists.
		if object, ok := t.objects[change.Address]; ok {
			object.gone = true
		}
		return
	}

	// Under -refresh=false a change is the only sign of an object, so create its record.
	t.object(change.Address).tainted = tainted
}

func (t *transcript) addDiagnostic(d Diagnostic) {
	d.Class = classify(d)
	if d.Class.Cause == FailedImport && d.Address.IsZero() {
		d.Address = importedAddress(d)
	}
	if d.Class.Cause == MissingImportTarget && d.Address.IsZero() {
		d.Address = importTarget(d)
	}
	t.diagnostics = append(t.diagnostics, d)

	if showsTargeting(d) {
		t.targeted = true
	}
	if !d.Warning {
		t.endPlan(nil)
	}
}

// endPlan records that the latest plan has reached its summary or, if that is nil, has
// failed. One plan may do both.
func (t *transcript) endPlan(summary *changeCounts) {
	if !t.planEnded {
		t.endedPlans++
	}
	t.planEnded = true

	if summary != nil {
		t.summary = summary
	}
}

// beginNextPlan records that what follows comes from another run of Terraform.
func (t *transcript) beginNextPlan() {
	t.planBegun = true
	t.planEnded = false
}

// toRun finishes the transcript, and returns its contents.
func (t *transcript) toRun() *Run {
	if t.isStream() {
		t.markDeposedDeletes()
	}
	classifyCompanions(t.diagnostics)

	run := &Run{
		Engine:      t.engine,
		Version:     t.version,
		Diagnostics: t.diagnostics,
		Changes:     t.changes,
		Targeted:    t.targeted,
	}

	for address, logged := range t.objects {
		if logged.gone && logged.currentRefreshes > 0 {
			run.Vanished = append(run.Vanished, Object{Address: address})
		}

		isOnlyDeposed := logged.currentRefreshes == 0 && logged.deposedRefreshes > 0
		if logged.gone || isOnlyDeposed {
			continue
		}

		object := Object{Address: address, Tainted: logged.tainted}
		if logged.id != "" {
			object.Values = Values{"id": logged.id}
		}
		run.Prior = append(run.Prior, object)
	}

	// Terraform works in parallel, so the order in the log varies from run to run.
	sortObjects(run.Prior)
	sortObjects(run.Vanished)
	slices.SortStableFunc(run.Diagnostics, compareDiagnostics)

	return run
}

// markDeposedDeletes finds the deletes of deposed objects in a -json stream, which gives a
// deposed object the address of the current one.
//
// An address that is refreshed n times has n objects. Its current object is deleted only if
// there are n deletes and no other change. The first delete is then taken to be that one.
func (t *transcript) markDeposedDeletes() {
	deletes := map[Address]int{}
	currentHasChange := map[Address]bool{}
	for _, change := range t.changes {
		if change.Action == splitter.Delete {
			deletes[change.Address]++
		} else {
			currentHasChange[change.Address] = true
		}
	}

	for i, change := range t.changes {
		if change.Action != splitter.Delete {
			continue
		}

		oneObjectRemains := deletes[change.Address] < t.object(change.Address).currentRefreshes
		t.changes[i].Deposed = currentHasChange[change.Address] || oneObjectRemains
		currentHasChange[change.Address] = true
	}
}
