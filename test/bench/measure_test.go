//go:build e2e && unix

package bench

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// usage is what a command cost, with all the processes that it started.
type usage struct {
	seconds, cpuSeconds float64
	// megabytes is the peak resident memory of the largest process.
	megabytes float64
}

func (u usage) plus(other usage) usage {
	return usage{u.seconds + other.seconds, u.cpuSeconds + other.cpuSeconds, max(u.megabytes, other.megabytes)}
}

// median takes each figure apart from the others.
func median(runs []usage) usage {
	of := func(figure func(usage) float64) float64 {
		values := make([]float64, len(runs))
		for i, run := range runs {
			values[i] = figure(run)
		}

		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return usage{
		of(func(u usage) float64 { return u.seconds }),
		of(func(u usage) float64 { return u.cpuSeconds }),
		of(func(u usage) float64 { return u.megabytes }),
	}
}

// report replaces the time of the whole benchmark, which would include its set-up.
func (u usage) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(u.seconds, "s")
	b.ReportMetric(u.cpuSeconds, "cpu-s")
}

var hashesFlag = flag.Bool("hashes", true, "keep the lock file's checksums, which Terraform verifies on each call")

// newEnv undoes what speeds tests up: users have the garbage collector's default setting, and a whole lock file.
func newEnv(b *testing.B) *lab.Env {
	b.Helper()

	env := labtest.Env(b, lab.Versions{})
	env.Unsetenv("GOGC")
	env.KeepHashes = *hashesFlag

	return env
}

func newEnvWithTfsplit(b *testing.B) *lab.Env {
	b.Helper()

	env := newEnv(b)
	labtest.Check(b, env.LinkTfsplit())

	return env
}

// measure runs a command that must end with the given exit code.
func measure(b *testing.B, env *lab.Env, exit int, stdout io.Writer, name string, args ...string) usage {
	b.Helper()

	// On Linux a child's peak memory starts at its parent's, so bring that down.
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		labtest.Check(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	}

	var stderr strings.Builder
	cmd := env.Command(name, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if cmd.ProcessState.ExitCode() != exit {
		b.Fatalf("%s: want exit %d, got %v\n%.4000s", strings.Join(cmd.Args, " "), exit, err, stderr.String())
	}

	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}

	return usage{elapsed.Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak / 1e6}
}

// measureTfsplit also checks the answer, since a wrong one can be fast.
func measureTfsplit(b *testing.B, env *lab.Env, stages int, args ...string) (usage, *splitter.Plan) {
	b.Helper()

	used := measure(b, env, 0, nil, "tfsplit", append(args, "-o", "stages.json")...)
	plan := readStages(b, env)
	if len(plan.Stages) != stages {
		b.Fatalf("tfsplit %s gives %d stages, want %d", strings.Join(args, " "), len(plan.Stages), stages)
	}

	return used, plan
}

func readStages(b *testing.B, env *lab.Env) *splitter.Plan {
	b.Helper()

	text, err := env.Read("stages.json")
	labtest.Check(b, err)
	plan := new(splitter.Plan)
	labtest.Check(b, json.Unmarshal([]byte(text), plan))

	return plan
}

func medianOfTfsplit(b *testing.B, env *lab.Env, rounds, stages int, args ...string) usage {
	b.Helper()

	runs := make([]usage, rounds)
	for i := range runs {
		runs[i], _ = measureTfsplit(b, env, stages, args...)
	}

	return median(runs)
}
