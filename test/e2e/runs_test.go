//go:build e2e

package e2e

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"tfsplit/internal/lists"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var (
	driversFlag = flag.String("drivers", "",
		"run each scenario with these `drivers`: all, reference, or names with commas")
	pairingsFlag = flag.String("pairings", "",
		"run each scenario on these `pairings`: all, sample, or names with commas")
)

// scenarioRun is one run of TestScenarios.
type scenarioRun struct {
	scenario *lab.Scenario
	pairing  lab.Pairing
	driver   driver
}

func (r scenarioRun) name() string {
	return r.scenario.Name + "/" + r.pairing.Name + "/" + r.driver.name
}

// suitedDrivers are for scenarios that show most under one driver. The rest take turns.
var suitedDrivers = map[string]driver{
	"awkward-keys":                 byInclude,
	"cluster-then-crd":             thenDestroyScript,
	"helm-crd":                     inDash,
	"operator-registers-crd-late":  inBusybox,
	"planted-secret":               thenDestroyScript,
	"postgres-then-roles":          thenDestroyMake,
	"teardown-order":               thenDestroy,
	"variable-on-the-command-line": byMake,
}

// chooseRuns gives each scenario one driver and one pinned engine, unless the flags ask for more.
func chooseRuns(t *testing.T) []scenarioRun {
	t.Helper()

	scenarios, err := lab.Scenarios()
	labtest.Check(t, err)
	chosenDrivers := chooseByName(t, *driversFlag, drivers, func(d driver) string { return d.name }, byReference)
	pairingsFor := choosePairings(t)

	var runs []scenarioRun
	for turn, s := range scenarios {
		for offset, pairing := range pairingsFor(s, turn) {
			if why := s.NotOn[pairing.Name]; why != "" {
				t.Logf("%s is not run on %s: %s", s.Name, pairing.Name, why)
				continue
			}
			labtest.Check(t, pairing.Install())
			for _, d := range driversFor(s, chosenDrivers, turn+offset) {
				runs = append(runs, scenarioRun{s, pairing, d})
			}
		}
	}

	return runs
}

// choosePairings returns the rule that the flag asks for.
func choosePairings(t *testing.T) func(s *lab.Scenario, turn int) []lab.Pairing {
	t.Helper()

	switch *pairingsFlag {
	case "":
		return pinnedPairing
	case "sample":
		return samplePairings
	}

	chosen := chooseByName(t, *pairingsFlag, lab.Pairings, func(p lab.Pairing) string { return p.Name })

	return func(*lab.Scenario, int) []lab.Pairing { return chosen }
}

func pinnedPairing(s *lab.Scenario, turn int) []lab.Pairing {
	if turn%2 == 1 || s.NotOn[lab.PinnedTerraform.Name] != "" {
		return []lab.Pairing{lab.PinnedTofu}
	}

	return []lab.Pairing{lab.PinnedTerraform}
}

// samplePairings runs what depends on versions on every pairing. The other
// scenarios take turns among the pairings that `make test` leaves out.
func samplePairings(s *lab.Scenario, turn int) []lab.Pairing {
	if s.ByVersion {
		return lab.Pairings
	}

	older := lists.Filter(lab.Pairings, func(p lab.Pairing) bool { return p.Providers != nil })

	return []lab.Pairing{older[turn%len(older)]}
}

func driversFor(s *lab.Scenario, chosen []driver, turn int) []driver {
	if chosen != nil {
		return lists.Filter(chosen, func(d driver) bool { return d.canRun(s) })
	}
	if d, ok := suitedDrivers[s.Name]; ok {
		return []driver{d}
	}

	fitting := driversFor(s, drivers, turn)

	return []driver{fitting[turn%len(fitting)]}
}

// canRun reports whether a driver suits a scenario. One that is refused has no stages to apply or to destroy.
func (d driver) canRun(s *lab.Scenario) bool {
	if s.ApplyOnly && d.file != "" {
		return false
	}

	needsStages := d.destroy != nil || d.name == byReference.name

	return s.Exit == 0 || !needsStages
}

// chooseByName reads a flag's value. Those in extra must be asked for by name.
func chooseByName[T any](t *testing.T, value string, all []T, nameOf func(T) string, extra ...T) []T {
	t.Helper()

	if value == "all" {
		return all
	}

	var chosen []T
	known := slices.Concat(all, extra)
	for _, name := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' }) {
		i := slices.IndexFunc(known, func(item T) bool { return nameOf(item) == name })
		if i < 0 {
			t.Fatalf("a flag names %q, which is no driver or pairing: see CONTRIBUTING.md", name)
		}
		chosen = append(chosen, known[i])
	}

	return chosen
}
