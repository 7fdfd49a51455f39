# Atlantis's server-side configuration, for its flag --repo-config. Put tfsplit and tfsplit-atlantis on the server's
# PATH. docs/ci.md has the rest.
repos:
  - id: /.*/
    workflow: tfsplit
    apply_requirements: [approved, undiverged]
    # Atlantis's own policy check reads one plan. To check that of each stage, add --policy COMMAND to the plan step.
    policy_check: false

workflows:
  tfsplit:
    plan:
      steps:
        - run: tfsplit-atlantis plan
    apply:
      steps:
        - run: tfsplit-atlantis apply
