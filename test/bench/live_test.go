//go:build e2e && unix

package bench

import (
	"cmp"
	"flag"
	"path/filepath"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var roundsFlag = flag.Int("rounds", 0, "how often to run each command, in place of each benchmark's own number")

func rounds(own int) int { return cmp.Or(*roundsFlag, own) }

// BenchmarkLive compares tfsplit plan with the two calls that it cannot do without.
func BenchmarkLive(b *testing.B) {
	b.Run("demo", func(b *testing.B) {
		scenario, err := lab.LoadScenario("helm-crd")
		labtest.Check(b, err)
		env := newEnvWithTfsplit(b)
		_, err = env.Prepare(scenario)
		labtest.Check(b, err)
		sideBySide(b, env, rounds(12), len(scenario.Stages)+1)
	})
	b.Run("10000", func(b *testing.B) {
		saved := record(b, 10_000)
		env := newEnvWithTfsplit(b)
		setUpPlatform(b, env, Platform(10_000))
		plan := sideBySide(b, env, rounds(4), PlatformStages)
		own := medianOfTfsplit(b, env, rounds(5), PlatformStages, saved.arguments()...)
		b.ReportMetric(own.seconds/plan.seconds, "saved/plan")
	})
}

func setUpPlatform(b *testing.B, env *lab.Env, files Files) {
	b.Helper()

	_, err := env.StartCluster()
	labtest.Check(b, err)
	labtest.Check(b, files.Write(env.Dir))
	labtest.Check(b, env.Init())
}

// sideBySide lets the two take turns at going first, so that neither gains from
// a warm cache or a quiet moment. It returns the cost of Terraform's plan alone.
func sideBySide(b *testing.B, env *lab.Env, rounds, stages int) usage {
	b.Helper()

	planFile := filepath.Join(env.Root, "saved")
	var plans, engine, tfsplit []usage
	turns := [2]func(){
		func() {
			plan := measure(b, env, 1, nil, env.Engine, "plan", "-input=false", "-out="+planFile)
			show := measure(b, env, 0, nil, env.Engine, "show", "-json", planFile)
			plans, engine = append(plans, plan), append(engine, plan.plus(show))
		},
		func() {
			used, _ := measureTfsplit(b, env, stages, "plan")
			tfsplit = append(tfsplit, used)
		},
	}

	for round := range rounds {
		turns[round%2]()
		turns[1-round%2]()
	}

	ours, theirs := median(tfsplit), median(engine)
	ours.report(b)
	b.ReportMetric(theirs.seconds, "engine-s")
	b.ReportMetric(ours.seconds/theirs.seconds, "ratio")
	b.ReportMetric(ours.cpuSeconds/theirs.cpuSeconds, "cpu-ratio")

	return median(plans)
}
