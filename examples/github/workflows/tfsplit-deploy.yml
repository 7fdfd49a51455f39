# Works the stages out, then gives each a plan job and an apply job. docs/ci.md tells how to call it.
name: tfsplit deploy

on:
  workflow_call:
    inputs:
      directory:
        description: The root module, from the top of the repository.
        type: string
        default: .
      environment:
        description: The GitHub environment whose reviewers approve each apply job.
        type: string
        required: true
      tfsplit-environment:
        description: An environment of .tfsplit.yaml.
        type: string
        default: ""
    secrets:
      variables:
        description: Lines NAME=value for the environment of tfsplit and the engine.

# A run that is applying, or waiting for approval, holds the next one back. The caller must not use this group.
concurrency:
  group: tfsplit-deploy-${{ inputs.directory }}-${{ inputs.tfsplit-environment }}
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  split:
    runs-on: ubuntu-latest
    outputs:
      count: ${{ steps.split.outputs.count }}
      stages: ${{ steps.split.outputs.stages }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tfsplit-setup
        with:
          variables: ${{ secrets.variables }}
      - name: Work the stages out
        id: split
        env:
          DIRECTORY: ${{ inputs.directory }}
          SETTINGS: ${{ inputs.tfsplit-environment }}
          # The number of stage jobs below.
          STAGE_JOBS: 5
        run: |
          tfsplit plan ${SETTINGS:+--environment "$SETTINGS"} -o "$RUNNER_TEMP/stages.json" -o "$RUNNER_TEMP/review.md" -- "$DIRECTORY"
          cat "$RUNNER_TEMP/review.md" >>"$GITHUB_STEP_SUMMARY"

          count=$(jq '.stages | length' "$RUNNER_TEMP/stages.json")
          if ((count > STAGE_JOBS)); then
            echo "::error::$count stages are needed, and tfsplit-deploy.yml has jobs for $STAGE_JOBS. Nothing was applied. Add stage jobs there."
            exit 1
          fi
          # The stage plan holds no values. It reaches each job as one environment variable, which Linux limits to 128 KiB.
          stages=$(jq -c . "$RUNNER_TEMP/stages.json" | gzip -9 | base64 -w0)
          if ((${#stages} > 130000)); then
            echo '::error::The stage plan is too large to hand from job to job. Nothing was applied. Use "tfsplit apply" in one job.'
            exit 1
          fi
          printf 'count=%s\nstages=%s\n' "$count" "$stages" >>"$GITHUB_OUTPUT"

  stage-1:
    needs: split
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 1
      stages: ${{ needs.split.outputs.stages }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-2:
    needs: [split, stage-1]
    if: needs.split.outputs.count >= 2
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 2
      stages: ${{ needs.split.outputs.stages }}
      due: ${{ needs.stage-1.outputs.due }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-3:
    needs: [split, stage-2]
    if: needs.split.outputs.count >= 3
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 3
      stages: ${{ needs.split.outputs.stages }}
      due: ${{ needs.stage-2.outputs.due }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-4:
    needs: [split, stage-3]
    if: needs.split.outputs.count >= 4
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 4
      stages: ${{ needs.split.outputs.stages }}
      due: ${{ needs.stage-3.outputs.due }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-5:
    needs: [split, stage-4]
    if: needs.split.outputs.count >= 5
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 5
      stages: ${{ needs.split.outputs.stages }}
      due: ${{ needs.stage-4.outputs.due }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}
