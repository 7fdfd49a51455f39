//go:build e2e

package difftest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tfsplit/splitter"
)

// summary adds up the trials of one mode.
type summary struct {
	mode  mode
	total int
	names map[outcome][]string
	// minimal counts the trials whose targets were tried, and spare names them by what they had to spare.
	minimal, tried int
	unnecessary    [knownInstances + 1][]string
	triggered      int
	// unlike counts the seeds with each kind of difference, and uncompared names those that one apply cannot do.
	unlike     map[differenceKind]int
	uncompared []string
	// atOnce counts the seeds that no check refused, and afterReplace those that
	// went through with the --replace flags that a refusal offered.
	atOnce, afterReplace map[comparison]int
	// refusedBy counts the seeds that each check refused at the first try.
	refusedBy map[splitter.CheckName]int
	// stages counts trials by their number of stages, for each revision.
	stages [2]map[int]int
}

func newSummary(m mode) *summary {
	return &summary{
		mode:         m,
		names:        map[outcome][]string{},
		unlike:       map[differenceKind]int{},
		atOnce:       map[comparison]int{},
		afterReplace: map[comparison]int{},
		refusedBy:    map[splitter.CheckName]int{},
		stages:       [2]map[int]int{{}, {}},
	}
}

func (s *summary) add(tr *trial) {
	s.total++
	s.names[tr.outcome] = append(s.names[tr.outcome], tr.name)
	if tr.refusedBy == nil {
		s.atOnce[tr.comparison]++
	} else {
		s.afterReplace[tr.comparison]++
	}
	for _, check := range tr.refusedBy {
		s.refusedBy[check]++
	}
	for _, kind := range tr.differences {
		s.unlike[kind]++
	}
	if tr.comparison == notCompared {
		s.uncompared = append(s.uncompared, tr.name)
	}
	s.triggered += tr.triggered
	for revision, count := range tr.stages {
		if count > 0 {
			s.stages[revision][count]++
		}
	}
	if tr.mode == byLeavingOut && tr.outcome != broken {
		s.minimal++
		s.tried += tr.tried
		s.unnecessary[tr.worstKind] = append(s.unnecessary[tr.worstKind], tr.name)
	}
}

func (s *summary) String() string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "\n  %-22s "+format, append([]any{label}, args...)...)
	}
	fmt.Fprintf(&text, "mode %s, %d run", s.mode, s.total)
	row(string(converged), "%d", len(s.names[converged]))
	for _, o := range []outcome{refused, stopped, unlisted, unfixable, broken} {
		row(string(o), "%d %s", len(s.names[o]), strings.Join(s.names[o], " "))
	}
	if s.mode == byLeavingOut {
		row("unnecessary", "%d of %d under minimal (%d targets tried)", s.minimal-len(s.unnecessary[noneUnnecessary]), s.minimal, s.tried)
		for kind := unknownInstances; kind <= knownInstances; kind++ {
			row("  "+kind.String(), "%d %s", len(s.unnecessary[kind]), strings.Join(s.unnecessary[kind], " "))
		}
	} else {
		row("compared at once", "%s", describeComparisons(s.atOnce))
		for _, check := range slices.Sorted(maps.Keys(s.refusedBy)) {
			row("check "+string(check), "%d", s.refusedBy[check])
		}
		row("after --replace", "%s", describeComparisons(s.afterReplace))
		for _, kind := range differenceKinds {
			row("  "+string(kind), "%d", s.unlike[kind])
		}
		row("  "+string(notCompared), "%s", strings.Join(s.uncompared, " "))
	}
	row("triggers kept", "%d", s.triggered)
	for revision, counts := range s.stages {
		var bars []string
		for _, stages := range slices.Sorted(maps.Keys(counts)) {
			bars = append(bars, fmt.Sprintf("%d: %d", stages, counts[stages]))
		}
		row(fmt.Sprintf("stages in revision %d", revision+1), "%s", strings.Join(bars, ", "))
	}
	return text.String()
}

func describeComparisons(counts map[comparison]int) string {
	var parts []string
	for _, c := range comparisons {
		parts = append(parts, fmt.Sprintf("%s: %d", c, counts[c]))
	}

	return strings.Join(parts, "; ")
}

// shortfalls demands that tfsplit apply converges or is refused on every seed. A
// script may also stop cleanly, on one seed in a hundred.
func (s *summary) shortfalls() []string {
	var found []string
	allowed := 0
	if s.mode != byApply {
		allowed = s.total / 100
	}
	if missed := s.total - len(s.names[converged]) - len(s.names[refused]); missed > allowed {
		found = append(found, fmt.Sprintf("mode %s: %d of %d seeds did not converge, and at most %d may", s.mode, missed, s.total, allowed))
	} else if len(s.names[broken]) > 0 {
		found = append(found, fmt.Sprintf("mode %s: %s did not stop cleanly", s.mode, strings.Join(s.names[broken], " ")))
	}
	if n := len(s.uncompared); n*5 > s.total {
		found = append(found, fmt.Sprintf("mode %s: %d of %d seeds were not compared with a single apply, which is over a fifth", s.mode, n, s.total))
	}
	if n := len(s.names[refused]); n*3 > s.total {
		found = append(found, fmt.Sprintf("mode %s: %d of %d seeds were refused, which is over a third", s.mode, n, s.total))
	}
	if n := len(s.unnecessary[knownInstances]); s.minimal >= 200 && n*100 >= s.minimal {
		found = append(found, fmt.Sprintf("%d of %d seeds have an unnecessary target among known instances, which is not under 1%%", n, s.minimal))
	}
	return found
}

func TestThresholds(t *testing.T) {
	for _, c := range []struct {
		mode                         mode
		stopped, broken, unnecessary int
		passes                       bool
	}{
		{byScript, 10, 0, 0, true},
		{byLeavingOut, 0, 0, 4, true},
		{byScript, 11, 0, 0, false},
		{byScript, 0, 1, 0, false},
		{byLeavingOut, 0, 0, 5, false},
		{byApply, 0, 0, 0, true},
		{byApply, 1, 0, 0, false},
	} {
		s := summary{mode: c.mode, total: 1000, minimal: 500, names: map[outcome][]string{
			converged: make([]string, 1000-c.stopped-c.broken), stopped: make([]string, c.stopped), broken: make([]string, c.broken),
		}}
		s.unnecessary[knownInstances] = make([]string, c.unnecessary)
		if got := s.shortfalls(); (len(got) == 0) != c.passes {
			t.Errorf("%+v: got the shortfalls %q", c, got)
		}
	}
}

func TestMostSeedsMustBeCompared(t *testing.T) {
	s := summary{mode: bySecondRevision, total: 25, uncompared: make([]string, 6), names: map[outcome][]string{converged: make([]string, 25)}}
	if len(s.shortfalls()) != 1 {
		t.Errorf("got the shortfalls %q", s.shortfalls())
	}
}

func TestRefusingMostSeedsIsAShortfall(t *testing.T) {
	names := map[outcome][]string{converged: make([]string, 16), refused: make([]string, 9)}

	s := summary{mode: bySecondRevision, total: 25, names: names}
	if len(s.shortfalls()) != 1 {
		t.Errorf("got the shortfalls %q", s.shortfalls())
	}
}
