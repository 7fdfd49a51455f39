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
	// minimal counts the trials whose targets were tried, and unnecessary names them by their worst target.
	minimal, tried int
	unnecessary    [knownInstances + 1][]string
	triggered      int
	ranTwice       int
	// incomplete names the seeds whose saved stages were incomplete.
	incomplete []string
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
	if tr.ranTwice {
		s.ranTwice++
	}
	if tr.wasIncomplete {
		s.incomplete = append(s.incomplete, tr.name)
	}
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
		fmt.Fprintf(&text, "\n  %-38s "+format, append([]any{label}, args...)...)
	}
	fmt.Fprintf(&text, "mode %s, %d run", s.mode, s.total)
	row(string(converged), "%s", s.share(len(s.names[converged])))
	row(string(refused), "%s", s.share(len(s.names[refused])))
	for _, o := range []outcome{unlisted, unfixable, broken} {
		row(string(o), "%s %s", s.share(len(s.names[o])), strings.Join(s.names[o], " "))
	}
	if s.mode == byLeavingOut {
		row("unnecessary", "%d of %d under minimal (%d targets tried)", s.minimal-len(s.unnecessary[noneUnnecessary]), s.minimal, s.tried)
		for kind := unknownInstances; kind <= knownInstances; kind++ {
			row("  "+kind.String(), "%d %s", len(s.unnecessary[kind]), strings.Join(s.unnecessary[kind], " "))
		}
	} else {
		row("against a single apply", "%-14s %s", "at once", "after --replace")
		for _, c := range comparisons {
			row("  "+string(c), "%-14s %s", s.share(s.atOnce[c]), s.share(s.afterReplace[c]))
		}
		row("not compared", "%s", strings.Join(s.uncompared, " "))

		row("refused at first by", "")
		for _, check := range slices.Sorted(maps.Keys(s.refusedBy)) {
			row("  "+string(check), "%s", s.share(s.refusedBy[check]))
		}

		row("differences", "")
		for _, kind := range differenceKinds {
			row("  "+string(kind), "%s", s.share(s.unlike[kind]))
		}
		row("run a second time", "%d", s.ranTwice)
		row("incomplete, and written again", "%s", strings.Join(s.incomplete, " "))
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

// share writes a number of trials with its percentage of all.
func (s *summary) share(count int) string {
	return fmt.Sprintf("%d (%.1f%%)", count, 100*float64(count)/float64(s.total))
}

// shortfalls demands that every seed converges or is refused.
func (s *summary) shortfalls() []string {
	var found []string
	for _, o := range []outcome{unlisted, unfixable, broken} {
		if names := s.names[o]; len(names) > 0 {
			found = append(found, fmt.Sprintf("mode %s: %s: %s", s.mode, o, strings.Join(names, " ")))
		}
	}
	if n := len(s.uncompared); n*5 > s.total {
		found = append(found, fmt.Sprintf("mode %s: %d of %d seeds were not compared with a single apply, which is over a fifth", s.mode, n, s.total))
	}
	// A few seeds say little about a share, so they fail only if most are refused.
	if n := len(s.names[refused]); n*2 > s.total || (s.total >= 200 && n*3 > s.total) {
		found = append(found, fmt.Sprintf("mode %s: %d of %d seeds were refused, which is too many", s.mode, n, s.total))
	}
	if n := len(s.unnecessary[knownInstances]); s.minimal >= 200 && n*100 >= s.minimal {
		found = append(found, fmt.Sprintf("%d of %d seeds have an unnecessary target among known instances, which is not under 1%%", n, s.minimal))
	}
	return found
}

func TestThresholds(t *testing.T) {
	for _, c := range []struct {
		mode                          mode
		unlisted, broken, unnecessary int
		passes                        bool
	}{
		{byScript, 0, 0, 0, true},
		{byLeavingOut, 0, 0, 4, true},
		{byScript, 1, 0, 0, false},
		{byScript, 0, 1, 0, false},
		{byLeavingOut, 0, 0, 5, false},
		{byApply, 0, 0, 0, true},
		{byApply, 1, 0, 0, false},
	} {
		s := summary{mode: c.mode, total: 1000, minimal: 500, names: map[outcome][]string{
			converged: make([]string, 1000-c.unlisted-c.broken), unlisted: make([]string, c.unlisted), broken: make([]string, c.broken),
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

func TestRefusingTooManySeedsIsAShortfall(t *testing.T) {
	for total, tooMany := range map[int]int{25: 13, 1000: 334} {
		names := map[outcome][]string{converged: make([]string, total-tooMany), refused: make([]string, tooMany)}

		s := summary{mode: bySecondRevision, total: total, names: names}
		if len(s.shortfalls()) != 1 {
			t.Errorf("%d of %d: got the shortfalls %q", tooMany, total, s.shortfalls())
		}
	}
}
