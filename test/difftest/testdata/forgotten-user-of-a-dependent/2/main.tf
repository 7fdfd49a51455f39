# A destroy stage for the rule would take the database along, so that leaves the state first.
resource "terraform_data" "network" {
  triggers_replace = "second"
}

resource "terraform_data" "rule" {
  for_each         = toset([terraform_data.network.id])
  triggers_replace = terraform_data.network.id
}

removed {
  from = terraform_data.database
  lifecycle {
    destroy = false
  }
}
