package eval

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// Confirmed is what a second plan said of the instances that the first one skipped.
// Its known values are right. What it does not know may be unknown to it alone.
type Confirmed struct {
	// Changes are of instances whose keys the engine worked out itself.
	Changes []planjson.Change
	// IfConfigured are of instances whose keys it was given. They count only where the forecast has that key.
	IfConfigured []planjson.Change
	// Read holds the data sources that it read.
	Read []planjson.Object
}

func (f *Forecast) recordConfirmed() {
	confirmed := f.evidence.Confirmed
	f.ifConfigured, f.confirmedReads = map[addrs.Instance]*planjson.Change{}, map[addrs.Instance]*planjson.Object{}
	for i := range confirmed.IfConfigured {
		if change := &confirmed.IfConfigured[i]; !change.Deposed && !leaves(change) {
			f.ifConfigured[change.Address] = change
		}
	}
	for i := range confirmed.Read {
		f.confirmedReads[confirmed.Read[i].Address] = &confirmed.Read[i]
	}
	touched := map[addrs.Block]bool{}
	for i := range confirmed.Changes {
		change := &confirmed.Changes[i]
		block := change.Address.Block()
		if node := f.config.Block(block); node != nil && f.Planned(node) {
			continue
		}
		switch instance := f.meet(change.Address); {
		case change.Deposed:
			instance.Deposed = true
		case instance.Change == nil:
			instance.Confirmed = change
		}
		touched[block] = true
	}
	for block := range touched {
		slices.SortFunc(f.recorded[block], compareInstances)
	}
}

// verdict returns the engine's change, from either plan, or nil.
func (i *Instance) verdict() *planjson.Change {
	if i.Change != nil {
		return i.Change
	}
	return i.Confirmed
}

// confirmedValue returns an attribute that the confirming plan knows all of, or nil.
func (i *Instance) confirmedValue(name string) *value {
	if i.Confirmed == nil || isWriteOnly(name) || planjson.Marked(i.Confirmed.AfterUnknown[name]) {
		return nil
	}
	if after, ok := i.Confirmed.After[name]; ok {
		return fromJSON(after)
	}
	return nil
}
