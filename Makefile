# CONTRIBUTING.md describes each target.

TOOLS := .tools/env/bin
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# make install puts the program in $(DESTDIR)$(PREFIX)/bin. Not every shell expands the ~ in PREFIX=~/.local.
PREFIX ?= /usr/local
BINDIR = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin
# What make release-check builds for: all, or this for the platform of this machine.
PLATFORMS := all

# More arguments for go test, such as TESTFLAGS='-v -run '^TestScenarios$$'/helm-crd'.
TESTFLAGS :=
# More arguments for make differential, such as DIFFFLAGS='-mode=compare -first=5001'.
DIFFFLAGS :=
# More arguments for make bench, such as BENCHFLAGS=-charts=/path/to/charts.
BENCHFLAGS :=
# What make versions runs: sample, all, or the names of pairings with commas.
PAIRINGS := sample
# Most end-to-end tests wait part of the time, so more run than there are cores.
E2E := go test -tags e2e -count=1 -parallel 4

.PHONY: build install uninstall tools demo quick test test-full lint record versions differential bench release-check clean

# Helm's getters import a loader of Go plugins, which tfsplit never uses and which slows the link.
build:
	go build -tags kustomize_disable_go_plugin_support -ldflags '-X main.version=$(VERSION)' -o bin/tfsplit ./cmd/tfsplit

# Under the names of the links, tfsplit stands where Terraform or OpenTofu does. See docs/terragrunt.md.
install: build
	mkdir -p "$(BINDIR)"
	install -m 755 bin/tfsplit "$(BINDIR)/tfsplit"
	ln -sf tfsplit "$(BINDIR)/tfsplit-terraform"
	ln -sf tfsplit "$(BINDIR)/tfsplit-tofu"

uninstall:
	rm -f "$(BINDIR)/tfsplit" "$(BINDIR)/tfsplit-terraform" "$(BINDIR)/tfsplit-tofu"

tools:
	@scripts/install-tools test

# install-tools exits 3 where there is nothing to install with.
demo: build
	@scripts/install-tools demo; status=$$?; \
	case $$status in 0) mode= ;; 3) mode=-recorded ;; *) exit $$status ;; esac; \
	TFSPLIT_BINARY=bin/tfsplit go run ./test/lab/cmd/demo $$mode

# Without the build tag e2e, no test needs Terraform or a server. By default the race detector waits a second
# whenever a process ends.
quick: lint
	GORACE=atexit_sleep_ms=0 go test -race -short $(TESTFLAGS) ./...

test: tools
	$(E2E) -timeout 75m $(TESTFLAGS) ./...

test-full: tools
	$(E2E) -timeout 0 -run '^TestScenarios$$' $(TESTFLAGS) ./test/e2e -args -drivers=all -pairings=terraform-1.15.5,tofu-1.11.5

# The linter's cache names files by their full path, so each checkout has its own.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint:
	@scripts/install-tools lint
	go vet -tags e2e ./...
	$(TOOLS)/golangci-lint run ./...
	$(TOOLS)/shellcheck scripts/* .ci/run examples/atlantis/tfsplit-atlantis

record: tools
	go run ./test/lab/cmd/record $(SCENARIOS)

versions: tools
	$(E2E) -timeout 0 -v -run '^TestScenarios$$' $(TESTFLAGS) ./test/e2e -args -pairings=$(PAIRINGS)

differential: tools
	go test -tags e2e -count=1 -timeout 0 -v ./test/difftest -args -seeds=1000 $(DIFFFLAGS)

bench: tools
	@scripts/install-tools aws
	go test -tags e2e -timeout 0 -run '^$$' -bench . -benchtime 1x ./test/bench -args $(BENCHFLAGS)

release-check:
	@scripts/install-tools demo release
	scripts/release-check $(PLATFORMS)

clean:
	rm -rf bin dist .tools
