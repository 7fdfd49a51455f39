//go:build e2e && unix

package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tfsplit/internal/analysis"
	"tfsplit/internal/project"
	"tfsplit/planjson"
	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

var sizes = []int{10_000, 100_000}

// recording is a Platform with the output of a real plan of it.
type recording struct{ config, log, plan string }

func (r recording) arguments() []string {
	return []string{"plan", r.config, "--from-log", r.log, "--from-plan", r.plan}
}

// record plans a Platform once and keeps the output: at 100,000 instances the
// engine takes minutes.
func record(b *testing.B, instances int) recording {
	b.Helper()

	files := Platform(instances)
	dir := lab.Path(".tools", "bench", fmt.Sprintf("platform-%d-%s", instances, files.Digest()))
	r := recording{filepath.Join(dir, "config"), filepath.Join(dir, "plan.jsonl"), filepath.Join(dir, "plan.json")}
	if _, err := os.Stat(r.plan); err == nil {
		return r
	}

	b.Logf("recording %s", dir)
	env := newEnv(b)
	setUpPlatform(b, env, files)
	const manifest = ".terraform/modules/modules.json"
	modules, err := env.Read(manifest)
	labtest.Check(b, err)
	files.printf(manifest, "%s", modules)
	labtest.Check(b, files.Write(r.config))

	save := func(path string, exit int, args ...string) {
		file, err := os.Create(path + ".partial")
		labtest.Check(b, err)
		measure(b, env, exit, file, env.Engine, args...)
		labtest.Check(b, file.Close())
		labtest.Check(b, os.Rename(file.Name(), path))
	}

	save(r.log, 1, "plan", "-json", "-input=false", "-out=saved")
	save(r.plan, 0, "show", "-json", "saved")
	labtest.Check(b, env.Close())

	return r
}

// BenchmarkSaved measures the binary's own work, with no engine beside it.
func BenchmarkSaved(b *testing.B) {
	var first usage
	for _, instances := range sizes {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			used := medianOfTfsplit(b, newEnvWithTfsplit(b), rounds(5), PlatformStages,
				record(b, instances).arguments()...)
			used.report(b)
			b.ReportMetric(used.megabytes, "peak-MB")
			if first == (usage{}) {
				first = used
				return
			}

			b.ReportMetric(used.seconds/first.seconds, "time-growth")
			b.ReportMetric(used.megabytes/first.megabytes, "memory-growth")
		})
	}
}

// BenchmarkInProcess does the same work where -cpuprofile and -memprofile see it.
func BenchmarkInProcess(b *testing.B) {
	for _, instances := range sizes {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			r := record(b, instances)
			b.ReportAllocs()
			for b.Loop() {
				root, err := project.Resolve(project.Options{Dir: r.config}, project.Environ{})
				labtest.Check(b, err)
				log, plan := r.open(b)
				result, err := analysis.Saved(b.Context(), analysis.Request{Root: root, Scope: splitter.Safe}, log,
					plan)
				labtest.Check(b, err)
				if got := len(result.Plan.Stages); got != PlatformStages {
					b.Fatalf("%d stages, want %d", got, PlatformStages)
				}
			}
		})
	}
}

// BenchmarkRead is the part of BenchmarkInProcess that reads Terraform's output.
func BenchmarkRead(b *testing.B) {
	for _, instances := range sizes {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			r := record(b, instances)
			b.ReportAllocs()
			for b.Loop() {
				if got := len(r.read(b).Changes); got < instances {
					b.Fatalf("%d changes, want at least %d", got, instances)
				}
			}
		})
	}
}

func (r recording) open(b *testing.B) (log, plan *os.File) {
	b.Helper()

	log, err := os.Open(r.log)
	labtest.Check(b, err)
	plan, err = os.Open(r.plan)
	labtest.Check(b, err)
	b.Cleanup(func() { labtest.Check(b, errors.Join(log.Close(), plan.Close())) })

	return log, plan
}

func (r recording) read(b *testing.B) *planjson.Run {
	b.Helper()

	run, err := planjson.ReadSaved(r.open(b))
	labtest.Check(b, err)

	return run
}
