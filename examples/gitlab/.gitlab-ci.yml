# A parent pipeline: one job computes the stages, and a child pipeline runs them.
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

# This job needs Terraform or OpenTofu, and the credentials of a plan. Give it the image and the hidden jobs that
# .tfsplit.yaml gives to the child's jobs. Only this job needs tfsplit.
split:
  stage: split
  variables:
    # The address of a release's archive for the runner's platform, and its SHA-256 from checksums.txt.
    # Leave both empty if the image has tfsplit already.
    TFSPLIT_ARCHIVE_URL: ""
    TFSPLIT_ARCHIVE_SHA256: ""
  script:
    - |
      # Install tfsplit.
      if [ -n "$TFSPLIT_ARCHIVE_URL" ]; then
        directory=$(mktemp -d)
        if command -v curl >/dev/null; then
          curl --silent --show-error --fail --location --retry 3 --output "$directory/archive" "$TFSPLIT_ARCHIVE_URL"
        else
          wget -q -O "$directory/archive" "$TFSPLIT_ARCHIVE_URL"
        fi
        if ! echo "$TFSPLIT_ARCHIVE_SHA256  $directory/archive" | sha256sum -c >/dev/null; then
          echo "The archive of tfsplit does not have the checksum TFSPLIT_ARCHIVE_SHA256." >&2
          exit 1
        fi
        tar -xzf "$directory/archive" -C "$directory"
        export PATH="$directory:$PATH"
      elif ! command -v tfsplit >/dev/null; then
        echo "Name a release of tfsplit in TFSPLIT_ARCHIVE_URL, in .gitlab-ci.yml." >&2
        exit 1
      fi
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
