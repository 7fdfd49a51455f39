package runner

import (
	"fmt"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// checkSharedValues returns an error if a retry would give the users of one value two different ones.
//
// Suppose that two secrets share an ephemeral password, and that an apply fails after it has created the first. The
// next plan opens the ephemeral resource again, so the second secret would get another password, and no later plan
// would show that.
func checkSharedValues(sharedValues [][]string, failed, next *planjson.Run) error {
	attempted := actionsByAddress(failed)
	pending := actionsByAddress(next)

	for _, users := range sharedValues {
		var stored, left []string
		for address, action := range attempted {
			if !storesValue(action) || !splitter.AnyMatches(users, address) {
				continue
			}

			// A new object may be due for an update at once, if the value is in an ordinary argument too.
			wasCreated := action != splitter.Update && pending[address] == splitter.Update
			if wasCreated || !storesValue(pending[address]) {
				stored = append(stored, address.String())
			} else {
				left = append(left, address.String())
			}
		}

		if len(stored) > 0 && len(left) > 0 {
			return &separatedValueError{stored: lists.SortedSet(stored), left: lists.SortedSet(left)}
		}
	}

	return nil
}

func storesValue(action splitter.Action) bool {
	switch action {
	case splitter.Create, splitter.Update, splitter.Replace, splitter.ReplaceTainted:
		return true
	default:
		return false
	}
}

// separatedValueError names the instances that have stored a value, and those that would get another.
type separatedValueError struct {
	stored []string
	left   []string
}

func (e *separatedValueError) Error() string {
	var flags []string
	for _, address := range e.stored {
		flags = append(flags, "--replace "+shell.Quote(address))
	}

	return fmt.Sprintf("tfsplit did not try again: %s got a value that differs in each run, and %s would get another\n"+
		"To give them all one value, compute the stages again with %s",
		lists.Summarize(e.stored, maxNamed), lists.Summarize(e.left, maxNamed), strings.Join(flags, " "))
}
