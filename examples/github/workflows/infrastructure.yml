# Copy this folder's content to .github in your repository. Edit this file and
# actions/tfsplit-setup/action.yml. docs/ci.md has the rest.
name: Infrastructure

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  check:
    if: github.event_name == 'pull_request'
    uses: ./.github/workflows/tfsplit-check.yml
    permissions:
      contents: read
      pull-requests: write
    with:
      directory: infra

  deploy:
    if: github.event_name != 'pull_request'
    uses: ./.github/workflows/tfsplit-deploy.yml
    permissions:
      contents: read
    with:
      directory: infra
      environment: production
    secrets:
      variables: ${{ secrets.TFSPLIT_VARIABLES }}
