version: 2
project_name: tfsplit

before:
  hooks: [scripts/release-files]

builds:
  - &build
    id: unix
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    main: ./cmd/tfsplit
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [kustomize_disable_go_plugin_support]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # Windows unpacks a link as a text file, so its archive has copies in place of the two links.
  - {<<: *build, id: windows, targets: [windows_amd64]}
  - {<<: *build, id: windows-terraform, binary: tfsplit-terraform, targets: [windows_amd64]}
  - {<<: *build, id: windows-tofu, binary: tfsplit-tofu, targets: [windows_amd64]}

archives:
  - id: unix
    ids: [unix]
    formats: [tar.gz]
    files:
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - docs/*.json
      - examples/**/*
      - {src: bin/release/tfsplit-terraform, strip_parent: true}
      - {src: bin/release/tfsplit-tofu, strip_parent: true}
      - {src: bin/release/completions/*, dst: completions}
  - id: windows
    ids: [windows, windows-terraform, windows-tofu]
    formats: [zip]
    files: [README.md, CHANGELOG.md, docs/*.md, docs/*.json, examples/**/*]

# The project has no licence and no address yet, so the packages name neither.
nfpms:
  - ids: [unix]
    formats: [deb, rpm]
    description: Applies a Terraform or OpenTofu root module in the fewest stages
    maintainer: The tfsplit project
    section: admin
    bindir: /usr/bin
    contents:
      - {src: tfsplit, dst: /usr/bin/tfsplit-terraform, type: symlink}
      - {src: tfsplit, dst: /usr/bin/tfsplit-tofu, type: symlink}
      - {src: bin/release/completions/tfsplit.bash, dst: /usr/share/bash-completion/completions/tfsplit}
      - {src: bin/release/completions/tfsplit.fish, dst: /usr/share/fish/vendor_completions.d/tfsplit.fish}
      - {src: bin/release/completions/tfsplit.zsh, dst: /usr/share/zsh/vendor-completions/_tfsplit, packager: deb}
      - {src: bin/release/completions/tfsplit.zsh, dst: /usr/share/zsh/site-functions/_tfsplit, packager: rpm}
      - {src: README.md, dst: /usr/share/doc/tfsplit/README.md}
      - {src: docs/*.md, dst: /usr/share/doc/tfsplit/docs/}

checksum:
  name_template: checksums.txt

# The project has no public home to publish to. goreleaser takes the address from the remote of the clone.
release:
  disable: true
