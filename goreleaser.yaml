version: 2
project_name: tfsplit

builds:
  - main: ./cmd/tfsplit
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-trimpath]
    tags: [kustomize_disable_go_plugin_support]
    # Helm links in much of kubectl, which tfsplit hardly runs. Without inlining there, and
    # with less padding between functions, the program stays within its size limit.
    gcflags: [k8s.io/...=-l, sigs.k8s.io/kustomize/...=-l, github.com/google/gnostic-models/...=-l]
    ldflags: ["-s -w -funcalign=8 -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs/*, examples/**/*]

checksum:
  name_template: checksums.txt

# The project has no public home to publish to.
release:
  disable: true
