// Package guard refuses stages that would do harm.
package guard

// Name is the name of a guard, as --allow spells it.
type Name string

// The guards.
const (
	AmbientProvider Name = "ambient-provider"
	LostTrigger     Name = "lost-trigger"
	OutputCrash     Name = "output-crash"
)

// Names lists every guard.
func Names() []Name { return []Name{AmbientProvider, LostTrigger, OutputCrash} }
