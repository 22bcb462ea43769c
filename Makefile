# docs/development.md describes these targets.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DIST      ?= dist
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

# Postlane needs no C compiler.
export CGO_ENABLED ?= 0
# With the flag of `make dist` throughout, each package is compiled only once.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
# Property tests try the same cases on every run. RAPID_SEED=0 tries new ones.
export RAPID_SEED ?= 1
# The linter caches findings by content, with absolute paths. A cache shared with
# another checkout would report that one's files, and miss their nolint comments.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.postlane/lint-cache

DEV := .postlane/bin/dev

.PHONY: run sample test lint lint-js check soak bench fixture dist $(DEV)

run: $(DEV)
	@exec $(DEV) run

sample: $(DEV)
	@exec $(DEV) sample

# Go cannot tell when the programs under test have changed, hence -count=1. Lint runs vet.
# The fault tests take longest, and mostly wait, so they start first. The crowd
# takes every core, so it comes last and alone.
test: $(DEV)
	$(DEV) with go test -count=1 -vet=off -timeout=20m -p=3 $(TESTFLAGS) $(or $(PACKAGES),./tests/... ./...)
	$(if $(PACKAGES),,$(DEV) with go test -count=1 -vet=off -tags=crowd $(TESTFLAGS) ./tests/crowd)

lint-js: $(DEV)
	$(DEV) lint-js

lint: $(DEV) lint-js
	$(DEV) lint
	go vet -tags=soak,crowd ./...

check: lint test

soak: $(DEV)
	$(DEV) with go test -count=1 -timeout=0 -tags=soak -run=TestSoak -v ./tests/faults $(TESTFLAGS)

bench:
	go run ./tools/bench $(BENCHFLAGS)

fixture: $(DEV)
	$(DEV) with go test -count=1 -run=Fixture ./tests/restore -write-fixture

dist:
	rm -f $(DIST)/postlane-*.tar.gz
	set -e; for platform in $(PLATFORMS); do \
		name=postlane-$(VERSION)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} go build \
			-ldflags='-s -w -X postlane/internal/platform/ops.release=$(VERSION)' -o $(DIST)/$$name/ ./cmd/web ./cmd/mailer; \
		cp -R LICENSE *.md deploy docs $(DIST)/$$name/; \
		tar -C $(DIST) -czf $(DIST)/$$name.tar.gz $$name; \
		rm -r $(DIST)/$$name; \
	done
	cd $(DIST) && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

$(DEV):
	@go build -o $@ ./tools/dev
