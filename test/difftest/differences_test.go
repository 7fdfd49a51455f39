//go:build e2e

package difftest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tfsplit/splitter"
)

// difference is something that the stages did, and a single apply did not.
type difference struct {
	kind differenceKind
	text string
	// addresses are the instances that a note of the review must name.
	addresses []string
}

type differenceKind string

const (
	// The first two are allowed if the review notes them, because no staging
	// avoids them and the end state is the same.
	repeatedChange     differenceKind = "runs in each stage"
	updateBeforeDelete differenceKind = "update before delete"

	otherOrder   differenceKind = "order"
	deletedFirst differenceKind = "lost create_before_destroy"
	otherActions differenceKind = "actions"
	lateRefusal  differenceKind = "late refusal"
)

var differenceKinds = []differenceKind{
	repeatedChange, updateBeforeDelete, otherOrder, deletedFirst, otherActions, lateRefusal,
}

// isNotedIn reports whether the difference is of an allowed kind, and one
// warning of the review names the block of each of its addresses.
func (d difference) isNotedIn(review *splitter.Plan) bool {
	if d.kind != repeatedChange && d.kind != updateBeforeDelete {
		return false
	}

	return slices.ContainsFunc(review.Warnings, func(warning splitter.Warning) bool {
		return namesAll(warning.Message, d.addresses)
	})
}

func namesAll(message string, addresses []string) bool {
	for _, address := range addresses {
		name := regexp.MustCompile(`(^|\s)` + regexp.QuoteMeta(blockOf(address)) + `\b`)
		if !name.MatchString(blockOf(message)) {
			return false
		}
	}

	return true
}

// checkDifferences fails on every difference but those that the review notes.
func (tr *trial) checkDifferences(differences []difference) error {
	if len(differences) == 0 {
		return nil
	}

	review, err := tr.review()
	if err != nil {
		return err
	}

	var harmful []string
	for _, d := range differences {
		tr.note("log.txt", "differs: "+d.text+"\n")
		if !slices.Contains(tr.differences, d.kind) {
			tr.differences = append(tr.differences, d.kind)
		}
		if !d.isNotedIn(review) {
			harmful = append(harmful, d.text)
		}
	}

	if len(harmful) > 0 {
		tr.comparison = differs
		return fmt.Errorf("the stages differ from a single apply\n%s", strings.Join(harmful, "\n"))
	}

	tr.comparison = differsByNote
	return nil
}
