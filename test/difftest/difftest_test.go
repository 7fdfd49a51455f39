//go:build e2e

package difftest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var (
	seedsFlag  = flag.Uint64("seeds", 25, "how many seeds to run")
	firstFlag  = flag.Uint64("first", 1, "the first seed")
	modeFlag   = flag.String("mode", "both", "how to apply each revision: doc.go describes the modes")
	scopeFlag  = flag.String("scope", "", "one scope for all seeds, in place of their own")
	engineFlag = flag.String("engine", lab.Terraform, "terraform or tofu")
	keepFlag   = flag.String("keep", "", "a directory for each seed that does not converge, or has an unnecessary target")

	fixturesFlag = flag.String("fixtures", "testdata/*", "a pattern for the directories that TestFixtures runs")
)

// mode is a way to apply a revision.
type mode string

const (
	byScript mode = "script"
	byApply  mode = "apply"
	// bySavedPlan is tfsplit apply --stages.
	bySavedPlan mode = "saved"
	// bySecondRevision is the script for the second revision alone, which is all that the single apply needs.
	bySecondRevision mode = "compare"
	// byLeavingOut is the stages of --scope minimal, replayed without each target.
	byLeavingOut mode = "unnecessary"
	byGreed      mode = "greedy"
	// byGreedCompared is byGreed compared with a single apply, which shows that the comparison can fail.
	byGreedCompared mode = "greedy-compared"
)

// subject is a seed or a fixture.
type subject struct {
	name      string
	scope     splitter.Scope
	revisions []Files
	// mustBeRefusedBy is set for a fixture that no stages can apply exactly.
	mustBeRefusedBy splitter.CheckName
}

func TestSeeds(t *testing.T) {
	var subjects []subject
	for seed := *firstFlag; seed < *firstFlag+*seedsFlag; seed++ {
		revisions := Generate(seed)
		subjects = append(subjects, subject{
			name:      fmt.Sprintf("seed-%d", seed),
			scope:     scopeOf(seed),
			revisions: revisions[:],
		})
	}
	for _, s := range runAll(t, subjects) {
		t.Log(s)
		for _, shortfall := range s.shortfalls() {
			t.Error(shortfall)
		}
	}
}

// scopeOf gives half of the seeds minimal, four in ten safe and one in ten eager.
func scopeOf(seed uint64) splitter.Scope {
	switch {
	case *scopeFlag != "":
		return splitter.Scope(*scopeFlag)
	case seed%2 == 1 || mode(*modeFlag) == byLeavingOut:
		return splitter.Minimal
	case seed%10 == 0:
		return splitter.Eager
	default:
		return splitter.Safe
	}
}

// A fixture is a directory with the revisions 1 and, if needed, 2, and a file that
// names its scope. Each must converge, unless its file "refused" names the safety
// check that must refuse it. Its stages must then still run to the end under --allow.
func TestFixtures(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join(*fixturesFlag, "1"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no fixtures match %s: %v", *fixturesFlag, err)
	}
	var subjects []subject
	for _, first := range dirs {
		s, err := readSubject(filepath.Dir(first))
		labtest.Check(t, err)
		subjects = append(subjects, s)
	}
	for _, s := range runAll(t, subjects) {
		for _, fixture := range subjects {
			want := converged
			if fixture.mustBeRefusedBy != "" {
				want = refused
			}
			if !slices.Contains(s.names[want], fixture.name) {
				t.Errorf("%s must end as %q in mode %s", fixture.name, want, s.mode)
			}
		}
	}
}

func readSubject(dir string) (subject, error) {
	scope, err := os.ReadFile(filepath.Join(dir, "scope"))
	if err != nil {
		return subject{}, err
	}
	s := subject{name: filepath.Base(dir), scope: splitter.Scope(strings.TrimSpace(string(scope)))}

	check, err := os.ReadFile(filepath.Join(dir, "refused"))
	if err != nil && !os.IsNotExist(err) {
		return s, err
	}
	s.mustBeRefusedBy = splitter.CheckName(strings.TrimSpace(string(check)))

	revisions, err := filepath.Glob(filepath.Join(dir, "[12]"))
	if err != nil {
		return s, err
	}
	for _, revision := range revisions {
		files, err := readFiles(revision)
		if err != nil {
			return s, err
		}
		s.revisions = append(s.revisions, files)
	}
	return s, nil
}

func chosenModes(t *testing.T) []mode {
	t.Helper()
	switch m := mode(*modeFlag); m {
	case byScript, byApply, bySavedPlan, bySecondRevision, byLeavingOut, byGreed:
		return []mode{m}
	case "both":
		return []mode{byScript, byApply}
	default:
		t.Fatalf("-mode=%s is none of script, apply, both, saved, compare, unnecessary and greedy", m)
		return nil
	}
}

// runAll runs each subject in each mode, on all cores, and logs what goes wrong as it happens.
func runAll(t *testing.T, subjects []subject) []*summary {
	t.Helper()
	var summaries []*summary
	modes := chosenModes(t)
	for _, m := range modes {
		summaries = append(summaries, newSummary(m))
	}
	queue := make(chan subject, len(subjects))
	for _, s := range subjects {
		queue <- s
	}
	close(queue)

	var (
		workers sync.WaitGroup
		lock    sync.Mutex
		envs    []*lab.Env
	)
	for range min(runtime.GOMAXPROCS(0), len(subjects)) {
		envs = append(envs, newEnv(t, modes[0] != byGreed))
	}
	for _, env := range envs {
		workers.Go(func() {
			for s := range queue {
				for _, sum := range summaries {
					tr := runTrial(env, s, sum.mode)
					lock.Lock()
					sum.add(tr)
					report(t, tr)
					if sum.total%50 == 0 {
						t.Logf("%s: %d of %d done, %d converged", sum.mode, sum.total, len(subjects), len(sum.names[converged]))
					}
					lock.Unlock()
				}
			}
		})
	}
	workers.Wait()
	return summaries
}

func newEnv(t *testing.T, withTfsplit bool) *lab.Env {
	t.Helper()
	env := labtest.Env(t, lab.Versions{Engine: *engineFlag})
	startProviders(t, env)
	// There is a worker on each core already.
	env.Setenv("GOMAXPROCS", "1")
	// The runs are too short to need a collection, which costs a fifth of their time.
	env.Setenv("GOGC", "off")
	env.Setenv("NO_COLOR", "1")
	if withTfsplit {
		labtest.Check(t, env.LinkTfsplit())
		labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(recorder, env.EnginePath, callsFile(env))))
	}
	return env
}

func report(t *testing.T, tr *trial) {
	t.Helper()
	if tr.outcome == converged && len(tr.unnecessary) == 0 {
		return
	}
	// A refusal is no fault. It is kept, so that a person can see whether it was needed.
	if tr.outcome != refused {
		t.Log(tr.account())
	}
	if *keepFlag != "" {
		if err := tr.keep(*keepFlag); err != nil {
			t.Error(err)
		}
	}
}
