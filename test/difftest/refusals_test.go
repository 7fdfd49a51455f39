//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// safetyCheckError is exit 4 from a safety check, before anything was applied.
type safetyCheckError struct {
	error
	checks []splitter.CheckName
	// replace holds the addresses of the --replace flags that the refusal offers.
	replace []string
}

var (
	allowFlag   = regexp.MustCompile(`--allow ([a-z-]+)`)
	replaceFlag = regexp.MustCompile(`--replace[ =](?:'([^']+)'|([\w.-]+\.[\w-]*\w))`)
)

// readRefusal takes the flags from the message, as a user would.
func readRefusal(message string, failure error) safetyCheckError {
	refusal := safetyCheckError{error: failure}
	for _, match := range allowFlag.FindAllStringSubmatch(message, -1) {
		refusal.checks = append(refusal.checks, splitter.CheckName(match[1]))
	}
	for _, match := range replaceFlag.FindAllStringSubmatch(message, -1) {
		refusal.replace = append(refusal.replace, match[1]+match[2])
	}

	refusal.checks = lists.SortedSet(refusal.checks)
	refusal.replace = lists.SortedSet(refusal.replace)

	return refusal
}

// runTakingOffers runs the stages. Where a safety check refuses them and offers
// --replace flags, it runs them again with those, for as long as new ones come.
func (tr *trial) runTakingOffers() error {
	for {
		err := tr.runStages()

		refusal, isRefusal := errors.AsType[safetyCheckError](err)
		if !isRefusal {
			return err
		}
		if tr.refusedBy == nil {
			tr.refusedBy = refusal.checks
		}

		offered := lists.SortedSet(slices.Concat(tr.replace, refusal.replace))
		if len(offered) == len(tr.replace) {
			return err
		}

		tr.replace = offered
		if err := tr.writeRevision(tr.files); err != nil {
			return err
		}
	}
}

// foreseenErrors gives the error of a plan, by the words in which a refusal foresees it.
var foreseenErrors = map[string]string{
	"as a cycle":                          "Cycle:",
	"would fail on output":                "Invalid for_each argument",
	"is likely to be deleted or replaced": "Instance cannot be destroyed",
}

// overrideRefusal demands that the expected check refused a fixture. It then runs the stages with the
// --allow flags that the refusal named. They differ from a single apply, but must not stop halfway,
// except on an error that the refusal foresaw.
func (tr *trial) overrideRefusal() error {
	if !slices.Contains(tr.refusedBy, tr.mustBeRefusedBy) {
		return fmt.Errorf("the checks %v refuse, and %s does not", tr.refusedBy, tr.mustBeRefusedBy)
	}

	foreseen := ""
	for warning, planError := range foreseenErrors {
		if strings.Contains(tr.err.Error(), warning) {
			foreseen = planError
		}
	}

	tr.allow = tr.refusedBy
	tr.replace = nil
	if err := tr.writeRevision(tr.files); err != nil {
		return err
	}

	err := tr.runStages()
	switch {
	case foreseen != "" && err == nil:
		return fmt.Errorf("the refusal foresees the error %q, and the stages succeed", foreseen)
	case foreseen != "" && strings.Contains(err.Error(), foreseen):
		return nil
	case err != nil:
		return fmt.Errorf("with --allow: %w", err)
	default:
		return tr.checkSettled()
	}
}

func (tr *trial) allowFlags() []string {
	var flags []string
	for _, check := range tr.allow {
		flags = append(flags, "--allow", string(check))
	}

	return flags
}

// replaceFlags are written so that both tfsplit and Terraform take them.
func replaceFlags(addresses []string) []string {
	var flags []string
	for _, address := range addresses {
		flags = append(flags, "-replace="+address)
	}

	return flags
}

func TestFlagsAreReadFromARefusal(t *testing.T) {
	refusal := readRefusal(`Pass --replace 'module.a["x"].terraform_data.b[0]' --replace terraform_data.c.
Or pass --allow in-use. The flag --replace takes an address. Or pass --allow in-use.`, nil)

	if diff := cmp.Diff([]splitter.CheckName{"in-use"}, refusal.checks); diff != "" {
		t.Errorf("checks (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{`module.a["x"].terraform_data.b[0]`, "terraform_data.c"}, refusal.replace); diff != "" {
		t.Errorf("addresses (-want +got):\n%s", diff)
	}
}
