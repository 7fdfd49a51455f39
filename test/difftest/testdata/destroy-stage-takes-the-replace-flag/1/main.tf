resource "terraform_data" "gateway" {}

resource "terraform_data" "router" {
  for_each = toset(["a"])
  input    = terraform_data.gateway.id
}

resource "terraform_data" "server" {
  for_each         = toset([terraform_data.router["a"].id])
  triggers_replace = "first"
}
