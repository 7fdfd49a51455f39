# One stage of tfsplit-deploy.yml. No saved plan leaves a job: the apply job plans again, and
# applies only if the plan is the one that the plan job showed.
name: tfsplit stage

on:
  workflow_call:
    inputs:
      stage:
        description: The stage's number.
        type: number
        required: true
      handover:
        description: The output of the previous job. tfsplit/deploy.sh says what it holds.
        type: string
        required: true
      environment:
        description: The GitHub environment whose reviewers approve the apply job.
        type: string
        required: true
    secrets:
      variables:
        description: Lines NAME=value for the environment of tfsplit and Terraform.
    outputs:
      handover:
        description: The input of the next stage.
        value: ${{ jobs.apply.outputs.handover }}
      finished:
        description: Not empty if no stage is left.
        value: ${{ jobs.plan.outputs.finished || jobs.apply.outputs.finished }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    name: plan ${{ inputs.stage }}
    runs-on: ubuntu-latest
    env:
      STAGE: ${{ inputs.stage }}
    outputs:
      handover: ${{ steps.after.outputs.handover }}
      finished: ${{ steps.after.outputs.finished }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tfsplit-setup
        with:
          variables: ${{ secrets.variables }}
      - name: Plan the stage
        id: plan
        env:
          HANDOVER: ${{ inputs.handover }}
        run: exec bash .github/tfsplit/deploy.sh plan
      - name: Show the plan
        if: ${{ !cancelled() && steps.plan.outcome != 'skipped' }}
        run: cat "$RUNNER_TEMP/plan.txt"
      - name: Pass its fingerprint to the apply job
        id: after
        run: exec bash .github/tfsplit/deploy.sh after-plan

  apply:
    name: apply ${{ inputs.stage }}
    needs: plan
    # Nobody is asked to approve a run that has nothing left to do.
    if: needs.plan.outputs.finished == ''
    runs-on: ubuntu-latest
    environment: ${{ inputs.environment }}
    env:
      STAGE: ${{ inputs.stage }}
    outputs:
      handover: ${{ steps.after.outputs.handover }}
      finished: ${{ steps.after.outputs.finished }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/tfsplit-setup
        with:
          variables: ${{ secrets.variables }}
      - name: Apply the stage
        env:
          HANDOVER: ${{ needs.plan.outputs.handover }}
        run: exec bash .github/tfsplit/deploy.sh apply
      - name: Pass the due steps to the next stage
        id: after
        run: exec bash .github/tfsplit/deploy.sh after-apply
