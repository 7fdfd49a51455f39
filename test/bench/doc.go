// Package bench generates the large configurations on which tfsplit's speed and
// memory are measured. The benchmarks need real tools, and carry the e2e tag:
//
//	go test -tags e2e -run '^$' -bench . -benchtime 1x -timeout 0 ./test/bench
//
// docs/figures.md gives the method of each.
package bench
