# The first stage only updates. Terraform then refuses the second, because a key is gone.
resource "terraform_data" "regions" {
  input = ["east", "west"]
}

resource "terraform_data" "database" {
  for_each = toset(terraform_data.regions.output)
  lifecycle {
    prevent_destroy = true
  }
}
