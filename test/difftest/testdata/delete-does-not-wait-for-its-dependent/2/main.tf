# The network could wait for the record, but must go before the name stops using it. So a destroy
# stage takes the record first.
resource "terraform_data" "network" {
  triggers_replace = "second"
}

resource "terraform_data" "name" {
  input = "fixed"
}

resource "terraform_data" "record" {
  for_each         = toset([terraform_data.name.output])
  triggers_replace = terraform_data.network.id
}
