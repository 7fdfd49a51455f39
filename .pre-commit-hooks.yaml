# For https://pre-commit.com. docs/ci.md shows how to use them.
#
# Both hooks run for every commit. pre-commit never matches a deleted file against a pattern, and a configuration can
# read a file of any name, such as a template or a chart.
- id: tfsplit-check
  name: tfsplit check
  description: Forecasts the stages of a new environment. Give it arguments such as --max-stages 1.
  entry: tfsplit check
  language: golang
  always_run: true
  pass_filenames: false

- id: tfsplit-verify
  name: tfsplit check --verify
  description: Fails when a committed file's stages, targets or steps are out of date. Name the file with -o.
  entry: tfsplit check --verify
  args: [-o, bootstrap.sh]
  language: golang
  always_run: true
  pass_filenames: false
