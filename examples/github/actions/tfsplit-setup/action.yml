name: Set tfsplit up
description: Gives a job tfsplit, Terraform or OpenTofu, and its credentials.

inputs:
  variables:
    description: Lines NAME=value, which become secret environment variables.
    default: ""

runs:
  using: composite
  steps:
    # Add your steps here: install Terraform or OpenTofu, and log in. For example:
    #
    # - uses: hashicorp/setup-terraform@v3
    #   with: {terraform_version: 1.15.5, terraform_wrapper: false}

    - name: Install tfsplit
      shell: bash
      env:
        # The address of a release's archive for the runner's platform, and its SHA-256 from checksums.txt.
        # Leave both empty if the runner has tfsplit already.
        TFSPLIT_ARCHIVE_URL: ""
        TFSPLIT_ARCHIVE_SHA256: ""
      run: |
        if [[ -z $TFSPLIT_ARCHIVE_URL ]]; then
          if ! command -v tfsplit >/dev/null; then
            echo '::error::Name a release of tfsplit in .github/actions/tfsplit-setup/action.yml.'
            exit 1
          fi
          exit 0
        fi

        directory=$(mktemp -d "$RUNNER_TEMP/tfsplit-release.XXXXXX")
        curl --silent --show-error --fail --location --retry 3 --output "$directory/archive" "$TFSPLIT_ARCHIVE_URL"
        if ! sha256sum --check --status <<<"$TFSPLIT_ARCHIVE_SHA256  $directory/archive"; then
          echo '::error::The archive of tfsplit does not have the checksum TFSPLIT_ARCHIVE_SHA256.'
          exit 1
        fi
        tar -xzf "$directory/archive" -C "$directory"
        echo "$directory" >>"$GITHUB_PATH"

    - name: Set the variables
      shell: bash
      env:
        VARIABLES: ${{ inputs.variables }}
      run: |
        while IFS= read -r line; do
          line=${line%$'\r'}
          [[ -n $line ]] || continue
          if [[ ! $line =~ ^[A-Za-z_][A-Za-z0-9_]*= ]]; then
            echo '::error::Each line of the secret "variables" must be NAME=value.'
            exit 1
          fi
          # GitHub hides only the whole line.
          value=${line#*=}
          [[ -z $value ]] || echo "::add-mask::${value//%/%25}"
          printf '%s\n' "$line" >>"$GITHUB_ENV"
        done <<<"$VARIABLES"
