// Package bench generates the large configurations on which tfsplit's speed and
// memory are measured. The benchmarks need real tools, and carry the e2e tag:
//
//	go test -tags e2e -run '^$' -bench . -benchtime 1x -timeout 0 ./test/bench
//
// docs/figures.md gives the method of each. -rounds overrides the number of runs.
// The lock file is as init writes it. With -hashes=false Terraform verifies no
// provider, which makes its calls shorter and so raises the ratios.
//
// Saved output is recorded on the first run, which takes minutes at 100,000
// instances, and is kept in .tools/bench.
//
// For profiling, InProcess reads that output and computes the stages inside the
// test's process, and Read does only the reading:
//
//	go test -tags e2e -run '^$' -bench 'InProcess/10000$' -cpuprofile cpu.prof ./test/bench
package bench
