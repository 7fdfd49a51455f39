// Package e2e tests tfsplit and the files that it writes against real engines,
// providers and servers. The tests carry the build tag e2e: `make test` runs them.
package e2e
