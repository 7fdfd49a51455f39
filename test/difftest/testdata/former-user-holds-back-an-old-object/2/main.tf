# One apply deletes the old certificate only after it has created the server again. Terraform takes
# that order from the old server, so no destroy stage may delete that.
resource "terraform_data" "network" {
  triggers_replace = "second"
}

resource "terraform_data" "certificate" {
  triggers_replace = "second"
  lifecycle {
    create_before_destroy = true
  }
}

resource "terraform_data" "server" {
  for_each         = toset([terraform_data.network.id, "spare"])
  triggers_replace = "none"
}
