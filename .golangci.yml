version: "2"

run:
  timeout: 10m
  build-tags: [soak, crowd]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # The client has gone, and nobody is left to tell.
        - (net/http.ResponseWriter).Write
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests read responses through helpers that close them.
      - path: _test\.go
        linters: [bodyclose]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [postlane]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
