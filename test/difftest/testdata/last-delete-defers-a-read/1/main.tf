resource "terraform_data" "server" {
  for_each = toset(["a"])
  lifecycle {
    create_before_destroy = true
  }
}

data "terraform_remote_state" "inventory" {
  backend  = "local"
  config   = { path = "${path.root}/remote.json" }
  defaults = { value = [for server in terraform_data.server : server.id] }
}

resource "terraform_data" "balancer" {
  triggers_replace = data.terraform_remote_state.inventory.outputs.value
}

resource "terraform_data" "record" {
  for_each = toset([terraform_data.balancer.id])
}
