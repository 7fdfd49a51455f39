package eval

// This file finds the existing instances that stay as they are, although the keys of their block or module are not
// known yet. Without it, adding one tenant would leave the objects of all others Undecided.
//
// It asks a second forecast, in which such a block has its sure keys (sure.go) beside the unknown one. The preview
// plan cannot confirm what that forecast says about each.value, and a wrong replacement could put an object in a
// destroy stage. So only "no change" is taken from it. If that is wrong, the run stops at an unreviewed change.

import "tfsplit/splitter"

// SeemsUnchanged reports whether an instance of a block with unknown keys is sure to keep its key, and has the same
// arguments as in the state. Whether its provider sees any other change is for the preview plan to tell.
func (i *Instance) SeemsUnchanged() bool {
	f := i.forecast
	if !i.keyUndecided || i.plannedChange() != nil || i.Before() == nil || f.outlook != asPlanned {
		return false
	}

	if f.cache.withSureKeys == nil {
		f.cache.withSureKeys = f.variant(withSureKeys)
	}
	sure := f.cache.withSureKeys

	// This expands the block, which tells each instance whether its key stays.
	sure.Instances(i.Node)
	same := sure.Instance(i.Address)

	return same.IsConfigured() && same.Action() == splitter.NoOp
}

// staysUnchanged reports whether the forecast and the preview plan agree on that.
func (i *Instance) staysUnchanged() bool {
	return i.forecast.evidence.Preview.NoKnownChange[i.Address] && i.SeemsUnchanged()
}
