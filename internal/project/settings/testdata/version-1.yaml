# Every key of version 1. Files like this are in users' repositories, so it
# must load as it is in every later release: do not edit it.
version: 1
supplies:
  - by: helm_release.crossplane
    kinds: ["*.aws.upbound.io", Composition.apiextensions.crossplane.io]
  - by: module.tenants["blue"]
    namespaces: [blue, 2024]
order:
  - first: terraform_data.database
    then:
      - module.app.postgresql_role.app[0]
      - data.postgresql_schemas.all
defaults:
  scope: minimal
  terraform: tofu
  var_files: [common.tfvars]
  backend_config: [backend.hcl, region=eu-west-1]
  parallelism: 20
  lock_timeout: 90s
  wait_timeout: 10m
  allow: [lost-trigger]
  max_stages: 3
gitlab:
  image: registry.example.com/terraform:1
  include:
    - ci/base.yml
    - https://example.com/ci.yml
    - {project: platform/ci, ref: 1.10, file: [/oidc.yml, /tags.yml]}
    - template: Terraform/Base.gitlab-ci.yml
    - component: example.com/ci/login@1
  extends: .terraform
environments:
  staging: &shared
    workspace: staging
    var_files: shared.tfvars
    backend_config:
      key: staging.tfstate
  production:
    <<: *shared
    workspace: production
  bare:
