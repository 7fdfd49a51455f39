//go:build e2e

package difftest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tfsplit/splitter"
)

// difference is something that only the staged run did.
type difference struct {
	kind differenceKind
	text string
	// warning is a pattern for the warning that excuses it, whose keys are left out. None does where it is empty.
	warning string
}

type differenceKind string

const (
	otherOrder   differenceKind = "order"
	deletedFirst differenceKind = "lost create_before_destroy"
	otherActions differenceKind = "actions"
	lateRefusal  differenceKind = "late refusal"
)

var differenceKinds = []differenceKind{otherOrder, deletedFirst, otherActions, lateRefusal}

// among is a pattern for a list that names an instance's block, with its modules.
func among(address string) string { return `(.* )?` + regexp.QuoteMeta(blockOf(address)) + `\b.*` }

// judge fails on a difference that the review did not warn of.
func (tr *trial) judge(differences []difference) error {
	if len(differences) == 0 {
		return nil
	}
	review, err := tr.review()
	if err != nil {
		return err
	}
	var unwarned []string
	for _, d := range differences {
		tr.note("log.txt", "differs: "+d.text+"\n")
		if !slices.Contains(tr.differences, d.kind) {
			tr.differences = append(tr.differences, d.kind)
		}
		told := func(w splitter.Warning) bool { return regexp.MustCompile(d.warning).MatchString(blockOf(w.Message)) }
		if d.warning == "" || !slices.ContainsFunc(review.Warnings, told) {
			unwarned = append(unwarned, d.text)
		}
	}
	if tr.likeness = warned; len(unwarned) == 0 {
		return nil
	}
	tr.likeness = differs
	return fmt.Errorf("the twin differs\n%s", strings.Join(unwarned, "\n"))
}
