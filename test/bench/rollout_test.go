//go:build e2e && unix

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// BenchmarkRollout compares the first day of fixtures/platform, and its destroy,
// with the commands that a person would type. With the AWS provider every call
// of Terraform costs seconds, so the number of calls decides the result.
func BenchmarkRollout(b *testing.B) {
	applyByHand, destroyByHand := rollOutByHand(b)
	apply, destroy := rollOutWithTfsplit(b)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(applyByHand.cpuSeconds, "apply-by-hand-cpu-s")
	b.ReportMetric(apply.cpuSeconds/applyByHand.cpuSeconds, "apply-cpu-ratio")
	b.ReportMetric(float64(apply.calls), "apply-calls")
	b.ReportMetric(destroyByHand.cpuSeconds, "destroy-by-hand-cpu-s")
	b.ReportMetric(destroy.cpuSeconds/destroyByHand.cpuSeconds, "destroy-cpu-ratio")
	b.ReportMetric(float64(destroy.calls), "destroy-calls")
}

// rollOutByHand runs the commands of the fixture's README, and then one plain destroy.
func rollOutByHand(b *testing.B) (apply, destroy usage) {
	env := newPlatform(b)
	defer func() { labtest.Check(b, env.Close()) }()

	run := func(command string, targets ...string) usage {
		args := []string{command, "-auto-approve", "-input=false", "-var-file=envs/staging.tfvars"}
		for _, target := range targets {
			args = append(args, "-target="+target)
		}

		return measure(b, env, 0, nil, env.Engine, args...)
	}

	apply = measure(b, env, 0, nil, env.Engine, "init", "-input=false", "-backend-config=envs/staging.s3.tfbackend")
	apply = apply.plus(run("apply", "module.network", "module.cluster"))
	apply = apply.plus(run("apply",
		"helm_release.autoscaler", "helm_release.certs", "helm_release.monitoring", "helm_release.secrets"))
	apply = apply.plus(run("apply"))

	return apply, run("destroy")
}

// rollout is what one command of tfsplit cost.
type rollout struct {
	usage
	// calls counts the plans, shows and applies. Those start the providers.
	calls int
}

func rollOutWithTfsplit(b *testing.B) (apply, destroy rollout) {
	env := newPlatform(b)
	labtest.Check(b, env.LinkTfsplit())

	run := func(command string) rollout {
		calls, err := env.Watch()
		labtest.Check(b, err)
		used := measure(b, env, 0, nil, "tfsplit", command, "--environment", "staging", "--auto-approve")

		return rollout{usage: used, calls: calls.Count("plan") + calls.Count("show") + calls.Count("apply")}
	}

	apply = run("apply")

	// A wrong result can be fast.
	labtest.Check(b, env.Init("-backend-config=envs/staging.s3.tfbackend"))
	labtest.Check(b, env.Converged("-var-file=envs/staging.tfvars"))

	destroy = run("destroy")
	if left := labtest.Must(b, env, env.EnginePath, "state", "list").Stdout; left != "" {
		b.Fatalf("the destroy left these in the state:\n%s", left)
	}

	return apply, destroy
}

// newPlatform returns a copy of the fixture, with an empty cluster and an empty mock of AWS.
func newPlatform(b *testing.B) *lab.Env {
	b.Helper()

	env := newEnv(b)
	labtest.Check(b, os.CopyFS(env.Dir, os.DirFS(lab.Path("fixtures", "platform"))))
	env.Dir = filepath.Join(env.Dir, "infra")

	_, err := env.StartCluster()
	labtest.Check(b, err)
	labtest.Check(b, env.StartAWS("acme-terraform-state"))

	return env
}
