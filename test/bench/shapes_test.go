//go:build e2e && unix

package bench

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/test/lab/labtest"
)

func BenchmarkChain(b *testing.B) { doubling(b, Chain, 2_500, 5_000, 10_000) }

func BenchmarkDiamonds(b *testing.B) { doubling(b, Diamonds, 5, 10, 20) }

// doubling times tfsplit check on sizes that double. Linear cost shows as a
// time-growth of at most 2, quadratic cost as one that nears 4.
func doubling(b *testing.B, generate func(int) Files, sizes ...int) {
	b.Helper()
	var previous usage
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			env := newEnvWithTfsplit(b)
			labtest.Check(b, generate(size).Write(env.Dir))
			used := medianOfTfsplit(b, env, rounds(7), 2, "check")
			used.report(b)
			b.ReportMetric(used.megabytes, "peak-MB")
			if previous != (usage{}) {
				b.ReportMetric(used.seconds/previous.seconds, "time-growth")
			}

			previous = used
		})
	}
}

// BenchmarkTargets runs a stage whose targets do not fit in one argument, and demands an empty plan.
func BenchmarkTargets(b *testing.B) {
	const targets = 2_000
	for _, driver := range []struct {
		file    string
		command []string
	}{
		{"apply.sh", []string{"sh", "apply.sh", "--auto-approve"}},
		{"Makefile", []string{"make", "apply", "AUTO_APPROVE=1"}},
	} {
		b.Run(driver.command[0], func(b *testing.B) {
			env := newEnvWithTfsplit(b)
			labtest.Check(b, Wide(targets).Write(env.Dir))
			// The local backend would write the whole state again after each resource.
			labtest.Check(b, env.Write("backend.tf", env.StartBackend().Block("wide")))
			_, plan := measureTfsplit(b, env, 2, "plan", "-o", driver.file)
			named := plan.Stages[0].Targets
			if len(named) != targets {
				b.Fatalf("stage 1 has %d targets, want %d", len(named), targets)
			}

			measure(b, env, 0, nil, driver.command[0], driver.command[1:]...).report(b)
			labtest.Check(b, env.Converged())
			b.ReportMetric(targets, "targets")
			b.ReportMetric(float64(len(strings.Join(named, " -target=")))/1e3, "arguments-kB")
		})
	}
}
