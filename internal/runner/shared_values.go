package runner

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// checkSharedValues returns an error if a failed apply has given a value to only some of its users.
//
// Suppose that two secrets share an ephemeral password, and that an apply fails after it has created the first. The
// next plan opens the ephemeral resource again, so the second secret would get another password, and no later plan
// would show that.
func checkSharedValues(sharedValues [][]string, failed *planjson.Run, applyOutput string) error {
	for _, users := range sharedValues {
		var separated separatedValueError

		for instance, action := range actionsByAddress(failed) {
			if !storesValue(action) || !splitter.AnyMatches(users, instance) {
				continue
			}

			switch address := instance.String(); {
			case hasCompleted(applyOutput, address, "Creation"):
				separated.created = append(separated.created, address)
			case hasCompleted(applyOutput, address, "Modifications"):
				separated.updated = append(separated.updated, address)
			default:
				separated.left = append(separated.left, address)
			}
		}

		if len(separated.created)+len(separated.updated) > 0 && len(separated.left) > 0 {
			return &separated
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

// separatedValueError names the instances that have stored a value, and those that are left without it.
type separatedValueError struct {
	created []string
	updated []string
	left    []string
}

func (e *separatedValueError) Error() string {
	name := func(addresses []string) string { return lists.Summarize(lists.SortedSet(addresses), maxNamed) }

	lines := []string{fmt.Sprintf("%s got a value that differs in each run, and another run would give %s another. "+
		"To give them all one value:", name(slices.Concat(e.created, e.updated)), name(e.left))}

	if len(e.created) > 0 {
		lines = append(lines, "Compute the stages again with "+shell.Flags("--replace", lists.SortedSet(e.created)))
	}

	// An object that was only updated may hold data, so it is never advised to replace that.
	if len(e.updated) > 0 {
		lines = append(lines, fmt.Sprintf("Make the next run send the value to %s again, "+
			"for example by raising the version of its write-only argument", name(e.updated)))
	}

	return strings.Join(lines, "\n")
}
