# Reviews a pull request: a job summary, an annotation on each barrier, and one comment.
name: tfsplit check

on:
  workflow_call:
    inputs:
      directory:
        description: The root module, from the top of the repository.
        type: string
        default: .
      tfsplit-environment:
        description: An environment of .tfsplit.yaml.
        type: string
        default: ""
      real-plan:
        description: Reviews the real plan of the environment, in place of the forecast for an empty one.
        type: boolean
        default: false
      engine:
        description: The program that installs the modules, terraform or tofu. Empty installs none.
        type: string
        default: terraform
      max-stages:
        description: Fails a forecast in which more stages are needed. 0 leaves that to .tfsplit.yaml.
        type: number
        default: 0
    secrets:
      variables:
        description: Lines NAME=value for the environment of tfsplit and Terraform.

# Two runs at once could each add a comment.
concurrency:
  group: tfsplit-check-${{ github.ref }}-${{ inputs.directory }}-${{ inputs.tfsplit-environment }}-${{ inputs.real-plan }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      review: ${{ steps.report.outputs.review }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tfsplit-setup
        with:
          variables: ${{ secrets.variables }}
      - name: Install the modules
        if: inputs.engine != '' && !inputs.real-plan
        env:
          DIRECTORY: ${{ inputs.directory }}
          ENGINE: ${{ inputs.engine }}
        run: |
          "$ENGINE" -chdir="$DIRECTORY" get
      - name: Compute the stages
        id: compute
        env:
          DIRECTORY: ${{ inputs.directory }}
          SETTINGS: ${{ inputs.tfsplit-environment }}
          MAX_STAGES: ${{ inputs.max-stages }}
          REAL_PLAN: ${{ inputs.real-plan }}
        run: |
          flags=(-o "$RUNNER_TEMP/review.md" -o "$RUNNER_TEMP/stages.json")
          [[ -z $SETTINGS ]] || flags+=(--environment "$SETTINGS")

          if [[ $REAL_PLAN == true ]]; then
            command=plan
            # A review must not keep a deployment from locking the state.
            export TF_CLI_ARGS_plan="${TF_CLI_ARGS_plan:-} -lock=false"
          else
            command=check
            [[ $MAX_STAGES == 0 ]] || flags+=(--max-stages "$MAX_STAGES")
          fi

          # With exec, a cancel reaches tfsplit.
          exec tfsplit "$command" "${flags[@]}" -- "$DIRECTORY" 2>"$RUNNER_TEMP/errors"
      - name: Report
        id: report
        if: ${{ !cancelled() }}
        env:
          REAL_PLAN: ${{ inputs.real-plan }}
        run: |
          review=$RUNNER_TEMP/review.md
          touch "$RUNNER_TEMP/errors"
          cat "$RUNNER_TEMP/errors" >&2

          # After a failure, an earlier comment must not stand as if it still held.
          if [[ -f $RUNNER_TEMP/stages.json ]]; then
            jq -r -f .github/tfsplit/annotations.jq "$RUNNER_TEMP/stages.json"
          elif [[ $REAL_PLAN == true ]]; then
            # A provider's error may quote a secret, which GitHub hides in a log and not in a comment.
            printf '## tfsplit plan failed\n\nThe log of the job says why.\n' >"$review"
          else
            # Indented, the message stays text.
            { printf '## tfsplit check failed\n\n'; head -c 12000 "$RUNNER_TEMP/errors" | sed 's/^/    /'; } >"$review"
          fi
          cat "$review" >>"$GITHUB_STEP_SUMMARY"

          # GitHub drops a job output that contains any secret, even one as short as "2". So this one uses no ASCII.
          gzip -9 <"$review" | base64 -w0 | jq -Rr '"review=" + (explode | map(. + 256) | implode)' >>"$GITHUB_OUTPUT"

  # The one job that can write checks nothing out. The token of a fork's pull request cannot write at all.
  comment:
    needs: check
    if: ${{ !cancelled() && needs.check.outputs.review != '' && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - name: Write the comment, or update it
        env:
          REVIEW: ${{ needs.check.outputs.review }}
          SUBJECT: ${{ inputs.directory }} ${{ inputs.tfsplit-environment }}${{ inputs.real-plan && ' plan' || '' }}
          NUMBER: ${{ github.event.pull_request.number }}
          TOKEN: ${{ github.token }}
        run: |
          issues() {
            curl --silent --show-error --fail --header @<(printf 'Authorization: Bearer %s\n' "$TOKEN") \
              --header 'Accept: application/vnd.github+json' --header 'X-GitHub-Api-Version: 2022-11-28' \
              --request "$1" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$2" "${@:3}"
          }
          marker="<!-- tfsplit $(sha256sum <<<"$SUBJECT" | cut -c1-16) -->"

          id=''
          for ((page = 1; ; page++)); do
            comments=$(issues GET "$NUMBER/comments?per_page=100&page=$page")
            # Anyone can paste the marker, so the author counts too.
            id=$(jq --arg marker "$marker" 'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))) | .id)' <<<"$comments")
            [[ -z $id && $(jq length <<<"$comments") == 100 ]] || break
          done

          jq -nr 'env.REVIEW | explode | map(. - 256) | implode' | base64 -d | gunzip |
            jq -Rs --arg marker "$marker" '{body: ($marker + "\n" + .)}' >"$RUNNER_TEMP/comment.json"
          request=(POST "$NUMBER/comments")
          [[ -z $id ]] || request=(PATCH "comments/$id")
          issues "${request[@]}" --header 'Content-Type: application/json' --data-binary "@$RUNNER_TEMP/comment.json" --output /dev/null
