//go:build e2e && unix

package bench

import (
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// BenchmarkRun compares tfsplit apply on a first day with the applies that a person would type, and tfsplit destroy
// with one plain destroy.
func BenchmarkRun(b *testing.B) {
	scenario, err := lab.LoadScenario("cluster-then-crd")
	labtest.Check(b, err)

	var apply, applyByHand, destroy, destroyByHand []usage
	for range rounds(3) {
		env := prepareFirstDay(b, scenario)
		apply = append(apply, measure(b, env, 0, nil, "tfsplit", "apply", "--auto-approve"))
		labtest.Check(b, env.Converged())
		destroy = append(destroy, measure(b, env, 0, nil, "tfsplit", "destroy", "--auto-approve"))
		labtest.Check(b, env.Close())

		env = prepareFirstDay(b, scenario)
		applyByHand = append(applyByHand, measureApplies(b, env, scenario.Stages))
		destroyByHand = append(destroyByHand, measure(b, env, 0, nil, env.Engine, "destroy", "-auto-approve"))
		labtest.Check(b, env.Close())
	}

	median(apply).report(b)
	b.ReportMetric(median(apply).cpuSeconds/median(applyByHand).cpuSeconds, "apply-cpu-ratio")
	b.ReportMetric(median(destroy).cpuSeconds/median(destroyByHand).cpuSeconds, "destroy-cpu-ratio")
}

// prepareFirstDay returns an initialized root module with an empty state, and an empty cluster of its own.
func prepareFirstDay(b *testing.B, scenario *lab.Scenario) *lab.Env {
	b.Helper()

	env := newEnvWithTfsplit(b)
	_, err := env.Prepare(scenario)
	labtest.Check(b, err)

	return env
}

// measureApplies runs one targeted apply for each list of targets, and then a plain one.
func measureApplies(b *testing.B, env *lab.Env, stages [][]string) usage {
	b.Helper()

	var total usage
	for _, targets := range stages {
		args := []string{"apply", "-auto-approve"}
		for _, target := range targets {
			args = append(args, "-target="+target)
		}

		total = total.plus(measure(b, env, 0, nil, env.Engine, args...))
	}

	return total.plus(measure(b, env, 0, nil, env.Engine, "apply", "-auto-approve"))
}
