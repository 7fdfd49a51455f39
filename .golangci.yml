version: "2"

run:
  build-tags: [e2e]
  # The linter can run in several checkouts at once.
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # Imports go one way, from each layer to itself or to those below it. CONTRIBUTING.md lists the layers.
    depguard:
      rules:
        command:
          list-mode: lax
          files: ["**/internal/command/**", "!$test"]
          deny:
            - pkg: tfsplit/test
        runner-and-render:
          list-mode: lax
          files: ["**/internal/runner/**", "**/render/**", "!$test"]
          deny:
            - pkg: tfsplit/test
            - pkg: tfsplit/internal/command
        analysis:
          list-mode: lax
          files: ["**/internal/analysis/**", "!$test"]
          deny:
            - pkg: tfsplit/test
            - pkg: tfsplit/internal/command
            - pkg: tfsplit/internal/runner
            - pkg: tfsplit/render
        project-and-providers:
          list-mode: lax
          files: ["**/internal/project/**", "**/internal/providers/**", "!$test"]
          deny:
            - pkg: tfsplit/test
            - pkg: tfsplit/internal/command
            - pkg: tfsplit/internal/runner
            - pkg: tfsplit/render
            - pkg: tfsplit/internal/analysis
        terraform-and-kubernetes:
          list-mode: lax
          files: ["**/internal/terraform/**", "**/internal/kubernetes/**", "!$test"]
          deny:
            - pkg: tfsplit/test
            - pkg: tfsplit/internal/command
            - pkg: tfsplit/internal/runner
            - pkg: tfsplit/render
            - pkg: tfsplit/internal/analysis
            - pkg: tfsplit/internal/project
            - pkg: tfsplit/internal/providers
        foundations:
          list-mode: lax
          files: ["**/planjson/**", "**/splitter/**", "**/internal/diag/**", "**/internal/lists/**", "**/internal/shell/**", "**/internal/textfile/**", "**/internal/terraform/addrs/**", "!$test"]
          allow: [tfsplit/internal/terraform/addrs]
          deny:
            - pkg: tfsplit/test
            - pkg: tfsplit/internal/command
            - pkg: tfsplit/internal/runner
            - pkg: tfsplit/render
            - pkg: tfsplit/internal/analysis
            - pkg: tfsplit/internal/project
            - pkg: tfsplit/internal/providers
            - pkg: tfsplit/internal/terraform
            - pkg: tfsplit/internal/kubernetes
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # An unchecked Close, Remove or print.
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tfsplit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
