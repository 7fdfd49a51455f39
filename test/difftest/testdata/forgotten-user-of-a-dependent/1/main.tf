resource "terraform_data" "network" {
  triggers_replace = "first"
}

resource "terraform_data" "rule" {
  for_each         = toset([terraform_data.network.id])
  triggers_replace = terraform_data.network.id
}

resource "terraform_data" "database" {
  input = values(terraform_data.rule)[0].id
}
