# The first destroy stage deletes the servers. The second must not count on their replacement to run.
resource "terraform_data" "settings" {
  input = 1
}

resource "terraform_data" "gate" {
  count = terraform_data.settings.output == 2 ? 0 : 1
}

resource "terraform_data" "server" {
  for_each         = toset(terraform_data.gate[*].id)
  triggers_replace = 1
}

resource "terraform_data" "user" {
  for_each         = toset(values(terraform_data.server)[*].id)
  triggers_replace = 1
}

resource "terraform_data" "other" {
  count = 1
}

resource "terraform_data" "v" {
  for_each         = toset(concat(terraform_data.other[*].id, terraform_data.z[*].id))
  triggers_replace = 1
}

resource "terraform_data" "z" {
  count            = 1
  triggers_replace = 1
}
