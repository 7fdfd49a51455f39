resource "terraform_data" "network" {
  triggers_replace = "first"
}

resource "terraform_data" "name" {
  input = terraform_data.network.id
}

resource "terraform_data" "record" {
  for_each         = toset([terraform_data.name.output])
  triggers_replace = terraform_data.network.id
}
