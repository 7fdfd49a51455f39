# Computes the stages, then gives each a plan job and an apply job. docs/ci.md tells how to call it.
name: tfsplit deploy

on:
  workflow_call:
    inputs:
      directory:
        description: The root module, from the top of the repository.
        type: string
        default: .
      branch:
        description: The only branch that may be deployed.
        type: string
        default: main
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
        description: Lines NAME=value for the environment of tfsplit and Terraform.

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
      handover: ${{ steps.after.outputs.handover }}
    steps:
      - name: Refuse another branch
        env:
          BRANCH: ${{ inputs.branch }}
        run: |
          if [[ $GITHUB_REF != "refs/heads/$BRANCH" ]]; then
            echo "::error::Only the branch $BRANCH is deployed, and this run is for $GITHUB_REF."
            exit 1
          fi
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tfsplit-setup
        with:
          variables: ${{ secrets.variables }}
      - name: Compute the stages
        env:
          DIRECTORY: ${{ inputs.directory }}
          SETTINGS: ${{ inputs.tfsplit-environment }}
        run: exec bash .github/tfsplit/deploy.sh split
      - name: Check that the jobs can run them
        id: after
        env:
          # The number of stage jobs below.
          STAGE_JOBS: 5
        run: exec bash .github/tfsplit/deploy.sh after-split

  stage-1:
    needs: split
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 1
      handover: ${{ needs.split.outputs.handover }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-2:
    needs: stage-1
    if: needs.stage-1.outputs.finished == ''
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 2
      handover: ${{ needs.stage-1.outputs.handover }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-3:
    needs: stage-2
    if: needs.stage-2.outputs.finished == ''
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 3
      handover: ${{ needs.stage-2.outputs.handover }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-4:
    needs: stage-3
    if: needs.stage-3.outputs.finished == ''
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 4
      handover: ${{ needs.stage-3.outputs.handover }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}

  stage-5:
    needs: stage-4
    if: needs.stage-4.outputs.finished == ''
    uses: ./.github/workflows/tfsplit-stage.yml
    with:
      stage: 5
      handover: ${{ needs.stage-4.outputs.handover }}
      environment: ${{ inputs.environment }}
    secrets:
      variables: ${{ secrets.variables }}
