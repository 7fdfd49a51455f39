# For https://pre-commit.com. docs/ci.md shows how to use them.
- id: tfsplit-check
  name: tfsplit check
  description: Forecasts the stages of a new environment. Give it arguments such as --max-stages 1.
  entry: tfsplit check
  language: golang
  files: &configuration (\.(tf|tofu|tfvars|hcl)(\.json)?|\.(ya?ml|sh|mk|json)|akefile)$
  pass_filenames: false

- id: tfsplit-verify
  name: tfsplit check --verify
  description: Fails when a committed file's stages, targets or steps are out of date. Name the file with -o.
  entry: tfsplit check --verify
  args: [-o, bootstrap.sh]
  language: golang
  files: *configuration
  pass_filenames: false
