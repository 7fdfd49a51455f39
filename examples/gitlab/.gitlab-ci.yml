# A parent pipeline: one job works the stages out, and a child pipeline runs them.
# Copy this file to the top of your repository. docs/ci.md has the rest.

workflow:
  rules:
    # The child applies nothing in a merge request. Other branches get no pipeline.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [split, deploy]

variables:
  # The root modules, from the top of the repository. Spaces go between several.
  ROOT_MODULES: "."

# This job needs tfsplit, the engine, and the credentials of a plan. Give it your
# own image, and what .tfsplit.yaml has the child's jobs extend.
split:
  stage: split
  script:
    - tfsplit plan $ROOT_MODULES -o stages.gitlab-ci.yml -o stages.md
  artifacts:
    # Neither file holds a value. Together they must stay under 5 MB.
    paths: [stages.gitlab-ci.yml, stages.md]
    expire_in: 3 days

deploy:
  stage: deploy
  # One child at a time for each branch. The same group in the child would deadlock.
  resource_group: tfsplit-$CI_COMMIT_REF_SLUG
  trigger:
    include:
      - artifact: stages.gitlab-ci.yml
        job: split
    # Before GitLab 18.2, write depend.
    strategy: mirror
    # Without this, the variables of a manual or triggered pipeline never reach the child.
    forward:
      pipeline_variables: true
