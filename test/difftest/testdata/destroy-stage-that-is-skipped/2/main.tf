# The destroy stage before the gate is skipped, because the gate stays. The servers must still outlive their user.
resource "terraform_data" "settings" {
  input = 2
}

resource "terraform_data" "gate" {
  count = terraform_data.settings.output == 0 ? 0 : 1
}

resource "terraform_data" "server" {
  for_each         = toset(terraform_data.gate[*].id)
  triggers_replace = 2
}

resource "terraform_data" "user" {
  for_each         = toset(values(terraform_data.server)[*].id)
  triggers_replace = 2
}
