resource "terraform_data" "network" {
  triggers_replace = "first"
}

resource "terraform_data" "certificate" {
  triggers_replace = "first"
  lifecycle {
    create_before_destroy = true
  }
}

resource "terraform_data" "server" {
  for_each         = toset([terraform_data.network.id, "spare"])
  triggers_replace = terraform_data.certificate.id
}
