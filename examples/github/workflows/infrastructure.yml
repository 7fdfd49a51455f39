# Copy this directory's content to .github in your repository. Edit this file and
# actions/tfsplit-setup/action.yml. docs/ci.md has the rest.
name: Infrastructure

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  # What a new, empty environment would need. It takes no credentials.
  check:
    if: github.event_name == 'pull_request'
    uses: ./.github/workflows/tfsplit-check.yml
    permissions:
      contents: read
      pull-requests: write
    with:
      directory: infra

  # What merging would change and destroy. A pull request from a fork gets no secrets, so it cannot be planned.
  review:
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    uses: ./.github/workflows/tfsplit-check.yml
    permissions:
      contents: read
      pull-requests: write
    with:
      directory: infra
      real-plan: true
    secrets:
      # A plan runs the pull request's code, so give it credentials that can only read.
      variables: ${{ secrets.TFSPLIT_PLAN_VARIABLES }}

  deploy:
    if: github.event_name != 'pull_request'
    uses: ./.github/workflows/tfsplit-deploy.yml
    permissions:
      contents: read
    with:
      directory: infra
      branch: main
      environment: production
    secrets:
      variables: ${{ secrets.TFSPLIT_VARIABLES }}
